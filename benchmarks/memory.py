"""Each model's peak memory beside what the memory check budgets for it.

Run: python benchmarks/memory.py [objects]
"""

import sys
import tracemalloc
import warnings

import numpy as np
from common import blobs, print_header, print_row

import ordinate
from ordinate._pairs.training import exact_bytes

SHORT = {"max_iter": 3}
MODELS = [
    ordinate.MDS(**SHORT),
    ordinate.MDS(level="ordinal", **SHORT),
    ordinate.MDS(level="interval", **SHORT),
    ordinate.MDS(level="spline", **SHORT),
    ordinate.Sammon(**SHORT),
    ordinate.ElasticScaling(power=2, **SHORT),
    ordinate.PowerStress(distance_power=0, **SHORT),
    ordinate.PowerStress(distance_power=2, power=2, weight_power=-1, **SHORT),
    ordinate.BoxCoxMDS(weight_power=-1, **SHORT),
    ordinate.LocalMDS(**SHORT),
    ordinate.CurvilinearMDS(**SHORT),
    ordinate.RankMDS(**SHORT),
    ordinate.ClassicalMDS(),
    ordinate.ClassicalMDS(additive_constant="cailliez"),
    ordinate.Isomap(),
    ordinate.CurvilinearMDS(n_neighbors=5, **SHORT),
]


def peak(model, X, weights):
    tracemalloc.start()
    model.fit(X, weights=weights)
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return size


def main(n=8100):
    warnings.simplefilter("ignore")
    X = blobs(n)
    uneven = np.add.outer(*np.random.default_rng(0).uniform(1, 2, n) * np.ones((2, 1)))
    print_header("Model", "Peak / budget, MiB", "With weights")
    for model in MODELS:
        cells = []
        for weights in None, uneven:
            budget = exact_bytes(n, model._copies(), weights is not None)
            cells.append(f"{peak(model, X, weights) / 2**20:.0f} / {budget / 2**20:.0f}")
        print_row(" ".join(repr(model).split()), *cells)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
