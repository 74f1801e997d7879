import socket
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ordinate import MDS, InputError, LandmarkMDS
from ordinate._cli.cluster import place_on_cluster
from ordinate._cli.streaming import open_map
from ordinate._core.progress import reporting
from ordinate._dask.placing import for_workers
from ordinate.io import read
from ordinate.io._new_objects import Expected

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")
da, db, dd = (pytest.importorskip(f"dask.{name}") for name in ("array", "bag", "dataframe"))

COLUMNS = list("abcde")
FEATURES = Expected("features", COLUMNS, 5)
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def table(features):
    return pd.DataFrame(features, pd.Index([f"r{i:03}" for i in range(900)], name="id"), COLUMNS)


@pytest.fixture(scope="module")
def mapper(small, table):
    return small().fit(table[:500])


@pytest.fixture(scope="module")
def cluster():
    """A scheduler's address, and its two worker processes."""
    with ExitStack() as stack:
        local = stack.enter_context(
            distributed.LocalCluster(
                n_workers=0, scheduler_port=0, scheduler_kwargs={"dashboard": False}, **LOOPBACK
            )
        )
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += [f"--{name.replace('_', '-')}={value}" for name, value in LOOPBACK.items()]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard"]
        workers = []
        for _ in range(2):
            workers.append(stack.enter_context(subprocess.Popen(command)))
            stack.callback(workers[-1].kill)
        with distributed.Client(local, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield local.scheduler_address, workers


def place(mapper, source, output, cluster, expected=FEATURES):
    place_on_cluster(mapper, str(source), str(output), cluster[0], expected=expected)
    return pd.read_parquet(output).set_index("id")


def test_collections_are_placed_lazily(mapper, features, table):
    seen = []

    def noting(block):
        seen.append(len(block))
        return block

    rows = da.from_array(features, ((400, 0, 500), (2, 3))).map_blocks(noting, meta=features[:0])
    lazy = mapper.transform(rows)
    assert (lazy.shape, seen) == ((900, 2), [])
    assert_array_equal(lazy.compute(), mapper.transform(features))

    frame = dd.from_pandas(table, npartitions=4)
    expected = mapper.place(table).set_axis(frame.index.compute())
    pd.testing.assert_frame_equal(mapper.place(frame).compute(), expected)
    kept = mapper.transform(frame[frame.index >= "r500"])  # Some partitions are empty.
    pd.testing.assert_frame_equal(kept.compute(), expected[500:][["dim1", "dim2"]])


def test_strings_come_in_a_series_an_array_or_a_bag(small, words):
    mapper = small(MDS(metric="levenshtein")).fit(words)
    series = dd.from_pandas(pd.Series(words), npartitions=3)
    for lazy in series, da.from_array(np.array(words), 250), db.from_sequence(words, 250):
        assert_array_equal(mapper.transform(lazy).compute(scheduler="sync"), mapper.embedding_)


def test_workers_get_no_coordinates_of_the_training_objects(mapper):
    assert len(for_workers(mapper).embedding_) == 0
    assert len(mapper.embedding_) == 500


def test_one_file_is_dealt_out_for_any_model(cluster, table, tmp_path, monkeypatch):
    monkeypatch.setattr("ordinate._cli.streaming._MOST_ROWS", 50)
    model = MDS().fit(table[:60])
    table.to_csv(tmp_path / "new.csv")
    placed = place(model, tmp_path / "new.csv", tmp_path / "out.parquet", cluster)
    assert list(placed.index) == list(table.index)
    assert_array_equal(placed, model.transform(table))


def test_raw_tables_and_sentences_are_placed_by_workers(cluster, cases, tmp_path):
    prices, sentences = cases / "tables/prices.csv", cases / "tables/sentences.txt"
    for source in prices, sentences:
        model = LandmarkMDS(MDS(), n_landmarks=20, n_reference=40, random_state=0).fit(
            data := read(source)
        )
        model.save(tmp_path / "map")
        expected = open_map(str(tmp_path / "map"), 1)[1]
        placed = place(model, source, tmp_path / "out.parquet", cluster, expected)
        assert_array_equal(placed, model.transform(data))
        new = pd.Series(data.data) if data.table is None else data.table
        lazy = model.transform(dd.from_pandas(new, npartitions=3, sort=False))
        assert_array_equal(lazy.compute(), placed)


@pytest.mark.filterwarnings("ignore:A sample is fitted")
def test_a_table_that_the_workers_hold_is_fitted(cluster, small, table):
    with distributed.Client(cluster[0]):
        held = dd.from_pandas(table, npartitions=4).persist()
        placed = (mapper := small(n_reference=50)).fit_transform(held).compute()
    assert len(mapper.embedding_) == 200
    assert list(placed.index) == list(table.index)
    assert_array_equal(placed, mapper.transform(table))


def test_rows_without_ids_are_counted_across_files(cluster, mapper, table, tmp_path):
    for part in range(3):
        table[300 * part :][:300].to_csv(tmp_path / f"new-{part}.csv", index=False)
    placed = place(mapper, tmp_path / "new-*.csv", tmp_path / "out.parquet", cluster)
    assert list(placed.index) == [str(number) for number in range(1, 901)]
    assert_array_equal(placed, mapper.transform(table))


def test_a_bad_row_is_named_and_the_old_output_kept(cluster, mapper, tmp_path):
    (tmp_path / "a.csv").write_text("id,a,b,c,d,e\nx,1,2,3,4,5\n")
    (tmp_path / "b.csv").write_text("id,a,b,c,d,e\ny,1,2,3,4,5\nz,1,two,3,4,5\n")
    (tmp_path / "out.parquet").write_text("earlier")
    with pytest.raises(InputError, match=r"(?i)b\.csv.*line 3"):
        place(mapper, tmp_path / "*.csv", tmp_path / "out.parquet", cluster)
    with pytest.raises(InputError, match="one of the input's files"):
        place(mapper, tmp_path, tmp_path / "out.parquet", cluster)
    with pytest.raises(InputError, match="no file to read"):
        place(mapper, tmp_path / "*.tsv", tmp_path / "out.parquet", cluster)
    assert (tmp_path / "out.parquet").read_text() == "earlier"


def test_a_scheduler_that_does_not_answer_is_reported(mapper, table, tmp_path, monkeypatch):
    monkeypatch.setattr("ordinate._dask.connection._PATIENCE", 0.2)
    table.to_csv(tmp_path / "new.csv")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
            place(mapper, tmp_path / "new.csv", tmp_path / "out.parquet", [address])


def test_every_row_arrives_once_though_a_worker_is_lost(cluster, mapper, table, tmp_path):
    """It comes last, because it leaves the cluster with one worker."""
    dd.from_pandas(table, npartitions=30).to_parquet(tmp_path / "new", write_metadata_file=True)
    victim, heard = cluster[1][0], []

    def end_a_worker(progress):
        heard.append(progress.done)
        if len(heard) == 8:
            assert victim.poll() is None
            victim.kill()
            victim.wait()

    with reporting(end_a_worker):
        placed = place(mapper, tmp_path / "new", tmp_path / "out.parquet", cluster)
    assert victim.poll() is not None
    assert len(heard) == 30
    assert list(placed.index) == list(table.index)
    assert_array_equal(placed, mapper.transform(table))
