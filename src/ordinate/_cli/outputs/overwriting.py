"""What a command may write over: an earlier output of the same kind, and never an input.

A forgotten word, as in `ordinate fit --report a.csv b.csv`, makes an output of someone's data.
"""

import gzip
import os
import re
import stat
import sys
import zipfile
import zlib
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ordinate._core.errors import InputError
from ordinate._core.files import real_path

_HEAD = 4096


class _FileKind(NamedTuple):
    """A file is of this kind if its start has the `mark`, or its name one of the `suffixes`."""

    name: str
    mark: bytes
    suffixes: tuple[str, ...] = ()


_FIGURE = _FileKind("figure", rb"\A\x89PNG|\A%PDF|<svg", (".png", ".svg", ".pdf"))
_KINDS = {
    "--output": _FileKind("table of coordinates", rb"\AEigvals\t|\A.*\bid\W+dim1\b"),
    "--subjects-output": _FileKind("table of subjects", rb"\A.*\bsubject\W+dim1\b"),
    "--trials-output": _FileKind("table of trials", rb"\A.*\bstoploss\W+stress\b"),
    "matches": _FileKind("table of matches", rb"\A\W*id\W+(match\W+probability|entity)\W*(\n|\Z)"),
    "--review": _FileKind("table to review", rb"\A.*\bprobability\W+candidate\b"),
    "--save": _FileKind("saved map", rb'\A\{"format": "ordinate"', (".ordinate",)),
    "--report": _FileKind("web page", rb"(?i)\A\W*<(!doctype )?html", (".html", ".htm")),
    "--plot": _FIGURE,
    "--scree": _FIGURE,
    "--subjects-plot": _FIGURE,
}
_CHECKPOINT = b'"content": {"type": "checkpoint"'


def check_overwriting(
    outputs: Mapping[str, str | None],
    inputs: Iterable[str | None],
    kinds: Mapping[str, str] | None = None,
) -> None:
    """`outputs` are paths by their flags, and `kinds` name what a flag writes if that is unusual.

    A search checks the kind of its checkpoint itself.
    """
    taken = {_identity(path, sys.stdin): "an input" for path in inputs if path}
    for flag, path in outputs.items():
        if not path or (identity := _identity(path, sys.stdout)) is None:
            continue
        if identity in taken:
            name = "Standard output" if path == "-" else path
            raise InputError(f"{name} is also {taken[identity]}. Name another file.")
        taken[identity] = "another output"
        kind = _KINDS.get((kinds or {}).get(flag, flag))
        if kind and path != "-" and not _may_replace(real_path(path), kind):
            raise InputError(
                f"{flag} would replace {path}, which is no {kind.name}. Name another file, "
                "or delete this one first."
            )


def _identity(path: str, standard: object) -> Hashable:
    """The same for all names of one file. None for a device, or for a standard pipe."""
    try:
        found = os.fstat(standard.fileno()) if path == "-" else Path(path).stat()  # type: ignore[attr-defined]
    except (OSError, ValueError, AttributeError):
        return None if path == "-" else os.path.realpath(path)
    if stat.S_ISCHR(found.st_mode) or (path == "-" and not stat.S_ISREG(found.st_mode)):
        return None
    return (found.st_dev, found.st_ino) if found.st_ino else os.path.realpath(path)


def _may_replace(path: Path, kind: _FileKind) -> bool:
    if not path.is_file() or not (head := _head(path)):
        return True
    if _CHECKPOINT in head:
        return False
    # The name of a table does not tell data from results, but one without rows holds neither.
    is_table = not kind.suffixes and path.suffix.lower() in (".csv", ".tsv")
    has_no_rows = is_table and len(head) < _HEAD and len(head.strip().splitlines()) < 2
    return has_no_rows or path.suffix.lower() in kind.suffixes or bool(re.search(kind.mark, head))


def _head(path: Path) -> bytes:
    """The start of a file, or that of its manifest, unpacked text or list of columns."""
    from pyarrow import ArrowException, parquet

    with path.open("rb") as stream:
        head = stream.read(_HEAD)
    with suppress(OSError, EOFError, KeyError, zlib.error, zipfile.BadZipFile, ArrowException):
        if head.startswith(b"PAR1"):
            return ",".join(parquet.read_schema(path).names).encode()
        if head.startswith(b"\x1f\x8b"):
            with gzip.open(path) as text:
                return text.read(_HEAD)
        if head.startswith(b"PK"):
            with zipfile.ZipFile(path) as archive, archive.open("manifest.json") as manifest:
                return manifest.read(_HEAD)
    return head
