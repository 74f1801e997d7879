"""Tables with a row for each object and feature."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from ordinate import InputError
from ordinate.io import read
from ordinate.io._new_objects import Expected, read_new


@pytest.mark.parametrize("most", [47, 48])
def test_a_long_table(formats, table, monkeypatch, most):
    monkeypatch.setattr("ordinate.io._layouts.long._MOST_AS_DENSE", most)
    dataset = read(formats / "long.csv", layout="long")
    assert (dataset.ids, dataset.feature_names) == (list(table.index), list(table))
    assert sparse.issparse(dataset.data) == (most < table.size)
    assert_array_equal(dataset.frame, table)


@pytest.mark.parametrize("names", [["plot", "species", "count"], ["a", "b", "c"]])
@pytest.mark.parametrize("more", [[], ["soil"], ["soil", "year", "family"]])
def test_it_is_never_mapped_row_by_row(formats, table, saved, names, more):
    rows = pd.read_csv(formats / "long.csv")
    number = rows["plot"].str[1:].astype(int)
    about = {"soil": np.where(number % 2, "clay", "sand"), "year": 2000 + number % 5}
    about["family"] = rows["species"].map(dict(zip("wxyz", "ffgg", strict=True)))
    rows = rows.set_axis(names, axis=1).assign(**{name: about[name] for name in more})
    with pytest.raises(InputError, match="--layout long"):
        read(path := saved(rows.to_csv(index=False), "t.csv"))
    assert len(read(path, layout="table").ids) == len(rows)
    for options in {}, dict(zip(["id", "feature", "column"], names, strict=True)):
        dataset = read(path, layout="long", **options)
        assert_array_equal(dataset.data, table)
        assert list(dataset.metadata) == more[:2]


def test_purchases_repeat_their_cells(saved):
    rows = "".join(f"c{i % 4},p{i % 3},1\n" for i in range(36))
    with pytest.raises(InputError, match="--layout long"):
        read(path := saved(f"customer,product,quantity\n{rows}"))
    assert_array_equal(read(path, layout="long").data, np.full((4, 3), 3))


def test_a_wide_table_with_two_factors_is_not_long(saved):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"city": rng.integers(40, size=60), "job": rng.integers(30, size=60)})
    frame = ("k" + frame.astype(str) + ["c", "j"]).assign(age=rng.random(60), pay=rng.random(60))
    assert len(read(saved(frame.to_csv(index=False))).ids) == 60


def test_repeats_are_summed_and_a_gap_is_no_zero(saved):
    dataset = read(saved("u,i,n\n1,10,2\n1,10,3\n2,11,NA\n2,10,1\n"), layout="long")
    assert_array_equal(dataset.data, [[5, 0], [1, np.nan]])
    assert any("Summed 1 row" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c,d\nx,u,1,2\ny,u,3,4\n", "--id, --feature and --column"),
        ("a,b,c\nx,u,1\ny,u,few\ny,v,2\n", "Line 3.*'few'"),
        ("a,b,c\nx,u,1\n,u,2\ny,v,2\n", "Line 3 lacks"),
    ],
)
def test_refusals(saved, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content), layout="long")


def test_new_objects_have_other_features(saved):
    path = saved("plot,species,count\np,c,1\np,new,9\nq,a,3\nq,c,2\n")
    (chunk,) = read_new(path, Expected("features", ["a", "b", "c"], 3))
    assert (chunk.ids, chunk.data.to_numpy().tolist()) == (["p", "q"], [[0, 0, 1], [3, 0, 2]])


@pytest.mark.parametrize("n", [50, 21_000])
def test_one_feature_after_the_other(saved, n):
    wide = pd.DataFrame(np.random.default_rng(0).random((n, 2)), columns=["x", "y"])
    wide = wide.assign(sample=[f"s{i}" for i in range(n)], soil="clay", year=wide.index % 3)
    with pytest.raises(InputError, match="looks like a long table"):
        read(saved(wide.melt(["sample", "soil", "year"]).to_csv(index=False)))


@pytest.mark.parametrize("names", [["core", "species", "count"], ["trap", "sp", "caught"]])
def test_its_objects_may_be_numbered_under_any_name(formats, table, saved, names):
    rows = pd.read_csv(formats / "long.csv")
    rows = rows.assign(plot=rows["plot"].str[1:].astype(int)).set_axis(names, axis=1)
    with pytest.raises(InputError, match="--layout long"):
        read(path := saved(rows.to_csv(index=False), "t.csv"))
    assert_array_equal(read(path, layout="long").data, table)


def test_a_first_column_of_whole_measurements_numbers_no_objects(saved):
    rng = np.random.default_rng(0)
    birds = {"wing": rng.integers(150, 200, 90), "species": list("abc") * 30}
    rows = pd.DataFrame(birds | {"mass": rng.normal(40, 5, 90)})
    assert len(read(saved(rows.to_csv(index=False), "t.csv")).ids) == 90
