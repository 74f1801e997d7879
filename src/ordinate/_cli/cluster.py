"""`ordinate place --scheduler`: placing the objects of many files on a Dask cluster.

Coordinates come back to this process, which alone writes, in the order of the input. So a task
that runs twice, because its worker was lost, cannot repeat a row.
"""

import glob
import logging
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ordinate._cli.streaming import new_chunks, placed_by
from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, collected_warnings, warn
from ordinate._core.files import real_path
from ordinate._core.progress import report
from ordinate._dask.connection import connected, explaining
from ordinate._dask.placing import for_workers
from ordinate._map.novelty import FLAGGED_ABOVE
from ordinate.io._new_objects import Chunk, Expected
from ordinate.io._writing import check_output, coordinate_writer


class _Part(NamedTuple):
    ids: list[str]
    points: Floats  # With novelty as a last column, if that was asked for.
    warnings: list[Warning]


@dataclass(frozen=True)
class _Job:
    """All that a worker needs, sent to it once."""

    mapper: Any
    expected: Expected
    options: dict[str, Any]
    novelty: bool

    def __call__(self) -> "_Job":
        return self

    def read(self, source: str) -> Iterator[Chunk]:
        return new_chunks(source, self.mapper, self.expected, **self.options)

    def place(self, source: str, chunks: Iterable[Chunk]) -> _Part:
        ids, points = [], [np.empty((0, self.mapper.embedding_.shape[1] + self.novelty))]
        with collected_warnings() as warnings:
            for chunk in chunks:
                try:
                    placed, judged = placed_by(self.mapper, chunk.data, self.novelty)
                    points.append(
                        np.c_[placed, judged["novelty"]] if judged else np.asarray(placed)
                    )
                except InputError as error:
                    lines = f"lines {chunk.lines[0]:,} to {chunk.lines[-1]:,}"
                    raise InputError(f"{source}, {lines}: {error}") from None
                ids += chunk.ids
        return _Part(ids, np.vstack(points), warnings)


def place_on_cluster(
    estimator: Any,
    source: str,
    output: str,
    address: Any,
    *,
    expected: Expected,
    options: dict[str, Any] | None = None,
    raw_ids: bool = False,
    on_flagged: Callable[[int], None] | None = None,
) -> int:
    """Place the objects of a file, a folder or a pattern, and return how many there were.

    Workers read the files of a folder or pattern themselves. One file is read here and dealt out.
    With `on_flagged`, novelty is written too, and that function is told how many were flagged.
    """
    check_output(output)
    files = _partitions(source)
    if real_path(output) in files:
        raise InputError(f"{output} is one of the input's files. Write it somewhere else.")
    novelty = on_flagged is not None
    job = _Job(for_workers(estimator, judged=novelty), expected, options or {}, novelty)
    tasks: Iterable[Callable[[_Job], _Part]]
    if len(files) > 1:
        tasks = (partial(_place_file, str(path)) for path in files)
    else:
        path = str(files[0]) if files else source
        tasks = (partial(_place_chunk, path, chunk) for chunk in job.read(path))

    done, all_numbered = 0, len(files) > 1
    axes = estimator.embedding_.shape[1]
    with (
        _without_logs(),
        connected(address) as client,
        coordinate_writer(output, n_components=axes, raw_ids=raw_ids) as add,
    ):
        for ids, points, warnings in _in_order(client, job, tasks):
            # Rows without ids are numbered from 1 in each file, and go on counting here.
            all_numbered = all_numbered and ids == list(map(str, range(1, len(ids) + 1)))
            extra = {}
            if on_flagged is not None:
                extra = {"novelty": points[:, axes], "flagged": points[:, axes] > FLAGGED_ABOVE}
                on_flagged(int(extra["flagged"].sum()))
            add(
                range(done + 1, done + len(ids) + 1) if all_numbered else ids,
                points[:, :axes],
                extra,
            )
            done += len(ids)
            for warning in warnings:
                warn(warning)
            report("Placed", done)
        if not done:
            raise InputError(f"There is no object to place in {source}.")
    return done


@contextmanager
def _without_logs() -> Iterator[None]:
    """Dask logs a traceback for each broken connection, which gets a message of its own here."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(before)


def _partitions(source: str) -> list[Path]:
    """The files of a folder or pattern, with part.2 before part.10. Empty for one file."""
    root = Path(source)
    if root.is_dir():
        # Spark and Dask keep their own notes under names such as _SUCCESS, _metadata and .crc.
        found = [
            path
            for path in root.rglob("*")
            if not any(name.startswith(("_", ".")) for name in path.relative_to(root).parts)
        ]
    elif not root.exists() and glob.escape(source) != source:
        found = list(map(Path, glob.glob(source, recursive=True)))
    else:
        return []
    if not (files := sorted(filter(Path.is_file, found), key=_natural_order)):
        raise InputError(f"There is no file to read in {source}.")
    return [path.resolve() for path in files]


def _natural_order(path: Path) -> list[Any]:
    pieces = re.split(r"([0-9]+)", str(path))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def _in_order(client: Any, job: _Job, tasks: Iterable[Callable[[_Job], _Part]]) -> Iterator[_Part]:
    """The tasks' results, with only enough of them under way to keep every worker busy."""
    with explaining(client, "Give them more memory, or split the input into smaller files."):
        shared = client.submit(job, pure=False)  # A task, unlike scattered data, outlives a worker.
        waiting: deque[Any] = deque()
        for task in tasks:
            waiting.append(client.submit(task, shared, pure=False))
            while len(waiting) > 4 + 3 * sum(client.nthreads().values()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _place_file(path: str, job: _Job) -> _Part:
    if not Path(path).is_file():
        raise InputError(f"A worker cannot see {path}. All must have the input at the same path.")
    return job.place(path, job.read(path))


def _place_chunk(path: str, chunk: Chunk, job: _Job) -> _Part:
    return job.place(path, [chunk])
