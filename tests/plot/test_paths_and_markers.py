"""Paths through each unit's objects, and a second grouping by marker."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure

from ordinate import InputError, plot

POINTS = np.array([[0, 0], [1, 0], [2, 0], [0, 5], [1, 5], [3, 5], [9, 9.0]])
UNITS = list("aaabbbb")


def drawn(kind, **options):
    ax = plot.embedding(POINTS, ax=Figure().subplots(), **options)
    return next(each for each in ax.collections if isinstance(each, kind))


@pytest.mark.parametrize(
    "order",
    [
        [10, -1, 2, 2, -1, -1, np.nan],
        [*(f"week {week}" for week in (10, 1, 2, 2, 1, 1)), None],
        [*(f"2024-{month:02}-01" for month in (10, 1, 2, 2, 1, 1)), None],
        ["after", "before", "during", "during", "before", "before", None],
        pd.Categorical.from_codes([2, 0, 1, 1, 0, 0, -1], ["before", "during", "after"]),
    ],
)
def test_a_path_follows_its_column_through_the_mean_of_ties(order):
    lines = drawn(LineCollection, path=order, units=UNITS).get_segments()
    assert sorted(line.tolist() for line in lines) == [[[1, 0], [2, 0], [0, 0]], [[2, 5], [0, 5]]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": ["wet", "dry"] * 3 + ["dry"], "units": UNITS}, "needs an order"),
        ({"path": ["3/11/2020", "12/1/2020"] * 3 + [None], "units": UNITS}, "needs an order"),
        ({"path": [1, 2, 3, 1, 2, 3, 4]}, "by units"),
        ({"path": [1, 1, 1, 2, 2, 2, 2], "units": UNITS}, "none has a path"),
        ({"marker": UNITS, "density": True}, "no markers"),
    ],
)
def test_what_cannot_be_drawn_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        drawn(LineCollection, **options)


@pytest.mark.parametrize("color", [None, list("xyxyxyx"), np.arange(7) / 3])
def test_shapes_follow_the_second_grouping_whatever_the_colours(color):
    markers = drawn(PathCollection, color=color, marker=pd.Series(UNITS, name="side"))
    corners = [len(path.vertices) for path in markers.get_paths()]
    is_low = (markers.get_offsets()[:, 1] == 0).tolist()
    assert len(set(zip(is_low, corners, strict=True))) == len(set(corners)) == 2
    assert [text.get_text() for text in markers.axes.get_legend().texts][-3:] == ["side", "a", "b"]


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["spring", "summer", "autumn"], [0, 1, 2]),
        (["Nov", "Jan", "Mar"], [0, 1, 2]),
        (["autumn", "spring", "summer"], [1, 2, 0]),
        (["June", "May", "July"], [1, 0, 2]),
    ],
)
def test_a_path_goes_round_the_year_from_where_the_rows_begin(times, expected):
    (line,) = drawn(LineCollection, path=times + [None] * 4).get_segments()
    assert line[:, 0].tolist() == expected


@pytest.mark.parametrize(
    "levels",
    [["spring", "summer", "autumn"], ["Disagree", "Neutral", "Agree", "Don't know"]],
)
def test_a_legend_has_the_order_of_its_words(levels):
    ax = plot.embedding(POINTS, color=(levels[::-1] * 3)[:7], ax=Figure().subplots())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == levels
