import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ordinate import MDS, InputError
from ordinate.io import read

CLEAN = "id,mass,depth\n007,1250.5,3\n12,0.25,-4\nNA,7,5\n1e3,8,1\n"
IDS = ["007", "12", "NA", "1e3"]
VALUES = [[1250.5, 3], [0.25, -4], [7, 5], [8, 1]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        EUROPEAN.replace("1250", "1.250"),
        EUROPEAN.replace("1250", "1\u00a0250"),
        EUROPEAN.replace(";", "\t"),
        EUROPEAN.replace(";", " "),
        CLEAN.replace("1250.5", '"1,250.5"'),
        CLEAN.replace("-4", "−4").replace(",3", ",+3").replace("0.25", "2.5E-01"),
        CLEAN.replace(",", "   "),
        CLEAN.replace("id,", "").replace(",", " "),
        CLEAN.replace("id,", ","),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n") + ",,,\n",
        CLEAN.replace("id", "# Made by a script\n#SampleID").replace(",", "\t"),
        CLEAN.replace("\n", "\n#q2:types,numeric,numeric\n", 1),
        CLEAN.replace("\n", "\n,(kg),(m)\n", 1),
        CLEAN.replace("\n", "\n,-,-\n", 1),
        CLEAN.replace("\n12", "\n# a remark\n12"),
        CLEAN + "Total,1265.75,5\n",
        CLEAN + "\nSource: a survey\n",
        "sep=,\n" + CLEAN,
        "Survey of 2024,,\n,,\n" + CLEAN,
        "Exported,today\nRows,4\n\n" + CLEAN,
        "Project,P 7\nID,none\n" + CLEAN.replace("id", "name").replace("NA", "NA "),
        "Site,Measured,\n" + CLEAN,
        "# one, two, three, four\n" * 70 + CLEAN,
        f"```csv\n{CLEAN}```\n",
        "id,mass,depth\r\n007,1250.5,3\n12,0.25,-4\rNA,7,5\n1e3,8,1",
    ],
)
def test_a_table_as_people_save_it(saved, content):
    dataset = read(saved(content))
    assert (dataset.kind, dataset.ids) == ("features", IDS)
    assert list(dataset.data.columns) == ["mass", "depth"]
    assert list(dataset.data.index) == IDS
    assert_array_equal(dataset.data, VALUES)


def test_the_roles_of_columns(saved):
    path = saved(
        "group,name,x,y,label,batch\nu,a,1,2,0,07\nu,b,3,4,1,08\nv,c,5,7,1,07\nv,d,0,1,0,9"
    )
    dataset = read(path, ignore=["y"], set_aside=["label", "batch", "in another file"])
    assert (dataset.ids, dataset.id_column) == (list("abcd"), "name")
    assert list(dataset.data.columns) == ["x"]
    assert list(dataset.metadata.index) == list("abcd")
    assert dataset.metadata.to_dict("list") == {
        "group": list("uuvv"),
        "label": [0, 1, 1, 0],
        "batch": ["07", "08", "07", "9"],
    }
    assert read(path, id="x").ids == ["1", "3", "5", "0"]
    with pytest.raises(InputError, match="--ignore 'z' names no column"):
        read(path, ignore="z")


@pytest.mark.parametrize(
    ("content", "ids", "columns"),
    [
        ("x,y\n1,2\n3,5\n4,1", "123", "xy"),
        ("1.5,2\n3,5\n4,1", "123", ["V1", "V2"]),
        ("a,1.5,2\nb,3,5\nc,4,1", "abc", ["V2", "V3"]),
        ("x,y,ID\n1,2,9\n3,5,8\n4,1,7", "987", "xy"),
        ("site,x,y\n9,1,2\n8,3,5\n7,4,1", "987", "xy"),
        (",0,1\n0,1.5,2\n1,3,5\n2,4,1", "012", "01"),
        ("0,1,2,3\n.1,.5,.2,.3\n.3,.5,.1,.9\n.4,.1,.7,.2", "123", "0123"),
        ("land,2019,2020\na,1.5,2\nb,3,5\nc,4,1", "abc", ["2019", "2020"]),
        ("x\n1.5\n2\n4", "123", "x"),
        ("kind,x\nu,1\nu,2\nv,4", "123", "x"),
        ("who,x\na,1\nb,2\nc,4", "abc", "x"),
        ("who,x,y,z\na,1,2,3\nb,9,4,6\nc,7,1,2", "abc", "xyz"),
        ("who,x,y\n#a,1,2\n=b,9,4\n'=c,7,1", ["#a", "=b", "=c"], "xy"),
        ('who,x,y\n"a, ""A""",1,2\n"b\nB",9,4\nc,7,1', ['a, "A"', "b\nB", "c"], "xy"),
        ("term,x,y\na,1,2\nb,9,4\ntotal,7,1", ["a", "b", "total"], "xy"),
        ("who,x,tax\na,1,k;p;1;2\nb,9,k;p;3;4\nc,7,k;q;5;6", "abc", "x"),
        ("who\tx\nSite 1\t5\nSite 2\t6\nSite 3\t8", ["Site 1", "Site 2", "Site 3"], "x"),
        ("x,y,z\n0,0,5\n0,1,6\n1,0,7\n1,1,9", "1234", "xyz"),
        ("id,dim1,dim2\na,0,1\nb,1,0", "ab", ["dim1", "dim2"]),
    ],
)
def test_ids_and_headers_are_recognised(saved, content, ids, columns):
    dataset = read(saved(content))
    assert (dataset.ids, list(dataset.data.columns)) == (list(ids), list(columns))


