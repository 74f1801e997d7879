"""The regret of every optimiser, and of Optuna's TPE, on real Stoploss surfaces.

    python benchmarks/optimizers.py [--seeds 10] [--surfaces test|development]

Regret is the gap between a search's best Stoploss and the best that any search found, as a share
of that gap for a typical random point. The optimisers' constants were chosen on synthetic
functions and the development surfaces, never on the test ones.
"""

import argparse
import math
import sys
import time
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import optuna
from scipy.spatial.distance import pdist, squareform
from sklearn import datasets
from sklearn.preprocessing import scale

from ordinate import (
    BoxCoxMDS,
    ElasticScaling,
    InputError,
    Isomap,
    LocalMDS,
    PowerStress,
    Sammon,
    indices,
)
from ordinate._core.errors import collected_warnings
from ordinate._optimize import OPTIMIZERS, Space, make_optimizer

BUDGETS = (20, 40)
N_OBJECTS = 100
CONTENDERS = (*OPTIMIZERS, "Optuna TPE")

DATA = {
    "digits": lambda: datasets.load_digits().data,
    "other digits": lambda: datasets.load_digits().data[::-1],
    "wine": lambda: scale(datasets.load_wine().data),
    "iris": lambda: datasets.load_iris().data,
    "cancer": lambda: scale(datasets.load_breast_cancer().data),
    "diabetes": lambda: scale(datasets.load_diabetes().data),
    "Swiss roll": lambda: datasets.make_swiss_roll(N_OBJECTS, random_state=0)[0] * [1, 0.5, 1],
    "S curve": lambda: datasets.make_s_curve(N_OBJECTS, random_state=0)[0],
}
SPACES = {
    Sammon: {"power": (0.5, 6.0)},
    ElasticScaling: {"power": (0.5, 4.0)},
    Isomap: {"n_neighbors": (3, 50), "power": (0.2, 3.0)},
    LocalMDS: {"n_neighbors": (3, 50), "repulsion": (0.01, 5.0, "log")},
    PowerStress: {"distance_power": (0.5, 3.0), "power": (0.5, 6.0), "weight_power": (-3.0, 3.0)},
    BoxCoxMDS: {"repulsion_power": (0.5, 6.0), "power": (0.5, 6.0), "weight_power": (-3.0, 3.0)},
}
INDEX_PARAMS = {
    "clusteredness": {"min_points": 5, "epsilon": 10, "d_max": 0.6},
    "regularity": {"d_max": 0.6},
}


@cache
def dissimilarities(name):
    rows = np.random.default_rng(0).permutation(DATA[name]())[:N_OBJECTS]
    return squareform(pdist(rows))


@dataclass
class Surface:
    """Stoploss as a function of a model's parameters. A negative weight favours a high index."""

    model: type
    data: str
    weights: dict
    multiplicative: bool = False
    known: dict = field(default_factory=dict)  # Optimisers share their initial designs.

    def __str__(self):
        return f"{self.model.__name__}, {self.data}"

    def __call__(self, params):
        key = tuple(params.values())
        if key not in self.known:
            try:
                with collected_warnings():
                    self.known[key] = self._stoploss(params)
            except InputError:
                self.known[key] = math.nan
        return self.known[key]

    def _stoploss(self, params):
        delta = dissimilarities(self.data)
        model = self.model(**params, metric="precomputed", n_jobs=1).fit(delta)
        options = {name: INDEX_PARAMS.get(name, {}) for name in self.weights}
        points = model.embedding_ / model.embedding_.std(axis=0, ddof=1).max()
        values = indices.score(points, self.weights, dissimilarities=delta, params=options)
        terms = [(values[name], weight) for name, weight in self.weights.items()]
        if self.multiplicative:
            # STOPS searches a product by its logarithm. Faithfulness is negative below chance.
            if min(values.values()) <= 0:
                return math.nan
            return math.log(model.stress_**2 * math.prod(value**weight for value, weight in terms))
        return model.stress_**2 + sum(value * weight for value, weight in terms)


