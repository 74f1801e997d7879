"""The diagnostics as pictures and tables, each with a caption on how to read it."""

import pandas as pd

from ordinate import plot
from ordinate._map.details import SubjectWeights
from ordinate._report.blocks import Panel, TextTable, picture
from ordinate._report.evidence import Evidence
from ordinate.diagnostics import FittedVariables
from ordinate.diagnostics._fit import Fit

_MOST_SUBJECTS = 100


def diagnostic_panels(fit: Fit, evidence: Evidence) -> list[Panel]:
    panels = []
    if fit.fitted is not None and isinstance(subjects := fit.map.layout.detail, SubjectWeights):
        if fit.estimator.axis_weights and subjects.weights.shape[1] > 1:
            caption = (
                "A subject near one axis goes by that dimension. One on the diagonal weighs the "
                "dimensions as the shared map does."
            )
            panels.append(
                Panel("Subjects' weights", caption, picture(plot.subject_weights, fit.mapper))
            )
        worst = subjects.table().nlargest(_MOST_SUBJECTS, "stress").reset_index()
        caption = "The worst fitted come first. Weights are in each subject's own units."
        panels.append(Panel("Subjects", caption, table=TextTable.of(worst, decimals=3)))
    has_error = evidence.worst_pairs is not None and evidence.worst_pairs["share"].any()
    if evidence.shepard is not None:
        caption = (
            "Each pair of objects, by its dissimilarity and its distance. In a perfect map all "
            "would lie on the curve. Pairs above it are too far apart, and those below too close."
        )
        panels.append(Panel("Shepard diagram", caption, picture(plot.shepard, evidence.shepard)))
    if evidence.dimensions is not None:
        caption = "Where the curve flattens, one more dimension adds little."
        if evidence.n_for_dimensions < len(fit.ids):
            caption += f" Refitted on {evidence.n_for_dimensions:,} random objects."
        drawn = picture(plot.stress_by_dimension, evidence.dimensions)
        panels.append(Panel("Stress by dimension", caption, drawn))
    if evidence.spectrum is not None:
        caption = (
            "How much each axis holds. Negative eigenvalues belong to no real axis, and show how "
            "far the dissimilarities are from Euclidean."
        )
        drawn = picture(plot.scree, evidence.spectrum, n_components=fit.map.coordinates.shape[1])
        panels.append(Panel("Eigenvalues", caption, drawn))
    if evidence.objects is not None and has_error:
        caption = "The positions of these objects are the least to be trusted."
        drawn = picture(plot.object_stress, evidence.objects, count=15)
        panels.append(Panel("Worst-fitted objects", caption, drawn))
    if evidence.worst_pairs is not None and has_error:
        caption = "The ideal is the distance at which the model would like the pair to be."
        if evidence.shepard is not None and evidence.shepard.sampled:
            caption += " These are the worst in a sample of the pairs."
        panels.append(Panel("Worst-fitted pairs", caption, table=_pairs(evidence.worst_pairs)))
    if evidence.jackknife is not None and fit.map.coordinates.shape[1] > 1:
        caption = (
            "The map was refitted with objects left out in turn. An object in a large ellipse "
            "owes its position to a few others."
        )
        drawn = picture(plot.stability, evidence.jackknife, labels=True)
        panels.append(Panel("Stability", caption, drawn))
    if evidence.variables is not None and (table := _variables(evidence.variables)).rows:
        caption = (
            "How closely a column follows the first two axes, and how often a shuffled column does "
            "as well (p). This r² is about the picture: it is not PERMANOVA's R², which is about "
            "the dissimilarities. The p-values are not corrected for their number. A column "
            "that the map was made from has none. A column of a few whole numbers is "
            "taken as groups here, so its r² differs from that of its arrow in a figure."
        )
        panels.append(Panel("Metadata on the map", caption, table=table))
    return panels


def _pairs(pairs: pd.DataFrame) -> TextTable:
    columns = {
        "Object": pairs["first"].map(str),
        "Other": pairs["second"].map(str),
        "Dissimilarity": pairs["dissimilarity"],
        "Distance": pairs["distance"],
        "Ideal": pairs["disparity"],
    }
    subjects = {"Subject": pairs["subject"].map(str)} if "subject" in pairs else {}
    return TextTable.of(pd.DataFrame(subjects | columns))


def _variables(variables: FittedVariables) -> TextTable:
    rows = [
        (str(name), kind, row.r2, row.p_value, int(row.n))
        for kind, table in (("numbers", variables.arrows), ("groups", variables.factors))
        for name, row in table.iterrows()
    ]
    table = pd.DataFrame(rows, columns=["Column", "Taken as", "r² on the map", "p", "Objects"])
    table = table.sort_values("r² on the map", ascending=False, kind="stable")
    return TextTable.of(table, decimals=3)
