"""A file of each format is fitted, and then placed on its own map and on that of a CSV."""

import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import dump_svmlight_file


@pytest.mark.parametrize(
    ("name", "options", "has_names"),
    [
        ("table.arff", "", True),
        ("table.vec", "", True),
        ("table.jsonl", "", False),
        ("table.mtx", "", True),
        ("table.libsvm", "", True),
        ("table.npz", "", True),
        ("table.feather", "", True),
        ("long.csv", "--layout long", True),
        ("survey_three_headers.csv", "", False),
        ("repeated_features.tsv", "--transpose", False),
    ],
)
def test_fit_and_place(run, cases, tmp_path, name, options, has_names):
    shutil.copytree(cases / "formats", tmp_path, dirs_exist_ok=True)
    table = pd.read_csv(tmp_path / "table.csv", index_col=0)
    table.to_feather(tmp_path / "table.feather")
    sparse.save_npz(tmp_path / "table.npz", sparse.csr_array(table.to_numpy()))
    expected = run("fit table.csv --metric euclidean --save csv.ordinate").table
    assert_allclose(run(f"fit {name} {options} --metric euclidean").table, expected, atol=1e-4)
    fitted = run(f"fit {name} {options} --save own.ordinate").table
    placed = run(f"place own.ordinate {name}").table
    assert list(placed.index) == list(fitted.index)
    assert_allclose(placed, fitted, atol=1e-6)
    if has_names:
        assert_allclose(run(f"place csv.ordinate {name}").table, expected, atol=1e-6)


def test_sparse_rows_are_never_made_dense(run, tmp_path, monkeypatch):
    rows = sparse.random_array((40, 5000), density=0.02, random_state=0, format="csr")
    dump_svmlight_file(rows, np.arange(40) % 2, str(tmp_path / "t.svm"))
    toarray = sparse.csr_array.toarray

    def only_if_narrow(self, *args, **options):
        assert self.shape[-1] < 4000
        return toarray(self, *args, **options)

    monkeypatch.setattr(sparse.csr_array, "toarray", only_if_narrow)
    for command in "fit --color label --report r.html", "fit --landmarks 10", "tune --trials 3":
        fitted = run(f"{command} t.svm --metric cosine --save m.ordinate").table
        assert_allclose(run("place m.ordinate t.svm").table, fitted, atol=1e-6)
