"""Reading large files, against `pandas.read_csv`, which is told the layout."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from ordinate.io import read


def write_matrix(
    path: Path, n: int, number: str, separator: str = ",", *, lower: bool = False, quote: str = ""
) -> None:
    matrix = squareform(pdist(np.random.default_rng(0).normal(size=(n, 5))))
    with path.open("w") as file:
        print("", *(f"s{i}" for i in range(n)), sep=separator, file=file)
        for i, row in enumerate(matrix):
            written = row[: i + 1] if lower else row
            line = separator.join([number] * len(written)) % tuple(written.tolist())
            line = line.replace(".", ",") if separator == ";" else line
            print(
                f"{quote}s{i}{quote}",
                line + separator * (n - len(written)),
                sep=separator,
                file=file,
            )


def write_features(path: Path, n: int) -> None:
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(n, 16)).round(5)).add_prefix("x")
    table.add_prefix("s", axis="index").to_csv(path, index_label="id")


def best_time(function: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=5000, help="the side of each matrix")
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    n = arguments.objects
    matrix, rows = partial(write_matrix, n=n), n * n // 25
    cases = [
        (f"{n:,} × {n:,}, 17 digits", partial(matrix, number="%.17g"), {}),
        (f"{n:,} × {n:,}, 4 decimals", partial(matrix, number="%.4f"), {}),
        (
            f"{n:,} × {n:,}, quoted labels, as from R",
            partial(matrix, number="%.15g", quote='"'),
            {},
        ),
        (
            f"{n:,} × {n:,}, decimal commas",
            partial(matrix, number="%.4f", separator=";"),
            {"sep": ";", "decimal": ","},
        ),
        (f"{n:,} × {n:,}, lower triangle", partial(matrix, number="%.4f", lower=True), {}),
        (f"{rows:,} × 16 features", partial(write_features, n=rows), {}),
    ]
    print("| File | MB | ordinate.io.read, s | pandas.read_csv, s | Ratio |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        for name, write, dialect in cases:
            write(path)
            ours = best_time(partial(read, path), arguments.repeats)
            peer = best_time(partial(pd.read_csv, path, index_col=0, **dialect), arguments.repeats)
            size = path.stat().st_size / 1e6
            print(f"| {name} | {size:.0f} | {ours:.2f} | {peer:.2f} | {ours / peer:.2f} |")


if __name__ == "__main__":
    main()
