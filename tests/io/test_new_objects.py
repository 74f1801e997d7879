import gzip
import io
import os

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ordinate import InputError
from ordinate.io import read
from ordinate.io._new_objects import Expected, read_new

FEATURES = Expected("features", columns=["x", "y"], n_columns=2)
MATRIX = Expected("dissimilarity", ids=["p", "q 1", "r"], n_columns=3)
STRINGS = Expected("strings")


def gather(source, expected, **options):
    chunks = list(read_new(source, expected, **options))
    rows = [chunk.data if expected.kind == "strings" else np.array(chunk.data) for chunk in chunks]
    return (
        [name for chunk in chunks for name in chunk.ids],
        [row for chunk in rows for row in chunk],
        [line for chunk in chunks for line in chunk.lines],
    )


@pytest.mark.parametrize(
    "content",
    [
        "id,x,y\n007,1.5,2\nb,3,4\n",
        "x,y\n1.5,2\n3,4\n",
        "1.5,2\n3,4\n",
        "a,1.5,2\nb,3,4\n",
        "Title\n\nname;x;y\nKöln;1,5;2\n;;\nb;3;4\nTotal;4,5;6\nSource: none\n",
        '"x" "y"\n"a 1" 1.5 2\n"b" 3 4\n',
        "x,y,group,ID\n1.5,2,u,9\n3,4,u,8\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_same_dialects_and_ids_as_read(saved, content, encoding):
    path = saved(gzip.compress(content.encode(encoding)))
    ids, rows, _ = gather(path, FEATURES, chunk_size=1)
    assert ids == read(path, kind="features").ids
    assert_array_equal(rows, [[1.5, 2], [3, 4]])


def test_features_are_picked_by_name(saved):
    (chunk,) = read_new(saved("Y,extra,code,x\n2,9,5,1\n4,9,6,3"), FEATURES, id="code")
    assert chunk.data.to_dict("index") == {"5": {"x": 1, "y": 2}, "6": {"x": 3, "y": 4}}
    expected = Expected("features", ["x", "y"], 2, id_column="code")
    assert gather(saved("y,code,x\n2,5,1"), expected)[0] == ["5"]
    with pytest.raises(InputError, match="no column for 1 feature of the map: 'y'"):
        gather(saved("id,x,z\na,1,2"), FEATURES)
    with pytest.raises(InputError, match="2 features, and this has 3 columns"):
        gather(saved("1,2,3\n4,5,6"), FEATURES)


def test_a_map_fitted_without_names(saved):
    (chunk,) = read_new(saved("id,u,v\na,1,2\nb,3,4"), Expected("features", n_columns=2))
    assert isinstance(chunk.data, np.ndarray)
    assert_array_equal(chunk.data, [[1, 2], [3, 4]])


def test_bad_rows(saved):
    path = saved("id,x,y\na,1,2\n\nb,oops,2\nc,1,\nd,1,2,3\ne,inf,1\n,1,2\nf,5,6\n")
    messages = []
    assert gather(path, FEATURES, on_bad_row=messages.append)[::2] == (["a", "f"], [2, 9])
    assert [message.split("Line ")[1][0] for message in messages] == list("45678")
    assert "c" in gather(path, FEATURES, on_bad_row=messages.append, allow_missing=True)[0]
    chunks = read_new(path, FEATURES)
    assert next(chunks).ids == ["a"]
    with pytest.raises(InputError, match="Line 4, column 'x' holds 'oops'"):
        next(chunks)


def test_text_among_the_rows_is_bad_and_below_them_is_a_footer(monkeypatch):
    pipe = Trickle(["id,x,y\na,1,2\n", "not a row\n", "b,3,4\n", "The end\n"])
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(pipe)))
    faults, notes = [], []
    assert gather("-", FEATURES, on_bad_row=faults.append, on_note=notes.append)[0] == ["a", "b"]
    assert faults == ["standard input: Line 3, column 'x' is empty."]
    assert notes == ["Skipped the text from line 5 on, below the table."]


def test_the_training_triangle_itself(saved):
    rows = gather(saved(";p;q 1;r\np;0;1;2\nq 1;0;0;3\nr;0;0;0"), MATRIX)[1]
    assert_array_equal(rows, [[0, 1, 2], [1, 0, 3], [2, 3, 0]])


def test_a_long_file_comes_in_chunks_with_running_ids(tmp_path, monkeypatch):
    monkeypatch.setattr("ordinate.io._source.BLOCK_BYTES", 2**15)
    monkeypatch.setattr("ordinate.io._formats.arrow._BATCH_CELLS", 2**10)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 2)), columns=["x", "y"])
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    np.save(tmp_path / "t.npy", frame.to_numpy())
    for name in ("t.csv", "t.parquet", "t.npy"):
        assert max(len(c.ids) for c in read_new(tmp_path / name, FEATURES, chunk_size=70)) == 70
        ids, rows, _ = gather(tmp_path / name, FEATURES)
        assert ids == read(tmp_path / name).ids
        assert_array_equal(rows, frame)


