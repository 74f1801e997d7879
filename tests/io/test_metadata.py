import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ordinate import InputError
from ordinate.io import read_metadata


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
