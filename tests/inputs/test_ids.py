"""Whatever is joined to the objects by id follows one rule, in files and in Python."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform

from ordinate import MDS, ClassicalMDS, InputError, diagnostics, io
from ordinate.io._new_objects import Expected, read_new

IDS = ["a-1", "b-2", "c-3", "d-4", "e-5", "f-6"]
AS_R_WRITES = [name.replace("-", ".") for name in IDS]
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(6, 3)), IDS, ["x-1", "y", "z"])
START = pd.DataFrame(RNG.normal(size=(6, 2)), IDS)
WEIGHTS = pd.DataFrame(squareform(RNG.uniform(1, 5, 15)), IDS, IDS)


def joined(tmp_path, ids, own):
    """For each id, the id of the row of metadata that it gets."""
    path = tmp_path / "about.csv"
    pd.DataFrame({"row": range(len(own) + 1)}, pd.Index([*own, "same"], name="id")).to_csv(path)
    rows = io.read_metadata(path, [*ids, "same"])[0]["row"][:-1]
    return [None if np.isnan(row) else own[int(row)] for row in rows]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CD4-", "CD4+"),
        ("S1.1", "S11"),
        ("S1-1", "S11"),
        ("S1-1", "S1_1"),
        ("S1 1", "S1-1"),
        ("1.10", "1.1"),
        ("-1", "1"),
        ("-1", "+1"),
        ("007", "07"),
        ("Cd4", "CD4"),
        ("A*01", "A01"),
        ("5'", "5"),
        ("C++", "C"),
    ],
)
def test_ids_that_differ_in_meaning_stay_apart(tmp_path, one, other):
    assert joined(tmp_path, [one], [other]) == [None]
    assert joined(tmp_path, [other], [one]) == [None]


@pytest.mark.parametrize(
    ("original", "rewritten"),
    [
        ("New York", "New.York"),
        ("New York", "New_York"),
        ("S1-1", "S1.1"),
        ("007", "X007"),
        ("007", "7"),
        ("X007", "7"),
        ("12", "12.0"),
        ("2-b", "X2.b"),
        ("Zu\u0308rich", "Zürich"),
    ],
)
def test_what_a_tool_does_to_an_id_is_forgiven(tmp_path, original, rewritten):
    assert joined(tmp_path, [original], [rewritten]) == [rewritten]
    assert joined(tmp_path, [rewritten], [original]) == [original]


@pytest.mark.parametrize(
    ("ids", "own"),
    [
        (["CD4+", "CD4-"], ["CD4."]),
        (["CD4+", "CD4-"], ["CD4.", "CD4..1"]),
        (["CD4-"], ["CD4.", "CD4..1"]),
        (["07", "007"], ["7"]),
    ],
)
def test_a_spelling_that_two_ids_share_matches_neither(tmp_path, ids, own):
    assert joined(tmp_path, ids, own) == [None] * len(ids)
    assert joined(tmp_path, own, ids) == [None] * len(own)


def test_an_exact_match_keeps_its_row(tmp_path):
    assert joined(tmp_path, ["a-b", "a.b"], ["a.b"]) == [None, "a.b"]


def _named(table, ids):
    table = table.set_axis(ids)
    return (table.set_axis(ids, axis=1) if table.shape[1] == len(ids) else table).iloc[::-1]


JOINS = {
    "init": lambda ids: MDS(init=_named(START, ids)).fit_transform(TABLE),
    "weights": lambda ids: MDS().fit(TABLE, weights=_named(WEIGHTS, ids)).embedding_,
    "fixed": lambda ids: MDS().fit(TABLE, fixed=_named(START, ids)[:3]).embedding_,
    "variables": lambda ids: (
        MDS(restriction="linear").fit(TABLE, variables=_named(TABLE, ids)).embedding_
    ),
    "procrustes": lambda ids: diagnostics.procrustes(START, _named(START, ids)).aligned,
}


@pytest.mark.parametrize("join", JOINS.values(), ids=JOINS)
def test_every_table_is_joined_by_the_same_rule(join):
    assert_array_equal(join(AS_R_WRITES), join(IDS))
    for strangers in list("uvwxyz"), range(10, 16), range(1, 7):
        with pytest.raises(InputError, match="None of the ids"):
            join(strangers)


def test_the_columns_of_new_objects(tmp_path):
    fitted = ClassicalMDS().fit(TABLE)
    new = TABLE.rename(columns={"x-1": "x.1"}).iloc[:, ::-1]
    assert_allclose(fitted.transform(new), fitted.embedding_, atol=1e-9)
    TABLE.rename(columns={"x-1": "x+1"}).to_csv(path := tmp_path / "new.csv")
    with pytest.raises(InputError, match="no column for 1 feature of the map: 'x-1'"):
        list(read_new(path, Expected("features", list(TABLE), 3)))


def test_a_matrix_whose_columns_r_renamed_and_someone_sorted():
    matrix = pd.DataFrame(squareform(pdist(TABLE)), IDS, AS_R_WRITES)
    fit = ClassicalMDS(metric="precomputed").fit_transform
    assert_array_equal(fit(matrix.iloc[:, ::-1]), fit(matrix))


def test_a_file_is_taken_in_order_only_if_it_has_no_ids(tmp_path):
    path = tmp_path / "file.csv"
    WEIGHTS.to_csv(path, index=False, header=False)
    assert_allclose(io.read_weights(path, IDS), WEIGHTS)
    _named(WEIGHTS, range(101, 107)).to_csv(path)
    with pytest.raises(InputError, match="None of the ids"):
        io.read_weights(path, IDS)

    start = START.set_axis(["dim1", "dim2"], axis=1)
    start.to_csv(path, index=False)
    assert_allclose(io.read_start(path, IDS), START)
    assert_allclose(io.read_start(path, list("654321")), START[::-1])
    start.set_axis(range(101, 107)).to_csv(path, index_label="id")
    with pytest.raises(InputError, match="None of the ids"):
        io.read_start(path, IDS)


def test_subjects_whose_labels_r_rewrote(tmp_path):
    WEIGHTS.to_csv(tmp_path / "ann.csv")
    _named(WEIGHTS, AS_R_WRITES).iloc[:, ::-1].to_csv(tmp_path / "bo.csv")
    found = io.read_subjects([tmp_path / "ann.csv", tmp_path / "bo.csv"])
    assert found.ids == IDS
    assert_array_equal(*found.data)
