"""What it takes to make the same map again."""

import platform
import re
from importlib.metadata import version
from typing import Any, NamedTuple

from ordinate._core.version import __version__
from ordinate._fitting.model import Model
from ordinate._report.blocks import TextTable, text
from ordinate._report.source import Origin
from ordinate.diagnostics._fit import Fit

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "rapidfuzz")


class Reproduction(NamedTuple):
    code: str
    is_unseeded: bool
    parameters: TextTable
    versions: str


def build(fit: Fit, origin: Origin) -> Reproduction:
    as_fitted = fit.model if isinstance(fit.mapper, Model) else fit.mapper
    as_fitted = getattr(as_fitted, "original", as_fitted)  # Of a map shown with placed objects.
    params = as_fitted.get_params()
    rows = [[name, _shown(value)] for name, value in sorted(params.items(), key=_outermost_first)]
    if fit.search is not None:
        used = ("best_params_", "space_", "weights_", "structure_params_")
        rows += [[name, _shown(getattr(fit.search, name))] for name in used]
    versions = [
        f"ordinate {__version__}",
        f"Python {platform.python_version()} on {platform.system()} {platform.machine()}",
        *(f"{name} {version(name)}" for name in _LIBRARIES),
    ]
    table = TextTable(["Parameter", "Value"], rows, [False, False])
    return Reproduction(origin.python(as_fitted), _is_unseeded(fit), table, ", ".join(versions))


def _outermost_first(item: tuple[str, Any]) -> tuple[int, str]:
    return item[0].count("__"), item[0]


def _shown(value: Any) -> str:
    if hasattr(value, "get_params"):  # Its parameters have rows of their own.
        return type(value).__name__
    return text(_without_addresses(repr(value)))


def _without_addresses(code: str) -> str:
    """Where a function lay in memory differs from run to run, and helps nobody."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", code)


def _is_unseeded(fit: Fit) -> bool:
    """Whether the fit drew random numbers that cannot be drawn again."""
    if fit.is_sample:
        return fit.mapper.get_params()["random_state"] is None
    init = getattr(fit.estimator, "init", None)
    has_random_start = getattr(fit.estimator, "n_init", 1) > 1 or (
        isinstance(init, str) and init == "random"
    )
    drawer = fit.search or (fit.estimator if has_random_start else None)
    return drawer is not None and drawer.random_state is None