@pytest.mark.parametrize(
    "content",
    [
        ",r,p,q.1,other\na,3,1,2,9\nb,6,4,NA,9",
        "#query\tp\tq 1\tr\na\t1\t2\t3\nb\t4\t\t6",
        "a,1,2,3\nb,4,NA,6",
        "a,p,1\na,r,3\nb,r,6\na,q 1,2\nb,p,4\nb,q 1,NA",
        "from,to,d\np,a,1\np,b,4\nq 1,a,2\nq 1,b,NA\nr,a,3\nr,b,6\nother,a,7",
        "".join(
            f"{pair}\t0\t9/1000\n"
            for pair in ["p\ta\t1", "q 1\ta\t2", "r\ta\t3", "p\tb\t4", "q 1\tb\tNA", "r\tb\t6"]
        ),
    ],
)
def test_dissimilarities_to_the_training_objects(saved, content):
    ids, rows, _ = gather(saved(content), MATRIX)
    assert ids == ["a", "b"]
    assert_array_equal(rows, [[1, 2, 3], [4, np.nan, 6]])


def test_training_objects_that_are_numbered(saved):
    expected = Expected("dissimilarity", ids=["1", "2", "3"], n_columns=3)
    for content in [",3,1,2\na,7,5,6", "5,6,7", "a,1,5\na,2,6\na,3,7", "V1,V2,V3\n5,6,7"]:
        assert_array_equal(gather(saved(content), expected)[1], [[5, 6, 7]])


def test_faults_in_dissimilarities(saved):
    with pytest.raises(InputError, match="no column for 1 training object of the map: 'r'"):
        gather(saved(",p,q 1\na,1,2"), MATRIX)
    with pytest.raises(InputError, match="No pair names an object of the map"):
        gather(saved("a,u,1\na,v,2"), MATRIX)
    path = saved("a,p,1\na,r,3\nb,p,2\nb,q 1,2\nb,r,2")
    with pytest.raises(InputError, match="leaves out 1 of 6 pairs"):
        gather(path, MATRIX)
    assert_array_equal(gather(path, MATRIX, absent="far")[1], [[1, 3, 3], [2, 2, 2]])
    messages = []
    path = saved("a,p,1\na,r,x\na,q 1,1\nb,p,2\nb,q 1,2\nb,r,2")
    assert gather(path, MATRIX, on_bad_row=messages.append)[0] == ["b"]
    assert "Line 2" in messages[0]


def test_strings(saved):
    assert gather(saved("ada\n\n12\n"), STRINGS) == (["ada", "12"], ["ada", "12"], [1, 3])
    assert gather(saved(">a\nAC\nGT\n>b\nT"), STRINGS) == (["a", "b"], ["ACGT", "T"], [1, 4])
    named = Expected("strings", column="who")
    assert gather(saved("id,who,town\n1,ada,x\n"), named) == (["1"], ["ada"], [2])
    assert gather(saved("who\nada\n"), named)[1] == ["ada"]
    assert gather(saved("alan\nada\n"), named)[1] == ["alan", "ada"]
    assert gather(saved(""), STRINGS) == ([], [], [])


class Trickle(io.RawIOBase):
    """A pipe that delivers one piece at each read, and knows how many it has delivered."""

    def __init__(self, pieces):
        self.pieces, self.delivered = pieces, 0

    def readable(self):
        return True

    def readinto(self, buffer):
        piece = "".join(self.pieces[self.delivered : self.delivered + 1]).encode()
        buffer[: len(piece)] = piece
        self.delivered += 1
        return len(piece)


@pytest.mark.parametrize(
    ("expected", "pieces", "arrivals"),
    [
        (STRINGS, ["é\n", "al", "an\n", "grace\n"], [("é", 1), ("alan", 3), ("grace", 4)]),
        (STRINGS, [">a\n", "AC\n", ">b\n", "GT\n"], [("a", 3), ("b", 5)]),
        (Expected("strings", column="who"), ["id,who\n", "1,a\n", "2,b\n"], [("1", 2), ("2", 3)]),
        (FEATURES, ["id,x,y\n", "a,1,2\n", "b,3,4\n"], [("a", 2), ("b", 3)]),
        (FEATURES, ["Title\n", "x;y\n", "1;2\n", "3,5;4\n"], [("1", 3), ("2", 4)]),
        (FEATURES, ["1,2\n", "3,4\n"], [("1", 1), ("2", 2)]),
        (MATRIX, [",p,q 1,r\n", "a,1,2,3\n", "b,1,2,3\n"], [("a", 2), ("b", 3)]),
        (
            MATRIX,
            ["p,a,1\n", "r,a,1\n", "q 1,a,1\n", "p,b,1\nr,b,1\nq 1,b,1\n"],
            [("a", 3), ("b", 4)],
        ),
        (Expected("dissimilarity", ids=["7", "5"]), [",5,7\n", "a,1,2\n"], [("a", 2)]),
    ],
)
def test_each_object_of_a_pipe_comes_as_soon_as_it_can(monkeypatch, expected, pieces, arrivals):
    pipe = Trickle(pieces)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(pipe)))
    assert [(*chunk.ids, pipe.delivered) for chunk in read_new("-", expected)] == arrivals


def test_a_real_pipe(monkeypatch):
    outlet, inlet = os.pipe()
    os.write(inlet, b"id,x,y\na,1,2\n")
    with os.fdopen(outlet) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        chunks = read_new("-", FEATURES)
        assert next(chunks).ids == ["a"]
        os.write(inlet, b"b,3,4")
        os.close(inlet)
        assert [chunk.ids for chunk in chunks] == [["b"]]
