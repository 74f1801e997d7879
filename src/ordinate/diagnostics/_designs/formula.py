"""Formulas such as `site * depth`, whose words are the names of columns and never code."""

import re
from typing import Any, NamedTuple

from ordinate._core.errors import InputError

# A power, "%in%", a name in backquotes, or the words between two operators.
_WORD = re.compile(r"(?:\^|\*\*)\s*(\d+)|%in%|`([^`]*)`|((?:(?!%in%)[^-+*:/^()~`])+)")
_RESPONSE = re.compile(r"\A\s*[\w.]*\s*~")  # R's formulas begin with the name of the data.
_HIGHEST_POWER, _MOST_CROSSINGS = 3, 10  # The number of terms grows exponentially with either.
ADVICE = (
    "A formula joins the names of columns by + * : / - ^ and brackets, and has no functions. Put "
    "a name that holds one of those signs in backquotes, as in `N (mg/kg)`."
)


class Formula(NamedTuple):
    """The `names` that it mentions, and its `terms` as their names, with interactions last."""

    names: list[str]
    terms: list[tuple[str, ...]]


def parse_formula(text: str) -> Formula:
    from formulaic import Formula as Parsed  # Slow to import, and few runs have a formula.
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    if not isinstance(text, str):
        raise InputError(f"formula must be text such as 'site * depth', not {text!r}.")
    places: dict[str, int] = {}
    too_many = InputError(f"The formula {text!r} has too many interactions. List those to test.")

    def stand_in(word: re.Match[str]) -> str:
        if word[1] and float(word[1]) > _HIGHEST_POWER:
            raise too_many
        name = (word[3] or "").strip() if word[2] is None else word[2]
        return f" x{places.setdefault(name, len(places))} " if name else word[0]

    # The parser sees only stand-ins, and it only parses: the columns are built in `terms.py`.
    plain = _WORD.sub(stand_in, _RESPONSE.sub("", text))
    if plain.count("*") > _MOST_CROSSINGS:
        raise too_many
    names = {f"x{place}": name for name, place in places.items()}
    try:
        parsed: Any = Parsed.from_spec(plain, parser=DefaultFormulaParser(feature_flags=set()))
        terms = [tuple(names[x.expr] for x in term.factors) for term in parsed if term.degree]
    except (FormulaicError, SyntaxError, KeyError):
        terms = []
    if not terms:
        raise InputError(f"The formula {text!r} cannot be read, or has no term. {ADVICE}")
    return Formula(list(places), terms)
