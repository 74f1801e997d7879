"""The command's start-up, beside the import of scikit-learn and pandas.

Run: python benchmarks/startup.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import print_header, print_row, seconds
from sklearn.datasets import load_digits, load_iris


def once(arguments, **environment):
    began = time.perf_counter()
    command = [sys.executable, *arguments]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - began


def main():
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "iris.csv"
        load_iris(as_frame=True).data.to_csv(source, index_label="id")
        fit = ["-m", "ordinate", "fit", source]
        commands = {
            "`import sklearn, pandas`": ["-c", "import sklearn, pandas"],
            "`ordinate --help`": ["-m", "ordinate", "--help"],
            "`ordinate fit` of 150 objects": fit,
        }
        rounds = [[once(arguments) for arguments in commands.values()] for _ in range(8)]
        times = dict(zip(commands, np.median(rounds[1:], axis=0), strict=True))
        times["The same, compiling on its first run"] = once(fit, NUMBA_CACHE_DIR=folder)
        load_digits(as_frame=True).frame.to_csv(source, index_label="id")
        tune = ["-m", "ordinate", "tune", source, "--color=target", f"--report={folder}/r.html"]
        first, later = (once(tune, NUMBA_CACHE_DIR=f"{folder}/tune") for _ in range(2))
        times["`ordinate tune` of the digits, with its report"] = later
        times["That too, compiling on its first run"] = first
    print_header("Command", "Time", "Ratio")
    for name, value in times.items():
        print_row(name, seconds(value), f"{value / next(iter(times.values())):.2f}")


if __name__ == "__main__":
    main()
