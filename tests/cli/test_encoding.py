"""`--encoding` reaches every text file of a command. Mac Roman is never recognised unasked."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform

TOWNS = pd.Index(["Genève", "Zürich", "Neuchâtel", "Delémont", "Köniz", "Bâle"], name="id")
TAXA = ["épicéa", "hêtre", "mélèze"]


def write_files(encoding):
    rng = np.random.default_rng(0)
    start = pd.DataFrame(rng.normal(size=(6, 2)), TOWNS, ["dim1", "dim2"])[::-1]
    tables = {
        "data": pd.DataFrame(rng.integers(1, 30, (6, 3)), TOWNS, TAXA),
        "about": pd.DataFrame({"région": ["forêt", "pré"] * 3}, TOWNS),
        "weights": pd.DataFrame(squareform(rng.uniform(1, 5, 15)), TOWNS, TOWNS),
        "start": start,
        "some": start[:3],
    }
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", encoding=encoding)
    Path("tree.nwk").write_text("((épicéa:1,mélèze:2):1,hêtre:3);", encoding)


@pytest.mark.parametrize(
    "line",
    [
        "fit data.csv -m pcoa --metadata about.csv --test région --permutations 9",
        "fit data.csv -m mds --weights weights.csv",
        "fit data.csv -m mds --init start.csv",
        "fit data.csv -m mds --fixed some.csv",
        "fit data.csv -m mds --set restriction=linear --variables start.csv",
        "fit data.csv -m pcoa --metric weighted_unifrac --tree tree.nwk",
        "score start.csv --data data.csv --structure shepardness",
    ],
)
def test_every_file_is_read_in_the_stated_encoding(run, line):
    if "--tree" in line:
        pytest.importorskip("skbio")
    write_files("utf-8")
    expected = run(line)
    write_files("mac_roman")
    found = run(f"{line} --encoding mac_roman")
    assert (found.status, found.out) == (0, expected.out), found.err


def test_our_own_output_is_still_read_as_utf8(run):
    write_files("mac_roman")
    assert run("fit data.csv -m pcoa --encoding mac_roman -o map.csv").status == 0
    scored = run("score map.csv --data data.csv --encoding mac_roman --structure shepardness")
    assert scored.status == 0, scored.err
