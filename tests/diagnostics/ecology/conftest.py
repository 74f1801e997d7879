"""Communities, and R's results for them, which vegan.R computes.

Those of the simulated one are kept beside it (R 4.2.2, vegan 2.6-4), so that it needs no R.
"""

import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

HERE = Path(__file__).parent
VEGANS_OWN = ["dune", "varespec", "BCI"]


def read_community(folder, n_permutations):
    rows = (line.split(",") for line in (folder / "vegan.csv").read_text().splitlines())
    return SimpleNamespace(
        folder=folder,
        counts=pd.read_csv(folder / "counts.csv", index_col=0),
        sites=pd.read_csv(folder / "sites.csv", index_col=0),
        vegan={name: np.array(values, float) for name, *values in rows},
        n_permutations=n_permutations,
    )


@pytest.fixture(scope="session")
def run_in_r(tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("optional: R is not installed")
    folder = tmp_path_factory.mktemp("vegan")
    command = ["Rscript", HERE / "vegan.R", folder, *VEGANS_OWN]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode == 77:
        pytest.skip("optional: R's vegan is not installed")
    assert run.returncode == 0, run.stderr
    return folder


@pytest.fixture
def simulated():
    return read_community(HERE / "simulated", 9999)


@pytest.fixture(params=["simulated", *VEGANS_OWN])
def community(request):
    if request.param == "simulated":
        return request.getfixturevalue("simulated")
    return read_community(request.getfixturevalue("run_in_r") / request.param, 199)


@pytest.fixture
def counts(simulated):
    return simulated.counts


@pytest.fixture
def sites(simulated):
    return simulated.sites
