import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ordinate import InputError
from ordinate.io import read, read_metadata


@pytest.mark.parametrize(
    "content",
    [
        "sample-id\tsite\tph\n#q2:types\tcategorical\tnumeric\nb\tgut\t6.5\n007\tskin\t5\nz\tgut\t7\n",
        "#SampleID\tsite\tph\n#A remark\nb\tgut\t6.5\n007\tskin\t5\nz\tgut\t7\n",
        "My samples\n\nsite;ph;who\ngut;6,5;b\nskin;5;007\ngut;7;z\ngut;7;z\n",
        '"site" "ph"\n"b" "gut" 6.5\n"007" "skin" 5\n"z" "gut" 7\n',
    ],
)
def test_rows_are_joined_by_id(saved, content):
    frame, notes = read_metadata(saved(content), ["007", "a", "b"])
    assert list(frame.index) == ["007", "a", "b"]
    assert list(frame.columns) == ["site", "ph"]
    assert list(frame["site"].fillna("?")) == ["skin", "?", "gut"]
    assert_array_equal(frame["ph"], [5, np.nan, 6.5])
    assert "no row for 1 id: 'a'" in notes[-2]
    assert notes[-1].endswith("'z'.")


@pytest.mark.parametrize(
    "content",
    [
        "who,group\na,u\nb,None\n",
        "Groups\nwho;group\na;u\nb;None\n",
        "id\tgroup\n#q2:types\tcategorical\na\tu\nb\tNone\n",
        '"who" "group"\n"a" "u"\n"b" "None"\n',
    ],
)
def test_a_table_of_text(saved, content):
    frame, notes = read_metadata(saved(content), ["b", "a"])
    assert frame.to_dict("list") == {"group": ["None", "u"]}
    assert len(notes) == 1


def test_ids_that_another_tool_respelled(saved):
    frame, notes = read_metadata(saved("id,n\n7,1\nsite.a,2\nA,3\na,4\n"), ["007", "site a", "a"])
    assert list(frame["n"]) == [1, 2, 4]
    assert "'007', 'site a'" in notes[1]


def test_faults_are_named(saved):
    with pytest.raises(InputError, match=r"None of its ids \('x', 'y'\)"):
        read_metadata(saved("id,n\nx,1\ny,2"), ["a", "b"])
    with pytest.raises(InputError, match="differ for the same id: 'a'"):
        read_metadata(saved("id,n\na,1\na,2"), ["a", "b"])


def test_columns_keep_their_types(cases):
    trees = ["ash", "birch", "cedar", "elm", "fir"]
    frame, notes = read_metadata(cases / "qiime_metadata.tsv", trees)
    assert list(frame["subject"]) == ["400", "401", "402", "400", "401"]
    assert_array_equal(frame["ph"], [6.5, np.nan, 6.7, 6.8, 7.1])
    assert len(notes) == 1
    frame, notes = read_metadata(cases / "soil_metadata.csv", trees)
    assert_array_equal(frame["al"], [120, 95, 60, 44, np.nan])
    assert_array_equal(frame["ph"], [6.5, np.nan, 6.7, 6.8, 7.1])
    assert frame.loc["birch", "visited"] == np.datetime64("2021-04-11")
    assert "'<20'" in notes[1]
    assert "'n.d.'" in notes[2]


@pytest.mark.parametrize(
    ("cells", "second"),
    [
        (["1.3.2021", "02.04.2021", "soon", "5.6.2021"], np.datetime64("2021-04-02")),
        (["13/03/2021", "02/04/2021", "", "05/06/2021"], np.datetime64("2021-04-02")),
        (["03/13/2021", "04/02/2021", "", "06/05/2021"], np.datetime64("2021-04-02")),
        (["03/01/2021", "04/02/2021", "", "06/05/2021"], "04/02/2021"),
        (["1", "2", "1", "2", "1", "control", "control"], "2"),
    ],
)
def test_dates_and_groups(saved, cells, second):
    rows = "".join(f"s{i},{cell}\n" for i, cell in enumerate(cells))
    assert read_metadata(saved("id,x\n" + rows), ["s1"])[0].iloc[0, 0] == second


def test_ids_along_the_top(saved):
    frame, notes = read_metadata(saved("about,a,b\nsoil,clay,sand\nph,5.5,7\n"), ["b", "a"])
    assert frame.to_dict("list") == {"soil": ["sand", "clay"], "ph": [7, 5.5]}
    assert "turned" in notes[1]


@pytest.mark.parametrize("n", [3, 200])
@pytest.mark.parametrize("first", ["NA", "null", "NaN", "n/a", ""])
def test_only_an_empty_cell_is_missing_among_declared_groups(saved, n, first):
    groups = [first] * n + ["NA", ""]
    rows = "".join(f"s{i}\t{group}\t{group}\t{i % 5}.5\n" for i, group in enumerate(groups))
    path = saved("id\tcontinent\tph\tx\n#q2:types\tcategorical\tnumeric\tnumeric\n" + rows)
    dataset = read(path)
    frame, _ = read_metadata(path, dataset.ids)
    for found in frame, dataset.metadata:
        assert list(found["continent"].fillna("")) == groups
        assert found["continent"].isna().sum() == groups.count("")
    assert "ph" not in frame or frame["ph"].isna().all()


def test_rows_that_differ_for_a_respelled_id(saved):
    with pytest.raises(InputError, match=r"differ for the same id: 'a\.1'"):
        read_metadata(saved("id,n\na.1,1\na.1,2\nb,3"), ["a-1", "b"])
