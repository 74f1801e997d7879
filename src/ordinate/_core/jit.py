"""The one way in which the project compiles a function.

Numba retires a cached kernel only when the kernel's own file changes. Here it is also retired by a
change to any file that it imports, however indirectly. That needs Numba's cache classes, which are
not public, so `pyproject.toml` bounds its version.

A user's first command waits for the compiler. So a kernel takes its arrays from the caller where it
can, since each kind of `np.zeros` or `view` costs as much as a short kernel. A function that only
kernels call is a `register_jitable`, which needs no wrapper for Python.
"""

import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event

F = TypeVar("F", bound=Callable[..., Any])

# Lets sums be reordered into vector lanes. Unlike full fastmath, it keeps NaN and infinity.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}
# Parsing each file would slow every start. This reads absolute imports, the only kind in use.
_IMPORT = re.compile(r"\n *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*|.*))")

if numba.config.DISABLE_JIT:
    raise ImportError(
        "ordinate's kernels are vector code that runs only when compiled, and the environment has "
        "NUMBA_DISABLE_JIT set. Unset it."
    )


class _LabelledFiles(caching.IndexDataCacheFile):
    """Each file of machine code says what it was compiled for, and serves nothing else.

    Numba numbers these files from an index that it does not lock. Processes that compile a kernel
    for different types at once can take the same number, and leave the index on the wrong code.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (self._label(key), data))

    def load(self, key: Any) -> Any:
        label, data = super().load(key) or (None, None)
        return data if label == self._label(key) else None

    def is_empty(self) -> bool:
        return not self._load_index()

    def _label(self, key: Any) -> tuple[Any, ...]:
        return self._version, self._source_stamp, key


class _Cache(caching.FunctionCache):
    """A cache only saves time, so one that is damaged or full must not stop a fit."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _LabelledFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # It reads the index first.
            super().save_overload(signature, compiled)

    def holds_code(self) -> bool:
        with suppress(Exception):
            return not self._cache_file.is_empty()
        return False

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # A loss brings its own code with it, perhaps from a file that the kernel does not import.
        checksums = tuple(_checksum(cls.__module__) for cls in _classes_in(signature))
        return super()._index_key(signature, codegen), checksums


def kernel(function: F) -> F:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    return _compile(function, fastmath=False)


def fast_kernel(function: F) -> F:
    """A `kernel` whose floating-point sums may be reordered, so that they vectorise.

    A kernel that calls it gets a copy of its own, which may sum in another order. Left to choose,
    the linker would take that copy in a run from the cache, and the original in one that compiles.
    """
    return _compile(function, fastmath=_REORDER)


def _compile(function: F, fastmath: bool | set[str]) -> F:
    function.__qualname__ += f"_{_checksum(function.__module__):08x}"  # It names the cache's files.
    compile_ = numba.njit(
        nogil=True,
        error_model="numpy",
        fastmath=fastmath,
        forceinline=bool(fastmath),
        no_cfunc_wrapper=True,  # It lets a kernel be passed as a value, which none is.
    )
    dispatcher = compile_(function)
    with suppress(RuntimeError):  # Raised where no folder is writable: compile in each process.
        dispatcher._cache = _Cache(function)  # noqa: SLF001  As `enable_caching` does.
    return cast(F, dispatcher)


def is_compiled(function: Any) -> bool:
    """Whether a kernel that has one signature can run at once, from memory or from the disk."""
    on_disk = function._cache  # noqa: SLF001
    return bool(function.overloads) or (isinstance(on_disk, _Cache) and on_disk.holds_code())


def on_first_compilation(notify: Callable[[], None]) -> AbstractContextManager[Any]:
    """Call `notify` once if the block has to compile a kernel that is not on disk."""
    pending = [notify]

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            while pending:
                pending.pop()()

        def on_end(self, _: Any) -> None:
            pass

    return cast(AbstractContextManager[Any], event.install_listener("numba:compile", Listener()))


def _classes_in(arguments: Iterable[Any]) -> Iterator[type]:
    """The named tuples among these Numba types."""
    for each in arguments:
        if isinstance(each, numba.types.BaseNamedTuple):
            yield each.instance_class
        if isinstance(each, numba.types.BaseTuple):
            yield from _classes_in(each.types)


@cache
def _checksum(module: str) -> int:
    """Of the text of a module and of all that it imports from its package, wherever that lies."""
    package = module.partition(".")[0]
    home = Path(getattr(sys.modules[package], "__file__", None) or "")
    checksums, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) not in checksums:
            checksums[name], imported = _read_module(home, name)
            waiting += [each for each in imported if each.partition(".")[0] == package]
    return zlib.crc32(repr(sorted(checksums.items())).encode())


@cache
def _read_module(home: Path, module: str) -> tuple[int, list[str]]:
    """The checksum of a module's text, and what it imports. `home` is its top package's file."""
    path = home.parent.joinpath(*module.split(".")[1:])
    files = (path.with_suffix(".py"), path / "__init__.py") if "." in module else (home,)
    if (file := next(filter(Path.is_file, files), None)) is None:
        return 0, []
    text, imported = file.read_text("utf-8"), []
    for whole, source, names in _IMPORT.findall("\n" + text):
        imported.append(whole or source)
        if source and home.parent.joinpath(*source.split(".")[1:]).is_dir():
            # A name that is taken from a package may be one of its modules.
            imported += [f"{source}.{name}" for name in re.findall(r"\w+", names)]
    return zlib.crc32(text.encode()), imported
