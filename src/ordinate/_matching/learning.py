"""The probability that each candidate is a match, learnt by expectation-maximisation."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._matching.comparison import GAP, SAME, Compared, compare
from ordinate._matching.evidence import FieldWeights, tally
from ordinate._matching.likeness import ceiling, excess, overlaps
from ordinate._matching.records import Records

_RANDOM_PAIRS = 6000
_PROBES = 1000  # The most known records that are compared with the rest of their list.
_ROUNDS = 10
_FIRST_RATE = 0.3  # Matches for each record.
_MOST_MATCHED = 0.9  # Of a list. Nearer to 1, the last unmatched records would be forced together.
_ALIKE = 70  # Per cent agreement, from which two cells are taken for spellings of one value.
_STANDING_OUT = 0.15  # If more of the records have a clear favourite, that is no chance.
_POOR = 8  # Favourites with lower log odds than this agree less than matches usually do.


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
        self.matched = min(first / (self.n + 2), _MOST_MATCHED)
        self.further = (2 * (probability.sum() - first) + 0.2) / (first + 10)

    def shares(self, scores: Floats) -> Floats:
        """Each pair's part in the likelihood of all those that its record is in."""
        best = np.full(self.n, -np.inf)
        np.maximum.at(best, self.members, scores)
        ratios = np.exp(scores - best[self.members])
        return ratios / np.bincount(self.members, ratios)[self.members]


def pairs_within(known: Records, n_jobs: int | None) -> Compared | None:
    """Known records beside those most like them, which shows how alike different things are.

    None if the records have names: pairs that are alike may then well be duplicates.
    """
    if any(field.is_name for field in known.fields):
        return None
    i, j = known.candidates(known, min(len(known), _PROBES), n_jobs)
    return compare(known, i, known, j, n_jobs)


