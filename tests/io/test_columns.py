"""No column becomes a feature by accident and none is lost, in whichever file it is saved."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ordinate import InputError
from ordinate.io import read

PLAIN = pd.DataFrame({"x": [1.5, 2, 4, 8, 3], "y": [3.0, 1, 4, 1, 5]})
NAMES, CODES = list("abcde"), [901, 17, 35, 4, 62]
FILTERED = [0, 13, 31, 56, 89]
WRITERS = {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}


@pytest.fixture(params=WRITERS)
def reread(request, tmp_path):
    def reread(frame, **options):
        path = tmp_path / f"t.{request.param}"
        getattr(frame, WRITERS[request.param])(path)
        return read(path, **options)

    return reread


@pytest.mark.parametrize(
    ("frame", "ids"),
    [
        (PLAIN.assign(id=NAMES).set_axis(FILTERED), NAMES),
        (PLAIN.assign(id=CODES).set_axis(FILTERED), CODES),
        (PLAIN.assign(id=CODES, plot_id=[1, 1, 2, 2, 3]), CODES),
        (PLAIN.assign(id=CODES).set_axis(FILTERED).reset_index(), CODES),
        (PLAIN.assign(id=CODES, **{"Unnamed: 0": FILTERED}), CODES),
        (PLAIN.assign(id=CODES, Total=PLAIN.x + PLAIN.y), CODES),
        (PLAIN.set_axis(pd.RangeIndex(101, 106)), range(101, 106)),
        (PLAIN.set_axis(FILTERED), FILTERED),
        (PLAIN.assign(id=NAMES).set_axis(pd.MultiIndex.from_arrays([CODES, FILTERED])), NAMES),
    ],
)
def test_numbers_that_are_no_features(reread, frame, ids):
    dataset = reread(frame)
    assert (dataset.ids, list(dataset.data)) == (list(map(str, ids)), ["x", "y"])
    assert_array_equal(dataset.data, PLAIN)


def test_the_levels_of_an_index_in_parquet(tmp_path):
    index = pd.MultiIndex.from_arrays([[1, 1, 2, 2, 3], [1, 2, 1, 2, 1]], names=["year", "run"])
    PLAIN.set_axis(index).to_parquet(tmp_path / "t.parquet")
    dataset = read(tmp_path / "t.parquet")
    assert (list(dataset.data), list(dataset.metadata)) == (["x", "y"], ["year", "run"])


def test_booleans_are_features(reread):
    frame = pd.DataFrame({"moss": [True, False, True], "fern": [False, False, True]}, list("abc"))
    assert_array_equal(reread(frame).data, frame.astype(int))
    assert reread(frame, set_aside="fern").metadata["fern"].str.lower().tolist()[1:] == [
        "false",
        "true",
    ]


@pytest.mark.parametrize("form", [list, np.array])
def test_lists_are_features(reread, form):
    frame = pd.DataFrame({"id": NAMES, "e": list(map(form, PLAIN.to_numpy().tolist())), "z": CODES})
    dataset = reread(frame)
    assert (dataset.ids, list(dataset.data)) == (NAMES, ["e[0]", "e[1]", "z"])
    assert_array_equal(dataset.data, PLAIN.assign(z=CODES))
    assert list(reread(frame, ignore="e").data) == ["z"]


def test_lists_of_words_or_of_many_lengths_are_metadata(reread):
    frame = PLAIN.assign(id=NAMES, tags=[["u", "v"]] * 5, runs=[[1], [1, 2], [3], [4], [5]])
    dataset = reread(frame)
    assert list(dataset.data) == ["x", "y"]
    assert list(dataset.metadata)[-2:] == ["tags", "runs"]


def test_files_from_r(cases, saved):
    assert list(read(cases / "row_numbers.csv").data) == ["height", "width"]
    assert read(cases / "presence.csv").data.sum().tolist() == [3, 3, 4, 2]
    assert read(cases / "escaped_quote.txt").ids == ['5" pipe', "elbow", "tee", "valve"]
    assert read(saved('id,x\n"C:\\a\\",1\n"b",2')).ids == ["C:\\a\\", "b"]
    assert list(read(saved("X,a,b\n1,2.5,1\n2,3,7\n5,1,1\n6,2,2")).data) == ["a", "b"]
    assert list(read(saved("X,Y\n1,2.5\n2,3\n5,1\n6,2")).data) == ["X", "Y"]


def test_a_sheet_of_whole_numbers_that_come_as_integers(tmp_path, monkeypatch):
    """The reader gives `int` for the cells of an .xls, which no library here can write."""
    sheets = {"counts": [["id", "x"], ["a", 1], ["b", 2], ["c", 5]], "later": [[0.5], [1.5], [2.5]]}

    class Workbook:
        sheet_names, sheets_metadata = tuple(sheets), ()
        from_filelike = __enter__ = staticmethod(lambda *_: Workbook())
        __exit__ = staticmethod(lambda *_: None)

        def get_sheet_by_name(self, name):
            self.to_python = lambda **_: sheets[name]
            return self

    monkeypatch.setattr("ordinate.io._formats.excel.CalamineWorkbook", Workbook)
    (tmp_path / "t.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    assert read(tmp_path / "t.xls").data["x"].tolist() == [1, 2, 5]


def test_a_pair_list_with_further_columns(cases):
    dataset = read(cases / "pairwise.csv", kind="similarity", column="jaccard")
    assert (dataset.ids[::4], dataset.data[0, 4]) == (["ash", "fir"], 0.28)
    with pytest.raises(InputError, match="--kind similarity"):
        read(cases / "pairwise.csv", column="jaccard")
