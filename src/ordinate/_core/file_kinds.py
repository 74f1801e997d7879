"""An output replaces only a file of its own kind, so that a slip of the hand loses no data."""

import gzip
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ordinate._core.errors import InputError
from ordinate._core.files import PathLike, real_path

_HEAD = 4096


class FileKind(NamedTuple):
    """A file is of this kind if its start has the `mark`, or its name one of the `suffixes`."""

    name: str
    mark: bytes
    suffixes: tuple[str, ...] = ()


SAVED_MAP = FileKind("saved map", rb'\A\{"format": "ordinate"', (".ordinate",))
WEB_PAGE = FileKind("web page", rb"(?i)\A\W*<(!doctype )?html", (".html", ".htm"))
_CHECKPOINT = b'"content": {"type": "checkpoint"'


def check_kind(path: PathLike, kind: FileKind, writer: str) -> None:
    if not _may_replace(real_path(path), kind):
        raise InputError(
            f"{writer} would replace {path}, which is no {kind.name}. Name another file, "
            "or delete this one first."
        )


def _may_replace(path: Path, kind: FileKind) -> bool:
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
