"""Structure optimised proximity scaling: Stoploss, and the search that minimises it."""

from ordinate._search.stops import STOPS

__all__ = ["STOPS"]
