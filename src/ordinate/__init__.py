"""Multidimensional scaling: fit a map, tune its model, and place new objects on it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ordinate._core.errors import InputError, OrdinateWarning
from ordinate._core.version import __version__

if TYPE_CHECKING:
    from ordinate import diagnostics as diagnostics
    from ordinate import indices as indices
    from ordinate import io as io
    from ordinate import plot as plot
    from ordinate import prepare as prepare
    from ordinate._integrations import embed_anndata, explore
    from ordinate._loading import load
    from ordinate._matching import match
    from ordinate._models import (
        MDS,
        BoxCoxMDS,
        ClassicalMDS,
        CurvilinearMDS,
        ElasticScaling,
        IndividualMDS,
        Isomap,
        LocalMDS,
        PowerStress,
        RankMDS,
        Sammon,
        Unfolding,
    )
    from ordinate._report import write_report
    from ordinate._scaling import LandmarkMDS, fit_map
    from ordinate._search import STOPS

__all__ = [
    "MDS",
    "STOPS",
    "BoxCoxMDS",
    "ClassicalMDS",
    "CurvilinearMDS",
    "ElasticScaling",
    "IndividualMDS",
    "InputError",
    "Isomap",
    "LandmarkMDS",
    "LocalMDS",
    "OrdinateWarning",
    "PowerStress",
    "RankMDS",
    "Sammon",
    "Unfolding",
    "__version__",
    "embed_anndata",
    "explore",
    "fit_map",
    "load",
    "match",
    "write_report",
]

_HOMES = {
    "STOPS": "_search",
    "LandmarkMDS": "_scaling",
    "embed_anndata": "_integrations",
    "explore": "_integrations",
    "fit_map": "_scaling",
    "load": "_loading",
    "match": "_matching",
    "write_report": "_report",
}
_SUBMODULES = ("diagnostics", "indices", "io", "plot", "prepare")


if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> Any:
        # Importing on first use keeps `ordinate --help` from loading scikit-learn and Numba.
        if name in _SUBMODULES:
            return import_module(f"{__name__}.{name}")
        if name in __all__:
            return getattr(import_module(f"{__name__}.{_HOMES.get(name, '_models')}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBMODULES])
