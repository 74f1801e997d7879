"""Which records, in one list or two, stand for the same thing."""

from ordinate._matching.linking import match

__all__ = ["match"]
