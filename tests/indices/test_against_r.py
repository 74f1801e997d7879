"""r_values.json holds synthetic maps and their values in R 4.2.2 with stops 1.9-1.

That package called cordillera 1.0-3, acepack 1.4.1, minerva 1.5.10 and scagnostics 0.2-6.
"""

import json
from pathlib import Path

import pytest

from ordinate import indices

MAPS = json.loads((Path(__file__).parent / "r_values.json").read_text())
CASES = [
    pytest.param(entry["points"], case, id=f"{name}-{case['index']}-{number}")
    for name, entry in MAPS.items()
    for number, case in enumerate(entry["cases"])
]
# R jitters the points before it computes these.
JITTERED = "outlying convexity skinniness stringiness sparsity clumpiness striatedness"


@pytest.mark.parametrize(("X", "case"), CASES)
def test_value_matches_r(X, case):
    value = getattr(indices, case["index"])(X, **case["params"])
    tolerance = 0.08 if case["index"] in JITTERED.split() else 1e-6
    assert value == pytest.approx(case["value"], abs=tolerance)
