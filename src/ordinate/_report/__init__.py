"""One HTML file, which works offline, with a map and the means to judge it."""

from ordinate._report.writing import write_report

__all__ = ["write_report"]
