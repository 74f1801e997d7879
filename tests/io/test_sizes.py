"""Each size at which reading or writing goes another way, from both sides."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from ordinate import ClassicalMDS, InputError
from ordinate.io import read, read_metadata, write

ROWS = [48, 49, 50, 51, 1500]  # The first 50 lines are split apart from the rest.


def about(n):
    i = np.arange(n)
    columns = {
        "depth": i * i % 97,
        "ph": np.where(i % 11 == 3, np.nan, 5 + i % 13 / 8),
        "plot": [f"{k % 9:03}" for k in i],
        "soil": np.array(["clay", "dry sand", "peat"])[i % 3],
        "day": pd.Timestamp("2021-03-01") + pd.to_timedelta(i % 40, "D"),
    }
    return pd.DataFrame(columns, pd.Index([f"s{k}" for k in i], name="id"))


def check(found, expected):
    assert list(found) == list(expected)
    for name in expected:
        assert_array_equal(found[name].to_numpy(), expected[name].to_numpy())


@pytest.mark.parametrize("n", ROWS)
@pytest.mark.parametrize(
    "dialect",
    [
        {},
        {"sep": "\t", "na_rep": "NA"},
        {"sep": ";", "decimal": ","},
        {"quoting": csv.QUOTE_ALL},
        {"sep": " ", "na_rep": "NA"},
    ],
)
def test_metadata_keep_their_types(saved, n, dialect):
    table = about(n)
    path = saved(table.to_csv(**dialect))
    check(read_metadata(path, table.index[::-1])[0], table[::-1])


@pytest.mark.parametrize("n", ROWS)
def test_a_column_of_numbers_serves_as_ids_or_metadata(saved, n):
    table = about(n)[["depth", "ph", "plot"]].assign(code=[f"{k:05}" for k in range(n)])
    path = saved(table.to_csv(index=False))
    found = read(path, id="code", set_aside=["plot", "depth"])
    assert found.ids == list(table["code"])
    check(found.metadata, table[["depth", "plot"]])
    check(read_metadata(path, found.ids, id="code")[0], table[["depth", "ph", "plot"]])


@pytest.mark.parametrize("n", ROWS)
def test_a_bad_last_cell_is_named(saved, n):
    content = about(n)[["depth", "ph"]].to_csv()
    with pytest.raises(InputError, match=f"Line {n + 2}, column 'ph' holds 'acid'"):
        ClassicalMDS(metric="euclidean").fit(read(saved(content + "last,1,acid\n")))
    with pytest.raises(InputError, match=f"Line {n + 2} has more cells"):
        read(saved(content + "last,1,2,3\n"))


@pytest.mark.parametrize("n", ROWS)
def test_totals_and_a_closing_remark_are_skipped(saved, n):
    table = about(n)[["depth", "ph"]]
    totals = f"Total,{table['depth'].sum()},{table['ph'].sum()}\nMeasured in spring\n"
    check(read(saved(table.to_csv() + totals)).data, table)


@pytest.mark.parametrize("n", [4000, 4400])
def test_text_of_more_than_one_run(saved, n):
    table = about(n).assign(note="word " * 190 + "end")
    path = saved(table.to_csv())
    assert (path.stat().st_size > 2**22) == (n > 4000)
    check(read_metadata(path, table.index)[0], table)


@pytest.mark.parametrize("width", [150, 198, 199, 600, 700])
def test_wide_tables(saved, width):
    """Lines pass 1,000 and 4,000 characters, Arrow drops its threads, and cells come in pieces."""
    values = np.random.default_rng(0).integers(1000, 9999, (60, width)) / 100
    table = pd.DataFrame(values, [f"s{i}" for i in range(60)]).add_prefix("v")
    table.iloc[[5, -1], -1] = np.nan
    for dialect in {"na_rep": "?"}, {"sep": ";", "decimal": ","}:
        assert_array_equal(read(saved(table.to_csv(**dialect))).data, table)


@pytest.mark.parametrize("n", [49, 51, 500, 501])
@pytest.mark.parametrize("shape", ["square", "lower", "over zeros"])
def test_matrices_beyond_the_corner_that_shows_their_layout(saved, n, shape):
    matrix = squareform(pdist(np.random.default_rng(0).integers(0, 90, (n, 3)), "cityblock") + 1)
    rows = (np.triu(matrix) if shape == "over zeros" else matrix).astype(int).tolist()
    rows = [row[: i + 1] for i, row in enumerate(rows)] if shape == "lower" else rows
    found = read(saved("\n".join(" ".join(map(str, row)) for row in rows)))
    assert found.kind == "dissimilarity"
    assert_array_equal(found.data, matrix)


@pytest.mark.parametrize("n", [3000, 3001])
def test_a_long_thin_list_of_pairs_becomes_sparse(saved, n):
    rows = "".join(f"s{i},s{(i + k) % n},{k}.5\n" for i in range(n) for k in (1, 2))
    found = read(saved("from,to,distance\n" + rows), absent="missing")
    assert sparse.issparse(found.data) == (n > 3000)
    at = pd.Index(found.ids).get_loc
    assert (found.data[at("s0"), at("s1")], found.data[at(f"s{n - 1}"), at("s1")]) == (1.5, 2.5)


@pytest.mark.parametrize("n", [2**16, 2**16 + 1])
def test_parquet_of_more_than_one_batch(tmp_path, n):
    table = pd.DataFrame({"x": np.arange(n) % 97 / 2, "plot": np.arange(n) % 5, "soil": "clay"})
    table.set_axis(range(5, n + 5)).to_parquet(tmp_path / "t.parquet")
    found = read(tmp_path / "t.parquet", set_aside="plot")
    assert found.ids[-1] == str(n + 4)
    check(found.data, table[["x"]])
    check(found.metadata, table[["plot", "soil"]])


@pytest.mark.parametrize("n", [2**17 // 3, 2**17 // 3 + 1])
def test_output_of_more_than_one_chunk(tmp_path, n):
    ids, points = [f"s{i}" for i in range(n)], np.random.default_rng(0).normal(size=(n, 2))
    write(tmp_path / "map.csv", ids, points)
    found = read(tmp_path / "map.csv")
    assert found.ids == ids
    assert_allclose(found.data, points, rtol=1e-15)


@pytest.mark.parametrize("extra", [0, 1])
def test_the_longest_string(saved, extra):
    string = "a" * (1_000_000 + extra)
    for content in f"b\n{string}\n", f">b\nb\n>a\n{string}\n", f"id,text\nb,b\na,{string}\n":
        if extra:
            with pytest.raises(InputError, match="over the limit of 1,000,000 characters"):
                read(saved(content), kind="strings")
        else:
            assert read(saved(content), kind="strings").data == ["b", string]


def test_standard_input_beyond_the_first_lines(monkeypatch):
    table = about(1500)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(table.to_csv().encode())))
    check(read_metadata("-", table.index)[0], table)
