"""Ids and column names as files hold them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError, listing
from ordinate._inputs.ids import Matcher, find_rows
from ordinate._inputs.roles import OBJECT_NAME

_ID_NAME = re.compile(
    r"#? ?(ids?|(sample|site|plot|subject|object|specimen|otu|feature|row)[ _.-]?(id|name)s?)"
    r"|unnamed: 0|__index_level_0__|#query",
    re.IGNORECASE,
)
# These name the ids only in the first column, and only if its cells are all different.
_FIRST_COLUMN_NAME = re.compile(rf"(?i:#|no\.?|nr\.?|index|row|label|{OBJECT_NAME})")
_KEY_NAME = re.compile(r"(?i:.*[ _.-]id|.*tax_?id)|.*[a-z]I[Dd]")
# What R, pandas and databases call the row numbers that they add.
_INDEX_NAME = re.compile(r"(?i)|unnamed: [\d.]+|\.\.\.\d|x\.\d|index|level_\d|row\.?(names|id)")
_STRING_NAME = re.compile(
    r"((full|first|last|sur)[ _]?)?names?|strings?|text|words?|seq(uence)?s?|x", re.IGNORECASE
)
_PLACEHOLDER = re.compile(r"(?:[VX]|dim)?[0-9]+")
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_SIGNED_NUMBER = re.compile(r"[-+](?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name))


def may_name_ids(name: str) -> bool:
    return is_key_name(name) or bool(_FIRST_COLUMN_NAME.fullmatch(name))


def is_key_name(name: str) -> bool:
    return is_id_name(name) or bool(_KEY_NAME.fullmatch(name))


def is_index_name(name: str) -> bool:
    return bool(_INDEX_NAME.fullmatch(name))


def is_string_name(name: str) -> bool:
    return bool(_STRING_NAME.fullmatch(name))


def are_placeholders(names: Iterable[str]) -> bool:
    """Whether names are only counts, such as R's V1, V2, … and pandas' 0, 1, …."""
    return all(_PLACEHOLDER.fullmatch(name) for name in names)


def numbered(n: int, after: int = 0) -> list[str]:
    return list(map(str, range(after + 1, after + n + 1)))


def repeated(names: Sequence[str]) -> list[str]:
    hashes = np.sort(np.fromiter(map(hash, names), np.int64, len(names)))  # Quicker than a set.
    if (hashes[1:] != hashes[:-1]).all():
        return []
    return [name for name, times in Counter(names).items() if times > 1]


def distinct(names: Sequence[str]) -> list[str]:
    """The second `a` becomes `a (2)`."""
    seen, unique = Counter[str](), []
    for name in names:
        seen[name] += 1
        unique.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return unique


def near_twins(names: Sequence[str]) -> list[str]:
    """Different names that may be one name, typed in two ways."""
    keys = [re.sub(r"^X?0*|[\W_]", "", name.removesuffix(".0")).casefold() for name in names]
    shared = set(repeated(keys))
    return [name for name, key in zip(names, keys, strict=True) if key in shared]


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def is_unlabelled(labels: Sequence[str], ids: Sequence[str]) -> bool:
    """Whether a file's labels only count its rows, and do not happen to be the `ids` too."""
    if not are_placeholders(labels):
        return False
    counts = [int(label.lstrip("VXdim")) for label in labels]
    is_count = counts in (list(range(len(labels))), list(range(1, len(labels) + 1)))
    return is_count and len(labels) == len(ids) and -1 in Matcher(labels).positions(ids)


def rows_in_file(ids: Sequence[str], labels: Sequence[str], what: str) -> Ints:
    """The row of each object in a file that must have them all. One without ids is in order."""
    return np.arange(len(ids)) if is_unlabelled(labels, ids) else find_rows(ids, labels, what)


def find_column(names: Sequence[str], name: str, option: str) -> int:
    """The position of the column that an option names."""
    position = int(Matcher(names, any_case=True).positions([name])[0])
    if position < 0:
        problem = "names two columns" if name in names else "names no column"
        raise InputError(f"{option} {name!r} {problem}. The columns are {listing(names, 12)}.")
    return position
