"""One pass of the plain kernel against a bare read, and the memory of a large exact fit.

Run: python benchmarks/scaling.py
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from common import print_header, print_row, seconds, timed

from ordinate._losses import Stress
from ordinate._solver.pair_sum import PairSum, Summand

# The kernel's own high-water mark: that of getrusage carries over from the parent process.
_FIT = """
import re, time, common, ordinate
X = common.blobs({n})
model = ordinate.MDS(level="{level}")
model.fit(X[:600])
began = time.perf_counter()
model.fit(X)
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.perf_counter() - began, int(peak) / 2**20, model.stress_, model.n_iter_)
"""


def passes():
    print_header(
        "Objects",
        "Read float64",
        "Pass, float32",
        "Ratio",
        "Pass, float64",
        "Ratio",
        "Pass, float32, all cores",
    )
    for n in 1797, 2000, 5000, 10_000, 20_000:
        rng = np.random.default_rng(0)
        points, values = rng.random((2, n)), rng.random(n * (n - 1) // 2)
        single = values.astype(np.float32)
        calls = [values.max]  # NumPy's vectorised maximum does nothing but read.
        for targets, n_jobs in (single, 1), (values, 1), (single, None):
            pair_sum = PairSum(Summand(Stress(), targets, dtype=targets.dtype.type), (2, n), n_jobs)
            calls.append(partial(pair_sum, points))
        read, *costs = (1e9 * timed(call, 1)[0] / len(values) for call in calls)
        cells = [f"{read:.2f}", *(f"{x:.2f}" for cost in costs[:2] for x in (cost, cost / read))]
        print_row(f"{n:,}", *cells, f"{costs[2]:.2f}")


def large_fits():
    print_header("Exact fit from features", "Time", "Peak memory", "Stress", "Iterations")
    for level, n in ("ratio", 5000), ("ratio", 20_000), ("ordinal", 5000):
        command = [sys.executable, "-c", _FIT.format(level=level, n=n)]
        printed = subprocess.check_output(command, cwd=Path(__file__).parent)
        time, peak, stress, n_iter = map(float, printed.split())
        name = f"Blobs, {n:,}, {level}"
        print_row(name, seconds(time), f"{peak:.2f} GiB", f"{stress:.4f}", int(n_iter))


def main():
    passes()
    if sys.platform == "linux":
        large_fits()


if __name__ == "__main__":
    main()
