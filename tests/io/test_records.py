"""JSON, ARFF, Feather, word vectors and surveys. The made-up files hold the values of table.csv."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from ordinate import ClassicalMDS, InputError
from ordinate.io import read, read_metadata
from ordinate.io._new_objects import Expected, read_new

SITES = [f"s{i}" for i in range(1, 13)]
ROWS = [str(i) for i in range(1, 13)]


@pytest.mark.parametrize(
    ("name", "options", "ids", "described"),
    [
        ("table.arff", {}, ROWS, ["class"]),
        ("table.vec", {}, SITES, []),
        ("table.jsonl", {}, SITES, ["text"]),
        ("survey_two_headers.csv", {}, [f"R_{x}" for x in SITES], ["StartDate", "Progress"]),
        ("survey_three_headers.csv", {}, [f"R_{x}" for x in SITES], ["StartDate", "Progress"]),
        ("repeated_features.tsv", {"transpose": True}, SITES, []),
    ],
)
def test_the_same_values_in_each_format(formats, table, name, options, ids, described):
    dataset = read(formats / name, **options)
    assert (dataset.ids, list(dataset.metadata)) == (ids, described)
    assert_array_equal(dataset.data, table)
    assert dataset.data.columns.is_unique
    alone = ClassicalMDS().fit_transform(dataset.data)
    assert_allclose(pdist(ClassicalMDS().fit_transform(dataset)), pdist(alone), atol=1e-9)


def test_tokens_are_taken_as_they_stand(formats, table):
    dataset = read(formats / "vectors.tsv", ids=formats / "tokens.tsv")
    assert dataset.ids == ["the", '"', ",", "and", "#", "NA", "null", "of", "'s", "-", "1", "."]
    assert_array_equal(dataset.data, table)


def test_any_characters_are_a_word(saved):
    words = ['"', "#", "NA", "\u00a0", "1,5", "Total"]
    rows = "".join(f"{word}{f' {i}.5' * 25}\n" for i, word in enumerate(words))
    for path in saved(f"6 25\n{rows}"), saved(rows, "glove.6B.txt"):
        assert (read(path).ids, read(path).data.shape) == (words, (6, 25))
    assert "promises 9 words, and 6 follow" in read(saved(f"9 25\n{rows}")).notes[1]
    assert read(saved("3 2\n1 4\n2 7\n")).data.shape == (3, 2)


RECORDS = [
    {"id": 7, "size": {"x": 1, "y": 2.5}, "title": "a"},
    {"title": 1984, "size": {"y": 4, "x": 3}, "id": 8},
    {"id": 9, "size": {"x": None, "y": 0}},
]


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"count": 3, "data": RECORDS}),
    ],
)
def test_the_shapes_of_json(saved, text):
    dataset = read(path := saved(text))
    assert (dataset.ids, list(dataset.data)) == (["7", "8", "9"], ["size.x", "size.y"])
    assert_array_equal(dataset.data, [[1, 2.5], [3, 4], [np.nan, 0]])
    assert list(read_metadata(path, ["8", "7"])[0]["title"]) == ["1984", "a"]
    (chunk,) = read_new(path, Expected("features", ["size.y"], 1))
    assert (chunk.ids, list(chunk.data["size.y"])) == (["7", "8", "9"], [2.5, 4, 0])


def test_json_arrays_and_strings(saved, formats):
    assert read(saved("[[0,1,2],[1,0,3],[2,3,0]]")).kind == "dissimilarity"
    assert read(saved("[1, 2]\n[3, 4]\n[5, 7]")).data.shape == (3, 2)
    assert read(saved('["ab", "c"]')).data == ["ab", "c"]
    assert read(formats / "table.jsonl", column="text").data[0] == "note s1"
    assert read(formats / "table.jsonl", layout="lines").data[0].startswith('{"id"')


def test_later_records_follow_the_first(saved, monkeypatch):
    monkeypatch.setattr("ordinate.io._source.BLOCK_BYTES", 2**9)
    first, later = '{"a": 1, "e": [2, 3]}\n' * 99, '{"new": 0, "e": [5, 6], "a": 4.5}\n' * 99
    expected = Expected("features", ["a", "e[0]", "e[1]"], 3)
    rows = pd.concat(chunk.data for chunk in read_new(saved(first + later), expected))
    assert rows.to_numpy().tolist() == [[1, 2, 3]] * 99 + [[4.5, 5, 6]] * 99
    with pytest.raises(InputError, match="another length"):
        list(read_new(saved(first + later.replace("6]", "6, 7]")), expected))


def test_arff_as_weka_reads_it(saved):
    header = [
        *["% A long preface"] * 80,
        "@relation r",
        "@attribute 'the size' integer",
        '@attribute seen date "yyyy-MM-dd"',
        "@attribute grade{1,2,3}",
        "@attribute kind {'a, b',é}",
    ]
    rows = ["1.5,2024-01-01,1,'a, b'", "?,2024-01-01,3,é", "% A remark", "2,2024-01-02,1,é"]
    dataset = read(saved("\n".join([*header, "@data", *rows])))
    assert_array_equal(dataset.data["the size"], [1.5, np.nan, 2])
    assert list(dataset.metadata["kind"]) == ["a, b", "é", "é"]
    assert dataset.roles == {"kind": "label", "grade": "group"}


@pytest.mark.parametrize("compression", ["uncompressed", "lz4", "zstd"])
def test_feather(tmp_path, table, compression):
    table.assign(group=pd.Categorical([*"ab"] * 6), code=pd.Categorical([1, 2] * 6)).to_feather(
        path := tmp_path / "t.feather", compression=compression
    )
    dataset = read(path)
    assert (dataset.ids, list(dataset.metadata)) == (SITES, ["group", "code"])
    assert_array_equal(dataset.data, table)


def feather_claiming(size):
    pyarrow.feather.write_feather(pa.table({"a": np.zeros(1000)}), stream := io.BytesIO(), "zstd")
    mark = b"\x28\xb5\x2f\xfd"
    return stream.getvalue().replace(
        (8000).to_bytes(8, "little") + mark, size.to_bytes(8, "little") + mark
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": 2}\n{"a": \n', "JSON by line 3"),
        ('{"a": {"0": 1}, "b": {"0": 2}}', 'orient="records"'),
        ("[" * 100_000, "not sound JSON"),
        ("@relation r\n@attribute a real\n@data\n1\nx\n", "ARFF.*line 5"),
        ("9000000000 2\na 1 2\nb 3 4\n", "The limit is 200,000,000"),
        ("3 2\na 1 2\nb 3 x\nc 5 6\n", "Line 3 is not a word"),
        (feather_claiming(2**33), "500 times its size"),
        ("- name: a\n  colour: red\n- name: b\n  colour: blue\n", "YAML"),
        ("{'a': 1, 'b': 'x y'}\n{'a': 2, 'b': 'z'}\n", "Python's dictionaries"),
        ('{"fields": [{"k": 1}, {"k": 2}], "data": [[1, 2], [3, 4]]}', "no list of records"),
        ("4 2\na 1 2\nNew York 3 4\nc 5 6\nd 7 9\n", "Line 3 is not a word"),
        ("3 3\n.1 .2 .3\n.4 .5 .7\n.9 .1 .2\n", "promises a word and 3 values"),
        ('a 1 2 3\n" 4 5 6\nb 7 8 1\n5" 2 2 3\nc 1 1 1\n', "Line 2 opens a quotation mark"),
        ("digraph G {\na -> b\n}", "DOT"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(saved, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content))


def test_a_table_of_words_is_not_taken_for_strings(saved):
    assert read(saved("cap,odor,ring\nx,p,o\nb,a,o\nx,a,t\nx,n,o\n", "m.data")).kind == "features"
    assert read(saved("Lovelace, Ada\nHopper, Grace\nNoether, Emmy\n")).kind == "strings"


def test_an_accent_stored_apart_is_the_same_group(saved):
    rows = "town,age\n" + "".join(f"{x},{i % 5}.5\n" for i, x in enumerate(["Zürich", "Oslo"] * 6))
    apart = rows.replace("ü", "u\u0308", 1)
    maps = [ClassicalMDS().fit_transform(read(saved(text, "t.csv"))) for text in (rows, apart)]
    assert_allclose(*map(pdist, maps))


def test_a_survey_that_was_edited(formats, table, saved):
    header, rest = (formats / "survey_three_headers.csv").read_text().split("\n", 1)
    spaced = f"{header}\n{rest}".replace(",", ", ").replace('", "', '","')
    for text in f"{header.upper()}\n{rest}", spaced:
        assert_array_equal(read(saved(text, "s.csv")).data, table)


@pytest.mark.parametrize("as_lines", [False, True])
def test_json_rows_below_a_header(saved, table, as_lines):
    rows = [["id", *table], *table.reset_index().to_numpy().tolist()]
    rows[3][2], table = None, table.astype(float)
    table.iloc[2, 1] = np.nan
    for cells, ids in (rows, SITES), ([row[1:] for row in rows[1:]], ROWS):
        dataset = read(saved("\n".join(map(json.dumps, cells if as_lines else [cells]))))
        assert dataset.ids == ids
        assert_array_equal(dataset.data, table)


def test_records_whose_fields_all_differ_are_measured_first(saved, monkeypatch):
    monkeypatch.setattr("ordinate._core.memory.available_memory", lambda: 2**27)
    path = saved("".join(f'{{"n": {{"w{i}": 1}}}}\n' for i in range(5000)))
    with pytest.raises(InputError, match="5,000 fields"):
        read(path)


def test_vectors_under_any_name_and_with_tabs(saved):
    words = ["the", '"', "of", '5"', "to"]
    values = np.random.default_rng(0).normal(size=(5, 30))
    rows = [" ".join(map(str, row)) for row in values]
    for counts, gap in ("", " "), ("5 30\n", "\t"):
        dataset = read(saved(counts + "\n".join(map(gap.join, zip(words, rows, strict=True)))))
        assert dataset.ids == words
        assert_array_equal(dataset.data, values)


def test_markdown(saved, table):
    rows = table.to_csv().replace(",", " | ").splitlines()
    text = "".join(f"| {row} |\n" for row in [rows[0], ":-- | --- | ---: | --- | ---", *rows[1:]])
    dataset = read(saved(text))
    assert dataset.ids == SITES
    assert_array_equal(dataset.data, table)
    assert read(saved("[[Paris]]\n[[Rome]]\n")).kind == "strings"


def test_longer_vectors_are_not_cut_to_fit(saved):
    unnamed, listed = (Expected("features", x, 2) for x in (["V1", "V2"], ["e[0]", "e[1]"]))
    for text, expected, message in [
        ("2 3\na 1 2 3\nb 4 5 7\n", unnamed, "takes 2 columns"),
        ("[[1, 2, 3, 4], [5, 2, 7, 1]]", unnamed, "has 2 features"),
        ('{"e": [1, 2, 3]}\n{"e": [1, 2, 4]}\n', listed, "longer than the map's"),
    ]:
        with pytest.raises(InputError, match=message):
            list(read_new(saved(text), expected))
    (labelled,) = read_new(saved("1.5,2,0\n5,2.5,1\n"), unnamed)
    assert labelled.data.to_numpy().tolist() == [[1.5, 2], [5, 2.5]]
