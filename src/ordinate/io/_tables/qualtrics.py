"""Qualtrics's export, which has one or two more rows of header, and columns of bookkeeping."""

import re

from ordinate.io._request import Request

_KEYS = {"responseid", "startdate"}
_BOOKKEEPING = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|durationinseconds|finished|recipient\w+"
    r"|externalreference|location(latitude|longitude|accuracy)|distributionchannel|userlanguage"
    r"|q(recaptcha|relevantid|ballotbox|url|totalduration)\w*"
    r"|\w+((first|last)click|pagesubmit|clickcount)"
)
_DISPLAY_ORDER = re.compile(r".+_DO(_\w+)?")


def header_rows(rows: list[list[str]], request: Request) -> range | None:
    """The rows of the header, if it is Qualtrics's. The options are then completed."""
    plain = [[re.sub(r"[\W_]", "", cell.lower()) for cell in row[:30]] for row in rows]
    top = next((i for i, row in enumerate(plain) if _KEYS & set(row)), 0)
    end = top + 1
    for marks in "|".join(_KEYS), "importid.*":
        end += any(re.fullmatch(marks, cell) for row in plain[end : end + 1] for cell in row)
    if len(_KEYS & set(plain[top])) + (end > top + 1) < 2:
        return None
    for name in rows[top]:
        if (word := re.sub(r"[\W_]", "", name.lower())) == "responseid":
            request.id = request.id or name
        elif _BOOKKEEPING.fullmatch(word) or _DISPLAY_ORDER.fullmatch(name):
            request.set_aside = (*request.set_aside, name)
    return range(top, end)
