"""What the page holds of the regions: who is in which, their names, and their traits' means."""

from typing import Any

from ordinate._core.errors import collected_warnings
from ordinate._map.mapper import parts_of
from ordinate._report.blocks import text
from ordinate._report.explorer.columns import LONGEST_VALUE, ColorColumn
from ordinate.diagnostics import Regions, regions
from ordinate.diagnostics._fit import Fit, with_ids
from ordinate.diagnostics._tables import categories
from ordinate.plot._regions import region_colors, region_column, regions_of


def page_regions(fit: Fit, X: Any, asked: Any) -> Regions | None:
    """None where the page also has items or placed objects, which no dissimilarities cover."""
    if fit.n_items or parts_of(fit.mapper).reference is None:
        return None
    if asked is not True:
        return regions_of(fit.mapper, asked, len(fit.names))
    # With ids, no region is named by the content of a single object.
    with collected_warnings() as doubts:
        found = regions(with_ids(fit.mapper, fit.names), X)
    return None if doubts else found  # Clumps that were not checked may be the map's own.


def color_column(found: Regions) -> ColorColumn:
    return ColorColumn(region_colors(found), categories(region_column(found)))


def region_data(found: Regions, column: int | None) -> dict[str, Any]:
    """As describing.js takes it. `column` is the place of the regions among the colours."""
    rows = found.table[["name", "size", "traits"]].itertuples(index=False)
    return {
        "summary": text(found.summary, LONGEST_VALUE),
        "column": column,
        "table": [
            {"name": text(name, LONGEST_VALUE), "size": size, "traits": text(traits, LONGEST_VALUE)}
            for name, size, traits in rows
        ],
    }
