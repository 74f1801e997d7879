"""Comparisons with R's vegan, which is run on the same coordinates."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import spatial

from ordinate import MDS, ClassicalMDS, diagnostics

SCRIPT = """
if (!requireNamespace("vegan", quietly = TRUE)) quit(status = 77)
input <- function(name) read.csv(paste0(name, ".csv"), row.names = 1, stringsAsFactors = TRUE)
output <- function(name, table) write.csv(table, paste0(name, ".out"))
map <- as.matrix(input("map"))
set.seed(1)
fit <- vegan::envfit(map, input("variables"), permutations = 1999)
output("arrows", with(fit$vectors, cbind(arrows, r, pvals)))
output("factors", with(fit$factors, cbind(r, pvals)))
output("centroids", fit$factors$centroids)
output("species", vegan::wascores(map, input("abundances")))
output("expanded", vegan::wascores(map, input("abundances"), expand = TRUE))
output("residuals", residuals(vegan::procrustes(map, input("other"))))
output("protest", with(vegan::protest(map, input("other"), permutations = 1), c(ss, t0)))
nmds <- vegan::monoMDS(vegan::vegdist(input("abundances")), map, maxit = 0)
output("r2", with(nmds, c(1 - stress^2, cor(dist, dhat)^2)))
"""


def simulated():
    """Twelve species, each with its optimum along two gradients."""
    rng = np.random.default_rng(0)
    sites, optima = rng.uniform(size=(25, 2)), rng.uniform(size=(12, 2))
    abundances = rng.gamma(2, np.exp(-5 * spatial.distance.cdist(sites, optima)))
    variables = sites @ rng.normal(size=(2, 4)) + rng.normal(size=(25, 4)) * [0.1, 0.3, 1, 3]
    return pd.DataFrame(abundances), pd.DataFrame(variables, columns=["N", "P", "K", "pH"])


@pytest.fixture(scope="module", params=["simulated", "lichen pastures"])
def case(request, tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    if request.param == "simulated":
        abundances, variables = simulated()
    else:
        folder = request.getfixturevalue("shared") / "inputs"
        names = "varespec.csv", "varechem.csv"
        abundances, variables = (pd.read_csv(folder / name, index_col=0) for name in names)
    variables["soil"] = pd.qcut(variables["pH"], 3, labels=list("abc"))
    model = MDS(level="ordinal", metric="braycurtis").fit(abundances)
    other = ClassicalMDS(metric="braycurtis").fit(abundances).to_frame()
    tables = {"map": model.to_frame(), "other": other, "abundances": abundances}
    tables["variables"] = variables

    folder = tmp_path_factory.mktemp("vegan")
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv")
    (folder / "script.R").write_text(SCRIPT)
    run = subprocess.run(["Rscript", "script.R"], cwd=folder, capture_output=True, text=True)
    if run.returncode == 77:
        pytest.skip("R's vegan is not installed")
    assert run.returncode == 0, run.stderr
    return model, tables, {out.stem: pd.read_csv(out, index_col=0) for out in folder.glob("*.out")}


def test_envfit(case):
    model, tables, vegan = case
    ours = diagnostics.fit_variables(
        model, tables["variables"], n_permutations=9999, random_state=0
    )
    assert list(ours.arrows.index) == list(vegan["arrows"].index)
    assert_allclose(ours.arrows[["dim1", "dim2", "r2"]], vegan["arrows"].iloc[:, :3], atol=1e-10)
    assert_allclose(ours.factors["r2"], vegan["factors"]["r"], atol=1e-10)
    assert_allclose(ours.centroids[["dim1", "dim2"]], vegan["centroids"], atol=1e-10)
    for table, theirs in (ours.arrows, vegan["arrows"]), (ours.factors, vegan["factors"]):
        p = table["p_value"].to_numpy()
        error = np.sqrt(p * (1 - p) * (1 / 2000 + 1 / 10_000))
        assert (np.abs(p - theirs["pvals"]) <= 4 * error + 1 / 2000).all()


def test_wascores(case):
    model, tables, vegan = case
    for name, expand in ("species", False), ("expanded", True):
        ours = diagnostics.species_scores(model, tables["abundances"], expand=expand)
        assert_allclose(ours, vegan[name], atol=1e-10)


def test_procrustes(case):
    model, tables, vegan = case
    ours = diagnostics.procrustes(model, tables["other"])
    assert_allclose(ours.residuals, vegan["residuals"]["x"], atol=1e-10)
    assert_allclose([ours.m_squared, ours.correlation], vegan["protest"]["x"], atol=1e-10)
    assert ours.m_squared == pytest.approx(spatial.procrustes(model.embedding_, tables["other"])[2])


def test_stressplot(case):
    model, _, vegan = case
    ours = diagnostics.shepard(model)
    assert_allclose([ours.nonmetric_r2, ours.linear_r2], vegan["r2"]["x"], atol=1e-8)
