"""The page's map alone, to be shown inside another page."""

from typing import Any, NamedTuple

import pandas as pd

from ordinate._core.arrays import Ints
from ordinate._report.blocks import as_json
from ordinate._report.evidence import Evidence
from ordinate._report.explorer import objects
from ordinate._report.explorer.regions import page_regions
from ordinate._report.summary import all_warnings
from ordinate._report.writing import templates, with_metadata
from ordinate.diagnostics import object_stress


class Embedded(NamedTuple):
    """What widget.js takes. Its objects are those in `rows` of the map's `ids`."""

    markup: str
    data: str
    ids: pd.Index
    rows: Ints


def embedded(fitted: Any, X: Any, ids: Any, metadata: Any, color: Any, regions: Any) -> Embedded:
    fit, table = with_metadata(fitted, X, ids, metadata, color)
    evidence = Evidence()
    with evidence.attempting("The objects' errors"):
        evidence.objects = object_stress(fitted, X)
    shown = objects.build(fit, table, color, evidence, regions=page_regions(fit, X, regions))
    template = templates().get_template("widget.html")
    markup = template.render(explorer=shown, warnings=all_warnings(fit, []))
    return Embedded(markup, str(as_json(shown.data)), fit.names, shown.rows)
