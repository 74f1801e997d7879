"""Numbers, lists and names as the user reads them."""

from collections.abc import Iterable
from difflib import get_close_matches


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """A share in percent. One that is only close to 0 or 1 is never rounded to 0% or 100%."""
    if 1e-7 < share < 1e-4:
        return "under 0.01%"
    if 1e-4 <= share < 0.1:
        return f"{100 * share:.2g}%"
    return "over 99%" if 0.995 <= share < 1 - 1e-7 else f"{share:.0%}"


def joined(words: Iterable[str], link: str = "and") -> str:
    *first, last = words
    return f"{', '.join(first)} {link} {last}" if first else last


def suggestion(name: object, known: Iterable[object]) -> str:
    """A question to add to a message, if a name is close to a known one in any letter case."""
    spellings = {str(each).casefold(): str(each) for each in known}
    close = get_close_matches(str(name).casefold(), spellings, 1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def axis_names(count: int) -> list[str]:
    return [f"dim{axis + 1}" for axis in range(count)]
