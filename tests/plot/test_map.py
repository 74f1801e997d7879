from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy.spatial import ConvexHull

from ordinate import ClassicalMDS, InputError, Isomap, diagnostics, plot

CLOUD = np.random.default_rng(0).normal(size=(400, 3))


def legend(ax):
    keys = zip(ax.get_legend().get_texts(), ax.get_legend().legend_handles, strict=True)
    return {text.get_text(): (to_hex(key.get_color()), key.get_marker()) for text, key in keys}


def drawn_labels(ax):
    ax.figure.canvas.draw()
    return {t.get_text(): Text.get_window_extent(t) for t in ax.texts if t.get_visible()}


def test_distances_on_the_page_are_those_of_the_map(ax, model):
    assert plot.embedding(model, ax=ax) is ax
    ax.figure.canvas.draw()
    origin, across, up = ax.transData.transform([[0, 0], [1, 0], [0, 1]])
    assert (across - origin)[0] == pytest.approx((up - origin)[1], rel=0.01)
    assert_allclose(ax.collections[0].get_offsets(), model.embedding_)


def test_new_axes_and_shared_ones(model):
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    assert plot.embedding(model).figure is plt.gcf()
    figure, axes = plt.subplots(1, 2, sharex=True, sharey=True)
    for each in axes:
        plot.embedding(model, ax=each)
    figure.canvas.draw()
    assert [each.get_aspect() for each in axes] == [1, 1]
    plt.close("all")


def test_percentages_are_for_classical_scaling_alone(ax, table, model):
    classical = ClassicalMDS(3).fit(table)
    plot.embedding(classical, dims=(3, 1), ax=ax)
    assert ax.get_xlabel() == f"Dimension 3 ({classical.explained_variance_ratio_[2]:.1%})"
    assert_allclose(ax.collections[0].get_offsets(), classical.embedding_[:, [2, 0]])
    for other in model, Isomap().fit(table):
        assert plot.embedding(other, ax=ax).get_xlabel() == "Dimension 1"


def test_one_axis_is_shown_against_rank(ax):
    plot.embedding([5.0, 1.0, 3.0], new=[[4.0]], ax=ax)
    assert ax.collections[0].get_offsets().tolist() == [[5, 3], [1, 1], [3, 2]]
    assert ax.collections[1].get_offsets().tolist() == [[4, 2.5]]


def test_colours_follow_the_ids(ax, model, table):
    groups = pd.Series(["_a", "$b$", None] * 7, table.index, name="$g")
    plot.embedding(model, color=groups[::-1], ax=ax)
    keys, points = legend(ax), ax.collections[0]
    assert list(keys) == ["$b$", "_a", "(no value)"]
    colors = dict(zip(points.get_offsets()[:, 0], map(to_hex, points.get_facecolor()), strict=True))
    expected = [keys[name][0] for name in groups.fillna("(no value)")]
    assert [colors[x] for x in model.embedding_[:, 0]] == expected


@pytest.mark.parametrize(
    ("color", "names"),
    [
        (np.arange(400) % 3, ["0", "1", "2"]),
        (np.where(np.arange(400) % 3, np.arange(400) % 3, np.nan), ["1", "2", "(no value)"]),
        (CLOUD[:, 2] > 0, ["False", "True"]),
        (pd.Categorical(["low", "high"] * 200, ["low", "mid", "high"]), ["low", "high"]),
        (np.full(400, 2.5), ["2.5"]),
        (np.full(400, np.nan), ["(no value)"]),
        (
            ["a"] * 100 + [f"b{i}" for i in range(300)],
            ["a", *(f"b{i}" for i in range(9)), "(291 others)"],
        ),
    ],
)
def test_groups(ax, color, names):
    assert list(legend(plot.embedding(CLOUD, color=color, ax=ax))) == names


def test_thirty_groups_all_differ(ax):
    plot.embedding(CLOUD, color=(np.arange(400) % 30).astype(str), ax=ax)
    assert len(set(legend(ax).values())) == 30


@pytest.mark.parametrize("color", [CLOUD[:, 2], pd.date_range("2020-01-01", periods=400)])
def test_numbers_and_dates_get_a_scale(ax, color):
    plot.embedding(CLOUD, color=pd.Series(color, name="depth"), ax=ax)
    assert ax.child_axes[0].get_ylabel() == "depth"
    assert to_hex(ax.collections[0].get_facecolor()[np.argmax(color)]) == "#fde725"
    assert ax.get_legend() is None


def test_all_of_a_few_objects_are_named(ax, model, table):
    assert set(drawn_labels(plot.embedding(model, ax=ax))) == set(table.index)


