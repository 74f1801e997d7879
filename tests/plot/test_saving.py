from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from ordinate import ClassicalMDS, InputError, OrdinateWarning
from ordinate.plot._saving import check_figure_path, save_figure


def texts_of(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")]
)
def test_each_format_gives_the_same_bytes_twice(tmp_path, model, name, start):
    save_figure(tmp_path / name, model)
    first = (tmp_path / name).read_bytes()
    save_figure(tmp_path / name, model)
    assert first.startswith(start)
    assert (tmp_path / name).read_bytes() == first


def test_text_is_shown_as_typed(tmp_path, table, awkward):
    ids = [*table.index[:-2], "bell\x07", "x" * 100 + "end"]
    model = ClassicalMDS().fit(table.set_axis(ids))
    groups = [f"{name}!" for name in awkward]
    color = pd.Series([*groups * 4, groups[0]], name="$c_d$")
    save_figure(tmp_path / "map.svg", model, color=color)
    texts = texts_of(tmp_path / "map.svg")
    assert {*awkward, *groups, "$c_d$", "bell␇", "x" * 20 + "…" + "x" * 8 + "end"} <= set(texts)
    assert f"Dimension 1 ({model.explained_variance_ratio_[0]:.1%})" in texts


def test_characters_that_no_font_has_give_one_warning(tmp_path, table):
    ids = ["\u0378\u0379", *table.index[1:]]  # Unicode has not assigned these.
    with pytest.warns(OrdinateWarning, match="No installed font") as caught:
        save_figure(tmp_path / "map.png", ClassicalMDS().fit(table.set_axis(ids)))
    assert len(caught) == 1


@pytest.mark.parametrize("name", ["map.jpg", "map", "png"])
def test_other_extensions_are_refused(name):
    with pytest.raises(InputError, match=r"\.png, \.svg or \.pdf"):
        check_figure_path(name)


@pytest.mark.parametrize(
    ("size", "labels", "is_named"),
    [((3, 3), None, False), ((3, 3), True, True), ((5, 4), None, True)],
)
def test_a_small_figure_is_not_buried_in_names(tmp_path, size, labels, is_named):
    points = np.random.default_rng(0).normal(size=(30, 2))
    fitted = ClassicalMDS().fit(pd.DataFrame(points, [f"plot{i}" for i in range(30)]))
    save_figure(tmp_path / "map.svg", fitted, size=size, labels=labels)
    assert (">plot" in (tmp_path / "map.svg").read_text()) == is_named
