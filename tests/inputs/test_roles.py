"""Each column of a raw table gets the role that its owner would give it, and is read as meant."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from ordinate import MDS, InputError, OrdinateWarning
from ordinate._inputs.columns import Cells
from ordinate._inputs.roles import find_column, with_gap_codes

nan = np.nan


def read(cells, name="x", stated=None):
    cells = Cells(pd.Series(cells, name=name))
    column = find_column(cells, stated)
    if column.role not in ("quantity", "date", "ordered", "group"):
        return column.role, None
    return column.role, with_gap_codes(column, column.values(cells, is_new=False))[1]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([" $1,765.78 ", "$(12.50)", " $-   ", "-$3", "$4"], [1765.78, -12.5, 0, -3, 4]),
        (["1.234,50 €", "12,5 €", "3 €", "7,25-"], [1234.5, 12.5, 3, -7.25]),
        (["11.7%", "5 %", "−3%", "100%"], [11.7, 5, -3, 100]),
        (["1,234", "817", "12,000", "5"], [1234, 817, 12000, 5]),
        (["0,123", "1,234", "2,500"], [0.123, 1.234, 2.5]),
        (["<0.1", "0.4", "2.5", ">10"], [0.1, 0.4, 2.5, 10]),
        (["12 kg", "7.5kg", "3 KG", "9 kg"], [12, 7.5, 3, 9]),
        (["1 day", "7 days", "30 days", "2 days"], [1, 7, 30, 2]),
        (["950", "12K", "1.5M", "300"], [950, 12e3, 1.5e6, 300]),
        (["1", "?", "2.5", "NA", "", None, "3e2"], [1, nan, 2.5, nan, nan, nan, 300]),
        ([Decimal("1.5"), Decimal(2), None, Decimal(7)], [1.5, 2, nan, 7]),
        ([*map(str, np.arange(11) / 2), "oops"], [*np.arange(11) / 2, nan]),
        ([*[3, 4, 6, 8] * 5, "rotary"], [*[3, 4, 6, 8] * 5, nan]),
        ([3.0, 5, -9999, 4, 99999999, 8], [3, 5, nan, 4, nan, 8]),
        ([3.0, 50, 99, 70], [3, 50, 99, 70]),
    ],
)
def test_quantities_are_read_as_they_were_meant(cells, values):
    role, found = read(cells)
    assert role == "quantity"
    np.testing.assert_allclose(found, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-30", "2024-02-01", "2024-03-01 12:00"],
        ["30/01/2024", "01/02/2024", "01/03/2024 12:00"],
        ["1/30/2024", "2/1/2024", "3/1/2024 12:00 PM"],
        ["30.01.2024", "1.2.2024", "01.03.2024 12:00:00"],
        ["30 Jan 2024", "1 Feb 2024", "1 Mar 2024 12:00"],
        [datetime.date(2024, 1, 30), datetime.date(2024, 2, 1), "2024-03-01T12:00:00Z"],
        pd.to_datetime(["2024-01-30", "2024-02-01", "2024-03-01 12:00"], format="ISO8601"),
    ],
)
def test_dates_are_days(cells):
    role, days = read(cells)
    assert role == "date"
    np.testing.assert_allclose(days, 19752 + np.array([0, 2, 31.5]))


@pytest.mark.parametrize(
    "rising",
    [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly Agree"],
        ["Very dissatisfied", "Somewhat dissatisfied", "Neutral", "Satisfied", "Very satisfied"],
        ["Not at all important", "Slightly important", "Important", "Extremely important"],
        ["Strongly oppose", "Somewhat oppose", "Somewhat support", "Strongly support"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["low", "medium", "high", "very_high"],
        ["XS", "S", "M", "L", "XL"],
        ["Under 18", "18-29", "30-44", "45-60", "> 60"],
        ["$0 - $9,999", "$10,000 - $24,999", "$100,000 - $149,999", "$150,000+"],
        ["0", "1", "2", "3+"],
        ["1 - Poor", "2", "3", "10 - Superb"],
    ],
)
def test_ordered_words_get_their_ranks(rising):
    role, ranks = read([*rising[::-1], "Don't know"] * 3)
    assert role == "ordered"
    np.testing.assert_array_equal(ranks, [*range(len(rising))[::-1], nan] * 3)


@pytest.mark.parametrize(("odd", "rank"), [("Never.", 0), ("Ｏｆｔｅｎ", 2), ("asdf", nan)])
def test_one_odd_cell_leaves_a_scale_ordered(odd, rank):
    role, ranks = read([odd, "Always", *["Never", "Sometimes", "Often"] * 6])
    assert role == "ordered"
    np.testing.assert_array_equal(ranks[:5], [rank, 3, 0, 1, 2])


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_firsts_of_months_are_a_month_apart(form):
    months = pd.date_range("2023-01-01", periods=24, freq="MS")
    np.testing.assert_array_equal(read(months.strftime(form))[1], read(months)[1])


WORDS = ["oak", "elm", "fir"] * 10
NUMBERS = [2601, 4870, 2000] * 10


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("tree", WORDS, "group"),
        ("tree", pd.Categorical(WORDS, ["oak", "elm", "fir"], ordered=True), "ordered"),
        ("dose", pd.Categorical(NUMBERS), "group"),
        ("dose", ["1", "2", "control"] * 10, "group"),
        ("area", ["007", "012", "350"] * 10, "group"),
        *((name, NUMBERS, "group") for name in ("postcode", "ZIP", "area_code")),
        *((name, NUMBERS, "quantity") for name in ("amount_paid", "lipid", "Pclass", "y")),
        *((name, NUMBERS, "id") for name in ("userId", "USERID", "user_id", "Unnamed: 0")),
        *((name, NUMBERS, "label") for name in ("target", "Class", "kmeans_cluster", "LABEL")),
        *((name, NUMBERS, "ignored") for name in ("year", "Batch", "created_at")),
        ("size", ["small", "medium", "large", "custom"] * 8, "group"),
        ("own_telephone", ["yes", "none"] * 15, "group"),
        ("key", WORDS, "group"),
        ("key", range(100, 400, 10), "id"),
        *((name, NUMBERS, "quantity") for name in ("NO", "Aphid", "lines_of_code")),
        *((name, NUMBERS, "id") for name in ("movieId", "customer_no", "phone")),
        *((name, NUMBERS, "group") for name in ("site", "Patient")),
        ("Lycosid", [0, 0, 3, 1, 12] * 6, "quantity"),
        ("site_id", [0, 1] * 15, "id"),
        ("day", pd.Categorical([f"2024-01-{day:02}" for day in range(1, 31)]), "date"),
        ("year", range(1950, 1980), "quantity"),
        ("n", range(1, 31), "id"),
        ("pass", [f"{'PC ' * (k % 5 == 0)}{k * 977}" for k in range(1, 31)], "id"),
        ("contact", [f"user{k}@example.org" for k in range(30)], "id"),
        ("comment", [f"the soup was too cold on day {k}" for k in range(30)], "text"),
        ("same", ["a"] * 30, "ignored"),
        ("blank", [nan] * 30, "ignored"),
        ("when", ["01/02/2024", "02/01/2024", "03/01/2024"], "ignored"),
    ],
)
def test_roles(name, cells, role):
    assert read(cells, name)[0] == role


def test_spellings_of_a_group_are_one():
    np.testing.assert_array_equal(
        read(["Male", "male ", "Aa", "aa", None] * 3)[1][:5], [2, 2, 0, 1, nan]
    )


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "mass": rng.normal(500, 90, 40),
            "size": rng.choice(["pup", "calf", "bull"], 40),
            "often": rng.choice(["Never", "Sometimes", "Always"], 40),
        }
    )


def test_roles_and_importance_overrule(table):
    params = {
        "roles": {"SIZE": ["pup", "calf", "bull"], "often": "label"},
        "importance": {"mass": 3},
    }
    columns = MDS(metric_params=params).fit(table).columns_
    assert columns["role"].tolist() == ["quantity", "ordered", "label"]
    assert columns["share"].tolist() == pytest.approx([0.76, 0.24, 0], abs=0.02)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"roles": {"weight": "id"}}, "no such column"),
        ({"roles": {"mass": "number"}}, "role must be"),
        ({"roles": {"size": "ordered"}}, "in rising order"),
        ({"roles": {"size": "quantity"}}, "cannot be read as quantity"),
        ({"roles": {"size": ["pup", "calf"]}}, "lacks 'bull'"),
        ({"importance": {"mass": -1}}, "importance of 'mass'"),
        ({"importance": {"mass": 0, "size": 0, "often": 0}}, "No column can shape the map"),
    ],
)
def test_bad_roles_are_refused(table, params, message):
    with pytest.raises(InputError, match=message):
        MDS(metric_params=params).fit(table)


def test_a_new_answer_falls_between_the_known_ones(table):
    fitted = MDS(1).fit(table[["often"]])
    never, rarely, sometimes = fitted.transform(
        pd.DataFrame({"often": ["Never", "Rarely", "Sometimes"]})
    )
    assert 0.3 < (rarely - never) / (sometimes - never) < 0.7


def test_a_word_in_a_new_quantity_is_named(table):
    fitted = MDS().fit(table)
    with pytest.warns(OrdinateWarning, match="'mass'.*'heavy'"):
        placed = fitted.transform(table[:1].assign(mass="heavy"))
    np.testing.assert_array_equal(placed, fitted.transform(table[:1].assign(mass=nan)))


def test_months_are_dates():
    role, days = read(["Jan 2020", "Feb 2020", "Jan 2021"])
    assert role == "date"
    np.testing.assert_array_equal(days - days[0], [0, 31, 366])


def test_a_dash_beside_a_plus_is_a_minus(table):
    table["gram"] = ["+", "-"] * 20
    fitted = MDS().fit(table)
    assert fitted.columns_.loc["gram", "role"] == "group"
    np.testing.assert_array_equal(fitted.transform(table[1:2]), fitted.embedding_[1:2])
