"""Files that other tools wrote. The values were read off the files themselves."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import squareform

from ordinate import InputError
from ordinate.io import read, read_metadata
from ordinate.io._new_objects import Expected, read_new

CITIES = ["Barcelona", "Belgrade", "Berlin", "Brussels"]
BETWEEN_CITIES = squareform([1528.13, 1497.61, 1062.89, 999.25, 1372.59, 651.62])


@pytest.mark.parametrize(
    ("name", "n", "pair", "value"),
    [
        ("qiime_9samples.lsmat.tsv", 9, ("PC.636", "PC.634"), 0.581124366673),
        ("phylip_lower.dist", 14, ("Crab-E.Mac", "Human"), 0.7589),
        ("simka_upper_zero_filled.csv", 5, ("E", "C"), 0.798409),
        ("slovenian-towns.dst", 91, ("Ajdovščina", "Žužemberk"), 1.05119),
        ("orange_distances.xlsx", 24, ("Kiev", "Dublin"), 2513.69),
    ],
)
def test_matrices(shared, name, n, pair, value):
    dataset = read(shared / "inputs" / name)
    assert (dataset.kind, dataset.data.shape) == ("dissimilarity", (n, n))
    assert_array_equal(dataset.data, dataset.data.T)
    assert not dataset.data.diagonal().any()
    assert dataset.data[tuple(map(dataset.ids.index, pair))] == value


@pytest.mark.parametrize(
    ("name", "shape", "first_id", "first_value"),
    [
        ("inputs/varespec.csv", (24, 44), "18", 0.55),
        ("inputs/varechem.csv", (24, 14), "18", 19.8),
        ("inputs/qiime_ordination.txt", (8, 8), "f2", -0.30485714903989747),
        ("data/pendigits500.csv", (500, 17), "pen10453", 49),
        ("data/republican_terms.csv", (37, 252), "government", 1),
        ("data/swiss_roll.csv", (150, 3), "1", 0.0146946313073118),
    ],
)
def test_features(shared, name, shape, first_id, first_value):
    dataset = read(shared / name)
    assert (dataset.data.shape, dataset.ids[0]) == (shape, first_id)
    assert dataset.data.iloc[0, 0] == first_value


def test_names(shared):
    path = shared / "data" / "names.txt"
    assert read(path).data == path.read_text().splitlines()


def test_soil_joins_species(shared):
    ids = read(shared / "inputs" / "varespec.csv").ids
    soil, notes = read_metadata(shared / "inputs" / "varechem.csv", ids[::-1])
    assert (soil.shape, soil.loc["15", "pH"], len(notes)) == ((24, 14), 2.8, 1)


def test_mash_places_and_does_not_fit(shared):
    path = shared / "inputs" / "mash_genomes.dist"
    with pytest.raises(InputError, match="all against all"):
        read(path)
    ids = ["genome2.fna", "genome1.fna", "genome3.fna"]
    (chunk,) = read_new(path, Expected("dissimilarity", ids=ids))
    assert (chunk.ids, chunk.data.tolist()) == (["reads"], [[0.12827, 0.12101, 0.12101]])


@pytest.mark.parametrize("half", ["lower", "upper"])
@pytest.mark.parametrize(
    "form", ["no_labels", "row_labels", "col_labels", "both_labels", "with_diag"]
)
def test_oranges_triangles(shared, half, form):
    dataset = read(shared / "inputs" / "orange_distances.xlsx", sheet=f"{half}_{form}")
    diagonal = np.diag([1, 2, 3, 4]) if form == "with_diag" else 0
    assert_array_equal(dataset.data, BETWEEN_CITIES + diagonal)
    odd_labels = {"lower_no_labels": "1234", "upper_no_labels": "1234", "upper_both_labels": "AERU"}
    assert dataset.ids == list(odd_labels.get(f"{half}_{form}", CITIES))


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        ("no data", {}, "empty"),
        ("non_square_off", {}, "Row 16 has no id"),
        ("non_square_off_err", {}, "'this is E15'"),
        ("non_square_both", {"kind": "dissimilarity"}, "4 rows and 6 columns"),
        ("just_numbers", {"kind": "dissimilarity"}, "2 rows and 3 columns"),
    ],
)
def test_oranges_invalid_sheets(shared, sheet, options, message):
    with pytest.raises(InputError, match=message):
        read(shared / "inputs" / "orange_distances.xlsx", sheet=sheet, **options)
