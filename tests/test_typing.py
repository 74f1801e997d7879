"""A type checker sees the public names."""

import re
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).parent


PROGRAM = """
import ordinate
model = ordinate.MDS(3, level="ordinal").fit([[0.0]])
ordinate.MDS(levle="x")  # wrong
model.embeding_  # wrong
ordinate.Samon  # wrong
ordinate.STOPS(model).best_parms_  # wrong
loaded: int = ordinate.load("map")  # wrong
stress: str = ordinate.load("map").stress_  # wrong
print(model.embedding_.shape, model.n_iter_ + 1, ordinate.load("map").to_frame())
"""


def test_a_type_checker_finds_misspelt_names(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "program.py"]
    output = subprocess.run(command, capture_output=True, text=True, cwd=TESTS.parent).stdout
    wrong = {number for number, line in enumerate(PROGRAM.split("\n"), 1) if "# wrong" in line}
    assert set(map(int, re.findall(r"program.py:(\d+): error", output))) == wrong, output
