import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from zoo import gap, matrix, shape_gap

import ordinate
from ordinate import MDS, ClassicalMDS, PowerStress, prepare
from ordinate._cli.catalogue import PRESETS


def test_coordinates_go_to_standard_output_and_all_else_to_standard_error(run, sites):
    result = run("fit sites.csv")
    assert result.out.startswith("id,dim1,dim2\n000,")
    assert np.allclose(result.table, MDS().fit_transform(sites))
    assert all(word in result.err for word in ("30 objects", "euclidean", "stress-1"))
    assert gap(result.table.to_numpy(), run("fit matrix.csv").table.to_numpy()) < 1e-6
    assert "stress" not in run("fit sites.csv -q").err


@pytest.mark.parametrize("name", sorted(PRESETS.keys() - {"indscal", "unfolding"}))
def test_every_model_fits_saves_and_places(run, sites, name):
    fitted = run(f"fit sites.csv --model {name} --save map").table
    assert run("place map sites.csv").table.equals(fitted)
    assert type(ordinate.load("map")).__name__ == PRESETS[name].model


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        ("--model rstress --set r=1", PowerStress(distance_power=2)),
        ("--model sstress", PowerStress(distance_power=2, power=2)),
        ("--model multiscale", PowerStress(distance_power=0)),
        ("--model nmds --set ties=secondary", MDS(level="ordinal", ties="secondary")),
        ("--model power --set weight-power=-1 --dim 3", PowerStress(3, weight_power=-1)),
        ("--model pcoa --metric braycurtis", ClassicalMDS(metric="braycurtis")),
        ("--metric minkowski --metric-param p=3", MDS(metric="minkowski", metric_params={"p": 3})),
        ("--set init=random --seed 4", MDS(init="random", random_state=4)),
    ],
)
def test_flags_reach_the_model(run, sites, flags, model):
    assert np.allclose(run(f"fit sites.csv {flags}").table, model.fit_transform(sites), atol=1e-6)


def test_prepared_features_are_prepared_again_when_placed(run, sites):
    fitted = run("fit sites.csv --sqrt --wisconsin --standardize --save map").table
    prepared = prepare.standardize(prepare.wisconsin(prepare.sqrt(sites)))
    assert np.allclose(fitted, MDS().fit_transform(prepared), atol=1e-6)
    sites[:3].to_csv("few.csv")
    assert run("place map few.csv").table.equals(fitted[:3])
    assert np.array_equal(ordinate.load("map").transform(sites[:3]), fitted[:3])


@pytest.mark.parametrize(
    "command", ["tune --trials 3 --optimizer random", "fit --reference 20 --landmarks 10"]
)
def test_searches_and_landmark_maps_prepare_new_objects_too(run, sites, command):
    fitted = run(f"{command} sites.csv --standardize --save map").table
    assert gap(fitted.to_numpy(), run("place map sites.csv").table.to_numpy()) < 0.1


def test_similarities_and_asymmetry_need_their_options(run, sites):
    D = pd.DataFrame(matrix(sites), sites.index, sites.index)
    expected = MDS().fit_transform(sites)
    (20 - D).to_csv("similar.csv")
    assert "--kind similarity" in run("fit similar.csv").err
    fitted = run("fit similar.csv --kind similarity --save map").table
    assert np.allclose(fitted, expected, atol=1e-5)
    assert run("place map similar.csv").table.equals(fitted)

    (D * (1 + 0.1 * (np.tri(30).T - np.tri(30)))).to_csv("lopsided.csv")
    assert "--symmetrize" in run("fit lopsided.csv").err
    assert np.allclose(run("fit lopsided.csv --symmetrize").table, expected, atol=1e-5)


def test_weights_are_matched_by_id(run, sites):
    weights = pd.DataFrame(1 + matrix(sites), sites.index, sites.index)
    weights.iloc[::-1, ::-1].to_csv("weights.csv")
    expected = MDS().fit_transform(sites, weights=weights)
    result = run("fit sites.csv --weights weights.csv --report map.html")
    assert np.allclose(result.table, expected, atol=1e-6)
    assert "Warning" not in result.err


