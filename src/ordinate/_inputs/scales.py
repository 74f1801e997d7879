"""Words that have an order: the answers of a survey, sizes, grades and ranges."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from unicodedata import normalize

_SCALES = (
    "never < almost never|very rarely|hardly ever < rarely|seldom < occasionally|once in a while"
    " < sometimes|some of the time < about half the time < often|frequently"
    " < very often|very frequently|usually|most of the time < almost always"
    " < always|all of the time|all the time",
    "never < less than once a month|less than monthly|yearly|once a year|a few times a year"
    " < monthly|once a month < a few times a month|several times a month < weekly|once a week"
    " < a few times a week|several times a week < daily|every day|once a day < several times a day",
    "none|no < very low|vlow < low < medium|med|mid|middle|moderate|average|normal < high"
    " < very high|vhigh",
    "xxs < xs|extra small|very small|tiny < s|small|short|light < m|medium|med|mid"
    " < l|large|big|long|tall|heavy < xl|extra large|very large|huge < xxl",
    "very poor|very bad|terrible < poor|bad < below average < fair < average|ok|okay|neutral"
    " < above average < good < very good < excellent|great < outstanding",
    "none|no|absent|normal < slight|minimal < mild < moderate < severe < very severe|extreme",
    "not at all|none < a little|slightly|not much|not very < somewhat|some|moderately"
    "|a moderate amount < quite a bit|quite|very|a lot|very much < extremely|a great deal",
    "none < primary|elementary|less than high school < secondary|high school"
    " < some college|college|associate < bachelor|bachelors|university|tertiary"
    " < master|masters < phd|doctor|doctorate",
    "zero|none < one|first < two|second < three|third < four|fourth < five|fifth < six|sixth",
    "i < ii < iii < iv < v",
    "far too little|much too little < too little|too few|too low|not enough"
    " < about right|just right|just about right < too much|too many|too high < far too much"
    "|much too much",
    "none < few < some|several < many",
    "baseline < before|pre < during < after|post < follow-up|follow up|followup",
)
# These go round, so they order a legend or a path, but give no distances.
_CYCLES = (
    "spring < summer < autumn|fall < winter",
    "january < february < march < april < may < june < july < august < september|sept < october"
    " < november < december",
    "monday < tuesday < wednesday < thursday < friday < saturday < sunday",
)
# How far each takes its word from the middle of the scale. The word alone has 2.
_STRENGTHS = {
    "not at all": -3.0,
    **dict.fromkeys(("not very", "not so", "not too"), -1.0),
    **dict.fromkeys(("slightly", "a little", "a bit", "tend to", "mildly"), 0.5),
    **dict.fromkeys(("somewhat", "fairly", "rather", "partly", "probably"), 1.0),
    **dict.fromkeys(("moderately", "mostly"), 1.5),
    **dict.fromkeys(("very", "strongly", "highly", "much", "definitely"), 3.0),
    **dict.fromkeys(("extremely", "completely", "totally", "entirely"), 4.0),
}
_STRENGTH = re.compile(rf"\b({'|'.join(_STRENGTHS)})\b")
_OPPOSITES = {
    **{"oppose": ("support", "favor", "favour"), "negative": ("positive",), "worse": ("better",)},
    **{"difficult": ("easy",), "hard": ("easy",), "no": ("yes",), "not": ("", "yes")},
    **{"bad": ("good",), "false": ("true",), "liberal": ("conservative",), "less": ("more",)},
}
_MIDDLE = re.compile(r"neither\b.*|neutral|undecided|about the same|the same|moderate|maybe")
_NO_ANSWER = re.compile(
    r"((i )?(dont|do not) know|not sure|unsure|unfamiliar|no opinion|no answer|not applicable"
    r"|prefer not|refused|declined?|unknown)\b.*"
)
_NUMBER = r"(\d+(?:,\d{3})*(?:\.\d+)?) ?(k\b)?"
_RANGE = re.compile(rf"[\[($€£]*(-?){_NUMBER} ?%? ?(?:[-–—]|to|[,;](?=.*[\])]$)) ?[$€£]?-?\d.*")
_BELOW = re.compile(rf"(?:<=?|≤|under|below|less than|fewer than|up to) ?[$€£]?(){_NUMBER}.*")
_ABOVE = re.compile(rf"(?:>=?|≥|over|above|more than) ?[$€£]?(){_NUMBER}.*")
# 65+, 5 or more, 3rd, 2 years, 1 - Poor
_LEADING = re.compile(rf"[$€£]?(-?){_NUMBER}(?:\+.*|st|nd|rd|th|more|[ .:=)-]+[^\d]*)?")


def ranks_of(words: Sequence[str]) -> list[float] | None:
    """Each word's place on the scale that they share, with NaN for such as "Don't know"."""
    plain = list(map(_plain, words))
    answers = [word for word in plain if not _NO_ANSWER.fullmatch(word)]
    readers: list[Callable[[list[str]], list[float] | None]] = [_listed, _graded, _bounds]
    for read in readers:
        if answers and (scores := read(answers)) is not None and len(set(scores)) > 1:
            found = dict(zip(answers, scores, strict=True))
            return [found.get(word, math.nan) for word in plain]
    return None


