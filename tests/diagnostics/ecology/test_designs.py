"""Formulas, marginal and pairwise tests, and units."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

from ordinate import InputError, OrdinateWarning
from ordinate.diagnostics import pairwise_permanova, permanova, permdisp

EUCLIDEAN = {"metric": "euclidean", "random_state": 0}


def read(shared, *names):
    return (pd.read_csv(shared / "data" / name, index_col=0) for name in names)


def test_dune_meadows_give_vegans_results(shared):
    X, about = read(shared, "dune.csv", "dune_env.csv")
    for formula, by, f in [
        ("Management * A1", "terms", [3.2629, 2.9387, 1.3090]),
        ("Management * A1", "margin", [1.3090]),
        ("Management + A1", "margin", [2.4828, 2.7676]),
        ("Management + A1", "model", [2.9966]),
    ]:
        table = permanova(X, about, formula=formula, by=by, n_permutations=0)
        assert_allclose(table["f"], f, atol=5e-5)
    assert table[["df", "residual_df"]].to_numpy().tolist() == [[4, 15]]
    pairs = pairwise_permanova(X, about["Management"]).set_index(["first", "second"])
    assert_allclose(pairs["f"][[("BF", "HF"), ("NM", "SF")]], [1.567531, 3.425694], atol=5e-7)


def test_ditches_are_permuted_whole(shared):
    X, about = read(shared, "pyrifos.csv.gz", "pyrifos_design.csv")
    options = {"units": about["ditch"], "n_permutations": 9999, "random_state": 0}
    table = permanova(X, about["dose"].astype("category"), **options)
    assert table["f"].iloc[0] == pytest.approx(5.0721, abs=5e-5)
    assert table["p_value"].iloc[0] == pytest.approx(0.010, abs=0.003)


@pytest.fixture
def survey():
    """Unbalanced, with an empty cell, and with a quantity that is far from 0."""
    rng = np.random.default_rng(0)
    about = pd.DataFrame({"a": rng.choice(list("abc"), 70), "b": rng.choice(list("uvwxyz"), 70)})
    about.loc[(about["a"] == "c") & (about["b"] == "u"), "b"] = "v"
    return rng.normal(size=(70, 3)), about.assign(x=rng.normal(50, 1, 70), z=rng.gamma(2, size=70))


def least_squares(Y, about, terms):
    """The rank of the terms' columns, and the sum of squares that they leave."""
    columns = [np.ones((len(Y), 1))]
    for term in terms:
        columns.append(columns[0])
        for name in term.split(":"):
            part = pd.get_dummies(about[[name]]).to_numpy(float)
            columns[-1] = (columns[-1][:, :, None] * part[:, None]).reshape(len(Y), -1)
    design = np.hstack(columns)
    solution, _, rank, _ = np.linalg.lstsq(design, Y)
    return np.array([rank, np.sum((Y - design @ solution) ** 2)])


@pytest.mark.parametrize(
    ("formula", "terms", "outermost"),
    [
        ("a * b", "a b a:b", "a:b"),
        ("y ~ b*x + z", "b x z b:x", "z b:x"),
        ("a / b + x", "a x a:b", "x a:b"),
        ("x + a:x", "x a:x", "a:x"),
        ("x:z + b", "b x:z", "b x:z"),
        ("(a + x + z)^2 - x:z", "a x z a:x a:z", "a:x a:z"),
        ("a*x*z", "a x z a:x a:z x:z a:x:z", "a:x:z"),
    ],
)
def test_formulas_are_those_of_least_squares(survey, formula, terms, outermost):
    terms = terms.split()
    for by, tested in ("terms", terms), ("margin", outermost.split()):
        table = permanova(*survey, formula=formula, by=by, n_permutations=0, **EUCLIDEAN)
        assert list(table.index) == tested
        for term in tested:
            at = terms.index(term)
            rest = terms[:at] + terms[at + 1 :] * (by == "margin")
            df, squares = least_squares(*survey, [*rest, term]) - least_squares(*survey, rest)
            assert_allclose(table.loc[term, ["df", "sum_of_squares"]], [df, -squares], rtol=1e-7)