def test_strings_default_to_levenshtein(run):
    words = ["ada", "adam", "grace", "graham", "=eve", "edsger"]
    Path("names.txt").write_text("\n".join(words))
    result = run("fit names.txt --save map")
    assert list(result.table.index) == [*words[:4], "'=eve", "edsger"]
    assert np.allclose(result.table, MDS(metric="levenshtein").fit_transform(words))
    assert list(run("place map names.txt --raw-ids").table.index) == words


def test_many_objects_switch_to_landmarks(run, sites, monkeypatch):
    monkeypatch.setattr("ordinate._fitting.plan.MOST_EXACT", 20)
    assert "With over 20 objects" in run("fit sites.csv --save map").err
    assert isinstance(ordinate.load("map"), ordinate.LandmarkMDS)
    assert "landmarks" not in run("fit sites.csv --exact").err


def test_a_figure_and_a_report_take_their_colour_from_metadata(run, sites):
    Path("more.csv").write_text("id,depth\n001,3\n000,4\nother,5\n")
    result = run("fit sites.csv --metadata more.csv --color depth --plot map.png --report map.html")
    assert result.status == 0
    assert "'other'" in result.err
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")
    assert "clay" not in Path("map.html").read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("missing.csv", "missing.csv"),
        ("sites.csv --model tsne", "--model must be one of"),
        ("sites.csv --set power", "NAME=VALUE"),
        ("sites.csv --set pwer=2", "'pwer'"),
        ("sites.csv --set power=high", "power must be a number"),
        ("sites.csv --set metric=cosine", "Use --metric"),
        ("sites.csv --dim 0", "--dim"),
        ("sites.csv --dim 30", "at least 31 objects"),
        ("sites.csv --metric bray", "metric must be"),
        ("sites.csv --color nothing", "'nothing'"),
        ("sites.csv --symmetrize", "--symmetrize is for"),
        ("sites.csv --exact --landmarks 5", "--exact cannot"),
        ("sites.csv --save sites.csv", "also an input"),
        ("sites.csv --save out.csv", "also another output"),
        ("sites.csv --save nowhere/map", "does not exist"),
        ("sites.csv --plot map.bmp", "map.bmp"),
        ("matrix.csv --metric cosine", "--kind features"),
    ],
)
def test_bad_input_gets_a_message_and_the_old_output_survives(run, sites, flags, cause):
    Path("out.csv").write_text("precious")
    result = run(f"fit {flags} -o out.csv")
    assert result.status == 1
    assert cause in result.err.rpartition("Error: ")[2]
    assert Path("out.csv").read_text() == "precious"


def test_warnings_are_one_line_even_when_quiet(run, sites):
    result = run("fit sites.csv --set max_iter=1 --quiet")
    assert result.status == 0
    assert result.err.startswith("Warning: The fit had not converged")
    assert result.err.count("\n") == 1


def test_help_imports_nothing_heavy():
    script = """
import sys, ordinate._cli
try: ordinate._cli.main(["fit", "--help"])
finally: print(*sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--metric" in printed
    assert not {"numpy", "pandas", "sklearn", "numba"} & set(printed.split())


def test_the_solver_is_chosen_and_named(run, sites):
    assert "from sampled pairs" in run("fit sites.csv --solver sampled").err
    assert "from sampled pairs" in run("tune sites.csv --solver sampled --trials 3").err
    assert "needs all pairs" in run("fit sites.csv --model pcoa --solver sampled").err


def test_a_long_list_of_pairs_is_fitted_as_a_list(run, tmp_path):
    rng, n = np.random.default_rng(0), 12_000
    points, i = rng.uniform(size=(n, 2)), np.arange(n).repeat(12)
    j = (i + rng.integers(1, n, len(i))) % n
    pairs = {"from": i, "to": j, "distance": np.linalg.norm(points[i] - points[j], axis=1)}
    pd.DataFrame(pairs).to_csv("pairs.csv", index=False)
    result = run("fit pairs.csv --absent missing")
    assert "landmarks" not in result.err
    assert shape_gap(points[result.table.index.astype(int)], result.table.to_numpy()) < 1e-4
