"""Particle swarm optimisation (Eberhart and Kennedy, 1995)."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._optimize.base import Optimizer
from ordinate._optimize.space import Point

# The constants of Standard PSO 2007: 1 / (2 log 2) and 1/2 + log 2.
_INERTIA, _PULL = 0.721, 1.193
_MOVES_PER_PARTICLE = 8


@dataclass
class _Particle:
    velocity: Floats
    visited: list[Point]


class ParticleSwarm(Optimizer):
    """Particles start at the best initial points and move in turn.

    v ← inertia · v + pull · (r₁ (own best − x) + r₂ (swarm's best − x)), with uniform r₁ and r₂.
    """

    def _prepare(self) -> None:
        self._swarm: deque[_Particle] = deque()

    def _propose(self) -> Point | None:
        best = self._best()
        if best is None:
            return None
        if not self._swarm:
            self._release()
        particle = self._swarm[0]
        self._swarm.rotate(-1)

        position = self._unit(particle.visited[-1])
        own_best = min(particle.visited, key=self._loss)
        pulls = self.space.to_unit([own_best, best]) - position
        pull = (self._rng.random(pulls.shape) * pulls).sum(axis=0)
        point = self._new_near(position + _INERTIA * particle.velocity + _PULL * pull)
        if point is not None:
            particle.velocity = self._unit(point) - position  # A bound stops the particle.
            particle.visited.append(point)
        return point

    def _release(self) -> None:
        size = int(np.clip(self.n_trials // _MOVES_PER_PARTICLE, 3, 20))
        for point in sorted(self._seen, key=self._loss)[:size]:
            velocity = (self._rng.random(len(self.space)) - self._unit(point)) / 2
            self._swarm.append(_Particle(velocity, [point]))

    def _loss(self, point: Point) -> float:
        return self._losses.get(point, math.inf)
