"""A code for "missing" in one cell of a file."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose


@pytest.fixture
def files(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 5)), columns=list("abcde"))
    table.index = pd.Index([f"s{i}" for i in range(400)], name="id")
    table.drop("s123").to_csv(tmp_path / "clean.csv")
    table.loc["s123", "c"] = -9999
    table.to_csv(tmp_path / "bad.csv")


@pytest.mark.parametrize(
    "command", ["tune {} --trials 3", "tune {} --trials 3 --standardize", "fit {} --model rank"]
)
def test_the_others_are_mapped_as_without_it(run, files, command):
    bad, clean = (run(command.format(name)) for name in ("bad.csv", "clean.csv"))
    assert_allclose(bad.table.drop("s123"), clean.table, atol=1e-6)
    assert bad.err.count("'s123' is an outlier") == 1
    assert "of the variance" not in bad.err


def test_a_landmark_fit_names_it_whatever_the_sample(run, files):
    for seed in range(3):
        said = run(f"fit bad.csv --metric euclidean --reference 50 --seed {seed}").err
        assert said.count("'s123' is an outlier") == 1
