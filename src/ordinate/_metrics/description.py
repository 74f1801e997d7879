"""In a few sentences, which metric was chosen and what became of each column."""

import pandas as pd

from ordinate._core.errors import listing
from ordinate._inputs.columns import MEASURED
from ordinate._metrics.encoder import Encoder

_MOST_NAMED = 12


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
    mended = [column for column in encoder.features if column.reason.endswith("for a gap")]
    if mended and quoting:
        parts = (f"in {column.name!r}, {column.reason}" for column in mended[:_MOST_NAMED])
        sentences.append(f"Mended: {'; '.join(parts)}{'; …' * (len(mended) > _MOST_NAMED)}.")
    elif mended:
        names = listing([column.name for column in mended], _MOST_NAMED)
        sentences.append(f"Some cells of {names} were taken for gaps.")
    return sentences


def _shaping(used: pd.DataFrame, is_mixed: bool) -> str:
    """Of many columns, only those with the largest shares are named."""
    named = used if len(used) <= _MOST_NAMED else used.iloc[: _MOST_NAMED if is_mixed else 3]
    parts = [
        f"{name!r} {share:.0%}" + f" ({role})" * (role != "quantity")
        for name, role, share in zip(named.index, named["role"], named["share"], strict=True)
    ]
    rest = len(used) - len(named)
    return f"Shaped by {', '.join(parts)}{f' and {rest:,} more' * bool(rest)}."
