"""Several indices at once: on one map with `score`, or on every map of a search."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from ordinate._core.errors import InputError, listing, warn
from ordinate.indices import (
    _cordillera,
    _correlation,
    _distances,
    _faithfulness,
    _fidelity,
    _manifoldness,
    _mine,
    _scagnostics,
    _shepardness,
)
from ordinate.indices._configuration import Configuration, UndefinedIndexError
from ordinate.indices._dissimilarities import Dissimilarities
from ordinate.indices._options import check_options, finite_result, plain

Structure = str | Callable[..., float]
Params = Mapping[str, Mapping[str, Any]]

_INDICES: dict[str, Callable[..., float]] = {
    index.__name__: index
    for index in (
        _cordillera.clusteredness,
        _cordillera.regularity,
        _correlation.linearity,
        _correlation.dependence,
        _manifoldness.manifoldness,
        _mine.association,
        _mine.nonmonotonicity,
        _mine.functionality,
        _mine.complexity,
        _faithfulness.faithfulness,
        _fidelity.fidelity,
        _distances.hierarchy,
        _distances.inequality,
        _shepardness.shepardness,
        _scagnostics.outlying,
        _scagnostics.convexity,
        _scagnostics.skinniness,
        _scagnostics.stringiness,
        _scagnostics.sparsity,
        _scagnostics.clumpiness,
        _scagnostics.striatedness,
    )
}
INDEX_NAMES = tuple(_INDICES)
# Those that compare a map with its dissimilarities. A fitted model also serves shepardness.
_NEED_DATA = ("faithfulness", "fidelity")
USE_DATA = frozenset({*_NEED_DATA, "shepardness"})

# Fitted maps lie on principal axes, where plain linearity is always 0.
_SEARCH_DEFAULTS = {"linearity": {"rotate": True}}


def score(
    X: Any,
    names: str | Iterable[str] | None = None,
    *,
    dissimilarities: Any = None,
    model: Any = None,
    params: Params | None = None,
    data: Any = None,
    metric: str | Callable[..., float] = "auto",
    metric_params: Mapping[str, Any] | None = None,
    prepare: Any = None,
) -> dict[str, float]:
    """Compute several indices of one map, doing the work that they have in common once.

    Parameters
    ----------
    X : array or DataFrame of shape (n, n_components)
    names : str or list of str, optional
        By default, every index that the arguments allow. One that has no value on this map is
        then left out with a warning, whereas one asked for by name raises an `InputError`.
    dissimilarities : array of shape (n, n) or (n(n − 1)/2,), optional
        For `faithfulness`, `fidelity` and `shepardness`. NaN marks a missing pair.
    model : fitted model, optional
        For `shepardness`, which prefers it to `dissimilarities`.
    params : dict, optional
        Maps the name of an index to its keyword arguments.
    data : what was mapped, optional
        In place of `dissimilarities`, with its objects in the order of `X`. It may be of any size,
        since its pairs are never all held.
    metric, metric_params, prepare
        How `data` is measured, as in a model.

    Returns
    -------
    dict
        For each name, the value that the function of that name gives.
    """
    configuration = Configuration(X)
    if data is not None:
        # The metrics bring pandas and scikit-learn, which the other indices do without.
        from ordinate.indices._row_by_row import dissimilarities_of

        if dissimilarities is not None:
            raise InputError("Give either data or dissimilarities, not both.")
        dissimilarities = dissimilarities_of(data, metric, metric_params, prepare)
    data = None if dissimilarities is None else Dissimilarities.of(dissimilarities, configuration)
    if names is None:
        lacking = () if data is not None else USE_DATA if model is None else _NEED_DATA
        chosen = [name for name in INDEX_NAMES if name not in lacking or name in _keys(params)]
    else:
        chosen = [names] if isinstance(names, str) else list(names)
    for name in chosen:
        _check_name(name)
    params = _checked_params({name: name for name in chosen}, params, data)

    values: dict[str, float] = {}
    undefined: dict[str, list[str]] = {}
    for name in params:
        try:
            values[name] = _compute(name, configuration, params[name], data, model)
        except UndefinedIndexError as error:
            if names is not None:
                raise UndefinedIndexError(f"{name}: {error}") from None
            undefined.setdefault(str(error), []).append(name)
    for reason, left_out in undefined.items():
        warn(f"Left out {listing(left_out, len(left_out))}. {reason}")
    return values


class Scorer:
    """Scores the maps of a search. It can be pickled, and called from several threads.

    `structures` maps a label to the name of an index or to a function of the coordinates, and
    `params` maps a label to keyword arguments.
    """

    def __init__(
        self, structures: Mapping[str, Structure], params: Params | None, dissimilarities: Any
    ) -> None:
        self.structures = dict(structures)
        names = {label: name for label, name in structures.items() if not callable(name)}
        for name in names.values():
            _check_name(name)
        self._data = None
        if dissimilarities is not None and USE_DATA & set(names.values()):
            is_wrapped = isinstance(dissimilarities, Dissimilarities)
            self._data = dissimilarities if is_wrapped else Dissimilarities(dissimilarities)
        self.params = _checked_params(self.structures, params, self._data)
        for label, name in names.items():
            self.params[label] = _SEARCH_DEFAULTS.get(name, {}) | self.params[label]
            if name == "faithfulness" and self._data is not None:
                size = self.params[label].get("n_neighbors", _faithfulness.DEFAULT_NEIGHBORS)
                self._data.shared(_faithfulness.neighborhoods, int(size))
            if name == "fidelity" and self._data is not None:
                self._data.shared(_fidelity.probe_ranks)

    def freeze(self, X: Any) -> dict[str, dict[str, Any]]:
        """Fix the defaults that depend on the data from this map, and return all parameters.

        They are plain enough for JSON, except for any functions or objects that the user gave.
        """
        configuration = Configuration(X)
        for label, structure in self.structures.items():
            if structure in ("clusteredness", "regularity"):
                self.params[label] |= _cordillera.data_defaults(configuration, self.params[label])
        return {
            label: {name: plain(value) for name, value in params.items()}
            for label, params in self.params.items()
        }

    def __call__(self, X: Any, model: Any = None) -> dict[str, float]:
        """The value of each structure. One that has none on this map raises an `InputError`."""
        configuration = Configuration(X)
        values = {}
        for label, structure in self.structures.items():
            params = self.params[label]
            if callable(structure):
                result = structure(configuration.points.copy(), **params)
                values[label] = finite_result(f"The structure {label!r}", result)
                continue
            try:
                values[label] = _compute(structure, configuration, params, self._data, model)
            except UndefinedIndexError as error:
                raise UndefinedIndexError(f"{label}: {error}") from None
        return values


def _compute(
    name: str,
    configuration: Configuration,
    params: Mapping[str, Any],
    data: Dissimilarities | None,
    model: Any,
) -> float:
    inputs = [data, model] if name == "shepardness" else [data] if name in _NEED_DATA else []
    return _INDICES[name](configuration, *inputs, **params)


def _check_name(name: Any) -> None:
    if not isinstance(name, str) or name not in _INDICES:
        close = get_close_matches(str(name).lower(), INDEX_NAMES, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"There are {listing(_INDICES, 99)}."
        raise InputError(f"There is no index {name!r}. {hint}")


def _keys(params: Params | None) -> list[str]:
    if params is not None and not isinstance(params, Mapping):
        raise InputError(f"The indices' parameters must be a dict of dicts, not {params!r}.")
    return list(params or ())


def _checked_params(
    structures: Mapping[str, Structure], params: Params | None, data: Dissimilarities | None
) -> dict[str, dict[str, Any]]:
    """The keyword arguments for every label, empty where none were given."""
    if unused := [label for label in _keys(params) if label not in structures]:
        raise InputError(
            f"There are parameters for {listing(unused)}, but the indices are "
            f"{listing(structures, len(structures))}."
        )
    checked = {}
    for label, structure in structures.items():
        given = (params or {}).get(label, {})
        if not isinstance(given, Mapping):
            raise InputError(f"The parameters of {label} must be a dict, not {given!r}.")
        if callable(structure):
            _check_call(label, structure, given)
        elif structure in _NEED_DATA and data is None:
            raise InputError(f"{structure} needs the dissimilarities that the map was made from.")
        else:
            check_options(_INDICES[structure], given)
        checked[label] = dict(given)
    return checked


def _check_call(label: str, function: Callable[..., float], params: Mapping[str, Any]) -> None:
    try:
        inspect.signature(function).bind(None, **params)
    except ValueError:
        pass  # A compiled function may have no signature to check.
    except TypeError as error:
        raise InputError(
            f"The structure {label!r} cannot be called with a map and its parameters: {error}."
        ) from None
