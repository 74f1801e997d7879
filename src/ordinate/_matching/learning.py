"""The probability that each candidate is a match, learnt by expectation-maximisation."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._matching.comparison import GAP, SAME, Pairs, compare
from ordinate._matching.evidence import Evidence, tally
from ordinate._matching.likeness import tempered
from ordinate._matching.records import Records

_RANDOM_PAIRS = 8000
_ROUNDS = 10
_FIRST_RATE = 0.3  # Matches for each record.
_STANDING_OUT = 0.15  # If more of the records have a clear favourite, that is no chance.
_POOR = 4  # Log odds.


@dataclass
class Side:
    """One list's part in the pairs. A share is `matched`, and each of those has `further` ones."""

    members: Ints
    n: int
    matched: float = _FIRST_RATE
    further: float = 0.05

    def factors(self, odds: Floats, n_matches: float) -> Floats:
        """By how much each pair's odds change, for the other pairs that its record is in."""
        second = min(1, self.further * self.n / n_matches)
        claims = np.log1p(np.minimum(odds, 1e12) * second)
        is_free = np.exp(claims - np.bincount(self.members, claims, self.n)[self.members])
        return 1 / (is_free * (1 - self.matched) + (1 - is_free).clip(0) / second)

    def update(self, probability: Floats) -> None:
        first = np.minimum(np.bincount(self.members, probability), 1).sum()
        self.matched = min(first / (self.n + 2), 0.9)
        self.further = (2 * (probability.sum() - first) + 0.2) / (first + 10)

    def shares(self, scores: Floats) -> Floats:
        """Each pair's part in the likelihood of all those that its record is in."""
        best = np.full(self.n, -np.inf)
        np.maximum.at(best, self.members, scores)
        ratios = np.exp(scores - best[self.members])
        return ratios / np.bincount(self.members, ratios)[self.members]


