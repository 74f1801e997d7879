"""An encoder that has learnt the groups and words of new objects, and reads old ones as before."""

from dataclasses import replace
from typing import Any

import numpy as np

from ordinate._inputs.columns import Cells
from ordinate._inputs.objects import as_pandas
from ordinate._metrics.coding import TextCoding
from ordinate._metrics.encoder import Encoder


def widened(encoder: Encoder, X: Any, n_before: int) -> Encoder:
    """Without it, all unseen groups would stay one group for good, and new words say nothing."""
    if encoder.vocabulary is not None:
        texts = replace(encoder, vocabulary=None)(X).items.tolist()
        return replace(encoder, vocabulary=encoder.vocabulary.widened(texts, n_before))
    if encoder.codings is None:
        return encoder
    columns, codings = list(encoder.columns), list(encoder.codings)
    for k, (_, raw) in enumerate(encoder.features_in(as_pandas(X)).items()):
        column, coding, cells = encoder.features[k], codings[k], Cells(raw)
        if isinstance(coding, TextCoding):
            wider = coding.vocabulary.widened(cells.text.to_pylist(), n_before)
            codings[k] = coding._replace(vocabulary=wider)
        elif column.role == "group":
            unseen = sorted(set(cells.words) - set(column.levels))
            first = float(np.nanmax([-1, *column.levels.values()])) + 1
            more = {word: first + at for at, word in enumerate(unseen)}
            columns[encoder.used[k]] = replace(column, levels=column.levels | more)
    return replace(encoder, columns=columns, codings=codings)
