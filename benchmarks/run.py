"""Run every timed benchmark, one after another, and redraw the chart in the docs.

docs/benchmarks.md lists what to install first.
Run: python benchmarks/run.py
"""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main():
    scripts = [
        ["fitting.py", "--chart", HERE.parent / "docs" / "images" / "benchmarks.png"],
        ["scaling.py"],
        ["startup.py"],
        ["indices.py"],
        ["reading.py"],
        ["landmarks.py", "--million"],
        ["quality.py"],
        ["sampled.py"],
        ["raw_data.py"],
        ["raw_data.py", "--million"],
        ["ecology.py"],
        ["subjects.py"],
        ["living.py"],
    ]
    for script, *arguments in scripts:
        print(f"\n## {script}\n", flush=True)
        subprocess.run([sys.executable, HERE / script, *arguments], check=True)


if __name__ == "__main__":
    main()
