"""What a command may write over: an earlier output of the same kind, and never an input.

A forgotten word, as in `ordinate fit --report a.csv b.csv`, makes an output of someone's data.
"""

import os
import stat
import sys
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path

from ordinate._core.errors import InputError
from ordinate._core.file_kinds import SAVED_MAP, WEB_PAGE, FileKind, check_kind

_FIGURE = FileKind("figure", rb"\A\x89PNG|\A%PDF|<svg", (".png", ".svg", ".pdf"))
_KINDS = {
    "--output": FileKind("table of coordinates", rb"\AEigvals\t|\A.*\bid\W+dim1\b"),
    "--subjects-output": FileKind("table of subjects", rb"\A.*\bsubject\W+dim1\b"),
    "--trials-output": FileKind("table of trials", rb"\A.*\bstoploss\W+stress\b"),
    "matches": FileKind("table of matches", rb"\A\W*id\W+(match\W+probability|entity)\W*(\n|\Z)"),
    "--review": FileKind("table to review", rb"\A.*\bprobability\W+candidate\b"),
    "--save": SAVED_MAP,
    "--report": WEB_PAGE,
    "--plot": _FIGURE,
    "--scree": _FIGURE,
    "--subjects-plot": _FIGURE,
}


def check_overwriting(
    outputs: Mapping[str, str | None],
    inputs: Iterable[str | None],
    kinds: Mapping[str, str] | None = None,
) -> None:
    """`outputs` are paths by their flags, and `kinds` name what a flag writes if that is unusual.

    A search checks the kind of its checkpoint itself.
    """
    taken = {_identity(path, sys.stdin): "an input" for path in inputs if path}
    for flag, path in outputs.items():
        if not path or (identity := _identity(path, sys.stdout)) is None:
            continue
        if identity in taken:
            name = "Standard output" if path == "-" else path
            raise InputError(f"{name} is also {taken[identity]}. Name another file.")
        taken[identity] = "another output"
        kind = _KINDS.get((kinds or {}).get(flag, flag))
        if kind and path != "-":
            check_kind(path, kind, flag)


def _identity(path: str, standard: object) -> Hashable:
    """The same for all names of one file. None for a device, or for a standard pipe."""
    try:
        found = os.fstat(standard.fileno()) if path == "-" else Path(path).stat()  # type: ignore[attr-defined]
    except (OSError, ValueError, AttributeError):
        return None if path == "-" else os.path.realpath(path)
    if stat.S_ISCHR(found.st_mode) or (path == "-" and not stat.S_ISREG(found.st_mode)):
        return None
    return (found.st_dev, found.st_ino) if found.st_ino else os.path.realpath(path)
