"""Word vectors as word2vec, fastText and GloVe write them. Any run of characters is a word."""

import re
from collections.abc import Iterator
from statistics import mode

import numpy as np

from ordinate._core.errors import InputError
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.objects import Objects
from ordinate.io._layouts.arrays import as_features
from ordinate.io._limits import check_objects
from ordinate.io._request import Request
from ordinate.io._source import by_library
from ordinate.io._text import Lines

_COUNTS = re.compile(r"([0-9]{1,18}) ([0-9]{1,9}) *")


def are_vectors(head: list[str], name: str) -> bool:
    """GloVe has no line of counts, and would be a table but for words like `"` and `#`."""
    widths = [len(re.findall(r"[ \t]+", line.rstrip())) for line in head if line]
    if counts := _COUNTS.fullmatch(head[0]):
        width, usual = int(counts[2]), mode(widths[1:] or [0])
        lacks_words = usual == width - 1 > 1  # This is refused, and not taken for a header.
        return usual == width != 1 or lacks_words or name.endswith((".vec", ".vec.gz"))
    is_marked = "glove" in name.lower() or any(re.match(r'" -?[\d.]+ ', line) for line in head)
    return is_marked and min(widths) == max(widths) >= 25


def read_vectors(lines: Lines, request: Request) -> Iterator[Dataset]:
    if counts := _COUNTS.fullmatch(lines.peek(1)[0]):
        check_objects(int(counts[1]))
        next(iter(lines))
    for batch in lines.batches():
        words: list[str] = []
        with by_library(lambda: f"Line {lines.number} is not a word and its values"):
            values = np.loadtxt(_after_words(batch, words), comments=None, ndmin=2)
        if counts and values.shape[1] != (width := int(counts[2])):
            raise InputError(f"Its first line promises a word and {width:,} values on each line.")
        if counts and not request.streaming and len(words) != (n := int(counts[1])):
            request.note(f"Its first line promises {n:,} words, and {len(words):,} follow.")
        yield as_features(Objects(values, words), request)


def _after_words(lines: Iterator[str], words: list[str]) -> Iterator[str]:
    for word, _, rest in (line.replace("\t", " ").partition(" ") for line in lines if line.strip()):
        if not rest.strip():
            raise InputError(f"The word {word[:60]!r} has no values.")
        words.append(word)
        yield rest
