"""One matrix, written in every layout and dialect, must always read the same."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import pdist, squareform

from ordinate import InputError
from ordinate.io import read

NAMES = ["São Paulo", "007", "Zürich-Nord", "NA", "Köln", "b 2"]
NUMBERS = ["18", "15", "24", "7", "3", "100"]
ROW_NUMBERS = list("123456")


def distances(n):
    return squareform(pdist(np.random.default_rng(0).normal(size=(n, 3))).round(4))


MATRIX = distances(6)
KEPT = {
    "square": lambda i, j: True,
    "lower": lambda i, j: j < i,
    "lower with diagonal": lambda i, j: j <= i,
    "upper": lambda i, j: j > i,
    "upper with diagonal": lambda i, j: j >= i,
}
SHAPES = [("square", None)] + [
    (shape, filling) for shape in list(KEPT)[1:] for filling in ("", "NA", 0, None)
]


def cells(shape="square", filling=None, labels="both", names=NAMES, matrix=MATRIX, corner=""):
    """Rows of cells. Where `filling` is None, the other half is absent."""
    rows = [
        [float(value) if KEPT[shape](i, j) else filling for j, value in enumerate(row)]
        for i, row in enumerate(matrix)
    ]
    rows = [[cell for cell in row if cell is not None] for row in rows]
    if labels in ("both", "rows"):
        rows = [[name, *row] for name, row in zip(names, rows, strict=True)]
    if labels == "both":
        return [[*([] if corner is None else [corner]), *names], *rows]
    return [list(names), *rows] if labels == "columns" else rows


def text(rows, separator=",", decimal=".", **dialect):
    rows = [[str(c).replace(".", decimal) if isinstance(c, float) else c for c in r] for r in rows]
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return stream.getvalue()


def workbook(path, rows, top=0, left=0, title=None):
    book = openpyxl.Workbook()
    book.active.title = "empty"
    sheet = book.create_sheet("matrix")
    sheet["A1"] = title
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            sheet.cell(top + i + 1, left + j + 1, cell if cell != "" else None)
    book.save(path)
    return path


def check(dataset, ids=NAMES, matrix=MATRIX):
    assert dataset.kind == "dissimilarity"
    assert dataset.ids == list(ids)
    assert_array_equal(dataset.data, matrix)


@pytest.mark.parametrize("labels", ["both", "rows", "columns", "none"])
@pytest.mark.parametrize(("shape", "filling"), SHAPES)
def test_every_shape_with_any_labels(saved, tmp_path, shape, filling, labels):
    rows = cells(shape, filling, labels)
    ids = ROW_NUMBERS if labels == "none" else NAMES
    for separator, decimal in [(",", "."), ("\t", "."), (";", ",")]:
        check(read(saved(text(rows, separator, decimal))), ids)
    check(read(saved("Distances, in km\n\n" + text(rows) + "\n,,\n")), ids)
    check(read(workbook(tmp_path / "m.xlsx", rows, 3, 2, "Distances")), ids)
    if filling != "":
        spaced = cells(shape, filling, labels, corner=None)
        check(read(saved(text(spaced, " "))), ids)


@pytest.mark.parametrize("names", [NUMBERS, list("012345"), list("ABCDEF")])
@pytest.mark.parametrize("corner", ["", "km", "#query", None])
@pytest.mark.parametrize(("shape", "filling"), SHAPES)
def test_any_corner_and_labels_that_are_numbers(saved, shape, filling, corner, names):
    check(read(saved(text(cells(shape, filling, "both", names, corner=corner), "\t"))), names)


@pytest.mark.parametrize(("shape", "filling"), SHAPES)
def test_matrices_longer_than_the_head(saved, shape, filling):
    matrix, names = distances(130), [f"s{i}" for i in range(130)]
    for labels in ("both", "rows", "columns"):
        check(read(saved(text(cells(shape, filling, labels, names, matrix)))), names, matrix)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_dialect(saved, encoding, line_end):
    for separator, decimal, quoting in product(",;\t|", ".,", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL]):
        content = text(cells(), separator, decimal, quoting=quoting, lineterminator=line_end)
        check(read(saved(content.encode(encoding))))


def test_other_encodings_are_named(saved):
    names = ["Москва", "Казань", "Омск", "Пермь", "Уфа", "Тула"]
    path = saved(text(cells(names=names)).encode("cp1251"))
    check(read(path, encoding="cp1251"), names)
    guessed = read(path)
    check(guessed, names)
    assert "--encoding" in " ".join(guessed.notes)

    path = saved(text(cells()).encode("utf-16-le"))
    check(read(path, encoding="utf-16-le"))
    check(read(path))


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: pa.compress(data, "zstd", asbytes=True),
        lambda data: zipped({"m.tsv": data, "__MACOSX/._m.tsv": "x"}),
        lambda data: zipped({"u/metadata.yaml": "", "u/data/distance-matrix.tsv": data}),
    ],
)
def test_compressed_and_on_standard_input(saved, monkeypatch, pack):
    content = pack(("# Made by QIIME, 2 runs\n# it's \"new\n" + text(cells(), "\t")).encode())
    check(read(saved(content)))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    check(read("-"))


def test_spaces_blank_rows_and_a_footer(saved):
    lines = text(cells()).replace(",", " , ").splitlines()
    lines[3:3] = ["", "   ", ",,,,,,"]
    dataset = read(saved("\n".join(["Table 1", *lines, "Source: a survey"])))
    check(dataset)
    assert sum("Skipped" in note for note in dataset.notes) == 2


def test_columns_in_another_order_and_as_r_renames_them(saved):
    order = [3, 0, 5, 1, 4, 2]
    renamed = ["São.Paulo", "X007", "Zürich.Nord", "NA.", "Köln", "b.2"]
    rows = cells(matrix=MATRIX[:, order])
    rows[0] = [renamed[j] for j in order]
    check(read(saved(text(rows, " "))))


def test_a_triangle_as_r_prints_it(saved):
    names = list("ABCDEF")
    rows = cells("lower", None, "rows", names)
    check(read(saved(text([names[:-1], *rows[1:]], " "))), names)


def test_a_dash_on_the_diagonal(saved):
    for shape, labels in product(["square", "lower with diagonal"], ["both", "rows", "columns"]):
        rows = [["-" if cell == 0 else cell for cell in row] for row in cells(shape, "", labels)]
        check(read(saved(text(rows))))


@pytest.mark.parametrize("blank", ["NA", "", "NaN", "n/a"])
def test_missing_pairs_stay_missing_and_zeros_stay_zero(saved, blank):
    matrix = MATRIX.copy()
    matrix[[1, 4], [4, 1]], matrix[[0, 2], [2, 0]] = np.nan, 0
    for shape in KEPT:
        dataset = read(saved(text(cells(shape, "", matrix=matrix)).replace("nan", blank)))
        check(dataset, matrix=matrix)
        assert "Missing: 1 of 15 pairs." in dataset.notes


def test_values_are_left_for_the_models_to_judge(saved):
    asymmetric = MATRIX + np.triu(MATRIX)
    check(read(saved(text(cells(matrix=asymmetric)))), matrix=asymmetric)
    for labels in ("both", "rows"):
        path = saved(text(cells("lower with diagonal", "", labels, matrix=9 - MATRIX)))
        check(read(path), matrix=9 - MATRIX)
        assert read(path, kind="similarity").kind == "similarity"


def test_a_column_of_groups_beside_the_matrix(saved):
    rows = [[*row, group] for row, group in zip(cells(), ["group", *"xxyyzz"], strict=True)]
    dataset = read(saved(text(rows)))
    check(dataset)
    assert dataset.metadata["group"].to_dict() == dict(zip(NAMES, "xxyyzz", strict=True))


def test_arrays_and_parquet(tmp_path):
    np.save(tmp_path / "square.npy", MATRIX)
    check(read(tmp_path / "square.npy"), ROW_NUMBERS)
    np.save(tmp_path / "triangle.npy", np.triu(MATRIX))
    check(read(tmp_path / "triangle.npy"), ROW_NUMBERS)
    np.save(tmp_path / "condensed.npy", squareform(MATRIX))
    check(read(tmp_path / "condensed.npy"), ROW_NUMBERS, squareform(MATRIX))
    for names in (NAMES, NUMBERS):
        pd.DataFrame(MATRIX, names, names).iloc[:, ::-1].to_parquet(tmp_path / "m.parquet")
        check(read(tmp_path / "m.parquet"), names)
    pd.DataFrame(MATRIX).rename(columns=str).to_parquet(tmp_path / "m.parquet")
    check(read(tmp_path / "m.parquet"), "012345")


def test_a_large_array_is_mapped(tmp_path, monkeypatch):
    monkeypatch.setattr("ordinate.io._formats.npy._MAPPED_FROM", 100)
    for name, matrix in [("square.npy", MATRIX), ("triangle.npy", np.tril(MATRIX))]:
        np.save(tmp_path / name, matrix)
        check(read(tmp_path / name), ROW_NUMBERS)
    assert isinstance(read(tmp_path / "square.npy").data, np.memmap)


def test_sheets(tmp_path):
    path = workbook(tmp_path / "m.xlsx", cells())
    for sheet in (None, "matrix", "Matrix", 2, "2"):
        check(read(path, sheet=sheet))
    with pytest.raises(InputError, match="The sheets are 'empty', 'matrix'"):
        read(path, sheet="other")
    with pytest.raises(InputError, match="sheet is empty"):
        read(path, sheet="empty")


@pytest.mark.parametrize("shape", KEPT)
@pytest.mark.parametrize("per_line", [9, 2])
@pytest.mark.parametrize(
    ("names", "label"),
    [
        (["Homo sap", "E. coli 1", "Salmonella", "B 2", "x", "12"], "{:<10}"),
        (["Taxon 1", "Taxon 2", "Taxon 3", "Taxon 4", "Taxon 5", "Taxon 6"], "{:<10} "),
        (["a_name_of_over_ten_letters", "b", "c", "d", "e", "f"], "{} "),
        (NUMBERS, "{}  "),
        (NAMES, "{}\t"),
    ],
)
def test_phylip(saved, shape, per_line, names, label):
    lines = ["    6"]
    for name, *values in cells(shape, None, "rows", names):
        runs = [values[i : i + per_line] for i in range(0, len(values), per_line)]
        lines.append(label.format(name) + "\n ".join(" ".join(map(str, run)) for run in runs))
    check(read(saved("\n".join(lines))), names)


def test_mash_triangle_and_orange(saved):
    check(read(saved("\t6\n" + text(cells("lower", None, "rows"), "\t"))))
    rows = text(cells("lower with diagonal", None, "rows"), "\t")
    check(read(saved("6\tlabelled\n" + rows)))
    check(read(saved("6\taxis=1\tcol_labels\trow_labels\n" + "\t".join(NAMES) + "\n" + rows)))
    check(read(saved("6\n" + text(cells("lower with diagonal", None, "none"), "\t"))), ROW_NUMBERS)


def test_phylip_marks_a_failed_distance(saved):
    dataset = read(saved("3\na\nb -1.000000\nc 2 3\n"))
    check(dataset, "abc", [[0, np.nan, 2], [np.nan, 0, 3], [2, 3, 0]])


def test_one_short_row_of_a_large_triangle_is_given_up(saved):
    matrix, names = distances(60), [f"town {i}" for i in range(60)]
    rows = cells("lower", None, "rows", names, matrix)
    del rows[30][7]
    dataset = read(saved("60\n" + text(rows, "\t")))
    matrix[30, :30] = matrix[:30, 30] = np.nan
    check(dataset, names, matrix)
    assert "'town 30' on line 32 has 29 values" in " ".join(dataset.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a,b,c\na,0,1,2\nb,1,0,x1\nc,2,3,0", "Line 3, column 'c' holds 'x1'"),
        (",a,b,c,d\na,0,1,2,3\nb,1,0,3,4\nc,2,3,0,5", "no row for 'd'"),
        (",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\nd,3,4,5", "no column for 'd'"),
        (",x,y,z\na,0,1,2\nb,5,0,3\nc,7,9,0", "--kind features, dissimilarity or similarity"),
        ("0\n1,0\n2,3,5\n4,6,7,0", "--diagonal or --no-diagonal"),
        ("4\na\nb 1\nc 2\nd 4 5 6", "'c' on line 4 has 1 value and should have 2"),
        ("4\na\nb 1\nc 2 x\nd 4 5 6", "Line 4 holds 'x'"),
        ("9\na\nb 1\nc 2 3", "promises 9 objects"),
        ("2\na 0 1\nb 1 0\n2\na 0 1\nb 1 0", "only one matrix"),
        ("a,b,1\na,c,2\nb,c,3\na,b,4", "'a', 'b' on line 1 is listed again"),
        ("a,b,1\na,c,2\nb,c,high\nb,d,1", "Line 3, column 'V3' holds 'high'"),
        ("x,y,d\na,b,?!\na,c,2\nb,c,3", "Line 2, column 'd'"),
        ("Bern,b,1\nbern,c,2\nb,c,3\nb,d,1", "two ways: 'Bern', 'bern'"),
        ("1,2,.1\n3,1,.2\n2,3,.3\n1,4,.4\n4,2,.5", "may number the objects"),
        ("x,y,identity\na,b,91\na,c,92\nb,c,93", "--kind similarity"),
        ("x,y,p,q\na,b,1,5\na,c,2,6\nb,c,3,7", "Pick one with --column"),
        ("site,species,n\ns1,fox,1\ns1,owl,2\ns2,fox,3\ns2,owl,1", "--layout pairs"),
        ("r1\tq\t0.1\t0\t5/1000\nr2\tq\t0.2\t0\t4/1000\n", "all against all"),
    ],
)
def test_faults_are_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content))


def test_options_settle_what_is_ambiguous(saved):
    path = saved("0\n1,0\n2,3,5\n4,6,7,0")
    assert len(read(path, diagonal=True).ids) == 4
    assert len(read(path, diagonal=False).ids) == 5
    path = saved(",x,y,z\na,0,1,2\nb,5,0,3\nc,7,9,0")
    assert list(read(path, kind="features").data.columns) == ["x", "y", "z"]
    check(read(path, kind="dissimilarity"), "abc", [[0, 1, 2], [5, 0, 3], [7, 9, 0]])
    with pytest.raises(InputError, match="no square matrix"):
        read(saved("x,y\n1,2\n3,4\n5,6\n7,9"), kind="similarity")


@pytest.mark.parametrize("names", [NAMES, NUMBERS, list("012345")])
@pytest.mark.parametrize("header", [None, ["a", "b", "value"]])
@pytest.mark.parametrize("shape", KEPT)
def test_pair_lists(saved, shape, header, names):
    pairs = [(i, j) for i, j in product(range(6), repeat=2) if KEPT[shape](i, j)]
    rows = [[names[i], names[j], float(MATRIX[i, j])] for i, j in pairs]
    order = list(dict.fromkeys(np.ravel(pairs)))
    expected = [names[i] for i in order], MATRIX[np.ix_(order, order)]
    for separator in ",\t ":
        check(read(saved(text([header, *rows] if header else rows, separator))), *expected)
    check(read(saved(text([[*row, 1e-30, "41/1000"] for row in rows], "\t"))), *expected)
    numbered = [[str(number + 1), *row] for number, row in enumerate(rows)]
    check(read(saved(text([["", "Var1", "Var2", "value"], *numbered]))), *expected)


def test_absent_pairs(saved):
    path = saved("a,b,1\nb,c,2\nc,d,3\na,c,NA\n")
    with pytest.raises(InputError, match=r"leaves out 2 of 6 pairs.*--absent far"):
        read(path)
    for absent, x in [("far", 3), ("missing", np.nan), ("9", 9), (0.5, 0.5)]:
        dataset = read(path, absent=absent)
        matrix = [[0, 1, np.nan, x], [1, 0, 2, x], [np.nan, 2, 0, 3], [x, x, 3, 0]]
        check(dataset, "abcd", matrix)
        assert "2 of 6 pairs" in " ".join(dataset.notes)
    assert read(path, kind="similarity", absent="far").data[0, 3] == 1


def test_the_column_of_a_pair_list(saved):
    dataset = read(saved("x,y,p,q\na,b,1,5\na,c,2,6\nb,c,3,7"), column="q")
    check(dataset, "abc", squareform([5, 6, 7]))
    check(read(saved("km,x,y\n5,a,b\n6,a,c\n7,b,c")), "abc", squareform([5, 6, 7]))


def test_totals_and_full_width_digits(saved):
    rows = [*cells(), ["Total", *map(float, MATRIX.sum(axis=0))]]
    check(read(saved(text(rows))))
    sums = ["Total", *map(float, MATRIX.sum(axis=1)), float(MATRIX.sum())]
    check(read(saved(text([[*row, total] for row, total in zip(rows, sums, strict=True)]))))
    wide = str.maketrans("0123456789.", "０１２３４５６７８９．")
    check(read(saved(text(cells(names=list("ABCDEF"))).translate(wide))), "ABCDEF")


@pytest.mark.parametrize("labels", ["both", "rows", "columns", "none"])
@pytest.mark.parametrize("shape", ["square", "lower with diagonal"])
@pytest.mark.parametrize("subject", [None, "word", "number"])
def test_stacked_matrices_are_no_features(saved, labels, shape, subject):
    rows = []
    for k in 1, 2, 3:
        block = cells(shape, "", labels, matrix=MATRIX * k)
        head = block[: labels in ("both", "columns")]
        lead = {None: [], "word": [f"s{k}"], "number": [k]}[subject]
        rows += [["who"][: len(lead)] + row for row in head if k == 1]
        rows += [lead + row for row in block[len(head) :]]
    with pytest.raises(InputError, match="3 stacked matrices"):
        read(saved(text(rows)))
    assert len(read(saved(text(rows)), kind="features").ids) == 18


def test_a_stray_byte_in_utf8_is_named(saved):
    with pytest.raises(InputError, match="Line 3 has the byte 0xe9"):
        read(saved("id,x\nMüller,1\n".encode() + b"caf\xe9,2\n"))
