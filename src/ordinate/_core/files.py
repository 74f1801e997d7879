"""Writing files so that a failure loses nothing."""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ordinate._core.errors import InputError

PathLike = str | os.PathLike[str]

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Draft(NamedTuple):
    path: Path
    target: Path
    name: str  # The target as the user gave it.


_waiting: ContextVar[list[_Draft] | None] = ContextVar("waiting", default=None)


def real_path(path: PathLike) -> Path:
    """Where a path leads through any links. The file need not exist."""
    target = Path(os.path.realpath(path))
    if any(each.is_symlink() for each in (target, *target.parents)):
        raise InputError(f"{path} is a link that leads back to itself.")
    return target


def check_writable(path: PathLike) -> None:
    """Refuse a path that `replacing` could not write, before any work is done for it."""
    target = Path(path)
    folder = real_path(path).parent
    if target.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if target.exists() and not target.is_file():
        return
    if not folder.is_dir():
        raise InputError(f"{path} cannot be written: its folder does not exist.")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{path} cannot be written: its folder is read-only.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{path} cannot be written: it is read-only.")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only if the block ends without an error."""
    name, target = os.fspath(path), Path(path)
    if target.exists() and not target.is_file():  # A pipe or a device cannot be replaced.
        with _naming(name), target.open("wb") as stream:
            yield stream
        return

    target = real_path(path)
    draft = _Draft(_beside(target), target, name)
    try:
        with _naming(name, draft.path), _created(draft.path, like=target) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with together() as drafts:
            drafts.append(draft)
    except BaseException:
        with suppress(OSError):
            draft.path.unlink()
        raise


@contextmanager
def together() -> Iterator[list[_Draft]]:
    """Hold back what `replacing` writes in the block, so that all files are replaced or none."""
    if (drafts := _waiting.get()) is not None:
        yield drafts
        return
    drafts = []
    token = _waiting.set(drafts)
    try:
        yield drafts
        _swap(drafts)
    finally:
        _waiting.reset(token)
        _remove(draft.path for draft in drafts)


@contextmanager
def _naming(name: str, draft: Path | None = None) -> Iterator[None]:
    """Make an error name the output. That of a full disk names no file, and others the draft."""
    try:
        yield
    except OSError as error:
        is_unnamed = error.filename is None and error.errno in NO_ROOM
        if is_unnamed or (draft is not None and str(error.filename) == str(draft)):
            error.filename = name
        raise


def _beside(target: Path) -> Path:
    return target.with_name(f".ordinate-{secrets.token_hex(6)}.tmp")


@contextmanager
def _created(draft: Path, like: Path) -> Iterator[BinaryIO]:
    """Private from the start, because whoever has opened a file can read what comes later."""
    exists = like.exists()
    mode = like.stat().st_mode & 0o600 if exists else 0o666
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        if exists:
            with suppress(OSError):  # Some file systems have no permissions.
                _copy_access(like, draft)
        yield stream


def _copy_access(target: Path, draft: Path) -> None:
    old = target.stat()
    if sys.platform != "win32":
        for owner in -1, old.st_uid:  # Only root can give a file away.
            with suppress(OSError):
                os.chown(draft, owner, old.st_gid)
        if draft.stat().st_gid != old.st_gid:  # Its group's rights would go to other people.
            return
    if sys.platform == "linux":
        access_list = "system.posix_acl_access"
        with suppress(OSError):  # The folder may have handed one down.
            os.removexattr(draft, access_list)
        with suppress(OSError):
            os.setxattr(draft, access_list, os.getxattr(target, access_list))
    shutil.copymode(target, draft)


def _swap(drafts: list[_Draft]) -> None:
    """A later file may be locked, as by Excel, so the earlier ones are kept until all are done."""
    kept = {draft: _beside(draft.target) for draft in drafts[:-1]}
    try:
        for draft in drafts:
            if draft in kept and draft.target.exists():
                _keep(draft.target, kept[draft])
            with _naming(draft.name, draft.path):
                draft.path.replace(draft.target)
    except BaseException:
        for draft, old in kept.items() if drafts[-1].path.exists() else ():
            if old.exists():
                old.replace(draft.target)
            elif not draft.path.exists():
                draft.target.unlink(missing_ok=True)
        _remove(kept.values())  # Not in `finally`: a file that could not be put back must stay.
        raise
    _remove(kept.values())


def _keep(target: Path, old: Path) -> None:
    try:
        old.hardlink_to(target)
    except OSError:  # Not every file system has links.
        target.rename(old)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
