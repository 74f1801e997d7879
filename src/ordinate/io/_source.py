"""From a path or standard input to bytes, unpacked if they were compressed."""

import bz2
import gzip
import io
import lzma
import os
import stat
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike
from ordinate.io._limits import check_memory, check_unpacked

BLOCK_BYTES = 2**24
# Real tables shrink by a factor of 3 to 100. Far beyond that, a small file can fill the memory.
_MOST_EXPANSION = 500
_ANY_EXPANSION_BYTES = 2**27

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: io.BufferedReader(pa.CompressedInputStream(stream, "zstd")),
}
_FORMATS = {
    b"\x93NUMPY": "npy",
    b"PAR1\x15": "parquet",
    b"PK\x03\x04": "zip",
    b"\xd0\xcf\x11\xe0": "excel",
    b"\x89HDF": "hdf5",
}
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_QIIME_MEMBERS = ("distance-matrix.tsv", "ordination.txt", "dna-sequences.fasta")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)


@dataclass(frozen=True)
class Source:
    """An open stream of unpacked bytes."""

    stream: Any
    name: str
    path: Path | None = None  # Set if the bytes lie on disk as they are, and so can be mapped.
    is_pipe: bool = False
    packed_size: int | None = None
    format: str = "text"

    @property
    def is_named_as_table(self) -> bool:
        return bool({".csv", ".tsv", ".tab"} & set(Path(self.name.lower()).suffixes))

    def blocks(self, *, streaming: bool = False) -> Iterator[bytes]:
        """When `streaming`, nothing is kept, so any length will do, and a pipe is not waited on."""
        read = self.stream.read1 if streaming and self.is_pipe else self.stream.read
        total = 0
        while True:
            with _unpacking():
                block = read(BLOCK_BYTES)
            if not block:
                return
            total += len(block)
            if not streaming:
                _check_expansion(total, self.packed_size)
                check_memory(min(total, 2**30), "Reading further")
            yield block

    def seekable(self) -> Any:
        """The same bytes, for a format that is not read from front to back."""
        if self.path is not None or isinstance(self.stream, io.BytesIO):
            self.stream.seek(0)
            return self.stream
        return io.BytesIO(b"".join(self.blocks()))


@contextmanager
def opened(source: PathLike) -> Iterator[Source]:
    """Open and unpack a file, and put its name before every `InputError` raised within."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"The source must be a path or '-', not a {type(source).__name__}.")
    with ExitStack() as stack:
        try:
            yield _unpacked(_open(os.fspath(source), stack), stack)
        except InputError as error:
            raise InputError(f"{name_of(source)}: {error}") from None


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


def _unpacked(source: Source, stack: ExitStack) -> Source:
    if decompress := _by_signature(source, _DECOMPRESSORS):
        size = source.path.stat().st_size if source.path else None
        stream = stack.enter_context(decompress(source.stream))
        source = replace(source, stream=stream, path=None, packed_size=size)
    if _by_signature(source, _FORMATS) == "zip":
        source = _from_archive(source, stack)
        if source.format == "excel":
            return source
    found = _by_signature(source, _FORMATS) or "text"
    if found == "zip":
        raise InputError("It is an archive within an archive. Unpack it first.")
    if found == "hdf5":
        raise InputError("It is an HDF5 file, such as a BIOM table. Export it as text first.")
    return replace(source, format=found)


def _by_signature(source: Source, choices: dict[bytes, Any]) -> Any:
    with _unpacking():
        start = source.stream.peek(8)
    return next((value for mark, value in choices.items() if start.startswith(mark)), None)


def _from_archive(source: Source, stack: ExitStack) -> Source:
    stream = source.seekable()
    size = stream.seek(0, os.SEEK_END)
    # zipfile reports a password, an unknown method and a bad name with these general errors.
    with _unpacking(RuntimeError, ValueError):
        archive = stack.enter_context(zipfile.ZipFile(stream))
        if _WORKBOOK_MEMBERS & set(archive.namelist()):
            _check_expansion(sum(member.file_size for member in archive.infolist()), size)
            return replace(source, stream=stream, format="excel")
        name = _data_member(archive.namelist())
        _check_expansion(archive.getinfo(name).file_size, size)
        return Source(stack.enter_context(archive.open(name)), name, packed_size=size)


def _data_member(members: list[str]) -> str:
    names = [
        name
        for name in members
        if not name.endswith("/") and not PurePosixPath(name).name.startswith(".")
    ]
    artifact = [name for name in names if fnmatch(name, "*/data/*") and name.count("/") == 2]
    for name in artifact:
        if PurePosixPath(name).name in _QIIME_MEMBERS:
            return name
    if len(names) == 1:
        return names[0]
    raise InputError(
        "An archive must hold one file, or a QIIME 2 matrix at */data/distance-matrix.tsv. "
        f"This one holds {listing(artifact or names) or 'nothing'}."
    )


def _check_expansion(size: int, packed_size: int | None) -> None:
    check_unpacked(size)
    if packed_size and size > max(_ANY_EXPANSION_BYTES, _MOST_EXPANSION * packed_size):
        raise InputError(
            f"It unpacks to over {_MOST_EXPANSION} times its size, which is the limit. "
            "If it is what you expect, unpack it first."
        )


@contextmanager
def _unpacking(*more: type[Exception]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, *more) as error:
        raise InputError(f"It is damaged or cut short ({error}).") from None