@pytest.mark.parametrize("size", [(3, 3), (9, 6)])
def test_labels_never_overlap_or_leave_the_axes(ax, size):
    plot.embedding(CLOUD[:120], labels=True, ax=ax)
    ax.figure.set_size_inches(size)
    boxes = drawn_labels(ax).values()
    assert len(boxes) > 30
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_leaders_cross_no_label(ax):
    boxes = drawn_labels(plot.embedding(CLOUD[:120], labels=True, ax=ax))
    led = [text for text in ax.texts if text.get_visible() and text.arrow_patch.get_visible()]
    assert len(led) > 5
    for label in led:
        ends = ax.transData.transform(label.xy), boxes[label.get_text()].get_points().mean(axis=0)
        others = [box.padded(-1) for name, box in boxes.items() if name != label.get_text()]
        assert not any(box.contains(*dot) for dot in np.linspace(*ends)[5:] for box in others)


def test_chosen_labels(ax, model):
    assert not plot.embedding(CLOUD[:10], ax=ax).texts
    assert list(drawn_labels(plot.embedding(model, labels=["site 3"], ax=ax))) == ["site 3"]


def test_hulls_and_groups_too_small_for_one(ax):
    points = np.vstack([CLOUD[:50, :2], [[0, 0], [1, 1], [2, 2], [3, 0]]])
    plot.embedding(points, color=["a"] * 50 + ["b"] * 3 + ["c"], outline="hull", ax=ax)
    hull, line, _ = (patch.get_xy() for patch in ax.patches)
    assert ConvexHull(hull).volume == pytest.approx(ConvexHull(points[:50]).volume)
    assert line[:2].tolist() == [[0, 0], [2, 2]]


def test_an_ellipse_holds_most_of_its_group(ax):
    points = np.random.default_rng(0).normal(size=(5000, 2)) @ [[3, 1], [0, 1]] + 9
    plot.embedding(points, color=["a"] * 5000, outline="ellipse", ax=ax)
    assert ax.patches[0].get_path().contains_points(points).mean() == pytest.approx(0.95, abs=0.01)


def test_arrows_have_the_fitted_directions_and_lengths(ax, model, table):
    columns = table.set_axis(list("wxyz"), axis=1).assign(side=np.where(table[0] > 0, "E", "W"))
    fitted = diagnostics.fit_variables(model.to_frame(), columns, random_state=0)
    plot.embedding(model, variables=fitted, max_p=0.01, labels=False, ax=ax)
    tips = {text.get_text(): text.xy for text in ax.texts if text.get_text()}
    shown = fitted.arrows[fitted.arrows["p_value"] <= 0.01]
    assert set(tips) == {"w", "x", "E", "W"} == {*shown.index, "E", "W"}
    vectors = shown[["dim1", "dim2"]].to_numpy() * np.sqrt(shown[["r2"]].to_numpy())
    assert np.ptp([tips["w"], tips["x"]] / vectors) < 1e-6
    assert_allclose(tips["E"], model.embedding_[table[0] > 0].mean(axis=0))


def test_new_objects_and_species_are_set_apart(ax, model, table):
    new = pd.DataFrame(model.transform(table[:2] + 1), ["p", "q"])
    species = diagnostics.species_scores(model, table.abs().add_prefix("sp"))
    plot.embedding(model, new=new, species=species, ax=ax)
    assert list(legend(ax)) == ["New objects", "Species"]
    assert_allclose(ax.collections[1].get_offsets(), new)
    assert {"p", "sp3"} <= set(drawn_labels(ax))


def test_a_large_map_is_drawn_as_density(ax):
    points = np.random.default_rng(0).normal(size=(30_000, 2))
    plot.embedding(points, ax=ax)
    assert not ax.collections
    assert ax.images[0].get_array().sum() == 30_000

    plot.embedding(points, color=points[:, 1] > 0, ax=ax)
    cells, keys = ax.images[1].get_array(), legend(ax)
    row, column = np.array(cells.shape[:2]) // 2
    assert to_hex(cells[row + 8, column]) == keys["True"][0]
    assert to_hex(cells[row - 8, column]) == keys["False"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dims": (0, 1)}, "dims"),
        ({"dims": (1, 4)}, "at most 3"),
        ({"dims": (1, 1)}, "different axes"),
        ({"dims": (1, 2, 3)}, "one or two axes"),
        ({"color": "red"}, "a value for each object"),
        ({"color": [1, 2]}, "2 rows"),
        ({"color": CLOUD}, "one column"),
        ({"labels": ["nobody"]}, "has no 'nobody'"),
        ({"outline": "hull"}, "needs groups"),
        ({"outline": "box"}, "outline must be"),
        ({"new": np.zeros((2, 5))}, "as from transform"),
        ({"variables": pd.DataFrame(CLOUD)}, "fit_variables"),
    ],
)
def test_bad_options(ax, options, message):
    with pytest.raises(InputError, match=message):
        plot.embedding(CLOUD, ax=ax, **options)


def test_long_names_that_differ_in_the_middle_stay_apart():
    from ordinate.plot._text import shortened_apart

    names = [f"{'a' * 30}{middle}{'z' * 30}" for middle in ("north", "south", "south" + "z" * 20)]
    labels = shortened_apart([*names, names[0], "short"])
    assert len(set(labels[:3])) == 3
    assert "north" in labels[0]
    assert labels[3:] == [labels[0], "short"]
