"""The top of the page: what the map is, its key figures, and its warnings."""

import numpy as np

from ordinate._core.words import percent, plural
from ordinate._map.mapper import parts_of
from ordinate._metrics.description import described
from ordinate._models import ClassicalMDS
from ordinate._report.evidence import Evidence
from ordinate._report.reading import is_plain
from ordinate.diagnostics._fit import Fit
from ordinate.plot._titles import counted, model_name, stress_text


def title(fit: Fit) -> str:
    return f"A map of {counted(fit)}"


def subtitle(fit: Fit) -> str:
    k = fit.mapper.embedding_.shape[1]
    words = f"{model_name(fit)} in {plural(k, 'dimension')}"
    metric = fit.mapper.metric_ or getattr(fit.estimator, "metric", None)
    if subjects := len(getattr(fit.estimator, "subjects_", ())):
        words += f", from {plural(subjects, 'subject')}"
    elif fit.n_items:
        words += f", from {'ratings' if fit.estimator.ratings else 'preferences'}"
    elif metric == "precomputed":
        words += ", from given dissimilarities"
    elif metric is not None:
        words += f", from {getattr(metric, '__name__', metric)} dissimilarities"
    if fit.fitted is not None and fit.fitted.layout.sampling is not None:
        words += ", by a sample of the pairs"
    if fit.search is not None:
        words += f", chosen from {plural(len(fit.search.trials_), 'trial')}"
    return words + "."


def measuring(fit: Fit) -> list[str]:
    """What was chosen for the data, if anything was."""
    reference = parts_of(fit.mapper).reference
    if reference is None or reference.encoder is None:
        return []
    return described(reference.encoder, fit.mapper.columns_, quoting=False)


def key_figures(fit: Fit, evidence: Evidence) -> list[tuple[str, str]]:
    figures = []
    if not np.isnan(fit.mapper.stress_):
        scale = "where 0 is perfect" if is_plain(fit) else "on this model's scale"
        figures.append((stress_text(fit.mapper.stress_), f"stress, {scale}"))
    if evidence.defects:  # Figures that look fine would belie the warning.
        return [(value, "stress, which misleads here") for value, _ in figures]
    is_classical = isinstance(fit.estimator, ClassicalMDS) and fit.fitted and fit.rows is None
    if is_classical and (axes := fit.map.layout.axes):
        figures.append((percent(axes.shares.sum()), "of the variance"))
    if (found := evidence.agreement) is not None:
        if not np.isnan(found.order):
            order = f"{found.order:.2f}".replace("-", "−")
            figures.append((order, "rank correlation with the data"))
        figures.append((percent(found.kept), "of neighbours kept"))
    return figures


def all_warnings(fit: Fit, given: list[str]) -> list[str]:
    """Those given, and those that the fitted estimator itself bears witness to."""
    warnings = list(given)
    if not getattr(fit.estimator, "converged_", True) and not any("converge" in w for w in given):
        warnings.append("The fit had not converged when it stopped. Raise max_iter to go on.")
    warnings += [defect.message for defect in fit.defects]
    if strays := parts_of(fit.mapper).strays:
        warnings.append(strays.note)
    if fit.search is not None:
        if fit.search.interrupted_ and not any("interrupt" in w.lower() for w in given):
            warnings.append("The search was interrupted, so this is the best map found until then.")
        note = fit.search.trials_["note"].iloc[fit.search.best_index_]
        if note and not any(warning in note for warning in warnings):
            warnings.append(note)
    return list(dict.fromkeys(warnings))
