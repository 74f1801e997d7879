import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from ordinate import MDS, InputError, diagnostics, plot

KINDS = np.arange(60) % 2
NOISE = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["x", "y"])


def drawn(map, **options):
    ax = plot.embedding(map, **options, ax=Figure().subplots())
    return ax, {text.get_text(): np.array(text.xy) for text in ax.texts}


@pytest.mark.parametrize("dims", [(1, 2), (2, 1), (1,)])
def test_each_name_stands_on_its_region(dims):
    fitted = MDS().fit(NOISE.assign(x=NOISE["x"] + 15 * KINDS))
    ax, names = drawn(fitted, regions=True, dims=dims)
    assert set(names) == {"low x", "high x"}
    assert names["high x"][0] in fitted.embedding_[KINDS == 1, dims[0] - 1]
    assert len(np.unique(ax.collections[0].get_facecolors(), axis=0)) == 2
    assert ax.get_legend() is None
    assert drawn(fitted, regions=True, color=KINDS)[0].get_legend() is not None


def test_a_map_without_regions_gets_its_trends():
    fitted = MDS().fit(NOISE)
    names = drawn(fitted, regions=True)[1]
    assert set(names) == {"high x", "high y"}
    assert names["high x"] @ fitted.embedding_[NOISE["x"].argmax()] > 0


def test_the_regions_of_another_map_are_refused():
    with pytest.raises(InputError, match="found on this map"):
        drawn(MDS().fit(NOISE[:30]), regions=diagnostics.regions(MDS().fit(NOISE)))


def test_long_names_hide_no_point():
    points = np.random.default_rng(0).normal(size=(800, 2)) + 7 * (np.arange(800) % 2)[:, None]
    table = pd.DataFrame(points, columns=["yearly salary before all taxes", "size of the company"])
    fitted = MDS().fit(table)
    ax, names = drawn(fitted, regions=True)
    ax.figure.draw_without_rendering()
    pixels = ax.transData.transform(fitted.embedding_)
    assert len(names) == 2
    for text in ax.texts:
        assert text.get_visible()
        assert text.get_bbox_patch().get_window_extent().count_contains(pixels) == 0