def test_points_are_thousands_only_when_told(saved):
    distances = read(saved("id;x;y\na;3.313;2\nb;817;6\nc;2.610;8"), decimal=",")
    assert list(distances.data["x"]) == [3313, 817, 2610]
    measures = read(saved("id;x;y\na;3.313;200\nb;8;600\nc;2.610;800"))
    assert list(measures.data["x"]) == [3.313, 8, 2.61]


def test_gaps_are_reported(saved):
    dataset = read(saved("id,x,y,z\na,1,,\nb,NA,2,\nc,3,4,\nc,5,6,"))
    assert_array_equal(dataset.data, [[1, np.nan], [np.nan, 2], [3, 4], [5, 6]])
    notes = " ".join(dataset.notes)
    assert "2 values, starting at line 2, column 'y'" in notes
    assert dataset.table["z"].isna().all()
    assert "more than once: 'c'" in notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("id,x,y\n", "no rows"),
        (CLEAN.replace("0.25", "#DIV/0!"), "Line 3, column 'mass' holds '#DIV/0!'"),
        (CLEAN.replace("1250.5", "about 3"), "Line 2, column 'mass' holds 'about 3'"),
        ("x,y\nabout 3,2\n1.5,4\n2.5,1\n3,3", "Line 2, column 'x'"),
        ("about 3,2,1\n1.5,4,2\n2.5,1,3\n3,3,4", "Line 1, column 'V1'"),
        ("3,x2,5\n1.5,4,1\n2.5,1,2\n3,3,2", "--header"),
        (CLEAN.replace("1250.5", "1,250.5"), "Line 2 has more cells"),
        ("x,y\n1,5,2\n2,5,4\n3,5,6\n3,5,1", "Line 2 has more cells"),
        (CLEAN.replace("12,", '"12,'), "Line 3 opens a quotation mark"),
        (CLEAN.replace("12,", '"12,').replace("1e3", '1e3"'), "Line 3 opens a quotation mark"),
        (CLEAN.replace("12,", ","), "Line 3 has no id"),
        (EUROPEAN.replace(";7;", ";7.5;"), "holds '7.5'.*--decimal"),
        ("id\tx\ty\na\t1,234\t2\nb\t5\t6\nc\t7\t8", "'1,234' may mark decimals or thousands"),
        ("id;x;y\na;3.313;2\nb;817;6\nc;2.610;8", "point in '3.313' may mark decimals"),
        ("id;x;y\na;3,313;2\nb;817;6\nc;2,610;8", "comma in '3,313' may mark decimals"),
        ("id,x,share\na,1,5%\nb,2,7%\nc,4,1%", "holds '5%'"),
        ("id,x,y\na,1,(2.5)\nb,2,(7)\nc,4,1", r"holds '\(2.5\)'"),
        ("id,x,y\na,1,ND\nb,2,<0.1\nc,4,0.5", "holds 'ND'"),
        ("x;y;z\n0.5;1,5;2,5\n0.25;3,5;1,5\n1.5;4,5;2", "holds '0.5'.*--decimal"),
        ("id,x,y\na,bad,bad\nb,2,3\nc,4,5", "Line 2, column 'x'"),
        ("id,7,7\na,1,2\nb,2,3\nc,5,1", "'7' more than once"),
        ("a,1,2\nb,5,3\nc,7,4\nd,1,0", "--header or --no-header"),
        ('{"a": [1, 2]}', "JSON"),
    ],
)
def test_faults_are_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        MDS(metric="euclidean").fit(read(saved(content)))


