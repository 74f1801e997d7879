"""The matrices of phylogenetic programs: NEXUS, MEGA, EMBOSS distmat and Clustal's identities."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from ordinate._core.arrays import Bools
from ordinate._core.errors import InputError
from ordinate._inputs.dataset import Dataset
from ordinate.io._layouts.triangles import completed
from ordinate.io._limits import check_matrix
from ordinate.io._request import Request
from ordinate.io._tables.numbers import numbers_in
from ordinate.io._text import Lines

_COMMENT = r"\[(?:[^\[\]]|\[[^\[\]]*\])*+\]"
_NEXUS_WORD = re.compile(rf"{_COMMENT}|('(?:[^']|'')*+'|[;=\n]|[^\s;=\[]+)")
_NO_DISTANCES = "This {} file holds no distances. Export them, or its sequences as FASTA."


def read_nexus(lines: Lines, request: Request) -> Dataset:
    """The DISTANCES block of Maddison, Swofford and Maddison (1997)."""
    commands = _nexus_commands("\n".join(lines).lstrip()[len("#nexus") :])
    if "distances matrix" not in commands:
        raise InputError(_NO_DISTANCES.format("NEXUS"))
    stated = ("distances format", "distances dimensions", "taxa dimensions")
    settings = " ".join(word for name in stated for word in commands.get(name, []))
    settings = re.sub(r"\s*=\s*", "=", settings.lower())
    taxa = commands.get("distances taxlabels") or commands.get("taxa taxlabels", [])
    ids, words = [name for name in taxa if name != "\n"], commands["distances matrix"]
    if re.search(r"\binterleave(?!=no)", settings):  # Each row is continued under its label.
        rows: dict[str, list[str]] = {}
        for name, *values in filter(None, map(_nexus_words, " ".join(words).split("\n"))):
            rows.setdefault(name, [name]).extend(values)
        words = list(chain.from_iterable(rows.values()))
    words = [word for word in words if word != "\n"]
    n = int(_setting("ntax", settings, r"\d{1,9}") or len(ids))
    is_labelled = not re.search(r"\bno ?labels|labels=no", settings)
    kept = _written(n, len(words) - n * is_labelled, _setting("triangle", settings) or "lower")
    if is_labelled:
        lengths = kept.sum(axis=1) + 1
        places = lengths.cumsum() - (1 if "labels=right" in settings else lengths)
        ids = [words.pop(place) for place in places[::-1]][::-1]
    if len(ids) != n:
        raise InputError(f"It names {len(ids):,} of its {n:,} taxa.")
    ids = [name[1:-1].replace("''", "'") if name[0] == "'" else name for name in ids]
    return _dataset(ids, words, kept, request, _setting("missing", settings))


def _nexus_words(text: str) -> list[str]:
    return list(filter(None, _NEXUS_WORD.findall(text)))


def _nexus_commands(text: str) -> dict[str, list[str]]:
    """The words and line ends of each command, under the name of its block and its own."""
    commands, block, command = {}, "", list[str]()
    for word in _nexus_words(text):
        if word != ";":
            command += [word] if command or word != "\n" else []
        elif command:
            name, *words = command
            block = "".join(words).strip().lower() if name.lower() == "begin" else block
            if (key := f"{block} {name.lower()}") == "distances matrix" and key in commands:
                raise InputError("It has several blocks of distances. Keep one.")
            commands[key], command = words, []
    if command[:1] and command[0].lower() == "matrix":
        raise InputError("It is cut short: its matrix does not end in a semicolon.")
    return commands


def read_mega(lines: Lines, request: Request) -> Dataset:
    """Commands, a `#name{group}` for each taxon, and a triangle. Brackets hold comments."""
    text = re.sub(_COMMENT, " ", "\n".join(lines)).lstrip()[len("#mega") :]
    settings = re.sub(r"\s*=\s*", "=", " ".join(re.findall(r"(?i)!\s*format([^;]*)", text))).lower()
    text = re.sub(r"(?m)^\s*(?:![^;!]*;[ \t]*)+", "", text)
    taxa = list(re.finditer(r"(?m)^[ \t]*#[ \t]*([^{\n]*?)[ _]?(?:\{(.*)\})?[ \t]*$", text))
    rows = text[taxa[-1].end() :].strip().split("\n") if taxa else [""]
    if _setting("datatype", settings) not in (None, "distance") or not re.search(r"\d", rows[0]):
        raise InputError(_NO_DISTANCES.format("MEGA"))
    is_upper = len(rows[0].split()) > len(rows[-1].split())
    half = _setting("dataformat", settings, "upper|lower") or ("upper" if is_upper else "lower")
    words, ids = " ".join(rows).split(), [taxon[1].strip() for taxon in taxa]
    kept = _written(len(ids), len(words), half)
    dataset = _dataset(ids, words, kept, request, _setting("missing(?:data)?", settings))
    if any(groups := [taxon[2] for taxon in taxa]):
        dataset.metadata["group"] = pd.Series(groups)
    return dataset


def read_emboss(lines: Lines, request: Request) -> Dataset:
    """Below a row of numbers, an upper triangle. Each row ends in a name and its number."""
    rows = [line.split() for line in lines if line.strip()]
    top = next(i for i, row in enumerate(rows) if row[:2] == ["1", "2"])
    n, rows = len(rows[top]), rows[top + 1 :]
    ids = [" ".join(row[n - i : -1]) for i, row in enumerate(rows)]
    if len(rows) != n or not all(ids):
        raise InputError(f"It should have {n:,} rows, each with its values, name and number.")
    words = [word for i, row in enumerate(rows) for word in row[: n - i]]
    return _dataset(ids, words, _written(n, len(words), "upper"), request)


def read_clustal(lines: Lines, request: Request) -> Dataset:
    """Rows of a number, a name and the percentages of identity."""
    rows = [line.split()[1:] for line in lines if line.strip() and line[0] != "#"]
    words = [word for row in rows for word in row[1:]]
    request.kind = request.kind or "similarity"
    kept = _written(len(rows), len(words), "both")
    return _dataset(["".join(row[:1]) for row in rows], words, kept, request)


def _setting(name: str, settings: str, value: str = r"\S+") -> str | None:
    found = re.search(rf"\b{name}=({value})", settings)
    return found[1] if found else None


def _written(n: int, n_values: int, half: str) -> Bools:
    """The cells that the values fill, row by row. Their number shows if the diagonal is one."""
    check_matrix(n)
    n_outside = n * (n - 1) // (1 if half == "both" else 2)
    if n < 2 or n_values not in (n_outside, n_outside + n):
        raise InputError(
            f"It has {max(0, n_values):,} values for {n:,} objects, which need {n_outside:,}, or "
            f"{n_outside + n:,} with the diagonal."
        )
    lower = np.tri(n, k=-1, dtype=bool)
    kept = np.array({"upper": lower.T, "both": lower | lower.T}.get(half, lower))
    np.fill_diagonal(kept, n_values > n_outside)
    return kept


def _dataset(
    ids: list[str], words: list[str], kept: Bools, request: Request, missing: str | None = None
) -> Dataset:
    matrix = np.full(kept.shape, np.nan)
    try:
        matrix[kept] = numbers_in(["?" if word.lower() == missing else word for word in words])
    except ValueError as error:
        raise InputError(f"It holds {error} where a distance should be.") from None
    return Dataset(ids, completed(matrix, request), request.pairwise_kind)