# The paper's weights ask for clusters at any cost, which drives the best point to a bound. Most of
# the others give each term about the same spread, as STOPS does by default.
PAPER_WEIGHTS = {"clusteredness": -400, "manifoldness": -2.5}
SURFACES = {
    "test": [
        Surface(Sammon, "digits", {"clusteredness": -1.1, "manifoldness": -0.25}),
        Surface(Isomap, "Swiss roll", {"regularity": -1.7, "faithfulness": -1.3}),
        Surface(LocalMDS, "cancer", {"clusteredness": -5, "faithfulness": -2}),
        Surface(PowerStress, "digits", PAPER_WEIGHTS),
        Surface(
            PowerStress, "iris", {"clusteredness": -2, "faithfulness": -1}, multiplicative=True
        ),
        Surface(BoxCoxMDS, "wine", {"clusteredness": -1, "dependence": -0.4}),
        Surface(BoxCoxMDS, "iris", {"clusteredness": -10, "faithfulness": -2}),
    ],
    "development": [
        Surface(ElasticScaling, "wine", {"clusteredness": -2.2, "faithfulness": -0.9}),
        Surface(Isomap, "other digits", {"regularity": -2.2, "faithfulness": -0.9}),
        Surface(LocalMDS, "S curve", {"regularity": -2.6, "faithfulness": -0.6}),
        Surface(PowerStress, "wine", {"clusteredness": -1.8, "faithfulness": -1.7}),
        Surface(PowerStress, "diabetes", {"regularity": -5, "faithfulness": -2.7}),
        Surface(BoxCoxMDS, "other digits", {"clusteredness": -10, "faithfulness": -2}),
        Surface(BoxCoxMDS, "cancer", {"clusteredness": -2.5, "dependence": -0.5}),
    ],
}


def search(name, surface, n_trials, seed):
    """The losses of one search, and the processor time of its last proposal."""
    space = SPACES[surface.model]
    if name in OPTIMIZERS:
        optimizer = make_optimizer(name, Space(space), n_trials=n_trials, seed=seed)
    else:
        optimizer = Tpe(space, seed)
    losses = []
    for _ in range(n_trials):
        start = time.process_time()
        (params,) = optimizer.ask()
        seconds = time.process_time() - start
        losses.append(surface(params))
        optimizer.tell(params, losses[-1])
    return losses, seconds


class Tpe:
    """Optuna's default sampler, behind the interface of ours."""

    def __init__(self, space, seed):
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        kinds = {
            int: optuna.distributions.IntDistribution,
            float: optuna.distributions.FloatDistribution,
        }
        self._space = {
            name: kinds[type(low)](low, high, log=bool(log))
            for name, (low, high, *log) in space.items()
        }

    def ask(self):
        self._trial = self._study.ask(self._space)
        return [self._trial.params]

    def tell(self, params, loss):
        self._study.tell(self._trial, math.inf if math.isnan(loss) else loss)


def measure(surface, seeds):
    """Each contender's seeds × budgets regrets, and the times of its last proposals."""
    best, times = {}, {}
    for name in CONTENDERS:
        runs, times[name] = zip(
            *(search(name, surface, BUDGETS[-1], seed) for seed in seeds), strict=True
        )
        best[name] = np.fmin.accumulate(runs, axis=1)[:, np.subtract(BUDGETS, 1)]
        if name == "random":
            typical = np.nanmedian(runs)
    least = np.nanmin(list(surface.known.values()))
    return {name: (losses - least) / (typical - least) for name, losses in best.items()}, times


def print_table(header, rows):
    for row in (header, ["---"] + ["--:"] * (len(header) - 1), *rows):
        print("|", " | ".join(row), "|")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--surfaces", choices=SURFACES, default="test")
    arguments = parser.parse_args()
    surfaces = SURFACES[arguments.surfaces]

    regrets, times = ({name: [] for name in CONTENDERS} for _ in range(2))
    for position, surface in enumerate(surfaces):
        print(surface, file=sys.stderr)
        seeds = range(position * arguments.seeds, (position + 1) * arguments.seeds)
        found, seconds = measure(surface, seeds)
        best = min(surface.known, key=lambda key: np.nan_to_num(surface.known[key], nan=np.inf))
        print("  best at", np.round(best, 2), file=sys.stderr)
        for name in CONTENDERS:
            regrets[name].append(found[name])
            times[name] += seconds[name] if len(SPACES[surface.model]) == 3 else []

    def pooled(name):
        runs = np.concatenate(regrets[name])
        return [f"{value:.4f}" for value in (*np.median(runs, axis=0), *runs.mean(axis=0))]

    header = [f"{average} at {budget}" for average in ("Median", "Mean") for budget in BUDGETS]
    print_table(["Optimiser", *header], [[name, *pooled(name)] for name in CONTENDERS])
    print_table(
        [f"Median at {BUDGETS[-1]}", *map(str, surfaces)],
        [
            [name, *(f"{np.median(runs[:, -1]):.4f}" for runs in regrets[name])]
            for name in CONTENDERS
        ],
    )
    print_table(
        ["Optimiser", "Last proposal in three dimensions (ms)"],
        [[name, f"{1000 * np.median(times[name]):.1f}"] for name in CONTENDERS],
    )


if __name__ == "__main__":
    main()
