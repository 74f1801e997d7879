"""From a path or standard input to bytes, unpacked if they were compressed."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from ordinate._core import limits
from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike
from ordinate._core.memory import check_memory
from ordinate.io._limits import check_unpacked
from ordinate.io._unread import refuse_unread

BLOCK_BYTES = 2**24
MATRIX_MARKET = rb"(?i)\A(\xef\xbb\xbf)?\s*%+matrixmarket"

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_FORMATS = {
    b"\x93NUMPY": "npy",
    b"PAR1\x15": "parquet",
    b"ARROW1": "feather",
    b"PK\x03\x04": "zip",
    b"\xd0\xcf\x11\xe0": "excel",
    b"\x89HDF": "hdf5",
}
_BIOM_JSON = rb'(?s)\s*\{\s*".*(Biological Observation|"matrix_type"|"(rows|columns)": ?\[\s*\{)'
_WORKBOOK_MEMBERS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
_ARCHIVES = dict.fromkeys(_WORKBOOK_MEMBERS, "excel") | {"format.npy": "npz"}  # By a member.
_QIIME_MEMBERS = (
    r"[^/]+/data/(distance-matrix\.tsv|ordination\.txt|[^/]+-sequences\.fasta|feature-table\.biom)"
)
_DAMAGED = "It is damaged or cut short"


@dataclass
class _Counted:
    """A stream of packed bytes, which knows closely how many have been unpacked."""

    stream: Any
    n_bytes: int = 0
    closed = False

    def read(self, size: int) -> bytes:
        self.n_bytes += len(data := self.stream.read(min(size, 2**13)))
        return data

    def close(self) -> None:
        """Whoever opened the stream closes it."""


@dataclass(frozen=True)
class Source:
    """An open stream of unpacked bytes."""

    stream: Any
    name: str
    path: Path | None = None  # Set if the bytes lie on disk as they are, and so can be mapped.
    is_pipe: bool = False
    packed: "_Counted | None" = None
    format: str = "text"

    @property
    def is_named_as_table(self) -> bool:
        return bool({".csv", ".tsv", ".tab"} & set(Path(self.name.lower()).suffixes))

    def blocks(self, *, streaming: bool = False) -> Iterator[bytes]:
        """When `streaming`, nothing is kept, so any length will do, and a pipe is not waited on."""
        read = self.stream.read1 if streaming and self.is_pipe else self.stream.read
        total, n_packed, held = 0, 0, list[bytes]()
        while True:
            with by_library(_DAMAGED):
                held.append(block := read(BLOCK_BYTES))
            total += len(block)
            if not streaming:
                check_unpacked(total)
                check_memory(min(total, 2**30), "Reading further")
                # What swells beyond belief is held back, so that no time is spent on a bomb.
                size = sum(map(len, held))
                if block and self.packed and _swells(size, self.packed.n_bytes - n_packed):
                    continue
            n_packed = self.packed.n_bytes if self.packed else 0
            yield from filter(None, held)
            held.clear()
            if not block:
                return

    def seekable(self) -> Any:
        """The same bytes, for a format that is not read from front to back."""
        if self.path is not None or isinstance(self.stream, io.BytesIO):
            self.stream.seek(0)
            return self.stream
        return io.BytesIO(b"".join(self.blocks()))


@contextmanager
def opened(source: PathLike, *, as_text: bool = False) -> Iterator[Source]:
    """Open and unpack a file, and put its name before every `InputError` raised within."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"The source must be a path or '-', not a {type(source).__name__}.")
    with ExitStack() as stack:
        try:
            yield _unpacked(_open(os.fspath(source), stack), stack, as_text)
        except InputError as error:
            error.args = (f"{name_of(source)}: {error}",)
            raise


def name_of(source: PathLike) -> str:
    return "standard input" if source == "-" else os.fspath(source)


def _open(name: str, stack: ExitStack) -> Source:
    if name == "-":
        stream: Any = sys.stdin.buffer
        if not hasattr(stream, "peek"):  # A stand-in, as under a test runner.
            stream = io.BufferedReader(io.BytesIO(stream.read()))
        return Source(stream, name, is_pipe=not stream.seekable())
    try:
        stream = stack.enter_context(Path(name).open("rb"))  # noqa: SIM115
    except (OSError, ValueError) as error:
        raise InputError(f"It cannot be opened: {getattr(error, 'strerror', error)}.") from None
    is_file = stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    return Source(stream, name, Path(name) if is_file else None, is_pipe=not is_file)


def _unpacked(source: Source, stack: ExitStack, as_text: bool) -> Source:
    if decompress := _by_signature(source, _DECOMPRESSORS):
        packed = _Counted(source.stream)
        stream = io.BufferedReader(stack.enter_context(decompress(packed)))
        source = replace(source, stream=stream, path=None, packed=packed)
    if _by_signature(source, _FORMATS) == "zip":
        source = _from_archive(source, stack)
        if source.format != "text":
            return source
    found, start = _by_signature(source, _FORMATS), source.stream.peek(2048)[:2048]
    is_json = start.startswith(b"{") and ".biom" in source.name
    if not as_text and (is_json or re.match(_BIOM_JSON, start)):
        found = "json"
    if re.match(MATRIX_MARKET, start):
        found = "mtx"
    if found in (None, "zip"):
        refuse_unread(start, source.name, as_text=as_text)
    return replace(source, format=found or "text")


def _by_signature(source: Source, choices: dict[bytes, Any]) -> Any:
    with by_library(_DAMAGED):
        start = source.stream.peek(8)
    return next((value for mark, value in choices.items() if start.startswith(mark)), None)


def _from_archive(source: Source, stack: ExitStack) -> Source:
    stream = source.seekable()
    size = stream.seek(0, os.SEEK_END)
    with by_library(_DAMAGED):
        archive = stack.enter_context(zipfile.ZipFile(stream))
        if whole := next((_ARCHIVES[name] for name in archive.namelist() if name in _ARCHIVES), ""):
            _swells(sum(member.file_size for member in archive.infolist()), size)
            return replace(source, stream=stream, format=whole)
        name = _data_member(archive.namelist())
        _swells(archive.getinfo(name).file_size, size)
        return Source(stack.enter_context(archive.open(name)), name)


def _data_member(members: list[str]) -> str:
    names = [
        name
        for name in members
        if not name.endswith("/") and not PurePosixPath(name).name.startswith(".")
    ]
    if artifact := [name for name in names if re.fullmatch(_QIIME_MEMBERS, name)]:
        return artifact[0]
    if len(names) == 1:
        return names[0]
    raise InputError(
        "An archive must hold one file, or QIIME 2's distances, table, ordination or sequences. "
        f"This one holds {listing([n for n in names if '/data/' in n] or names) or 'nothing'}."
    )


def _swells(size: int, packed_size: int) -> bool:
    """Whether so few bytes should not unpack to so many. If those are large too, it is an error."""
    check_unpacked(size)
    if size > limits.most_unpacked(packed_size):
        raise InputError(
            f"It unpacks to over {limits.MAX_EXPANSION} times its size, which is the limit. "
            "If it is what you expect, unpack it first."
        )
    return size > limits.MAX_EXPANSION * packed_size


@contextmanager
def by_library(problem: str | Callable[[], str]) -> Iterator[None]:
    """Libraries raise errors of any kind for a damaged file. A panic in Rust is no `Exception`."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except ModuleNotFoundError as error:
        raise InputError(f"Reading it needs {error.name}: pip install 'ordinate[bio]'.") from None
    except BaseException as error:
        problem = problem if isinstance(problem, str) else problem()
        raise InputError(f"{problem} ({error!s:.200}).") from None