@pytest.mark.parametrize(
    "name", ["soil depth", "`N (mg/kg)`", "`a-b`", "`a:b`", "2020", "1", ".", "class", "`exit()`"]
)
def test_any_name_can_be_in_a_formula(survey, name):
    Y, about = survey
    renamed = about.rename(columns={"x": name.strip("`")}).assign(unused=np.nan)
    found = permanova(Y, renamed, formula=f"a * {name}", n_permutations=9, **EUCLIDEAN)
    expected = permanova(Y, about, formula="a * x", n_permutations=9, **EUCLIDEAN)
    assert_frame_equal(found, expected.rename(lambda term: term.replace("x", name.strip("`"))))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a + exit(x)", "has no functions"),
        ("a + {print}", "no column"),
        ("a-typo", "'typo', which is no column"),
        ("a +", "cannot be read"),
        ("a + b ~ x", "cannot be read"),
        ("", "has no term"),
        ("(a + b + x)^99", "too many"),
        ("*".join("ab" * 20), "too many"),
        (["a"], "must be text"),
    ],
)
def test_formulas_that_are_refused(survey, formula, message):
    with pytest.raises(InputError, match=message):
        permanova(*survey, formula=formula, **EUCLIDEAN)


def test_a_nesting_group_has_no_marginal_test(survey):
    Y, about = survey
    with pytest.raises(InputError, match="'half' follows from the other terms"):
        permanova(Y, {"half": about["b"] < "x", "b": about["b"]}, by="margin", **EUCLIDEAN)


def test_pairs_are_tested_alone_and_adjusted_by_holm(counts, sites):
    table = pairwise_permanova(counts, sites["group"], strata=sites["block"], random_state=0)
    assert list(table) == ["first", "second", "r2", "f", "p_value", "p_adjusted"]
    p, count = table["p_value"], len(table)
    for pair in table.itertuples():
        two = sites[sites["group"].isin([pair.first, pair.second])]
        alone = permanova(counts.loc[two.index], two["group"], strata=two["block"], random_state=0)
        assert_allclose(alone[["r2", "f", "p_value"]].iloc[0], [pair.r2, pair.f, pair.p_value])
        holm = max(each * (count - (p < each).sum()) for each in p[p <= pair.p_value])
        assert pair.p_adjusted == pytest.approx(min(holm, 1))


def test_pairs_that_cannot_be_tested_are_named(counts):
    groups = ["a", "b", *"cd" * 10]
    with pytest.warns(OrdinateWarning) as caught:
        table = pairwise_permanova(counts, groups, n_permutations=99)
    assert table["p_adjusted"].isna().tolist() == [True] + [False] * 5
    assert "'a with b'" in str(caught[0].message)
    assert "under 120 permutations" in str(caught[1].message)


