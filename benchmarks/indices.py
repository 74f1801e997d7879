"""The cost of each structure index, beside that of the ratio fit whose map it scores.

Each is timed as a search calls it, after compilation and the set-up that all trials share.
Run: python benchmarks/indices.py
"""

import time
from collections.abc import Callable, Sequence

from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_blobs

import ordinate
from ordinate.indices._scoring import INDEX_NAMES, Scorer

SIZES = (500, 5_000)
FOUR = ("clusteredness", "regularity", "faithfulness", "manifoldness")


def best_time(function: Callable[[], object]) -> float:
    """The least time of at least two calls and of half a second, after one to warm up."""
    function()
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.5:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(n: int) -> dict[str, float]:
    features = make_blobs(n, n_features=16, centers=10, cluster_std=3, random_state=0)[0]
    dissimilarities = pdist(features)
    square = squareform(dissimilarities)
    model = ordinate.MDS(metric="precomputed", n_jobs=1)

    def scoring_time(names: Sequence[str]) -> float:
        scorer = Scorer({name: name for name in names}, None, dissimilarities)
        return best_time(lambda: scorer(model.embedding_, model))

    times = {"One ratio fit": best_time(lambda: model.fit(square))}
    times[", ".join(FOUR)] = scoring_time(FOUR)
    times[f"All {len(INDEX_NAMES)} together"] = scoring_time(INDEX_NAMES)
    return times | {name: scoring_time([name]) for name in INDEX_NAMES}


def main() -> None:
    columns = [measure(n) for n in SIZES]
    print("| On one core | " + " | ".join(f"n = {n:,} (ms)" for n in SIZES) + " |")
    print("|---|" + "---:|" * len(SIZES))
    for row in columns[0]:
        print(f"| {row} | " + " | ".join(f"{1e3 * times[row]:,.1f}" for times in columns) + " |")


if __name__ == "__main__":
    main()
