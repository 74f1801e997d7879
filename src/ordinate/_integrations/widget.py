"""The Python side of widget.js, which knows objects by their places among those that it shows."""

from typing import Any

import numpy as np
import pandas as pd
import traitlets
from anywidget import AnyWidget

from ordinate._core.errors import InputError, listing
from ordinate._inputs.ids import Matcher
from ordinate._report.embedded import Embedded
from ordinate._report.scripts import bundle


class MapWidget(AnyWidget):
    """An interactive map. `selection` lists the ids of the selected objects, in the map's order."""

    selection = traitlets.Any()
    _esm = bundle("widget")
    _markup = traitlets.Unicode().tag(sync=True)
    _map = traitlets.Unicode().tag(sync=True)
    _selected: Any = traitlets.List().tag(sync=True)

    def __init__(self, shown: Embedded) -> None:
        self._rows = shown.rows
        self._codes, self._ids = pd.factorize(shown.ids, use_na_sentinel=False)  # They may repeat.
        self._matcher = Matcher(self._ids)
        super().__init__(_markup=shown.markup, _map=shown.data, selection=[])

    def __repr__(self) -> str:
        return f"<A map of {len(self._codes):,} objects, which a notebook shows>"

    def _codes_of(self, ids: Any) -> Any:
        wanted = list(ids) if pd.api.types.is_list_like(ids) else [] if ids is None else [ids]
        codes = self._matcher.positions(wanted)
        if unknown := [wanted[at] for at in np.flatnonzero(codes < 0)]:
            raise InputError(f"selection must be ids of the map, which has no {listing(unknown)}.")
        return np.unique(codes)

    def _places_of(self, codes: Any) -> list[int]:
        return np.flatnonzero(np.isin(self._codes[self._rows], codes)).tolist()

    @traitlets.validate("selection")
    def _as_own_ids(self, proposal: Any) -> list[Any]:
        return self._ids[self._codes_of(proposal["value"])].tolist()

    @traitlets.observe("selection")
    def _tell_the_page(self, _: Any) -> None:
        self._selected = self._places_of(self._codes_of(self.selection))

    @traitlets.observe("_selected")
    def _follow_the_page(self, _: Any) -> None:
        # An echo must not drop the selected objects that the page has no room for.
        if self._selected != self._places_of(self._codes_of(self.selection)):
            self.selection = self._ids[self._codes[self._rows[self._selected]]]