class Learner:
    """Gives the `pairs` of candidates their `log_odds`. For one list, `new` is `known`."""

    def __init__(
        self, new: Records, known: Records, n_jobs: int | None, within: Compared | None = None
    ) -> None:
        self._new, self._known, self._is_one, self._within = new, known, new is known, within
        i, j = known.candidates(new, len(new), n_jobs)
        self.n_new = len(new)
        self.pairs = pairs = compare(new, i, known, j, n_jobs)
        self.log_odds: Floats = np.zeros(len(pairs.i))
        if not len(pairs.i):
            return
        n_pairs = len(new) * len(known)
        drawn = np.random.default_rng(0).choice(n_pairs, min(n_pairs, _RANDOM_PAIRS), replace=False)
        i, j = np.divmod(np.sort(drawn), len(known))
        random = compare(new, i, known, j, n_jobs).take((i != j) | (not self._is_one))
        n_matches = len(drawn) / max(len(new), len(known))
        self._overlaps = overlaps(random.agreement[:, ~_look_alike(random)], n_matches)
        others = random.take(
            ~np.isin(random.i * len(known) + random.j, pairs.i * len(known) + pairs.j)
        )
        self._step = n_pairs / len(drawn)
        self._others = tally(others, np.full(len(others.i), self._step))
        self._sides = Side(pairs.i, len(new)), Side(pairs.j, len(known))
        self._excess: tuple[Floats, Floats] = np.zeros(1), np.zeros(1)
        self._learn()

    def odds_of(self, pairs: Compared) -> Floats:
        """The log odds of further pairs of one list."""
        log_odds = self._learnt.scores(pairs)[0] - self._counted_twice(pairs) + self._prior
        return self._tempered(log_odds, pairs)

    def _tempered(self, log_odds: Floats, pairs: Compared) -> Floats:
        """Lower the odds of pairs that disagree in some field, as mere look-alikes do."""
        disagrees = pairs.agreement.min(axis=0) < _ALIKE
        return log_odds - disagrees * np.interp(log_odds, *self._excess)

    def are_telling(self) -> Bools:
        """False for a repeated record with so many gaps that its copies may be other things."""
        records = self._known
        is_filled = np.array(records.cells) >= 0
        is_whole = is_filled[is_filled.mean(axis=1) > 0.5].all(axis=0) & is_filled.any(axis=0)
        is_telling = is_whole | (np.bincount(records.record) == 1)
        rest = np.flatnonzero(~is_telling)
        rarity = compare(records, rest, records, rest, 1).rarity
        is_telling[rest] = np.sum(rarity, 0, where=is_filled[:, rest]) > np.log(len(records))
        return is_telling

    def _counted_twice(self, pairs: Compared) -> Floats:
        return sum((each.of(pairs.agreement) for each in self._overlaps), np.zeros(len(pairs.i)))

    def _evidence(self, matches: Floats, suspects: Floats, copies: float) -> FieldWeights:
        others = self._others + tally(self.pairs, 1 - suspects)
        return FieldWeights.of(tally(self.pairs, matches), others, self._step, copies)

    def _learn(self) -> None:
        pairs, (rows, columns) = self.pairs, self._sides
        suspects, twice = 0.9 * _look_alike(pairs), self._counted_twice(pairs)
        n_matches = max(_FIRST_RATE * rows.n, pairs.is_copy.sum())
        copies = 0.0 if self._is_one else max(0.1, pairs.is_copy.sum() / (n_matches + 1))
        for side in self._sides:
            side.matched = min(max(_FIRST_RATE, pairs.is_copy.sum() / side.n), _MOST_MATCHED)
        scores = np.logaddexp(*self._evidence(0 * suspects, suspects, copies).scores(pairs)) - twice
        shares, matches = rows.shares(scores) * columns.shares(scores), self._favourites(scores)
        probability, for_column = np.maximum(suspects, matches), np.ones(len(scores))
        for round_ in range(_ROUNDS):
            # Pairs without a rival are kept out of u: once counted as chance, they would stay so.
            self._learnt = self._evidence(matches, 1 - (1 - probability) * (1 - shares), copies)
            retyped, copied = (each - twice for each in self._learnt.scores(pairs))
            scores = np.logaddexp(retyped, copied)
            shares = rows.shares(scores) * columns.shares(scores)
            as_copy = np.exp(copied - scores)
            if not round_:
                mean, spread = self._learnt.expected(pairs)
                mean -= twice @ suspects / (suspects.sum() + 1)
            self._prior = prior = np.log(n_matches / (rows.n * columns.n))
            if len(pairs.agreement) > 1:
                self._excess = excess(retyped + prior, shares, mean + prior, spread)
            tempered = self._tempered(retyped + prior, pairs)
            if (within := self._within) is not None:
                alike = self._learnt.scores(within)[0] - self._counted_twice(within)
                scale = rows.n / min(columns.n, _PROBES)
                tempered = np.minimum(tempered, ceiling(retyped, alike, scale, spread))
            self.log_odds = np.logaddexp(tempered, copied + prior)
            if not self._is_one:
                odds = np.exp(self.log_odds.clip(-50, 50))
                for _ in range(2):
                    for_row = rows.factors(odds * for_column, n_matches)
                    for_column[:] = columns.factors(odds * for_row, n_matches)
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


def _look_alike(pairs: Compared) -> Bools:
    """A first guess at the matches: those whose fields mostly agree."""
    is_filled = pairs.agreement < GAP
    return np.sum(pairs.agreement, axis=0, where=is_filled) >= _ALIKE * is_filled.sum(axis=0)


def _far_ahead(members: Ints, values: Floats) -> Ints:
    """The pairs that lead their record's others by more than chance would make them."""
    order, first = np.lexsort((-values, members)), np.flatnonzero(np.diff(members, prepend=-1))
    first = first[np.diff(first, append=len(values)) > 2]
    if len(first) < 30:
        return first[:0]
    best, second, third = (values[order[first + k]] for k in range(3))
    # By chance, the first lead is about twice the second.
    return order[first[best - second > 2 * np.quantile(second - third, 0.9)]]
