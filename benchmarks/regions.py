"""Regions: how often clouds get any, how well planted groups are found, and the time they take.

Run: python benchmarks/regions.py [clouds planted large]
"""

import sys
import time

import numpy as np
import pandas as pd
from common import print_header, print_row
from sklearn.metrics import adjusted_rand_score

from ordinate import RankMDS
from ordinate.diagnostics import regions


def planted_table(rng, n, groups, width, gap):
    """Each group is `gap` standard deviations higher in a column of its own."""
    truth, values = np.arange(n) % groups, rng.normal(size=(n, width))
    values[np.arange(n), truth] += gap
    return pd.DataFrame(values).add_prefix("v"), truth


def clouds(rng):
    print_header("Objects", "Clouds", "With regions")
    for n, repeats in (20, 4), (100, 4), (500, 1), (2000, 1):
        draws = [rng.normal, rng.uniform, rng.lognormal] * repeats
        tables = [draw(size=(n, width)) for draw in draws for width in (2, 5, 50)]
        print_row(n, len(tables), sum(len(regions(RankMDS().fit(X)).table) > 0 for X in tables))


def planted(rng):
    print_header("Objects", "Gap", "Adjusted Rand index", "Names with the trait", "With noise")
    for n, gap in (40, 4), (40, 6), (400, 3), (400, 4), (400, 6):
        scores, names = [], []
        for _ in range(5):
            table, truth = planted_table(rng, n, 4, 12, gap)
            found = regions(RankMDS().fit(table))
            scores.append(adjusted_rand_score(truth, found.labels))
            for region, name in found.table["name"].items():
                own = np.bincount(truth[found.labels == region]).argmax()
                columns = [int(trait.split("v")[-1]) for trait in name.split(", ") if " v" in trait]
                names.append((f"high v{own}" in name, max(columns, default=0) >= 4))
        right, noisy = np.reshape(names, (-1, 2)).sum(axis=0).astype(int)
        print_row(n, gap, f"{np.mean(scores):.2f}", f"{right} of {len(names)}", noisy)


def large(rng):
    print_header("Objects", "Fit (s)", "Regions (s)", "Levels", "Adjusted Rand index")
    table, truth = planted_table(rng, 70_000, 40, 50, 7)
    regions(RankMDS().fit(table[:3000]))  # So that compilation is not timed.
    start = time.process_time()
    fitted = RankMDS().fit(table)
    middle = time.process_time()
    found = regions(fitted)
    times = f"{middle - start:.1f}", f"{time.process_time() - middle:.1f}"
    levels = ", ".join(str(len(level.table)) for level in found.levels)
    print_row(len(table), *times, levels, f"{adjusted_rand_score(truth, found.labels):.3f}")


if __name__ == "__main__":
    for part in clouds, planted, large:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part(np.random.default_rng(0))
