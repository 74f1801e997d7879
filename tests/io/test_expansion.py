"""Small files that stand for far more than they hold, and the ordinary ones that look like them."""

import zipfile
from struct import pack

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ordinate import InputError
from ordinate.io import read
from ordinate.io._new_objects import Expected, read_new

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def relation(kind, target):
    return (
        f'<Relationships xmlns="{PACKAGE}">'
        f'<Relationship Id="a" Type="{RELATIONS}/{kind}" Target="{target}"/></Relationships>'
    )


def xlsx(path, strings, places):
    rows = "".join(
        f'<row r="{i}"><c r="A{i}"><v>{i * i % 7}</v></c><c r="B{i}" t="s"><v>{place}</v></c></row>'
        for i, place in enumerate(places, 1)
    )
    shared = "".join(f"<si><t>{string}</t></si>" for string in strings)
    members = {
        "_rels/.rels": relation("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">'
        '<sheets><sheet name="s" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relation("worksheet", "worksheets/sheet1.xml"),
        "xl/sharedStrings.xml": f'<sst xmlns="{MAIN}">{shared}</sst>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    return zipped(path, members)


def xlsb(path, string, n):
    def varint(number):
        return (
            bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
        )

    def record(kind, content=b""):
        return varint(kind) + varint(len(content)) + content

    def wide(text):
        return pack("<I", len(text)) + text.encode("utf-16-le")

    cells = record(5, pack("<IId", 0, 0, 1)) + record(7, pack("<III", 1, 0, 0))
    rows = b"".join(record(0, pack("<I", i) + bytes(13)) + cells for i in range(n))
    extent = record(148, pack("<4I", 0, n - 1, 0, 1))
    sheet = record(156, pack("<II", 0, 1) + wide("a") + wide("s"))
    members = {
        "xl/workbook.bin": sheet + record(144) + record(132),
        "xl/_rels/workbook.bin.rels": relation("worksheet", "worksheets/sheet1.bin"),
        "xl/sharedStrings.bin": record(159, pack("<II", n, 1)) + record(19, b"\0" + wide(string)),
        "xl/worksheets/sheet1.bin": extent + record(145) + rows + record(146) + record(130),
    }
    return zipped(path, members)


def ods(path, string, n):
    spaces = " ".join(f'xmlns:{x}="{OPEN_DOCUMENT}:{x}:1.0"' for x in ("office", "table", "text"))
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="s"><table:table-row table:number-rows-repeated="{n}">'
        '<table:table-cell office:value-type="float" office:value="1"/>'
        f'<table:table-cell office:value-type="string"><text:p>{string}</text:p></table:table-cell>'
        "</table:table-row></table:table></office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(path, {"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})


def parquet(path, cells, **options):
    table = pa.table({"x": np.arange(len(cells)) % 7, "note": cells})
    pq.write_table(table, path, compression="zstd", store_schema=False, **options)
    return path


def repeated(string, n):
    return pa.DictionaryArray.from_arrays(np.zeros(n, np.int32), [string])


FILES = {
    "xlsx": lambda path, string, n: xlsx(path, [string], [0] * n),
    "xlsb": xlsb,
    "ods": ods,
    "parquet": lambda path, string, n: parquet(path, repeated(string, n)),
    "lists": lambda path, string, n: parquet(
        path, pa.ListArray.from_arrays(np.arange(n + 1), repeated(string, n))
    ),
    "structures": lambda path, string, n: parquet(
        path, pa.StructArray.from_arrays([repeated(string, n)], ["text"])
    ),
}


@pytest.mark.parametrize("write", FILES.values(), ids=FILES)
def test_a_long_string_in_every_cell_is_refused(tmp_path, write):
    path = write(tmp_path / "t", "ab" * 450_000, 20_000)
    assert path.stat().st_size < 400_000
    with pytest.raises(InputError, match=r"cells hold 18,0.* over the limit"):
        read(path)
    with pytest.raises(InputError, match=r"cells hold 18,0.* over the limit"):
        list(read_new(path, Expected("features", None, 1)))


@pytest.mark.parametrize("write", FILES.values(), ids=FILES)
def test_a_repeated_string_within_the_limit_is_read(tmp_path, write):
    assert len(read(write(tmp_path / "t", "ab" * 500, 2000), kind="features").ids) == 2000


def test_a_row_that_stands_for_more_than_fit_in_memory_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"workbook of 2,000,000,000,000 cells"):
        read(ods(tmp_path / "t", "", 10**12))


def test_one_long_remark_among_many_short_ones_is_read(tmp_path):
    path = xlsx(tmp_path / "t", ["short", "ab" * 450_000], [0] * 999 + [1])
    assert read(path, kind="features").metadata.iloc[-1, 0] == "ab" * 450_000


@pytest.mark.parametrize(
    ("kind", "encoding"),
    [(pa.string(), "PLAIN"), (pa.string(), "DELTA_BYTE_ARRAY"), (pa.binary(10_000), "PLAIN")],
)
def test_parquet_has_other_ways_to_repeat_a_string(tmp_path, monkeypatch, kind, encoding):
    cells = pa.array(["ab" * 5000] * 500, kind)
    path = parquet(tmp_path / "t", cells, use_dictionary=False, column_encoding={"note": encoding})
    assert len(read(path).ids) == 500
    monkeypatch.setattr("ordinate._core.limits.ANY_EXPANSION_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit of 500 times its size"):
        read(path)
