"""Matrix Market, SciPy's .npz, LIBSVM and sparse ARFF."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import mmwrite

from ordinate import MDS, InputError, Unfolding
from ordinate.io import read
from ordinate.io._new_objects import Expected, read_new

MTX = "%%MatrixMarket matrix {} real general\n{}\n"


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_sparse_formats_stay_sparse(formats, table, saved, tmp_path, layout):
    sparse.save_npz(tmp_path / "t.npz", sparse.csr_array(table.to_numpy()).asformat(layout))
    packed = saved(gzip.compress((formats / "table.mtx").read_bytes().lower()))
    for path in tmp_path / "t.npz", packed, formats / "table.mtx", formats / "table.libsvm":
        assert_array_equal(read(path).data.toarray(), table)
    assert list(read(path).metadata["label"]) == [-1, 1] * 6


def test_genes_in_rows_with_a_file_of_barcodes(table, saved, tmp_path):
    mmwrite(tmp_path / "m.mtx", sparse.coo_array(table.to_numpy().T))
    dataset = read(tmp_path / "m.mtx", transpose=True, ids=saved("\n".join(table.index), "b.tsv"))
    assert (dataset.ids, dataset.transposed) == (list(table.index), True)
    assert_array_equal(dataset.data.toarray(), table)
    fitted = MDS().fit(dataset)
    assert list(fitted.ids_) == dataset.ids
    assert_allclose(fitted.transform(dataset), MDS().fit_transform(table.to_numpy()), atol=1e-6)


def test_a_square_may_be_pairs(tmp_path):
    square = np.array([[0, 1, 2], [1, 0, 3], [2, 3, 0]])
    mmwrite(path := tmp_path / "m.mtx", square)
    assert read(path).kind == "dissimilarity"
    mmwrite(path, sparse.coo_array(square))
    with pytest.raises(InputError, match="--kind"):
        read(path)
    for kind in "features", "dissimilarity":
        assert read(path, kind=kind).kind == kind


def test_unfolding_does_not_take_absent_cells_for_ratings(formats):
    with pytest.raises(InputError, match="no sparse matrix"):
        Unfolding().fit(read(formats / "table.mtx"))


def test_sparse_arff(saved):
    header = (
        "@relation r\n@attribute a real\n@attribute b {0,1}\n@attribute class {no,yes}\n@data\n"
    )
    dataset = read(saved(header + "{0 2.5,2 yes}\n{1 1}\n{}\n"))
    assert (dataset.columns, list(dataset.metadata["class"])) == (["a", "b"], ["yes", "no", "no"])
    assert_array_equal(dataset.data.toarray(), [[2.5, 0], [0, 1], [0, 0]])


def test_options_name_sparse_columns(formats, table):
    dataset = read(formats / "table.libsvm", ignore=["2", "label"], set_aside="4")
    assert (dataset.columns, list(dataset.metadata)) == (["1", "3"], ["4"])
    assert_array_equal(dataset.data.toarray(), table[["w", "y"]])
    assert_array_equal(dataset.metadata["4"], table["z"])


@pytest.mark.parametrize(
    ("columns", "row"),
    [("0123", [0, 0, 5, 0]), ("123", [0, 5, 0]), ("wxy", [0, 5, 0]), (None, [0, 5, 0])],
)
def test_libsvm_indices_keep_their_meaning(saved, columns, row):
    expected = Expected("features", columns and list(columns), len(row), is_sparse=True)
    (chunk,) = read_new(saved("1 2:5\n"), expected)
    assert chunk.data.toarray().tolist() == [row]


def test_times_of_day_are_not_libsvm(saved):
    assert read(saved("1 10:30 5.2 7\n2 11:45 6.1 3\n4 12:00 0.5 2\n")).table is not None


def test_new_rows_of_another_width(formats):
    for name in "table.mtx", "table.libsvm":
        with pytest.raises(InputError, match="takes 3 columns"):
            list(read_new(formats / name, Expected("features", n_columns=3)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MTX.format("coordinate", "9000000000 2 1\n1 1 1"), "The limit is 200,000,000"),
        (MTX.format("coordinate", "90000000 2 1\n1 1 1"), "500 times its size"),
        (MTX.format("coordinate", "5 2 90000000000\n1 1 1"), "limit is 16 GiB"),
        (MTX.format("array", "20000 20000\n1"), "500 times its size"),
        (MTX.format("coordinate", "5 2 1\n6 1 1"), "Matrix Market.*out of bounds"),
        ("1 1:1 2000000000:1\n", "limit"),
        ("1 2:1 1:1\n", "LIBSVM.*sorted"),
    ],
)
def test_refusals(saved, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content))


def test_an_npz_is_not_believed(tmp_path):
    parts = {"format": b"csr", "data": [1.0], "indptr": [0, 1]}
    np.savez(path := tmp_path / "m.npz", shape=[1, 2], indices=[10**6], **parts)
    with pytest.raises(InputError, match="sparse matrix"):
        read(path)
    np.savez(path, format=b"coo", shape=[10**8, 2], data=[1.0], row=[0], col=[0])
    with pytest.raises(InputError, match="500 times its size"):
        read(path)


def test_sparse_arff_keeps_attributes_of_two_levels(saved):
    kinds = {"a": "real", "b": "{f,t}", "c": "{x,y,z}", "class": "{0,1}"}
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    dataset = read(saved(f"@relation r\n{header}@data\n{{0 2,1 t}}\n{{1 f,2 z,3 1}}\n{{1 ?}}\n"))
    assert_array_equal(dataset.frame, [[2, 1], [0, 0], [0, np.nan]])
    assert dataset.metadata.to_dict("list") == {"c": [*"xzx"], "class": [*"010"]}
    assert "'c'" in dataset.notes[-1]


def test_a_claimed_width_counts_where_the_map_was_turned(saved):
    path = saved(MTX.format("coordinate", "2 3000000 1\n1 1 1"))
    with pytest.raises(InputError, match="500 times its size"):
        next(read_new(path, Expected("features", n_columns=2, transposed=True)))


def test_libsvm_counts_from_one_place_throughout(saved, monkeypatch):
    monkeypatch.setattr("ordinate.io._source.BLOCK_BYTES", 2**9)
    expected = Expected("features", [*"wxy"], 3, is_sparse=True)
    first, rest = "1 0:7\n", "1 1:5\n" * 300
    rows = sparse.vstack([chunk.data for chunk in read_new(saved(first + rest), expected)])
    assert rows.toarray().tolist() == [[7, 0, 0]] + [[0, 5, 0]] * 300
    with pytest.raises(InputError, match="count from 0"):
        list(read_new(saved(rest + first), expected))
    rows = sparse.vstack([x.data for x in read_new(saved(rest + "1\n" * 600 + rest), expected)])
    assert rows.sum(axis=0).tolist() == [3000, 0, 0]
