"""Subjects, preferences and restrictions, from files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from zoo import cloud, gap, subjects

from ordinate import MDS, IndividualMDS, Unfolding, io

IDS, NAMES = list("abcdefgh"), ["ann", "bo", "cy"]
STACK = subjects(cloud(8), [[1, 2, 1, 1], [2, 1, 1, 1], [1, 1, 1, 1]]).round(4)
FRAMES = {name: pd.DataFrame(D, IDS, IDS) for name, D in zip(NAMES, STACK, strict=True)}


def pair_list():
    rows = [(a, b, name, D.loc[a, b]) for name, D in FRAMES.items() for a in IDS for b in IDS]
    table = pd.DataFrame(rows, columns=["x", "y", "who", "rating"]).query("x < y")
    table.to_csv("pairs.csv", index=False)
    return "pairs.csv --subject who"


def files():
    for k, (name, D) in enumerate(FRAMES.items()):
        (D.iloc[::-1, ::-1] if k else D).to_csv(f"{name}.csv")
    return "ann.csv bo.csv cy.csv"


def sheets():
    with pd.ExcelWriter("book.xlsx") as book:
        for name, D in FRAMES.items():
            D.to_excel(book, sheet_name=name)
    return "book.xlsx"


def stack_by_column():
    pd.concat(FRAMES, names=["subject", "object"]).to_csv("stack.csv")
    return "stack.csv"


def stack_with_titles():
    Path("stack.csv").write_text("\n".join(f"{name}\n{D.to_csv()}" for name, D in FRAMES.items()))
    return "stack.csv"


def bare_stack():
    np.savetxt("stack.txt", np.vstack(STACK))
    return "stack.txt"


def array():
    np.save("stack.npy", STACK)
    return "stack.npy"


@pytest.mark.parametrize(
    "write", [pair_list, files, sheets, stack_by_column, stack_with_titles, bare_stack, array]
)
def test_every_way_to_hold_subjects_gives_the_same_map(run, write):
    table = run(f"fit {write()} --model indscal --subjects-output subjects.csv").table
    expected, found = IndividualMDS().fit(STACK), pd.read_csv("subjects.csv", index_col=0)
    assert gap(expected.embedding_, table.to_numpy()) < 1e-4
    assert np.allclose(found.stress, expected.subject_stress_, atol=1e-4)
    if write not in (bare_stack, array):
        assert (list(table.index), list(found.index)) == (IDS, NAMES)


@pytest.mark.parametrize("write", [pair_list, files, stack_by_column, array])
def test_another_model_maps_the_mean_and_says_so(run, write):
    result = run(f"fit {write()}")
    assert "mean of 3 subjects" in result.err
    expected = MDS(metric="precomputed").fit_transform(STACK.mean(axis=0))
    assert gap(expected, result.table.to_numpy()) < 1e-4


def test_the_weights_are_drawn_and_reported(run):
    assert run(f"fit {files()} -m indscal --subjects-plot w.svg --report page.html").status == 0
    assert all(name in Path("w.svg").read_text("utf-8") for name in NAMES)
    assert "from 3 subjects" in Path("page.html").read_text("utf-8")


@pytest.fixture
def liking(tmp_path):
    table = pd.DataFrame(9 - cdist(cloud(8), cloud(8, seed=1)), IDS, list("stuvwxyz")).round(3)
    table.iloc[0, 1] = np.nan
    table.to_csv(tmp_path / "liking.csv", index_label="person")
    return table


def test_unfolding_tells_people_from_items_and_places_people(run, liking):
    table = run(
        "fit liking.csv -m unfolding --ratings --save map --plot map.svg --report p.html"
    ).table
    model = Unfolding(ratings=True).fit(liking)
    assert list(table.index) == [*liking.index, *liking]
    assert list(table.pop("role")) == ["person"] * 8 + ["item"] * 8
    assert np.allclose(table, np.vstack([model.embedding_, model.item_embedding_]))
    liking.iloc[:, ::-1].to_csv("new.csv", index_label="person")
    assert np.allclose(run("place map new.csv").table, model.embedding_)
    assert all("8 people and 8 items" in Path(f).read_text("utf-8") for f in ("map.svg", "p.html"))


def test_both_models_can_be_tuned(run, liking):
    for source in f"{files()} -m indscal", "liking.csv -m unfolding --ratings":
        assert run(f"tune {source} --trials 3 --optimizer random --report p.html").status == 0
        assert "--null" not in Path("p.html").read_text("utf-8")


def test_a_linear_map_places_by_its_variables(run, sites):
    sites[["a", "c"]].assign(soil=["clay", "sand", "loam"] * 10)[::-1].to_csv("design.csv")
    fitted = run("fit matrix.csv --variables design.csv --save map --plot map.svg")
    assert "soil" in fitted.err
    assert "linear in" in Path("map.svg").read_text("utf-8")
    assert np.allclose(run("place map design.csv").table[::-1], fitted.table)


def test_a_sphere_fixed_objects_and_a_start_come_from_flags(run, sites):
    assert np.ptp(np.hypot(*run("fit sites.csv --restriction sphere").table.T.to_numpy())) < 1e-9
    first = run("fit sites.csv").table
    (first[5:9] + 3).to_csv("fixed.csv")
    assert np.allclose(run("fit sites.csv --fixed fixed.csv").table, first + 3, atol=0.02)
    first[::-1].to_csv("start.csv")
    assert gap(first.to_numpy(), run("fit sites.csv --init start.csv").table.to_numpy()) < 0.01


def test_read_subjects_leaves_a_lacking_object_missing(run):
    files()
    FRAMES["cy"].iloc[1:, 1:].to_csv("cy.csv")
    with pytest.warns(UserWarning, match="'cy' lacks"):
        data = io.read_subjects(["ann.csv", "cy.csv"]).data
    assert np.isnan(data[1, 0, 1:]).all()
    assert np.array_equal(data[1, 1:, 1:], STACK[2, 1:, 1:])


def test_each_stacked_matrix_keeps_its_own_header(run):
    first, second = FRAMES["ann"], FRAMES["bo"].iloc[::-1, ::-1]
    Path("stack.csv").write_text(first.to_csv() + second.to_csv())
    assert np.array_equal(io.read_subjects("stack.csv").data, STACK[:2])


def test_a_star_takes_every_sheet_for_any_model(run):
    assert "mean of 3 subjects" in run(f"fit {sheets()} --sheet '*'").err


def test_a_subject_without_labels_is_not_given_objects_of_its_own(run):
    files()
    np.savetxt("bare.txt", STACK[0])
    assert "bare has no labels" in run("fit ann.csv bare.txt -m indscal").err


def test_no_output_replaces_a_file_that_a_pattern_names(run):
    files()
    assert "bo.csv is also an input" in run("fit '*.csv' -m indscal -o bo.csv").err


def test_the_numbers_of_people_are_no_item(run, liking):
    numbered = pd.concat([liking.iloc[:, :3]] * 2, ignore_index=True).fillna(1)
    numbered.to_csv("named.csv", index_label="respondent")
    numbered.to_csv("odd.csv", index_label="pnr")
    assert "16 people and 3 items" in run("fit named.csv -m unfolding --ratings").err
    assert "'pnr' counts the rows, and is no item" in run("fit odd.csv -m unfolding --ratings").err


def test_fixed_coordinates_must_say_whose_they_are(run, sites):
    Path("fixed.csv").write_text("x,y\n0.5,0\n1,0.5\n0,1.5\n")
    assert "needs a column 'id'" in run("fit sites.csv --fixed fixed.csv").err


def test_similarities_from_files_are_converted_in_python_too(run):
    for name, D in FRAMES.items():
        (50 - D).to_csv(f"{name}.csv")
    data = io.read_subjects([f"{name}.csv" for name in NAMES], kind="similarity")
    expected = IndividualMDS().fit_transform(FRAMES)
    assert gap(IndividualMDS(metric="auto").fit_transform(data), expected) < 1e-4
