"""In a few sentences, which metric was chosen and what became of each column."""

from collections.abc import Iterable
from itertools import islice

import pandas as pd

from ordinate._core.errors import listing
from ordinate._inputs.columns import MEASURED
from ordinate._metrics.encoder import Encoder

_MOST_NAMED, _MOST_MENDED = 12, 4
_LONGEST = 22  # Letters of a name.


def described(encoder: Encoder, columns: pd.DataFrame | None, *, quoting: bool) -> list[str]:
    """`columns` is a map's `columns_`. Without `quoting`, no sentence holds a cell."""
    why = f", {encoder.reason}" if encoder.reason == "as asked" else f", since {encoder.reason}"
    sentences = [f"The metric is {encoder.metric}{why}."]
    if columns is None:
        return sentences
    used = columns.iloc[encoder.used].sort_values("share", ascending=False, kind="stable")
    sentences.append(_shaping(used, is_mixed=encoder.metric == "mixed"))
    aside, kept = dict[str, list[str]](), set(encoder.used)
    for column in (column for j, column in enumerate(encoder.columns) if j not in kept):
        reason = "metadata" if column.role in MEASURED else column.reason
        aside.setdefault(column.role if reason == "as asked" else reason, []).append(column.name)
    if aside:
        parts = (f"{listing(names, _MOST_NAMED)} ({reason})" for reason, names in aside.items())
        sentences.append(f"Set aside: {'; '.join(parts)}.")
    mended = dict[str, list[str]]()
    for column in (column for column in encoder.features if column.reason.endswith("for a gap")):
        mended.setdefault(column.reason if quoting else "", []).append(column.name)
    if mended and quoting:
        parts = (f"in {_few(names)}, {reason}" for reason, names in mended.items())
        more = "; …" * (len(mended) > _MOST_NAMED)
        sentences.append(f"Mended: {'; '.join(islice(parts, _MOST_NAMED))}{more}.")
    elif mended:
        sentences.append(f"Some cells of {_few(mended[''])} were taken for gaps.")
    return sentences


def _few(names: list[str]) -> str:
    return listing(_short(names)) if len(names) <= _MOST_MENDED else f"{len(names):,} columns"


def _short(names: Iterable[object]) -> list[str]:
    """A survey's columns are named by whole questions. They are cut, if that tells them apart."""
    whole = list(map(str, names))
    cut = [n if len(n) <= _LONGEST + 6 else f"{n[:_LONGEST].rsplit(' ', 1)[0]}…" for n in whole]
    return [c if cut.count(c) == 1 else name for name, c in zip(whole, cut, strict=True)]


def _shaping(used: pd.DataFrame, is_mixed: bool) -> str:
    """Of many columns, only those with the largest shares are named. Each role is said once."""
    named = used if len(used) <= _MOST_NAMED else used.iloc[: _MOST_NAMED if is_mixed else 3]
    roles = dict[str, list[str]]()
    for name, role, share in zip(_short(named.index), named["role"], named["share"], strict=True):
        roles.setdefault(role, []).append(f"{name!r} {share:.0%}")
    parts = (_lead(role, len(each)) * is_mixed + ", ".join(each) for role, each in roles.items())
    rest = len(used) - len(named)
    return f"Shaped by {'; '.join(parts)}{f' and {rest:,} more' * bool(rest)}."


def _lead(role: str, count: int) -> str:
    several = {"quantity": "quantities", "ordered": "ordered"}.get(role, f"{role}s")
    return f"the {role if count == 1 else several} "
