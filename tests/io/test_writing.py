import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ordinate import InputError
from ordinate.io import read, write
from ordinate.io._writing import check_output, coordinate_writer, write_table

FORMULAS = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "'=already"]
IDS = [*FORMULAS, "-5", "007", "NA", "#7", 'é, "x"', "'tis", "dim1", "Total"]
POINTS = np.random.default_rng(0).normal(size=(len(IDS), 2)) * [1e-9, 1e9]
NAMES = ["o.csv", "o.TSV", "o.csv.gz", "o.parquet", "o.txt", "o.ordination"]


@pytest.mark.parametrize("name", NAMES)
def test_every_output_reads_back_exactly(tmp_path, name):
    path = tmp_path / name
    extra = {"stress": np.arange(len(IDS)), "group": IDS}
    write(path, IDS, POINTS, extra=None if name in ("o.txt", "o.ordination") else extra)
    dataset = read(path)
    assert (dataset.kind, dataset.ids) == ("features", IDS)
    assert_array_equal(dataset.data, POINTS)

    square = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    write(path, [1, 2, 3], square)
    dataset = read(path)
    assert (dataset.kind, dataset.ids) == ("features", ["1", "2", "3"])
    assert_array_equal(dataset.data, square)


def test_formulas_stay_text_unless_raw(tmp_path):
    def rows(**options):
        write(tmp_path / "o.csv", IDS, POINTS, extra={"=group": IDS}, **options)
        with (tmp_path / "o.csv").open(encoding="utf-8", newline="") as file:
            return [(row[0], row[-1]) for row in csv.reader(file)]

    guarded = [f"'{name}" if name in FORMULAS else name for name in IDS]
    assert rows() == [("id", "'=group"), *zip(guarded, guarded, strict=True)]
    assert rows(raw_ids=True) == [("id", "=group"), *zip(IDS, IDS, strict=True)]


@pytest.mark.parametrize("name", ["o.txt", "o.ordination.gz"])
def test_formulas_stay_text_in_an_ordination(tmp_path, name):
    def first_cells(**options):
        write(path := tmp_path / name, IDS, POINTS, **options)
        text = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
        return [line.split("\t")[0] for line in text.decode().splitlines()[9 : 9 + len(IDS)]]

    assert first_cells() == [f"'{name}" if name in FORMULAS else name for name in IDS]
    assert first_cells(raw_ids=True) == IDS
    with pytest.raises(InputError, match="as a formula"):
        write(tmp_path / name, ['"=1+1"'], [[1]])
    with pytest.raises(InputError, match="blank id"):
        write(tmp_path / name, [" "], [[1]])


@pytest.mark.parametrize(("name", "separator"), [("o.csv", ","), ("o.tsv", "\t")])
def test_line_ends_in_any_cell_are_quoted(tmp_path, name, separator):
    ids = ["a\rb", "c\r=1+1", "d\ne", "f\r\ng", "h\ti", "j\r"]
    write(path := tmp_path / name, ids, POINTS[:6], extra={"near\rest": ids})
    with path.open(newline="") as file:
        rows = [(row[0], row[-1]) for row in csv.reader(file, delimiter=separator)]
    assert rows == [("id", "near\rest"), *zip(ids, ids, strict=True)]
    assert_array_equal(read(path).data, POINTS[:6])

    write_table(path, pd.DataFrame({"subject": ids, "n": 1}))
    assert list(pd.read_csv(path, sep=separator)["subject"]) == ids


def test_an_ordination_refuses_the_columns_that_it_would_drop(tmp_path):
    with pytest.raises(InputError, match="no place for 'group'"):
        write(tmp_path / "o.txt", IDS, POINTS, extra={"group": IDS})
    assert not list(tmp_path.iterdir())


def test_the_items_of_an_unfolding_are_the_species_of_an_ordination(tmp_path):
    skbio = pytest.importorskip("skbio")
    items = pd.DataFrame(POINTS[3:5], ["tea", "=jam"])
    write(tmp_path / "o.txt", "abc", POINTS[:3], items=items)
    result = skbio.OrdinationResults.read(str(tmp_path / "o.txt"))
    assert (list(result.samples.index), list(result.features.index)) == ([*"abc"], ["tea", "'=jam"])
    assert_array_equal(result.features, items)


def test_standard_output_gets_each_chunk_at_once(capfd):
    with coordinate_writer("-") as add:
        add(["a"], [[1, 2]])
        assert capfd.readouterr().out == "id,dim1,dim2\na,1.0,2.0\n"
        add(["b"], [[3, 4]])
        assert capfd.readouterr().out == "b,3.0,4.0\n"
    with coordinate_writer("-", n_components=1):
        pass
    assert capfd.readouterr().out == "id,dim1\n"


@pytest.mark.parametrize("name", NAMES)
def test_a_failed_run_leaves_the_old_file(tmp_path, name):
    path = tmp_path / name

    def run(second_chunk):
        with coordinate_writer(path) as add:
            add(IDS[:5], POINTS[:5])
            add(IDS[5:], second_chunk)

    run(POINTS[5:])
    with pytest.raises(InputError, match="values for 1 rows"):
        run(POINTS[:1])
    assert_array_equal(read(path).data, POINTS)
    assert list(tmp_path.iterdir()) == [path]


def test_scikit_bio_reads_the_ordination(tmp_path):
    skbio = pytest.importorskip("skbio")
    path = tmp_path / "o.txt"
    write(path, IDS, POINTS, eigenvalues=[6, 3, 1, -2], raw_ids=True)
    result = skbio.OrdinationResults.read(str(path))
    assert list(result.samples.index) == IDS
    assert_array_equal(result.samples, POINTS)
    assert_array_equal(result.eigvals, [6, 3])
    assert_allclose(result.proportion_explained, [0.6, 0.3])

    write(path, "abcd", [[2, 0], [-2, 0], [0, 1], [0, -1]])
    result = skbio.OrdinationResults.read(str(path))
    assert_allclose(result.eigvals, [8, 2])
    assert result.proportion_explained.isna().all()


def test_bad_output_is_refused(tmp_path):
    for path, message in [
        (tmp_path / "o.xlsx", r"must end in one of \.csv"),
        (tmp_path / "absent" / "o.csv", "folder does not exist"),
        (tmp_path, "is a folder"),
    ]:
        with pytest.raises(InputError, match=message):
            check_output(path)
    with pytest.raises(InputError, match="tab or line end"):
        write(tmp_path / "o.txt", ["a\tb"], [[1]])
    with pytest.raises(InputError, match="name of another"):
        write(tmp_path / "o.csv", ["a"], [[1]], extra={"dim1": [2]})
    assert not list(tmp_path.iterdir())


def test_a_table_of_trials(tmp_path):
    frame = pd.DataFrame({"loss": [-0.5, np.nan], "choice": ["=x", 3], "n": [1, 2]})
    write_table(tmp_path / "t.csv", frame)
    assert (tmp_path / "t.csv").read_text() == "loss,choice,n\n-0.5,'=x,1\n,3,2\n"
    write_table(tmp_path / "t.parquet", frame)
    assert list(pd.read_parquet(tmp_path / "t.parquet")["choice"]) == ["=x", "3"]
    with pytest.raises(InputError, match="must end in"):
        write_table(tmp_path / "t.txt", frame)
