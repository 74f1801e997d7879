"""A variable that went into a map gets no p-value, and every other keeps its own."""

import shlex

import numpy as np
import pandas as pd
import pytest
from report.pages import Page
from scipy import sparse

from ordinate import (
    MDS,
    STOPS,
    ClassicalMDS,
    LandmarkMDS,
    OrdinateWarning,
    Unfolding,
    diagnostics,
    write_report,
)
from ordinate._cli import main
from ordinate.diagnostics import fit_surface, fit_variables

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.uniform(1, 9, (70, 4)), [f"s{i}" for i in range(70)], list("abcd"))
NOISE = pd.DataFrame(rng.normal(size=(70, 2)), X.index, ["u", "v"])
SOIL = pd.Series(rng.choice(["clay", "peat", "sand"], 70), X.index)
OUTSIDE = X["a"].rename("outside") + rng.normal(0, 0.5, 70)


def without_p(model, variables):
    found = fit_variables(model, variables, n_permutations=19)
    p = pd.concat([found.arrows["p_value"], found.factors["p_value"]])
    assert len(p) == pd.DataFrame(variables).shape[1]
    assert set(p.index[p.isna()]) == set(found.made_from)
    return found.made_from


@pytest.mark.parametrize(
    "fit",
    [
        lambda: ClassicalMDS().fit(X),
        lambda: ClassicalMDS().fit(X.to_numpy()),
        lambda: ClassicalMDS().fit(sparse.csr_array(X.to_numpy())),
        lambda: ClassicalMDS(prepare=["sqrt", "standardize"]).fit(X),
        lambda: LandmarkMDS(ClassicalMDS(), n_landmarks=10, n_reference=30).fit(X),
        lambda: STOPS(ClassicalMDS(), n_trials=2, optimizer="random").fit(X),
        lambda: Unfolding().fit(X),
    ],
)
@pytest.mark.filterwarnings("ignore:Tuning changed nothing")
def test_features_are_known_under_any_name_and_scale(fit):
    gaps = X["d"].mask(X["a"] > 7)
    variables = {"a": X["a"], "log": -np.log(X["b"]), "gaps": gaps, "outside": OUTSIDE}
    model = fit()
    assert without_p(model, pd.DataFrame(variables)) == ["a", "log", "gaps"]
    assert np.isnan(fit_surface(model, X["a"]).p_value)
    assert fit_surface(model, OUTSIDE).p_value <= 1


def test_a_name_counts_only_with_its_values():
    variables = pd.DataFrame({"a": X["a"].round(), "b": NOISE["u"]})
    assert without_p(ClassicalMDS().fit(X), variables) == ["a"]
    assert without_p(ClassicalMDS(prepare="relative").fit(X), X[["c"]]) == ["c"]


def test_groups_among_the_features():
    model = ClassicalMDS(metric="gower").fit(X.assign(soil=SOIL))
    variables = {"soil": SOIL, "backwards": SOIL.str[::-1], "other": SOIL.to_numpy()[::-1]}
    assert without_p(model, pd.DataFrame(variables)) == ["soil", "backwards"]


def test_a_species_that_marks_a_treatment_leaves_it_its_test():
    model = ClassicalMDS().fit(X.assign(moss=10.0 * (SOIL == "peat")))
    assert without_p(model, pd.DataFrame({"wet": SOIL == "peat"})) == []


@pytest.mark.parametrize(("n", "expected"), [(11, ["twice"]), (12, ["twice", "cube"])])
def test_few_objects_may_share_an_order_by_chance(n, expected):
    variables = pd.DataFrame({"twice": 2 * X["a"], "cube": X["a"] ** 3})[:n]
    assert without_p(ClassicalMDS().fit(X[:n]), variables) == expected


def test_the_variables_of_a_restriction():
    model = MDS(restriction="linear").fit(X, variables=NOISE.assign(soil=SOIL))
    variables = NOISE.assign(soil=SOIL, sum=NOISE.sum(axis=1), exp=np.exp(NOISE["u"]), x=OUTSIDE)
    assert without_p(model, variables) == ["u", "v", "soil", "sum", "exp"]


def test_the_report_gives_features_an_arrow_and_no_p(tmp_path):
    write_report(tmp_path / "p.html", ClassicalMDS(3).fit(X), metadata=X.assign(x=OUTSIDE))
    page = Page.at(tmp_path / "p.html")
    assert page.words.count(" – 70") == 4
    for arrows in page.data["map"]["arrows"]["planes"].values():
        assert {arrow["label"] for arrow in arrows} >= set("abcd")


def test_the_command_gives_noise_no_p(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X.to_csv("x.csv")
    NOISE.to_csv("noise.csv")
    line = "fit x.csv --variables noise.csv --metadata noise.csv --arrows --plot p.svg"
    with pytest.raises(SystemExit):
        main(shlex.split(f"{line} --report p.html"))
    rows = [row.split() for row in capsys.readouterr().err.splitlines()]
    assert [row[2] for row in rows if row[0] in ("u", "v")][-2:] == ["-", "-"]
    assert ">u</text>" in (tmp_path / "p.svg").read_text()
    assert Page.at(tmp_path / "p.html").words.count(" – 70") == 2


def test_permanova_gives_a_copy_of_a_feature_no_p_value():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(40, 4)), columns=list("abcd"))
    terms = pd.DataFrame({"other": rng.normal(size=40), "copy": np.exp(X["a"])})
    options = {"metric": "euclidean", "n_permutations": 19}
    with pytest.warns(OrdinateWarning, match="measured on 'copy'"):
        apart = diagnostics.permanova(X, terms, formula="other * copy", **options)
    assert apart["p_value"].isna().tolist() == [False, True, True]
    with pytest.warns(OrdinateWarning, match="measured on 'copy'"):
        together = diagnostics.permanova(X.to_numpy(), terms, by="model", **options)
    assert together["p_value"].isna().all()
    assert together["r2"].iloc[0] > 0.1


@pytest.mark.parametrize("count", [2, 3])
def test_a_species_that_marks_one_group_is_a_finding(count):
    groups = np.array(list("abc"))[np.arange(30) % count]
    X = np.column_stack([np.random.default_rng(0).poisson(3, (30, 2)) + 1, 9 * (groups == "b")])
    table = diagnostics.permanova(X, groups, metric="braycurtis", n_permutations=19)
    assert table["p_value"].iloc[0] == 0.05
