"""Sentences and documents as vectors: TF-IDF of their words, reduced by a truncated SVD."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError

_MOST_WORDS = 30_000
_MOST_TO_LEARN = 50_000  # Texts. More would hardly move the axes.
_COMMON = 0.5  # A word in more than this share of the texts tells little.
# Chinese, Japanese and Thai have no spaces, so each pair of their characters counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0981-\u0dff"  # Accents, and the vowels of Indic scripts.
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}]){{2,}}")
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")


def words_in(text: str) -> list[str]:
    text = text.casefold()
    return _WORD.findall(text) + ([] if text.isascii() else _PAIR.findall(text))


def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS


@saved("vocabulary")
@dataclass(frozen=True)
class Vocabulary:
    """The `words` of the training texts, their weights, and a row of `axes` for each."""

    words: list[str]
    idf: Floats
    axes: Floats

    @classmethod
    def of(cls, texts: Sequence[str], n_axes: int) -> Self:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.utils.extmath import randomized_svd

        texts = sorted(set(texts))  # So that neither their order nor repeats matter.
        texts = texts[:: 1 + len(texts) // _MOST_TO_LEARN]
        if not any(map(words_in, texts)):
            raise InputError("The texts hold no words. For codes, use the metric 'levenshtein'.")
        counter = CountVectorizer(analyzer=words_in, binary=True)
        found = np.asarray(counter.fit_transform(texts).sum(axis=0)).ravel()
        words = counter.get_feature_names_out()
        is_telling = ~np.isin(words, list(_stop_words()))
        is_telling &= found <= max(10, _COMMON * len(texts))
        kept = np.argsort(-found, kind="stable")
        kept = np.sort((kept[is_telling[kept]] if is_telling.any() else kept)[:_MOST_WORDS])
        idf = 1 + np.log((1 + len(texts)) / (1 + found[kept]))
        weighted = cls(words[kept].tolist(), idf, np.empty(0)).weighted(texts)
        axes = randomized_svd(weighted, min(n_axes, *weighted.shape), n_iter=4, random_state=0)[2]
        return cls(words[kept].tolist(), idf, np.ascontiguousarray(axes.T, np.float32))

    def widened(self, texts: Sequence[str], n_before: int) -> Self:
        """With the new words of these texts, which follow `n_before` others. Old texts stay put.

        Each word gets a random direction, which is nearly at right angles to all others, and is as
        long as the row of an old word that is as rare.
        """
        found = Counter(word for text in set(texts) for word in set(words_in(text)))
        known, most = set(self.words) | _stop_words(), max(10, _COMMON * len(texts))
        words = [word for word in sorted(found) if word not in known and found[word] <= most]
        words.sort(key=found.__getitem__, reverse=True)
        words = sorted(words[: max(0, _MOST_WORDS - len(self.words))])
        counts = np.array([found[word] for word in words])
        idf, order = 1 + np.log((1 + n_before + len(texts)) / (1 + counts)), np.argsort(self.idf)
        axes = np.random.default_rng(len(self.words)).normal(size=(len(words), self.axes.shape[1]))
        lengths = np.interp(idf, self.idf[order], np.linalg.norm(self.axes[order], axis=1))
        axes *= (lengths / np.linalg.norm(axes, axis=1))[:, None]
        axes = np.vstack([self.axes, axes], dtype=np.float32)
        return replace(self, words=self.words + words, idf=np.append(self.idf, idf), axes=axes)

    @cached_property
    def _counter(self) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(analyzer=words_in, vocabulary=self.words, dtype=np.float32).fit([])

    def weighted(self, texts: Sequence[str]) -> Any:
        """Sparse rows of length 1, of (1 + log count) × idf."""
        from sklearn.preprocessing import normalize

        rows = sparse.csr_array(self._counter.transform(texts))
        rows.data = (1 + np.log(rows.data)) * self.idf[rows.indices].astype(np.float32)
        return normalize(rows)

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Rows of length 1. A text with no known word is as far from all others as can be."""
        vectors = np.zeros((len(texts), self.axes.shape[1] + 1), np.float32)
        if len(texts):
            vectors[:, :-1] = self.weighted(texts) @ self.axes
        vectors[:, -1] = np.abs(vectors).max(axis=1) < 1e-6
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
