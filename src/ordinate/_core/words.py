"""Numbers and lists inside sentences."""

from collections.abc import Iterable


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    """Rounding never passes a little off as none, or most as all."""
    if 1e-7 < share < 1e-4:
        return "under 0.01%"
    if 1e-4 <= share < 0.1:
        return f"{100 * share:.2g}%"
    return "over 99%" if 0.995 <= share < 1 - 1e-7 else f"{share:.0%}"


def joined(words: Iterable[str], link: str = "and") -> str:
    *first, last = words
    return f"{', '.join(first)} {link} {last}" if first else last
