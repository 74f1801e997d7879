"""Opening a saved map."""

from collections.abc import Callable
from typing import Any

from ordinate._core.archive import read_archive
from ordinate._core.errors import InputError
from ordinate._core.files import PathLike
from ordinate._fitting.model import Model
from ordinate._scaling import LandmarkMDS
from ordinate._search import STOPS

Loaded = Model | STOPS | LandmarkMDS


def load(path: PathLike, *, metric: Callable[..., float] | None = None) -> Loaded:
    """Open a map written by `save`, or by `--save` on the command line.

    The file holds no code, and opening it runs none. If the map's metric was a function, pass it
    again as `metric`.
    """
    return load_with_notes(path, metric)[0]


def load_with_notes(
    path: PathLike, metric: Callable[..., float] | None = None
) -> tuple[Loaded, dict[str, Any] | None]:
    """The map, and what the command line saved beside it about its input."""
    estimator, notes = read_archive(path, metric)
    if not isinstance(estimator, Loaded) or not hasattr(estimator, "embedding_"):
        raise InputError(f"{str(path)!r} does not hold a fitted map.")
    return estimator, notes
