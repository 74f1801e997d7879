import numpy as np
import pandas as pd
import pytest

from ordinate import InputError
from ordinate.io import read


@pytest.mark.parametrize(
    "strings",
    [
        ["ada lovelace", "josé núñez", "ada lovelace", "NA", "#1 fan"],
        ["Lovelace, Ada", "Turing, Alan", "Hopper, Grace"],
        ["12 High Street", "7 Low Road", "221 Baker Street"],
        ["12 High Street, Leeds, 1", "7 Low Road", "flat 3", "the mill"],
        ["route 66", "route 9", "highway 61"],
        ['"Weird" Al', 'a 5" disk', "C(=O)[O-]"],
    ],
)
def test_one_on_each_line(saved, strings):
    for encoding in ("utf-8", "utf-16", "cp1252"):
        dataset = read(saved(("\r\n\r\n".join(strings) + " \r\n").encode(encoding)))
        assert (dataset.kind, dataset.data, dataset.ids) == ("strings", strings, strings)


def test_strings_that_look_like_something_else(saved):
    assert read(saved("007\n12\n5\n"), kind="strings").data == ["007", "12", "5"]
    assert read(saved("1,2\n3,4\n", "t.csv"), layout="lines").data == ["1,2", "3,4"]


def test_fasta(saved):
    dataset = read(saved(">s1 the first\nACGT\nAC\n\n;a remark\n>007\r\nTT GA\n"))
    assert (dataset.ids, dataset.data) == (["s1", "007"], ["ACGTAC", "TTGA"])
    with pytest.raises(InputError, match="'a' on line 1 has no sequence"):
        read(saved(">a\n>b\nAC"))


def test_a_column_of_a_table(saved):
    path = saved('id,name,town,age\n01,"Lovelace, Ada",London,36\n02,Alan,Wilmslow,41\n')
    dataset = read(path, column="name")
    assert (dataset.ids, dataset.data) == (["01", "02"], ["Lovelace, Ada", "Alan"])
    assert (dataset.id_column, dataset.column) == ("id", "name")
    assert dataset.metadata.to_dict("list") == {"town": ["London", "Wilmslow"], "age": [36, 41]}
    assert read(path, kind="strings", set_aside="town").data == dataset.data
    with pytest.raises(InputError, match="--column"):
        read(path, kind="strings")
    assert "--column" in read(saved("id,name\na,Ada\nb,Alan")).fault
    with pytest.raises(InputError, match="Line 3 has no string"):
        read(saved("id,name\na,Ada\nb,\nc,Alan"), column="name")


def test_a_table_of_one_column(saved, tmp_path):
    strings = ["Lovelace, Ada", "Alan", "Grace"]
    body = '"Lovelace, Ada"\nAlan\nGrace\n'
    assert read(saved(body, "t.csv")).data == strings
    assert read(saved("sequence\n" + body, "t.csv")).data == strings
    assert read(saved("who\n" + body), column="who").data == strings
    assert read(saved("name\n" + body, "t.csv"), header=False).data == ["name", *strings]
    pd.DataFrame({"name": strings}).to_excel(tmp_path / "t.xlsx", index=False)
    pd.DataFrame({"who": strings}).to_parquet(tmp_path / "t.parquet")
    np.save(tmp_path / "t.npy", strings)
    for name in ("t.xlsx", "t.parquet", "t.npy"):
        assert read(tmp_path / name).data == strings
