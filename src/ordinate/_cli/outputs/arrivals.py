"""What `place` and `update` say and show of new objects."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ordinate._cli.outputs.overwriting import check_overwriting
from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError, listing
from ordinate._core.files import check_writable, real_path
from ordinate._core.words import plural
from ordinate._inputs.columns import UNSEEN, Cells
from ordinate._map.mapper import Mapper, Parts, familiar_to, parts_of
from ordinate.io._writing import check_output

_LEVEL = 0.01
_STATUS, _STATUSES = "Status", ["Already on the map", "New and flagged", "New"]


def flag_sentence(fitted: Mapper, n_flagged: int, n_placed: int) -> str:
    said = f"Flagged {n_flagged:,} of {plural(n_placed, 'object')} as unlike the map's own."
    try:
        expected, p = familiar_to(fitted).chance_of(n_flagged, n_placed)
    except InputError:  # An early release saved the map, and placing has warned of that.
        return said
    verdict = "more than" if p < _LEVEL else "no more than"
    size = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
    about = f"{expected:,.0f}" if expected >= 10 else f"{expected:.2g}"
    return f"{said} That is {verdict} chance, which would flag about {about} ({size})."


class NewGroups:
    """Counts the objects in groups that the map lacks. One such cell seldom earns a flag."""

    def __init__(self, fitted: Mapper) -> None:
        reference = parts_of(fitted).reference
        columns = reference.encoder.features if reference and reference.encoder else []
        self._counts = [(each, Counter[str]()) for each in columns if each.role == "group"]

    def count(self, table: Any) -> None:
        for column, counts in self._counts:
            cells = Cells(table[column.name])
            is_new = column.values(cells, is_new=False) == UNSEEN
            counts.update(map(str, cells.column[is_new]))

    def sentences(self) -> list[str]:
        """They quote cells, and so are not for a report."""
        return [
            f"Column {column.name!r} has a value that the map had not seen in "
            f"{plural(counts.total(), 'object')}: {listing(dict(counts.most_common()))}."
            for column, counts in self._counts
            if counts
        ]


@dataclass(frozen=True)
class Pictures:
    """The files of `--plot` and `--report`. `new` is a table like that of `place`."""

    plot: str | None
    report: str | None

    def __bool__(self) -> bool:
        return bool(self.plot or self.report)

    def check(
        self, output: str, saved: str, inputs: Sequence[str | None], save: str | None = None
    ) -> None:
        """Refuse, before any work, an output that cannot be written or would destroy a file."""
        check_output(output)
        files = {"--save": save, "--plot": self.plot, "--report": self.report}
        for path in filter(None, files.values()):
            if path == "-":
                raise InputError("Only the coordinates can go to standard output. Name a file.")
            check_writable(path)
        if self.plot:
            from ordinate.plot._saving import check_figure_path

            check_figure_path(self.plot)
        if save and real_path(save) == real_path(saved):
            del files["--save"]
        check_overwriting({"--output": output, **files}, [saved, *inputs])

    def of_placing(self, fitted: Mapper, ids: Any, new: pd.DataFrame, said: list[str]) -> None:
        self._draw(fitted, new)
        if self.report:
            shown = _WithNew(fitted, new)
            rows = np.arange(len(ids), len(shown.embedding_))
            title = f"{plural(len(new), 'new object')} on a map of {len(ids):,}"
            self._write(shown, pd.Index([*map(str, ids), *new.index]), rows, new, None, said, title)

    def of_update(
        self, fitted: Mapper, ids: pd.Index, rows: Ints, new: pd.DataFrame, X: Any, said: list[str]
    ) -> None:
        self._draw(fitted, new)
        if self.report:
            title = f"A map of {len(ids):,} objects, {len(new):,} of them new"
            how = "The code above fits the same model anew, which gives another frame."
            self._write(fitted, ids, rows, new, X, [*said, how], title)

    def _draw(self, fitted: Mapper, new: pd.DataFrame) -> None:
        if self.plot:
            from ordinate.plot._saving import save_figure

            save_figure(self.plot, fitted, new=new)

    def _write(
        self,
        fitted: Any,
        ids: pd.Index,
        rows: Ints,
        new: pd.DataFrame,
        X: Any,
        said: list[str],
        title: str,
    ) -> None:
        from ordinate._report import write_report

        assert self.report is not None
        codes = np.zeros(len(ids), int)
        codes[rows] = 2 - np.asarray(new.get("flagged", 0))
        table = pd.DataFrame({_STATUS: pd.Categorical.from_codes(codes, _STATUSES)})
        if "novelty" in new and new.novelty.notna().any():
            table["Novelty"] = pd.Series(new.novelty.array, rows)
        if hasattr(fitted, "moves_"):
            table["Move (radii)"] = pd.Series(fitted.moves_)
        alarms = [each for each in said if "is more than chance" in each]
        told: dict[str, Any] = {"title": title, "notes": said, "warnings": alarms}
        told["regions"] = False  # The page is about the new objects, and tells no features.
        write_report(self.report, fitted, X, ids=list(ids), metadata=table, color=_STATUS, **told)


class _WithNew(Mapper):
    """A map's positions and those of placed objects. No model fitted these, so none is judged."""

    def __init__(self, fitted: Mapper, new: pd.DataFrame) -> None:
        self.original, self.ids_, self.stress_ = fitted, None, np.nan
        self.embedding_ = np.vstack([fitted.embedding_, new[fitted.get_feature_names_out()]])

    @property
    def metric_(self) -> Any:
        return self.original.metric_

    def _parts(self) -> Parts:
        parts = parts_of(self.original)
        return Parts(parts.estimator, None, None, strays=parts.strays)