def calendar_ranks(words: Sequence[str]) -> list[int] | None:
    """The places of seasons, months or weekdays, written out or in three letters."""
    plain = list(map(_plain, words))
    for cycle in map(_ranked, _CYCLES):
        ranks = cycle | {word[:3]: rank for word, rank in cycle.items()}
        if all(word in ranks for word in plain):
            return [ranks[word] for word in plain]
    return None


@cache
def _ranked(scale: str) -> dict[str, int]:
    return {word: rank for rank, step in enumerate(scale.split(" < ")) for word in step.split("|")}


def _plain(word: str) -> str:
    """Without the accidents of typing: capitals, full-width letters, a full stop at the end."""
    letters = re.sub("['’]", "", normalize("NFKC", word).casefold())
    return re.sub(r"[\s_]+", " ", letters).rstrip(" .,;!*")


def _listed(words: list[str]) -> list[float] | None:
    scale = next(
        (ranks for ranks in map(_ranked, _SCALES) if all(word in ranks for word in words)), None
    )
    return None if scale is None else [scale[word] for word in words]


def _graded(words: list[str]) -> list[float] | None:
    """One word and its opposite, each made stronger or weaker: "Strongly disagree", "Agree"."""
    sided = {word: _STRENGTH.sub("", word).strip() for word in words if not _MIDDLE.fullmatch(word)}
    poles = sorted(set(sided.values()), key=len)
    if len(poles) == 2 and poles[1] in _OPPOSITES.get(poles[0], ()):
        poles.reverse()
    is_pair = len(poles) == 2 and (
        poles[0] in _OPPOSITES.get(poles[1], ())
        or poles[1] in (prefix + poles[0] for prefix in ("dis", "un", "in", "im", "ir", "not "))
    )
    if not (is_pair or len(poles) == 1):
        return None

    def score(word: str) -> float:
        strength = _STRENGTHS[found[0]] if (found := _STRENGTH.search(word)) else 2.0
        return strength if sided[word] == poles[0] else -strength

    return [score(word) if word in sided else 0.0 for word in words]


def _bounds(words: list[str]) -> list[float] | None:
    """Ranges by their lower ends. "Under 18" comes just before "18-29", and "> 60" after "60"."""
    scores = []
    for word in words:
        for pattern, shift in (_BELOW, -1e-6), (_ABOVE, 1e-6), (_RANGE, 0), (_LEADING, 0):
            if found := pattern.fullmatch(word):
                sign, digits, thousands = found.groups()
                value = float(sign + digits.replace(",", "")) * (1000 if thousands else 1)
                scores.append(value + shift)
                break
        else:
            if word not in ("none", "never", "more"):
                return None
            scores.append(math.inf if word == "more" else -math.inf)
    # Two that start alike, as "12 Oak Street" and "12 Mill Lane" do, are on no scale.
    return scores if len(set(scores)) == len(set(words)) else None
