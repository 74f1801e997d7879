"""Dozens of groups in a figure."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from ordinate import plot


def on_a_grid(count):
    codes = np.arange(count * 5) % count
    points = np.column_stack([codes % 8, codes // 8]) * 20
    return points + np.random.default_rng(0).normal(size=points.shape), codes


@pytest.mark.parametrize(
    ("count", "colors", "keys"), [(48, 48, 48), (200, 200, 48), (202, 201, 48)]
)
def test_no_colour_repeats_and_the_legend_stays_short(ax, count, colors, keys):
    points, codes = on_a_grid(count)
    plot.embedding(points, color=codes.astype(str), ax=ax)
    assert len(set(map(to_hex, ax.collections[0].get_facecolor()))) == colors
    assert len(texts := ax.get_legend().get_texts()) == keys
    assert texts[-1].get_text() == ("47" if count == 48 else f"and {colors - 47} more")


@pytest.mark.parametrize(("count", "named"), [(7, 0), (8, 8), (26, 26)])
def test_many_groups_are_named_where_they_lie(ax, count, named):
    points, codes = on_a_grid(count)
    plot.embedding(points, color=codes + 1, ax=ax).figure.draw_without_rendering()
    assert sum(text.get_visible() for text in ax.texts) == named
    for text in ax.texts:
        assert codes[np.linalg.norm(points - text.xy, axis=1).argmin()] + 1 == int(text.get_text())


def test_groups_that_are_strewn_over_the_map_are_not_named(ax):
    points = np.random.default_rng(0).normal(size=(2000, 2))
    assert not plot.embedding(points, color=np.arange(2000) % 26, ax=ax).texts


@pytest.mark.parametrize(
    ("name", "values", "is_groups"),
    [
        ("y", np.arange(400) % 26 + 1, True),
        ("cluster", np.sqrt(np.arange(400)).astype(int), True),
        ("eggs", np.sqrt(np.arange(400)).astype(int), False),
        ("week", np.arange(400) % 26 + 1, False),
        ("size", np.arange(400) % 26 + 18, False),
    ],
)
def test_numbers_of_classes_are_groups_and_quantities_a_scale(ax, name, values, is_groups):
    plot.embedding(on_a_grid(80)[0], color=pd.Series(values, name=name), ax=ax)
    assert (ax.get_legend() is not None) == is_groups
