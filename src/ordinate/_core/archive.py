"""The file of a saved map: a zip of `manifest.json` and one `.npy` file for each array."""

import json
import math
import os
import zipfile
import zlib
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from ordinate._core.encoding import decode, encode
from ordinate._core.errors import InputError
from ordinate._core.files import PathLike, replacing
from ordinate._core.limits import MAX_EXPANSION, MAX_UNPACKED_BYTES, most_unpacked
from ordinate._core.memory import check_memory
from ordinate._core.migration import migrated
from ordinate._core.version import __version__

FORMAT_VERSION = 3
_FORMAT = "ordinate"
_MANIFEST = "manifest.json"
_ANY_VALUES, _VALUES_PER_BYTE, _BYTES_PER_VALUE = 2**21, 8, 50


class Refusal(InputError):
    """A sound file that cannot be opened as things stand."""


def write_archive(path: PathLike, content: Any, notes: Any = None) -> None:
    """Save `content`, with `notes` that its writer wants back beside it."""
    arrays: list[Any] = []
    manifest = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "content": encode(content, arrays),
        "notes": encode(notes, arrays),
    }
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for place, array in enumerate(arrays):
            # A bare ZipInfo has a fixed date, so equal maps give equal files.
            with archive.open(zipfile.ZipInfo(f"{place}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)
        manifest["checksum"] = _checksum(manifest, archive)
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest), zipfile.ZIP_DEFLATED)


def _checksum(manifest: dict[str, Any], archive: zipfile.ZipFile) -> int:
    """Zip checks each member on its own. This also notices one that was edited or swapped."""
    arrays = sorted((m.filename, m.CRC) for m in archive.infolist() if m.filename != _MANIFEST)
    return zlib.crc32(json.dumps([manifest["content"], manifest["notes"], arrays]).encode())


def read_archive(path: PathLike, metric: Callable[..., float] | None = None) -> tuple[Any, Any]:
    """The content and notes of a file. `metric` takes the place of a saved `MetricName`."""
    asked = []

    def supply(name: str) -> Any:
        if metric is None:
            raise Refusal(
                f"its metric was the Python function {name!r}, and code is never saved. Pass it "
                f"again: ordinate.load(path, metric={name})."
            )
        asked.append(name)
        return metric

    with open(path, "rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                manifest = _read_manifest(archive, os.fstat(stream.fileno()).st_size)
                parts = migrated(
                    [manifest["content"], manifest["notes"]], manifest["format_version"]
                )
                content, notes = decode(parts, cache(partial(_read_array, archive)), supply)
        except Refusal as refusal:
            raise InputError(f"Cannot open {str(path)!r}: {refusal}") from None
        except Exception as error:  # Damage can surface as almost any error of zip, JSON or NumPy.
            raise InputError(
                f"{str(path)!r} is damaged, or was not saved by ordinate ({error})."
            ) from error
    if metric is not None and not asked:
        raise InputError(f"The map in {str(path)!r} has its own metric. Load it without one.")
    return content, notes


def _read_manifest(archive: zipfile.ZipFile, file_size: int) -> Any:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES:
        raise Refusal(f"it claims to unpack to over the limit of {MAX_UNPACKED_BYTES >> 30} GiB.")
    if unpacked > most_unpacked(file_size):
        raise Refusal(f"it claims to unpack to over the limit of {MAX_EXPANSION} times its size.")
    text = archive.read(_MANIFEST)
    # Parsed, `[],` takes 25 times its bytes. A real map stores coordinates for each id that it
    # lists, so its values grow only with the size of its file.
    n_values = sum(map(text.count, b",[{"))
    if n_values > (most := _ANY_VALUES + _VALUES_PER_BYTE * file_size):
        raise Refusal(
            f"its manifest lists {n_values:,} values, and the limit for its size is {most:,}."
        )
    check_memory(_BYTES_PER_VALUE * n_values, "its manifest", error=Refusal)
    manifest = json.loads(text)
    if manifest["format"] != _FORMAT or manifest["format_version"] < 1:
        raise ValueError("unknown format")
    if manifest["format_version"] > FORMAT_VERSION:
        raise Refusal(
            f"it was saved by a newer ordinate, in format version {manifest['format_version']}, "
            f"and ordinate {__version__} reads up to version {FORMAT_VERSION}. Upgrade ordinate."
        )
    if manifest["checksum"] != _checksum(manifest, archive):
        raise ValueError("its content has been changed")
    return manifest


def _read_array(archive: zipfile.ZipFile, place: int) -> Any:
    info = archive.getinfo(f"{place}.npy")
    with archive.open(info) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if math.prod(shape) * dtype.itemsize != info.file_size - member.tell():
            raise ValueError("an array is not of the size that it claims")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
