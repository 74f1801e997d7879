"""The diagnostics that a report can afford.

Their cost is limited by counts and not by the clock, so that the same fit gives the same page.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ordinate import diagnostics
from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, collected_warnings, warn
from ordinate._core.progress import reporting
from ordinate._core.sampling import sample_rows
from ordinate._map.defects import Defect
from ordinate._map.fitted import FittedMap
from ordinate._pairs.pairs import Pairs
from ordinate._report import agreement
from ordinate._report.agreement import Agreement
from ordinate._report.resampling import LEAST_REPEATS, Resampling
from ordinate.diagnostics._circular import made_from
from ordinate.diagnostics._dimensions import dimension_table
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._residuals import MAX_PAIRS, Residuals, sample_of
from ordinate.diagnostics._shuffles import LEVEL
from ordinate.diagnostics._tables import categories, coordinates
from ordinate.diagnostics._variables import untested
from ordinate.plot._colors import Grouping, coloring

_MOST_FOR_DIMENSIONS = 300
_MOST_FOR_RESAMPLING = 60
_MOST_FOR_SPECTRUM = 1500
MOST_FOR_VARIABLES = 1000
_MOST_VARIABLES = 50


@dataclass
class Evidence:
    """Each part is None if it could not be had. `remarks` say what was sampled or left out."""

    defects: list[Defect] = field(default_factory=list)
    pairs: Pairs | None = None
    shepard: diagnostics.ShepardDiagram | None = None
    objects: pd.DataFrame | None = None
    worst_pairs: pd.DataFrame | None = None
    agreement: Agreement | None = None
    order_stress: float = np.nan  # Kruskal's, of the map that is shown.
    dimensions: pd.DataFrame | None = None
    n_for_dimensions: int = 0
    spectrum: Floats | None = None
    permutation: diagnostics.PermutationTest | None = None
    in_more_dimensions: tuple[int, float] | None = None  # Where the fit beats chance, and its p.
    jackknife: diagnostics.Stability | None = None
    variables: diagnostics.FittedVariables | None = None
    remarks: list[str] = field(default_factory=list)

    @contextmanager
    def attempting(self, what: str) -> Iterator[None]:
        """If the data do not allow a diagnostic, remark on that and go on with the report."""
        with collected_warnings() as warnings, reporting(None):
            try:
                yield
            except InputError as error:
                self.remarks.append(f"{what} is left out. {error}")
        self.remarks += [f"{what}: {warning}" for warning in warnings]


def gather(fit: Fit, X: Any, weights: Any, metadata: pd.DataFrame) -> Evidence:
    evidence = Evidence()
    with evidence.attempting("The fit of the metadata"):
        _add_variables(evidence, fit, metadata)
    if fit.fitted is None:
        return evidence
    evidence.defects = fit.defects
    try:
        _, pairs, mapped, _ = fit.measure(X, weights)
    except InputError as error:
        remark = f"The diagnostics are limited to the pairs that the model kept. {error}"
        evidence.remarks.append(remark)
        if X is not None:
            warn(remark)
        kept = fit.map.layout.sample
        _add_residuals(evidence, Residuals(fit, kept), by_object=kept.is_whole)
        return evidence

    evidence.pairs = pairs
    _add_residuals(evidence, Residuals(fit, sample_of(mapped, MAX_PAIRS)), by_object=True)
    if not fit.is_of_one_set:
        if len(pairs.values) <= _MOST_FOR_DIMENSIONS**2 // 2:
            with evidence.attempting("Stress by dimension"):
                axes = fit.map.coordinates.shape[1]
                counts = range(1, min(axes + 2, fit.n_items or pairs.n))
                evidence.dimensions = dimension_table(fit.map, pairs, counts, n_init=1)
                evidence.n_for_dimensions = pairs.n
        return evidence
    with evidence.attempting("The comparison of neighbours"):
        _add_agreement(evidence, fit, X, pairs)
    with evidence.attempting("Stress by dimension"):
        _add_dimensions(evidence, fit.map, pairs)
    if fit.map.layout.axes is not None and pairs.n <= _MOST_FOR_SPECTRUM:
        evidence.spectrum = diagnostics.spectrum(fit.mapper, X, weights=weights)
    if evidence.defects:
        evidence.remarks.append("A map with a fault gets no permutation test and no jackknife.")
    elif pairs.n <= _MOST_FOR_RESAMPLING and fit.rows is None:
        _add_resampling(evidence, Resampling(fit, pairs.whole("Resampling"), X, weights))
    else:
        evidence.remarks.append(
            "The permutation test and the jackknife need many refits, so a report has them only "
            f"for exact fits of up to {_MOST_FOR_RESAMPLING} objects. ordinate.diagnostics runs "
            "them on any map."
        )
    return evidence


def _add_residuals(evidence: Evidence, residuals: Residuals, by_object: bool) -> None:
    evidence.shepard, evidence.worst_pairs = residuals.diagram(), residuals.worst(10)
    evidence.objects = residuals.by_object() if by_object else None
    if not residuals.fit.is_sample:
        evidence.order_stress = np.sqrt(max(0, 1 - evidence.shepard.nonmetric_r2))
    if residuals.sampled:
        n = len(residuals.ids)
        evidence.remarks.append(
            f"The Shepard diagram, the shares of the error and the worst pairs come from a sample "
            f"of {len(residuals):,} of the {n * (n - 1) // 2:,} pairs."
        )


def _add_agreement(evidence: Evidence, fit: Fit, X: Any, pairs: Pairs) -> None:
    if not fit.is_sample:
        found = agreement.of_pairs(fit.map.coordinates, pairs)
    else:
        found = agreement.of_landmarks(fit, X, pairs)
        evidence.order_stress = found.order_stress
    evidence.agreement = found
    if found.n_probes < len(fit.names):
        evidence.remarks.append(
            f"Neighbours were compared for {found.n_probes:,} random objects, among all."
        )


def _add_dimensions(evidence: Evidence, fitted: FittedMap, pairs: Pairs) -> None:
    rows = sample_rows(pairs.n, _MOST_FOR_DIMENSIONS)
    if len(rows) < pairs.n:
        evidence.remarks.append(f"Stress by dimension is that of {len(rows):,} random objects.")
        pairs = pairs.among(rows)
    evidence.dimensions = dimension_table(fitted, pairs, None, n_init=1)
    evidence.n_for_dimensions = len(rows)


def _add_resampling(evidence: Evidence, resampling: Resampling) -> None:
    if resampling.count < LEAST_REPEATS:
        evidence.remarks.append(
            "The permutation test and the jackknife are left out, because this model is slow to "
            "refit. ordinate.diagnostics runs them."
        )
        return
    with evidence.attempting("The jackknife"):
        evidence.jackknife = resampling.jackknife()
    if resampling.fit.search is None:  # Untuned shuffles are no match for a tuned map.
        with evidence.attempting("The permutation test"):
            evidence.permutation = resampling.permutation()
            if evidence.permutation.p_value > LEVEL:
                evidence.in_more_dimensions = resampling.in_more_dimensions()


def _add_variables(evidence: Evidence, fit: Fit, metadata: pd.DataFrame) -> None:
    rows = sample_rows(len(metadata), MOST_FOR_VARIABLES)
    columns = {}
    for name, column in metadata.iloc[rows, :_MOST_VARIABLES].reset_index(drop=True).items():
        codes, levels = categories(column)
        if not isinstance(coloring(column), Grouping):
            columns[name] = column
        elif 1 < len(levels) <= column.count() / 2:  # Nearly unique values are names.
            columns[name] = pd.Categorical.from_codes(codes, range(len(levels)))
    if not columns:
        return
    points = coordinates(fit.mapper).to_numpy()[rows, :2]
    fitted = diagnostics.fit_variables(points, pd.DataFrame(columns), random_state=0)
    evidence.variables = untested(fitted, made_from(fit.mapper, metadata[list(columns)]))
    if len(rows) < len(metadata):
        evidence.remarks.append(f"The metadata were fitted on {len(rows):,} random objects.")
    if metadata.shape[1] > _MOST_VARIABLES:
        evidence.remarks.append(f"Only the first {_MOST_VARIABLES} metadata columns were fitted.")