class Learner:
    """Gives the `pairs` of candidates their `log_odds`. For one list, `new` is `known`."""

    def __init__(self, new: Records, known: Records, n_jobs: int | None) -> None:
        self._new, self._known, self._is_one = new, known, new is known
        i, j = known.candidates(new, n_jobs)
        self.n_new = len(new)
        self.pairs = pairs = compare(new, i, known, j, n_jobs)
        self.log_odds = np.zeros(len(pairs.i))
        if not len(pairs.i):
            return
        n_pairs = len(new) * len(known)
        drawn = np.random.default_rng(0).choice(n_pairs, min(n_pairs, _RANDOM_PAIRS), replace=False)
        i, j = np.divmod(np.sort(drawn), len(known))
        is_other = ~np.isin(i * len(known) + j, pairs.i * len(known) + pairs.j)
        is_other &= (i != j) | (not self._is_one)
        others = compare(new, i[is_other], known, j[is_other], n_jobs)
        self._step = n_pairs / len(drawn)
        self._others = tally(others, np.full(len(others.i), self._step))
        self._sides = Side(pairs.i, len(new)), Side(pairs.j, len(known))
        self._learn()

    def odds_of(self, pairs: Pairs) -> Floats:
        """The log odds of further pairs of one list."""
        order = np.argsort(self._scores)
        scores = self.evidence.scores(pairs)[0]
        return scores + np.interp(
            scores, self._scores[order], (self.log_odds - self._scores)[order]
        )

    def are_telling(self) -> Bools:
        """Whether each record of one list says enough for a copy of it to be the same thing."""
        records = self._known
        is_filled = np.array(records.cells) >= 0
        is_telling = is_filled[is_filled.mean(axis=1) > 0.5].all(axis=0) & is_filled.any(axis=0)
        rest = np.flatnonzero(~is_telling & (np.bincount(records.record) > 1))
        rarity = compare(records, rest, records, rest, 1).rarity
        is_telling[rest] = np.sum(rarity, 0, where=is_filled[:, rest]) > np.log(len(records))
        return is_telling

    def _evidence(self, matches: Floats, suspects: Floats, copies: float) -> Evidence:
        others = self._others + tally(self.pairs, 1 - suspects)
        return Evidence.of(tally(self.pairs, matches), others, self._step, copies)

    def _learn(self) -> None:
        pairs, (rows, columns) = self.pairs, self._sides
        is_filled = pairs.agreement < GAP
        suspects = 0.9 * (np.sum(pairs.agreement, 0, where=is_filled) >= 70 * is_filled.sum(axis=0))
        copies, n_matches = 0.1 * (not self._is_one), _FIRST_RATE * rows.n
        scores = self._evidence(0 * suspects, suspects, copies).scores(pairs)[0]
        shares, matches = rows.shares(scores) * columns.shares(scores), self._favourites(scores)
        probability, for_column = np.maximum(suspects, matches), np.ones(len(scores))
        for round_ in range(_ROUNDS):
            # Pairs that have no rival would confirm themselves if they counted as chance.
            self.evidence = self._evidence(matches, 1 - (1 - probability) * (1 - shares), copies)
            self._scores, as_copy = self.evidence.scores(pairs)
            shares = rows.shares(self._scores) * columns.shares(self._scores)
            if not round_:
                mean, spread = self.evidence.expected(pairs)
            prior = np.log(n_matches / (rows.n * columns.n))
            self.log_odds = self._scores + prior
            if len(pairs.agreement) > 1:
                self.log_odds = tempered(self.log_odds, shares, mean + prior, spread)
            if not self._is_one:
                odds = np.exp(self.log_odds.clip(-50, 50))
                for _ in range(2):
                    for_row = rows.factors(odds * for_column, n_matches)
                    for_column = columns.factors(odds * for_row, n_matches)
                self.log_odds += np.log(for_row * for_column)
            before, probability = probability, expit(self.log_odds)
            n_matches = probability.sum() + 0.5
            if round_ > 1 and np.abs(probability - before).sum() < 0.002 * n_matches:
                break
            if not self._is_one:
                rows.update(probability)
                columns.update(probability)
                copies = (probability @ as_copy + 0.2) / (n_matches + 2)
            # Only pairs without rivals teach, or groups of like records would pass for matches.
            matches = probability * (1 - as_copy) * shares / (1 + self._is_one)

    def _favourites(self, scores: Floats) -> Floats:
        """1 for each pair that is far ahead of its rivals, if such pairs are many and agree poorly.

        Two shops' names for a product agree less than matches usually do, so learning starts here.
        """
        pairs, found = self.pairs, np.zeros(len(scores))
        agreement = pairs.agreement[max(range(len(pairs.agreement)), key=self._variety)]
        by_name = _far_ahead(pairs.i, np.where(agreement > SAME, 0, agreement))
        ahead = np.intersect1d(_far_ahead(pairs.i, scores), by_name)
        is_many = len(ahead) > _STANDING_OUT * min(len(self._new), len(self._known))
        found[ahead] = is_many and np.median(scores[ahead]) < np.log(len(self._known)) + _POOR
        return found

    def _variety(self, f: int) -> tuple[float, float]:
        """The field that names a record is mostly different, and has more words than a code."""
        fields = self._new.fields[f], self._known.fields[f]
        share = min(len(field.keys) / len(field.cell) for field in fields)
        return min(share, 0.8), min(len(field.words.keys) / len(field.cell) for field in fields)


def _far_ahead(members: Ints, values: Floats) -> Ints:
    """The pairs that lead their record's others by more than chance would make them."""
    order, first = np.lexsort((-values, members)), np.flatnonzero(np.diff(members, prepend=-1))
    first = first[np.diff(first, append=len(values)) > 2]
    if len(first) < 30:
        return first[:0]
    best, second, third = (values[order[first + k]] for k in range(3))
    # By chance, the first lead is about twice the second.
    return order[first[best - second > 2.0 * np.quantile(second - third, 0.9)]]
