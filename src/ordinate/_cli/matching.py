"""Matching the records of files or of a pipe, and the table in which to review the pairs."""

import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from ordinate._cli.console import Console
from ordinate._cli.options import RecordOptions
from ordinate._cli.outputs.overwriting import check_overwriting
from ordinate._core.errors import InputError, listing
from ordinate._core.files import together
from ordinate._core.streams import until_closed
from ordinate._core.words import plural
from ordinate._matching.linking import Linker
from ordinate.io._record_lists import read_records
from ordinate.io._writing import check_output, frame_writer, write_table

_DOUBTFUL = 0.1  # A probability further than this from both 0 and 1 deserves a look.


@dataclass
class Matching:
    file: RecordOptions
    pairs: list[str]
    output: str
    review: str | None
    raw_ids: bool
    n_jobs: int | None
    speaker: Console
    _lacking: list[str] = field(default_factory=list)  # Names in --ignore, once for each file.

    def run(self, known: str, new: str | None) -> None:
        outputs = {"--output": self.output, "--review": self.review}
        for path in filter(None, outputs.values()):
            check_output(path, ordination=False)
        check_overwriting(outputs, [known, new], kinds={"--output": "matches"})
        if known == new == "-":
            raise InputError("Only one of the two lists can come from standard input.")
        if new is None and self.pairs:
            raise InputError("--pair pairs the columns of two lists, and there is only one.")
        linker, runs = (
            self._from_map(known, new) if _is_map(known) else self._from_files(known, new)
        )
        explain, kept = self.review is not None, []
        names = ["entity"] if new is None else ["match", "probability"]
        results = (linker.link(run, explain) for run in runs) if new else [linker.resolve(explain)]
        with together(), until_closed(sys.stdout):
            with frame_writer(self.output, raw_ids=self.raw_ids) as add:
                for found in results:
                    self._check_ignored(1 + (new is not None))
                    add(_for_file(found[names]))
                    kept.append(found)
                if not kept:
                    raise InputError(f"There is no record to match in {new}.")
            found = pd.concat(kept)
            if self.review is not None:
                write_table(self.review, _for_review(found), raw_ids=self.raw_ids)
        self.speaker.say(
            f"Compared {listing(linker.fields, 12)}."
            if linker.fields != [""]
            else "Compared the lines."
        )
        self.speaker.say(_summary(found))

    def _read(self, source: str, known: list[str]) -> Iterator[pd.DataFrame]:
        paired = [name for sides in _paired(self.pairs).items() for name in sides[bool(known)]]
        options = self.file.given() | {"on_unknown": self._lacking.append}
        return read_records(source, known, paired, self.speaker.note, **options)

    def _from_files(self, known: str, new: str | None) -> tuple[Linker, Iterator[pd.DataFrame]]:
        if not (runs := list(self._read(known, []))):
            raise InputError(f"There is no record in {known}.")
        table = pd.concat(runs)
        linker = Linker(table, _paired(self.pairs), self.n_jobs)
        return linker, self._read(new, list(table)) if new else iter(())

    def _from_map(self, known: str, new: str | None) -> tuple[Linker, Iterator[pd.DataFrame]]:
        from ordinate._cli.streaming import new_chunks, open_map, written_ids

        if self.pairs:
            raise InputError("--pair needs a table. A map takes the columns that it was fitted on.")
        fitted, expected = open_map(known, self.n_jobs)
        linker = Linker(fitted, None, self.n_jobs, ids=written_ids(fitted))
        if new is None:
            return linker, iter(())
        chunks = new_chunks(new, fitted, expected, on_note=self.speaker.note, **self.file.given())
        return linker, (pd.DataFrame(chunk.data).set_axis(chunk.ids) for chunk in chunks)

    def _check_ignored(self, n_files: int) -> None:
        if unknown := {name for name in self._lacking if self._lacking.count(name) >= n_files}:
            raise InputError(f"--ignore {listing(sorted(unknown))} names no column.")


def _is_map(path: str) -> bool:
    if not (Path(path).is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return "manifest.json" in archive.namelist()


def _paired(pairs: list[str]) -> dict[tuple[str, ...], tuple[str, ...]]:
    if odd := [pair for pair in pairs if pair.count("=") != 1]:
        raise InputError(f"--pair takes KNOWN=NEW, such as name=first+last, not {odd[0]!r}.")
    sides = ([tuple(side.split("+")) for side in pair.split("=")] for pair in pairs)
    return dict(sides)  # type: ignore[arg-type]


def _for_file(found: pd.DataFrame) -> pd.DataFrame:
    table = found.rename_axis("id").reset_index().round({"probability": 4})
    return table.astype({name: "string" for name in ("id", "match", "candidate") if name in table})


def _for_review(found: pd.DataFrame) -> pd.DataFrame:
    """The doubtful pairs first. Within one list, a pair is shown once."""
    table = _for_file(found).dropna(subset="candidate")
    if "entity" in table:
        ends = np.sort(table[["id", "candidate"]].to_numpy(object), axis=1)
        table = table[~pd.DataFrame(ends).duplicated().to_numpy()]
    return table.sort_values("probability", key=lambda p: (p - 0.5).abs(), kind="stable")


def _summary(found: pd.DataFrame) -> str:
    records = plural(len(found), "record")
    if "entity" in found:
        n = found["entity"].nunique()
        return f"Found {n:,} {'entity' if n == 1 else 'entities'} among {records}."
    doubtful = found["probability"].between(_DOUBTFUL, 1 - _DOUBTFUL).sum()
    advice = f" In doubt: {doubtful:,}, which --review shows first." if doubtful else ""
    return f"Matched {found['match'].notna().sum():,} of {records}.{advice}"
