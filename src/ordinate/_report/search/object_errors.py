"""Each object's error in each trial of a search."""

from dataclasses import replace

from ordinate._core.arrays import Floats
from ordinate._core.errors import collected_warnings
from ordinate._map.fitted import FittedMap
from ordinate._map.sample import PairSample
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.reference import Reference
from ordinate._report.evidence import Evidence
from ordinate._search.trial import Trial
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._residuals import Residuals, sample_of

_MOST_PAIRS = 8_000_000  # Over all trials.
_MOST_FOR_GEODESICS = 1000  # Objects. Finding a trial's paths again takes as long as its fit.


def trial_errors(
    fit: Fit, evidence: Evidence, trials: list[Trial], reference: Reference | None
) -> list[Floats | None]:
    """As multiples of the mean. None for a trial that failed, or whose pairs are not at hand."""

    def errors(trial: Trial) -> Floats | None:
        if evidence.objects is None or (fitted := trial.map(reference)) is None:
            return None
        if fitted.layout is fit.map.layout:
            return evidence.objects["relative"].to_numpy(float)
        pairs = evidence.pairs if trial.reference is None else None
        if (sample := _sample(fitted, pairs, _MOST_PAIRS // len(trials))) is None:
            return None
        objects = Residuals(replace(fit, fitted=fitted), sample).by_object()
        return objects["relative"].to_numpy(float)

    with collected_warnings():  # The trials' fits have already issued the same warnings.
        return list(map(errors, trials))


def _sample(fitted: FittedMap, pairs: Pairs | None, most: int) -> PairSample | None:
    layout = fitted.layout
    if layout.sample.is_whole:
        return layout.sample
    if pairs is None or (layout.placer.routes is not None and pairs.n > _MOST_FOR_GEODESICS):
        return None
    return sample_of(fitted.mapped_pairs(pairs), most)
