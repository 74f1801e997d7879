import pandas as pd
import pytest
from made_up_records import people

from ordinate import match

KNOWN = people(50)


def agreement(known, new):
    """Of two cells, in records that are otherwise the same."""
    lists = (KNOWN[:1].assign(cell=[cell]) for cell in (known, new))
    return match(*lists, explain=True)["cell_agreement"].iloc[0]


@pytest.mark.parametrize(
    ("known", "new"),
    [
        ("José Müller-Groß", "JOSE MULLER GROSS"),
        ("O'Brien", "obrien"),
        ("310/246-1501", "(310) 246 1501"),
        ("01234", 1234.0),
        ("1999.0", 1999),
        ("-12,50", -12.5),
        ("$1,250.50", 1250.5),
        ("31.12.1984", "1984-12-31"),
        ("Dec 31, 1984", pd.Timestamp("1984-12-31")),
        ("Москва", "МОСКВА"),
    ],
)
def test_spellings_of_one_value(known, new):
    assert agreement(known, new) == 1


@pytest.mark.parametrize(
    ("known", "new"),
    [
        ("Lovelace, Ada", "Ada Lovelace"),
        ("Ada Lovelace", "A. Lovelace"),
        ("margaret hamilton", "hamliton margret"),
        ("Sunset Boulevard", "Sunset Blvd"),
        ("Very Large Data Bases", "VLDB"),
        ("turntable PS-LX350H", "PSLX350H turntable"),
        ("5304218", "5302418"),
        ("北京大学图书馆", "北京大学的图书馆"),
    ],
)
def test_near_values(known, new):
    assert 0.75 < agreement(known, new) < 1


@pytest.mark.parametrize("cells", [(12.5, 1.25), ("1,5", "15"), (-5, 5), ("A+", "A-"), ("C#", "C")])
def test_signs_and_decimal_marks_tell_values_apart(cells):
    assert agreement(*cells) <= 0.7
    known = KNOWN.iloc[[0, 0]].assign(cell=cells).set_axis(["a", "b"])
    assert match(known, known[::-1].reset_index(drop=True))["match"].tolist() == ["b", "a"]


def test_another_number_is_worse_than_another_letter():
    assert agreement("camera W120 black", "camera W130 black") < 0.7
    assert agreement("camera W120 black", "camara W120 black") > 0.9
    assert agreement("Ada Lovelace", "Kurt Gödel") < 0.2


def test_the_reasons_show_both_cells_gaps_and_moved_values():
    new = KNOWN.rename(columns={"first": "last", "last": "first"})[5:8].assign(town=None)
    found = match(KNOWN, new, explain=True)
    assert found["match"].tolist() == found["candidate"].tolist() == ["p5", "p6", "p7"]
    assert found["first_new"].tolist() == found["last_known"].tolist() == new["first"].tolist()
    assert found["town_agreement"].isna().all()
    assert (found["moved"] == "first, last").all()
