import pytest

from ordinate import InputError
from ordinate.io import read, read_metadata

TOWNS = [
    ("cp1251", "Москва Казань Самара Пермь Томск Иркутск"),
    ("koi8-r", "Москва Казань Самара Пермь Томск Иркутск"),
    ("cp1250", "Łódź Kraków Gdańsk Poznań Wrocław Białystok"),
    ("cp1250", "Plzeň Brno Přerov Děčín Třebíč Kroměříž"),
    ("cp1252", "Århus Køge Næstved Ålborg Hillerød Skælskør"),
    ("cp1252", "Genève Zürich Neuchâtel Bern Delémont Sion"),
    ("cp1253", "Αθήνα Πάτρα Λάρισα Βόλος Ηράκλειο Χανιά"),
    ("cp1254", "İstanbul Muğla Eskişehir Şanlıurfa Diyarbakır Çorum"),
    ("shift_jis", "東京 大阪 名古屋 札幌 福岡 さいたま"),
    ("gbk", "北京 上海 广州 深圳 成都 武汉"),
    ("euc-kr", "서울 부산 대구 인천 광주 대전"),
    ("utf-16", "東京 大阪 Łódź Москва Genève Bern"),
    ("utf-8-sig", "東京 大阪 Łódź Москва Genève Bern"),
]


def table(names, width=3):
    header = ",".join(["id", *(f"v{j}" for j in range(width))])
    rows = (
        name + "".join(f",{i * j % 7}.25" for j in range(width)) for i, name in enumerate(names)
    )
    return "\n".join([header, *rows, ""])


@pytest.mark.parametrize("width", [3, 40])
@pytest.mark.parametrize(("encoding", "towns"), TOWNS)
def test_a_code_page_is_recognised_however_many_numbers_there_are(saved, encoding, towns, width):
    names = towns.split()
    path = saved(table(names, width).encode(encoding))
    assert read(path).ids == names
    assert list(read_metadata(path, names)[0]["v1"]) == [0.25, 1.25, 2.25, 3.25, 4.25, 5.25]


def test_a_stated_encoding_is_obeyed_unless_the_file_is_utf8(saved):
    names = ["Genève", "Zürich", "Bern"]
    for encoding in "mac_roman", "utf-8", "utf-8-sig":
        assert read(saved(table(names).encode(encoding)), encoding="mac_roman").ids == names
    names = ["café", "a", "b"]
    assert read(saved(table(names).encode("cp1252")), encoding="cp1251").ids[0] == "cafй"


@pytest.mark.parametrize("row", [0, 2, 3])
def test_a_stray_byte_does_not_garble_the_rest_of_utf8(saved, row):
    names = ["Müller", "Grün", "José"]
    names.insert(row, "caf?")
    with pytest.raises(InputError, match=f"Line {row + 2} has the byte 0xe9"):
        read(saved(table(names).encode().replace(b"?", b"\xe9")))


@pytest.mark.parametrize("encoding", ["utf-8", "shift_jis"])
def test_the_first_block_may_end_within_a_character(saved, monkeypatch, encoding):
    names = [f"{town}{i}" for i in range(5) for town in ("東京", "名古屋", "さいたま")]
    path = saved(table(names).encode(encoding))
    for size in range(150, 180):
        monkeypatch.setattr("ordinate.io._source.BLOCK_BYTES", size)
        assert read(path).ids == names


def test_an_accent_beyond_the_first_block_is_read_or_named(saved, monkeypatch):
    monkeypatch.setattr("ordinate.io._source.BLOCK_BYTES", 200)
    names = [*(f"s{i}" for i in range(30)), "Genève"]
    assert read(saved(table(names))).ids == names
    path = saved(table(names).encode("cp1252"))
    with pytest.raises(InputError, match=r"Line 32 has the byte 0xe8.*--encoding"):
        read(path)
    assert read(path, encoding="cp1252").ids == names
