"""From a list of pairs to a row of values for each new object."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, listing
from ordinate._core.memory import check_memory
from ordinate._inputs.ids import Matcher
from ordinate.io._layouts.pairs import absent_value, is_mash, pair_columns, pair_faults
from ordinate.io._request import Request, Run
from ordinate.io._tables.table import Table


def is_pair_list(table: Table, training: Sequence[str] | None, request: Request) -> bool:
    if request.layout is not None or is_mash(table):
        return request.layout in (None, "pairs")
    columns = pair_columns(table, request)
    if columns is None or training is None:
        return False
    if table.has_header and (Matcher(table.names).positions(training) >= 0).mean() > 0.5:
        return False
    if table.text_columns()[columns.second]:
        return True
    is_short = table.width <= 4 and table.number_columns().sum() < len(training)
    return is_short and any(set(table.labels(j)) <= set(training) for j in columns[:2])


def rows_from_pairs(
    first: Table, tables: Iterator[Table], training: Sequence[str] | None, request: Request
) -> Iterator[Run]:
    """Yield each new object once all its pairs have come, and at the end those that lack some.

    Objects keep the order in which they first appear.
    """
    columns = pair_columns(first, request)
    if training is None or columns is None:
        raise InputError(
            "A list of pairs needs two ids and a value on each row, and a map that has ids."
        )
    pending = _Pending(training, request)
    side = None
    for table in tables:
        ends = [table.labels(column) for column in columns[:2]]
        positions = [pending.matcher.positions(names) for names in ends]
        if side is None:  # Mash puts the reference first. Others may put the query there.
            side = int((positions[1] >= 0).sum() > (positions[0] >= 0).sum())
        faults = pair_faults(table, columns)
        for row, value in enumerate(table.values[:, columns.value].tolist()):
            known = side if positions[side][row] >= 0 else 1 - side
            name, position = ends[1 - known][row], positions[known][row]
            if abs(value) == np.inf:
                faults[row] = table.not_a_number(row, columns.value)
            if position >= 0 or row in faults:
                pending.add(name, position, value, int(table.lines[row]), faults.get(row))
            else:
                pending.strangers.setdefault(ends[side][row])
        yield pending.complete()
    yield pending.rest()


class _Pending:
    """The new objects whose pairs are still coming."""

    def __init__(self, training: Sequence[str], request: Request) -> None:
        self.matcher, self.strangers = Matcher(training), dict[str, None]()
        self._training, self._request = training, request
        self._rows: dict[str, tuple[Floats, np.ndarray, int]] = {}
        self._faults: dict[str, str] = {}
        self._done: set[str] = set()
        self._farthest = np.nan
        self._pick = min if request.kind == "similarity" else max

    def add(self, name: str, position: int, value: float, line: int, fault: str | None) -> None:
        if name in self._done:  # The other direction of a pair that has been placed.
            return
        n = len(self._training)
        if name not in self._rows:
            if len(self._rows) % 1024 == 1023:
                check_memory(18 * n * len(self._rows), "The objects whose pairs are incomplete")
            self._rows[name] = np.full(n, np.nan), np.zeros(n, bool), line
        values, listed, _ = self._rows[name]
        if fault is None and listed[position] and abs(values[position] - value) > 1e-6 * abs(value):
            pair = listing([name, self._training[position]])
            fault = f"Line {line} lists the pair {pair} again with another value."
        if fault is not None:
            self._faults.setdefault(name, fault)
        elif not np.isnan(value):
            self._farthest = self._pick(value, self._farthest)
        if position >= 0:
            values[position], listed[position] = value, True

    def complete(self) -> Run:
        return self._release(list(takewhile(lambda name: self._rows[name][1].all(), self._rows)))

    def rest(self) -> Run:
        if not self._rows and not self._done:
            raise InputError(
                f"No pair names an object of the map. The list has {listing(self.strangers, 3)}, "
                f"and the map {listing(self._training, 3)}."
            )
        if unplaced := sorted(self.strangers.keys() - self._done - self._rows.keys()):
            self._request.note(f"Skipped pairs with no object of the map, for {listing(unplaced)}.")
        sound = [row for name, row in self._rows.items() if name not in self._faults]
        if n_absent := sum(int((~listed).sum()) for _, listed, _ in sound):
            n_pairs = (len(self._rows) + len(self._done)) * len(self._training)
            filling = absent_value(self._request, n_absent, n_pairs, self._farthest)
            for values, listed, _ in sound:
                values[~listed] = filling
        return self._release(list(self._rows))

    def _release(self, names: list[str]) -> Run:
        rows = [self._rows.pop(name) for name in names]
        self._done.update(names)
        faults = {i: self._faults.pop(name) for i, name in enumerate(names) if name in self._faults}
        values = np.array([row[0] for row in rows]).reshape(len(rows), len(self._training))
        return Run(names, values, [row[2] for row in rows], faults)
