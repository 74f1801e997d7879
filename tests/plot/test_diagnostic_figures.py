import numpy as np
import pytest
from numpy.testing import assert_allclose

from ordinate import MDS, STOPS, InputError, diagnostics, indices, plot


@pytest.fixture(scope="module")
def search(table):
    space = {"power": (0.5, 4.0, "log"), "level": ["ratio", "interval", "$none"]}
    return STOPS(MDS(), space, n_trials=12, optimizer="random", random_state=0).fit(table)


def points_of(ax):
    return np.ma.vstack([each.get_offsets() for each in ax.collections]).filled(np.nan)


def test_shepard(ax, model):
    diagram = diagnostics.shepard(model)
    plot.shepard(model, ax=ax)
    assert_allclose(points_of(ax), diagram.pairs[["dissimilarity", "distance"]])
    curve = diagram.pairs.sort_values("dissimilarity")[["dissimilarity", "disparity"]]
    assert_allclose(ax.lines[0].get_xydata(), curve)
    assert f"Linear R² = {diagram.linear_r2:.3f}" in ax.texts[0].get_text()


def test_many_pairs_are_drawn_as_density(ax):
    plot.shepard(MDS().fit(np.random.default_rng(0).normal(size=(120, 3))), ax=ax)
    assert ax.images[0].get_array().sum() == 120 * 119 // 2


def test_object_stress(ax, model):
    worst = diagnostics.object_stress(model)["share"].nlargest(21)
    plot.object_stress(model, count=21, ax=ax).figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()] == list(worst.index)
    assert_allclose([bar.get_width() for bar in ax.patches], worst)


def test_stress_by_dimension(ax, model):
    table = diagnostics.stress_by_dimension(model, dimensions=[1, 2])
    curve, own = plot.stress_by_dimension(table, ax=ax).lines
    assert_allclose(curve.get_ydata(), table["stress"])
    assert own.get_xydata().tolist() == [[2, model.stress_]]


def test_stability(ax, model):
    result = diagnostics.jackknife(model)
    rim = plot.stability(result, dims=(2, 1), ax=ax).collections[0].get_paths()[3].vertices
    gaps = rim[:, ::-1] - model.embedding_[3]
    squares = np.einsum("pa,ab,pb->p", gaps, np.linalg.inv(result.covariances[3]), gaps)
    assert_allclose(squares, 5.991, rtol=1e-3)  # The 95% quantile of χ² with 2 degrees of freedom.


def test_procrustes(ax, model, table):
    result = diagnostics.procrustes(model, table[[0, 1]])
    lines = np.array(plot.procrustes(result, ax=ax).collections[0].get_segments())
    assert_allclose(np.linalg.norm(lines[:, 0] - lines[:, 1], axis=1), result.residuals)


@pytest.mark.parametrize("options", [{"min_points": 3}, {"d_max": 1.5, "q": 1}])
def test_the_cordillera_is_what_the_index_adds_up(ax, model, options):
    heights = plot.reachability(model, ax=ax, **options).lines[0].get_ydata()
    q, size = options.get("q", 2), options.get("min_points", 2)
    most = np.ceil(20 / size) + 20 // size
    length = (np.sum(np.abs(np.diff(heights)) ** q) / most) ** (1 / q) / heights.max()
    assert length == pytest.approx(indices.clusteredness(model.embedding_, **options))


def test_search_progress(ax, search):
    failed, best = plot.search_progress(search, ax=ax).lines[-2:]
    assert list(failed.get_xdata()) == list(search.trials_.index[search.trials_["failure"] != ""])
    assert len(failed.get_xdata())
    assert best.get_ydata()[-1] == search.stoploss_
    assert (np.diff(best.get_ydata()) <= 0).all()


def test_stoploss_by_parameter(ax, search):
    plot.stoploss_by_parameter(search, ax=ax)
    assert ax.get_xscale() == "log"
    assert_allclose(points_of(ax)[-1], [search.best_params_["power"], search.stoploss_])
    ax.clear()
    plot.stoploss_by_parameter(search, "level", ax=ax).figure.canvas.draw()
    names = [label.get_text() for label in ax.get_xticklabels()]
    assert names == ["$none", "interval", "ratio"]
    assert names[int(points_of(ax)[-1, 0])] == search.best_params_["level"]


def test_pareto_front(ax, search):
    plot.pareto_front(search, "faithfulness", ax=ax)
    assert ax.get_ylabel() == "faithfulness (higher is better)"
    assert_allclose(
        ax.collections[1].get_offsets(), search.pareto_front_[["stress", "faithfulness"]]
    )
    trials = search.trials_[["stress", "faithfulness"]].dropna().to_numpy()
    unbeaten = {
        (x, y)
        for x, y in trials
        if not any(a <= x and b >= y and (a, b) != (x, y) for a, b in trials)
    }
    assert set(map(tuple, ax.lines[0].get_xydata())) == unbeaten


def test_the_wrong_subject_is_refused(ax, model, table, search):
    for draw in plot.pareto_front, plot.search_progress, plot.stability, plot.procrustes:
        with pytest.raises(InputError, match="This needs"):
            draw(model, ax=ax)
    with pytest.raises(InputError, match=r"diagnostics\.object_stress"):
        plot.object_stress(table, ax=ax)
    with pytest.raises(InputError, match="'power', 'level'"):
        plot.stoploss_by_parameter(search, "cutoff", ax=ax)
