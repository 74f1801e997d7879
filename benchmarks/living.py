"""How many new objects are flagged, and the quality and the cost of an update.

Run: python benchmarks/living.py [flags] [growth] [cost]
"""

import copy
import sys
import time

import numpy as np
import pandas as pd
from common import print_header, print_row
from quality_data import fashion, people
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.datasets import load_digits

from ordinate import MDS, ClassicalMDS, LandmarkMDS, RankMDS
from ordinate.indices import fidelity


def mixed_table(n):
    rng = np.random.default_rng(0)
    kind = rng.integers(4, size=n)
    table = pd.DataFrame(
        {"income": rng.lognormal(9 + kind / 2), "age": rng.normal(30 + 8 * kind, 9)}
    )
    table["job"] = np.array(list("abcdef"))[kind + rng.integers(3, size=n)]
    table["town"] = rng.choice(["north", "south", "east"], n)
    return table.assign(age=table.age.mask(rng.random(n) < 0.05))


def flags():
    """Novelty does not depend on the model, so the quickest serves."""
    X, y = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(X))
    sets = {"Digits": X[order], "Fashion-MNIST": fashion(4500)[0], "Names": people()[:4500]}
    print_header("New objects of the known kinds", "On the map", "Flagged")
    for name, data in (sets | {"A mixed table": mixed_table(4500)}).items():
        n = 2 * len(data) // 3
        print_row(
            name, f"{n:,}", f"{ClassicalMDS().fit(data[:n]).place(data[n:]).flagged.mean():.1%}"
        )
    caught = [ClassicalMDS().fit(X[y != k]).place(X[y == k]).flagged.mean() for k in range(10)]
    print(f"\nA digit left out: {np.mean(caught):.0%} flagged, and least {min(caught):.0%}\n")


def growth():
    print_header("Data and new classes", "Model", "Fresh", "One update", "Move", "Twenty", "Move")
    sets = {"Digits": load_digits(return_X_y=True), "Fashion-MNIST": fashion(1600)}
    for name, classes in ("Digits", (8, 9)), ("Digits", (0, 4)), ("Fashion-MNIST", (1, 8)):
        X, y = sets[name]
        rng = np.random.default_rng(0)
        order = np.argsort(np.isin(y, classes) + rng.random(len(y)))
        old, new = X[order[: 3 * len(y) // 4]], X[rng.permutation(order[3 * len(y) // 4 :])]
        both = np.vstack([old, new])
        for model in RankMDS(), MDS():
            before, cells = model.fit_transform(old), []
            for count in 1, 20:
                grown = copy.copy(model)
                for part in np.array_split(new, count):
                    grown.partial_fit(part)
                moves = np.linalg.norm(grown.embedding_[: len(old)] - before, axis=1)
                move = np.median(moves) / before.var(axis=0).sum() ** 0.5
                cells += [f"{fidelity(grown.embedding_, pdist(both)):.3f}", f"{move:.2f}"]
            fresh = fidelity(clone(model).fit_transform(both), pdist(both))
            print_row(f"{name}, {classes}", type(model).__name__, f"{fresh:.3f}", *cells)


def cost():
    X = fashion(70_000, ("train", "t10k"))[0]
    print_header("69,000 objects of Fashion-MNIST", "Fit (processor time)", "1,000 more", "Share")
    for name, mapper in ("RankMDS", RankMDS()), ("LandmarkMDS", LandmarkMDS(MDS(), random_state=0)):
        clone(mapper).fit(X[:10_100]).partial_fit(X[-10:])  # Loads the compiled code.
        times = [time.process_time()]
        for step, part in (mapper.fit, X[:-1000]), (mapper.partial_fit, X[-1000:]):
            step(part)
            times.append(time.process_time())
        fit, update = np.diff(times)
        print_row(name, f"{fit:.1f} s", f"{update:.2f} s", f"{update / fit:.0%}")


if __name__ == "__main__":
    for section in sys.argv[1:] or ("flags", "growth", "cost"):
        {"flags": flags, "growth": growth, "cost": cost}[section]()
