"""The guard: unless the user set the weights, a search may not choose a misleading map."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ordinate._search.families import MODEL, PLAIN
from ordinate._search.standard import INDISTINCT, MARGINAL
from ordinate._search.stoploss import Stoploss, check_usable
from ordinate._search.trial import Trial

_LEAST_PENALTY, _PENALTY_SLOPE = 0.25, 4.0  # In standard deviations of Stoploss.


@dataclass(frozen=True)
class Guard:
    """A trial that differs in a `measuring` parameter maps other data than the untuned one."""

    untuned: Trial
    measuring: tuple[str, ...] = ()

    def objection(self, trial: Trial) -> str:
        """What is wrong with a trial, to complete "The map ...". Empty if nothing is."""
        faults = [trial.flaw] if trial.flaw else []
        if self._shortfall(trial):
            faults.append("keeps neighbours less well than the untuned one")
        return ", and ".join(faults)

    def choose(self, trials: Sequence[Trial], stoploss: Stoploss) -> Trial:
        """The first trial of lowest Stoploss that may be chosen, or else the untuned one."""
        check_usable(trials, stoploss)
        done = [trial for trial in trials if not trial.failure]
        if stoploss.is_guarded:
            faithful = [trial for trial in done if not self._shortfall(trial)]
            is_spare = not self.untuned.failure and not (self.measuring and faithful)
            spare = [self.untuned] if is_spare else []
            sound = ([trial for trial in each if not trial.flaw] for each in (faithful, spare))
            done = next(filter(None, [*sound, faithful, spare]))
        return done[int(np.nanargmin([stoploss.on_sum_scale(trial) for trial in done]))]

    def steering(self, trials: Sequence[Trial], n_initial: int, stoploss: Stoploss) -> list[float]:
        """The losses that are reported to the optimiser.

        A barred trial is worse than the untuned one, the more so the less faithful it is, so that
        the search finds its way back and spends no trials on maps that it cannot choose.
        """
        losses = [stoploss.on_sum_scale(trial) for trial in trials]
        design = [loss for loss in losses[:n_initial] if math.isfinite(loss)]
        if not (stoploss.is_guarded and design):
            return losses
        least = np.median(design) if self.untuned.failure else stoploss.on_sum_scale(self.untuned)
        if self.untuned.flaw:
            least = max(least, np.median(design))
        spread = float(np.std(design)) or 1.0
        return [
            max(loss, least) + spread * (_LEAST_PENALTY + _PENALTY_SLOPE * self._shortfall(trial))
            if not trial.failure and self.objection(trial)
            else loss
            for trial, loss in zip(trials, losses, strict=True)
        ]

    def _shortfall(self, trial: Trial) -> float:
        """The share of the untuned map's fidelity, or of its faithfulness, that a trial lacks."""
        if any(repr(trial.params[key]) != repr(self.untuned.params[key]) for key in self.measuring):
            return 0
        if self.untuned.flaw in (INDISTINCT, MARGINAL):  # The default rank map has taken its place.
            return 0
        pairs: Iterable[tuple[float, float]]
        pairs = zip(_faithfulness(self.untuned), _faithfulness(trial), strict=True)
        if self.untuned.params.get(MODEL) == PLAIN:
            # Any flat map has perfect faithfulness, even if an outlier leaves nothing to be seen.
            pairs = islice(pairs, 1)
        return max(((old - new) / max(abs(old), 0.1) for old, new in pairs if new < old), default=0)


def _faithfulness(trial: Trial) -> tuple[float, float]:
    return trial.fidelity, trial.indices.get("faithfulness", math.nan)