def experiment(seed, plots=12, effects=(), drift=0.0, gaps=0.0):
    """Plots that differ strongly, each with one dose, in three blocks and at four times."""
    rng = np.random.default_rng(seed)
    plot, time = np.divmod(np.arange(plots * 4), 4)
    about = pd.DataFrame({"plot": plot, "time": time, "dose": plot % 2, "block": plot * 3 // plots})
    about["course"] = time * 2 + about["dose"]
    Y = rng.normal(size=(len(plot), 5)) + drift * rng.normal(size=(plots, 5))[plot] * time[:, None]
    for name in ("plot", *effects):
        Y += (3 if name == "plot" else 6) * rng.normal(size=(plots + 8, 5))[about[name]]
    kept = rng.random(len(Y)) >= gaps
    return Y[kept], about[kept].reset_index(drop=True).astype("category")


@pytest.mark.parametrize(
    ("formula", "null", "how"),
    [
        ("dose", "dose", {"effects": ["time"], "gaps": 0.25}),
        ("time", "time", {"drift": 2, "gaps": 0.1}),
        ("time", "time", {"drift": 2, "plots": 5}),
        ("dose + time + dose:time", "dose:time", {"effects": ["time", "dose"], "drift": 2}),
        ("dose", "dose", {"effects": ["block"], "plots": 18}),
    ],
)
def test_p_values_by_units_are_uniform_without_an_effect(formula, null, how):
    p = []
    for seed in range(60):
        Y, about = experiment(seed, **how)
        options = {"units": about["plot"], "n_permutations": 49, "random_state": seed}
        strata = about["block"] if "block" in how.get("effects", ()) else None
        table = permanova(Y, about, formula=formula, strata=strata, metric="euclidean", **options)
        p.append(table["p_value"][null])
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_effects_are_found_by_units_and_only_p_values_change():
    Y, about = experiment(0, plots=18, effects=["time", "course"], gaps=0.1)
    table = permanova(Y, about, formula="dose * time", units=about["plot"], **EUCLIDEAN)
    assert (table["p_value"] < 0.01).all()
    assert list(table.pop("permuted")) == ["units", "signs of units", "units"]
    free = permanova(Y, about, formula="dose * time", **EUCLIDEAN)
    assert_frame_equal(table.drop(columns="p_value"), free.drop(columns="p_value"))


def test_units_are_tested_as_their_centroids():
    Y, about = experiment(1, gaps=0.3)
    centroids = pd.DataFrame(Y).groupby(about["plot"], observed=True).mean().to_numpy()
    for test in permanova, pairwise_permanova:
        by_unit = test(Y, about["dose"], units=about["plot"], **EUCLIDEAN)
        expected = test(centroids, ["a", "b"] * 6, **EUCLIDEAN)
        assert by_unit["p_value"].iloc[0] == expected["p_value"].iloc[0]


def test_times_that_a_treatment_lacks_are_not_its_effect():
    (Y, about), (timeless, _) = experiment(2, effects=["time"]), experiment(2)
    kept = ((about["dose"] == 0) | about["time"].isin([0, 1])).to_numpy()
    options = {"formula": "time + dose", "units": about["plot"][kept].to_numpy(), **EUCLIDEAN}
    about = about[kept].reset_index(drop=True)
    p = [permanova(each[kept], about, **options)["p_value"]["dose"] for each in (Y, timeless)]
    assert p[0] == p[1] > 0.05


def test_few_units_are_pointed_out():
    Y, about = experiment(0, plots=8, effects=["time"])
    table = permanova(Y, about["time"], units=about["plot"], **EUCLIDEAN)
    assert table["permuted"].iloc[0] == "signs of units"
    for n in 28, 12:
        table = permanova(Y[:n], about["time"][:n], units=about["plot"][:n], **EUCLIDEAN)
        assert table["permuted"].iloc[0] == "weights of units"
        assert table["p_value"].iloc[0] < 0.02
    with pytest.raises(InputError, match="only one unit"):
        permanova(Y, np.arange(32) == 1, units=about["plot"], **EUCLIDEAN)
    with pytest.warns(OrdinateWarning, match="however strong"):
        permanova(Y[:24], about["dose"][:24], units=about["plot"][:24], **EUCLIDEAN)


def test_spread_is_tested_by_units():
    Y, about = experiment(3, plots=8)
    plots, doses = np.arange(32), about["dose"].to_numpy()
    once, tenfold = (
        permdisp(Y.repeat(count, 0), doses.repeat(count), units=plots.repeat(count), **EUCLIDEAN)
        for count in (1, 10)
    )
    assert once["p_value"].iloc[0] == tenfold["p_value"].iloc[0] > 0.05
    with pytest.raises(InputError, match="needs three units"):
        permdisp(Y, about["block"], units=about["plot"], **EUCLIDEAN)


@pytest.mark.parametrize(
    ("formula", "units", "more", "message"),
    [
        ("dose", "dose", {}, "several units"),
        ("dose", "plot", {"strata": np.arange(48) % 4}, "must lie in one stratum"),
        ("dose + time", "plot", {"by": "model"}, "term by term"),
        ("dose", "plot", {"by": "type 3"}, "by must be"),
    ],
)
def test_designs_that_units_cannot_test(formula, units, more, message):
    Y, about = experiment(0)
    with pytest.raises(InputError, match=message):
        permanova(Y, about, formula=formula, units=about[units], **more, **EUCLIDEAN)
