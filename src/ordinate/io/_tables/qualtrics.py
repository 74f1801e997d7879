"""Qualtrics's export, which has one or two more rows of header, and columns of bookkeeping."""

import re

from ordinate.io._request import Request

_BOOKKEEPING = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration \(in .*|Finished|Recipient\w+"
    r"|ExternalReference|Location(Latitude|Longitude|Accuracy)|DistributionChannel|UserLanguage"
    r"|Q_[A-Z]\w+|.*_((First|Last) Click|Page Submit|Click Count|DO(_\w+)?)"
)


def header_rows(rows: list[list[str]], request: Request) -> range | None:
    """The rows of the header, if it is Qualtrics's. The options are then completed."""
    top = next((i for i, row in enumerate(rows) if {"ResponseId", "StartDate"} & set(row)), 0)
    names, end = rows[top], top + 1
    for marks in r"Response ID|Start Date", r'\{"?ImportId.*':
        end += any(re.fullmatch(marks, cell) for row in rows[end : end + 1] for cell in row)
    if len({"ResponseId", "StartDate"} & set(names)) + (end > top + 1) < 2:
        return None
    request.id = request.id or ("ResponseId" if "ResponseId" in names else None)
    request.set_aside = (*request.set_aside, *filter(_BOOKKEEPING.fullmatch, names))
    return range(top, end)
