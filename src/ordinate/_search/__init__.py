"""Structure optimised proximity scaling: Stoploss, and the search that minimises it."""

from ordinate._search.regrown import tuned_rows
from ordinate._search.stops import STOPS

__all__ = ["STOPS", "tuned_rows"]