def test_options_settle_what_is_ambiguous(saved):
    path = saved("id\tx\ty\na\t1,234\t2\nb\t5\t6\nc\t7\t8")
    assert read(path, decimal="comma").data.iloc[0, 0] == 1.234
    assert read(path, decimal="point").data.iloc[0, 0] == 1234
    path = saved("a,1,2\nb,5,3\nc,7,4\nd,1,0")
    assert read(path, header=True).ids == list("bcd")
    assert read(path, header=False).ids == list("abcd")
    assert read(saved("id:x\na:1\nb:2"), separator=":").data.shape == (2, 1)


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "distance"},
        {"layout": "wide"},
        {"layout": "pairs", "kind": "features"},
        {"decimal": "-"},
        {"separator": "ab"},
        {"absent": "near"},
        {"encoding": "zip"},
        {"sheet": 1},
    ],
)
def test_bad_options(saved, options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        read(saved(CLEAN), **options)


@pytest.mark.parametrize(
    "dialect", [{}, {"sep": ";", "decimal": ","}, {"sep": " "}, {"quoting": 2}]
)
def test_a_long_table_is_read_exactly_across_blocks(tmp_path, monkeypatch, dialect):
    monkeypatch.setattr("ordinate.io._source.BLOCK_BYTES", 2**15)
    ids = [f"é{i}" if i % 1500 else f'é "{i}",\nnext' for i in range(4000)]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 3)), ids, list("xyz"))
    frame.iloc[:100] = frame.iloc[:100].round()
    frame.iloc[3001, 1] = np.nan
    frame.to_csv(tmp_path / "t.csv", index_label="id", na_rep="NA", **dialect)
    dataset = read(tmp_path / "t.csv")
    assert dataset.ids == ids
    assert_array_equal(dataset.data, frame)
    assert "line 3006, column 'y'" in " ".join(dataset.notes)


def test_arrays_parquet_and_workbooks(tmp_path):
    np.save(tmp_path / "t.npy", VALUES)
    assert_array_equal(read(tmp_path / "t.npy").data, VALUES)
    assert_array_equal(read(tmp_path / "t.npy", ignore="V1").data, np.array(VALUES)[:, 1:])
    frame = pd.DataFrame(VALUES, IDS, ["mass", "depth"]).assign(group=list("uuvv"))
    frame.to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["A survey", 2024]}).to_excel(book, sheet_name="About", index=False)
        frame.to_excel(book, sheet_name="Data", startrow=2, startcol=1)
    for name in ("t.parquet", "t.xlsx"):
        dataset = read(tmp_path / name)
        assert dataset.ids == IDS
        assert_array_equal(dataset.data, VALUES)
        assert list(dataset.metadata["group"]) == list("uuvv")


def test_a_workbook_with_decimal_commas_stored_as_text(tmp_path):
    table = pd.DataFrame({"site": ["a", "b"], "rain": ["1,5", "20,25"], "count": [3, 4]})
    table.to_excel(tmp_path / "sites.xlsx", index=False)
    assert read(tmp_path / "sites.xlsx").data.to_numpy().tolist() == [[1.5, 3], [20.25, 4]]


@pytest.mark.parametrize("separator", [",", ";", " "])
@pytest.mark.parametrize(
    "odd",
    ["r,NA,NA,u", "r,?,3,u", "r,1", "", "# a remark", ' "r",1,2,u', '"r\\"s",1,2,u', "r,TRUE,−2,u"],
)
def test_arrow_splits_as_the_csv_module_does(saved, monkeypatch, separator, odd):
    rows = [f"r{i},{i},{i % 7 if i < 60 else i / 8},{'uv'[i % 2]}" for i in range(90)]
    content = "\n".join(["id,x,y,g", *rows[:70], odd, *rows[70:]]).replace(",", separator)
    path = saved(content.replace(".", ",") if separator == ";" else content)
    quick = read(path)
    monkeypatch.setattr("ordinate.io._tables.delimited._by_arrow", lambda *_: None)
    slow = read(path)
    pd.testing.assert_frame_equal(quick.data, slow.data)
    pd.testing.assert_frame_equal(quick.metadata, slow.metadata)
    assert quick.notes == slow.notes
    assert quick.data.loc["r89", "y"] == 89 / 8
