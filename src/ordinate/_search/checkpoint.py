"""The finished trials of a search on disk, so that a search that is killed can resume."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from ordinate._core.archive import read_archive, write_archive
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike
from ordinate._core.migration import ANY
from ordinate._core.triangle import row_chunks
from ordinate._fitting.model import Model
from ordinate._pairs.pairs import Pairs
from ordinate._search.trial import Trial

_CHANGED = "changed parameters"


@saved("checkpoint")
@dataclass(frozen=True)
class Checkpoint:
    """`identity` describes all that the trials depend on, so that none is reused wrongly."""

    identity: dict[str, Any]
    seed: int
    trials: list[Trial]

    def write(self, path: PathLike, trials: Iterable[Trial]) -> None:
        write_archive(path, replace(self, trials=[_savable(trial) for trial in trials]))


def _savable(trial: Trial) -> Trial:
    """An estimator or a reference may hold code, which cannot be saved."""
    return replace(trial, model=None, reference=None)


def open_checkpoint(
    path: PathLike, identity: dict[str, Any], seed: int, pairs: Pairs | None
) -> Checkpoint:
    """The checkpoint at `path`, which is created if it does not exist."""
    identity = json.loads(json.dumps(identity, default=_describe))
    if not Path(path).exists():
        fresh = Checkpoint(identity, seed, [])
        fresh.write(path, [])
        return fresh
    found = read_archive(path)[0]
    if not isinstance(found, Checkpoint):
        raise InputError(f"{str(path)!r} is not the checkpoint of a search. Choose another file.")
    if not found.trials:  # There is nothing that could be reused wrongly.
        return Checkpoint(identity, seed, [])
    changed = [key for key, old in found.identity.items() if _differs(old, identity.get(key))]
    if changed and "objects" in identity and pairs and _is_another_sample(found, identity, pairs):
        changed = [key for key in changed if key not in ("data", "weights")]
    if changed:
        raise InputError(
            f"The checkpoint {str(path)!r} belongs to another search: it differs in "
            f"{listing(changed)}. Choose another file, or delete this one to start afresh."
        )
    return replace(found, identity=identity)


def _is_another_sample(found: Checkpoint, identity: dict[str, Any], pairs: Pairs) -> bool:
    """Whether its trials fitted other pairs of the same objects, as another index proposes them.

    "data" holds the values, their unit, any constraints, and the partners.
    """
    layout = next((trial.layout for trial in found.trials if trial.layout), None)
    if layout is None or layout.sample.ends is None or len(layout.coordinates) != pairs.n:
        return False
    (i, j), kept = layout.sample.ends, layout.sample.values * layout.placer.unit
    now = [pairs.between(i[run], j[run]).diagonal() for run in row_chunks(len(i), 1, 64)]
    is_same = np.allclose(np.concatenate(now) * pairs.unit, kept, 1e-5, 0)
    return is_same and found.identity["data"][2:-1] == identity["data"][2:-1]


def objects_in(path: PathLike) -> int | None:
    """How many objects the trials at `path` have mapped, if there are any."""
    found = read_archive(path)[0] if Path(path).exists() else None
    trials = found.trials if isinstance(found, Checkpoint) else []
    return next((len(trial.embedding) for trial in trials if trial.embedding is not None), None)


def _differs(old: Any, new: Any) -> bool:
    if old == ANY:
        return False
    if (
        isinstance(new, str)
        and new == "auto"
        and old in ("euclidean", "levenshtein", "precomputed")
    ):
        return False  # If it chose another metric, the data differ.
    if isinstance(old, dict) and isinstance(new, dict) and "estimator" in old:
        # A parameter that is newer than the file makes another estimator only if it is used.
        # What `prepare` does is part of the data, which are compared too.
        is_used = any(name not in (*old, "prepare") for name in new.get(_CHANGED, ()))
        return is_used or any(_differs(old[key], new.get(key)) for key in old.keys() - {_CHANGED})
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return any(map(_differs, old, new))
    return json.dumps(old, sort_keys=True) != json.dumps(new, sort_keys=True)  # NaN equals NaN.


def _describe(value: Any) -> Any:
    """What JSON lacks, in a form that is the same in every process."""
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "get_params") and not isinstance(value, type):
        params = value.get_params(deep=False).items()
        kept = {name: each for name, each in params if name not in ("n_jobs", "verbose")}
        usual = {name: each.default for name, each in signature(type(value)).parameters.items()}
        changed = [name for name, each in kept.items() if repr(each) != repr(usual.get(name))]
        if kept.get("solver", "") is None and isinstance(value, Model):
            kept["solver"] = "exact"  # Its trials are the same either way.
        return {"estimator": type(value).__name__, **kept, _CHANGED: changed}
    if hasattr(value, "toarray"):
        return [value.tocsr().data, value.tocsr().indices, value.tocsr().indptr]
    if hasattr(value, "__array__"):
        array = np.ascontiguousarray(value)
        content = repr(array.tolist()).encode() if array.dtype == object else array.data
        return hashlib.sha256(content).hexdigest()
    return getattr(value, "__name__", type(value).__name__)
