"""Subjects who see one map stretched along its axes (Carroll and Chang, 1970).

The solver gets a copy of the map for each subject, one after the other, and the pairs within each.
"""

from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._solver.descent import Preconditioner
from ordinate._solver.orientation import centred, on_principal_axes, with_fixed_signs
from ordinate._solver.parametrisation import Parametrisation, separated


@dataclass(frozen=True, eq=False)
class Stretched(Parametrisation):
    """The parameters are the common map, and then a column of weights for each subject.

    Without `axis_weights` a subject has one weight for all axes, which only sets its scale.
    `loads` is subjects × n: the total weight of each object's pairs.
    """

    loads: Floats
    axis_weights: bool

    def split(self, parameters: Floats) -> tuple[Floats, Floats]:
        n = self.loads.shape[1]
        return parameters[:, :n], self._tied(parameters[:, n:])

    def points(self, parameters: Floats) -> Floats:
        common, weights = self.split(parameters)
        return (weights[:, :, None] * common[:, None]).reshape(len(common), -1)

    def gradient(self, parameters: Floats, by_point: Floats) -> Floats:
        common, weights = self.split(parameters)
        forces = by_point.reshape(len(common), *self.loads.shape)
        by_weight = self._tied(np.einsum("akn,an->ak", forces, common))
        return np.hstack([np.einsum("akn,ak->an", forces, weights), by_weight])

    def start(self, points: Floats) -> Floats:
        copies = points.reshape(len(points), *self.loads.shape)
        common = separated(centred(copies.mean(axis=1)))
        weights = np.einsum("akn,an->ak", copies, common) / np.square(common).sum(axis=1)[:, None]
        return np.hstack([common, self._tied(weights)])

    def preconditioner(self, parameters: Floats, by_group: Preconditioner) -> Preconditioner:
        """Divide by the Hessian's diagonal, estimated as if every pair lay along each axis."""
        common, weights = self.split(parameters)
        by_object = np.einsum("ak,kn->an", weights**2, self.loads)
        by_subject = self._tied(np.einsum("an,kn->ak", common**2, self.loads))
        factors = 0.5 / np.hstack([each + 1e-6 * each.max() for each in (by_object, by_subject)])
        return lambda gradient: gradient * factors

    def scaled(self, parameters: Floats, factor: float) -> Floats:
        common, weights = self.split(parameters)
        return np.hstack([common * factor, weights])

    def oriented(self, parameters: Floats, may_turn: bool) -> Floats:
        """Rescale each axis so that its weights have a mean square of 1. The widest comes first."""
        common, weights = self.split(parameters)
        sizes = np.maximum(np.sqrt(np.square(weights).mean(axis=1, keepdims=True)), 1e-150)
        common, weights = centred(common) * sizes, np.abs(weights) / sizes
        if not self.axis_weights:
            return np.hstack([on_principal_axes(common), weights])
        order = np.argsort(-common.var(axis=1), kind="stable")
        return np.hstack([with_fixed_signs(common), weights])[order]

    def _tied(self, weights: Floats) -> Floats:
        return weights if self.axis_weights else weights.mean(axis=0) * np.ones((len(weights), 1))


def subjects_axes(points: Floats, i: Ints, j: Ints, targets: Floats, bounds: Ints) -> Floats:
    """Turn and shear a map of the mean so that the subjects differ most along its axes.

    Each subject's squared targets are regressed on the products of the map's gaps, which gives it a
    metric. With exact data, one basis makes all of those diagonal (Schönemann, 1972).
    """
    axes, metrics = len(points), []
    for run in starmap(slice, pairwise(bounds.tolist())):
        some = slice(run.start, run.stop, 1 + (run.stop - run.start) // 500)
        gaps = points[:, i[some]] - points[:, j[some]]
        products = (gaps[:, None] * gaps).reshape(axes * axes, -1)
        metrics.append(np.linalg.lstsq(products.T, targets[some] ** 2)[0].reshape(axes, axes))
    sizes, turn = np.linalg.eigh(np.mean(metrics, axis=0))
    if sizes[0] <= 1e-6 * sizes[-1]:
        return points
    root = turn * np.sqrt(sizes)
    whitened = np.linalg.inv(root) @ metrics @ np.linalg.inv(root).T
    shapes = whitened - np.einsum("kaa->k", whitened)[:, None, None] * np.eye(axes) / axes
    leading = np.linalg.svd(shapes.reshape(len(shapes), -1), full_matrices=False)[2][0]
    return (root @ np.linalg.eigh(leading.reshape(axes, axes))[1]).T @ points
