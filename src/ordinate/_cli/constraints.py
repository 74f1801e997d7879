"""`--variables` and `--fixed`: what other files say of the objects' positions."""

from typing import Any

from ordinate._cli.console import Console
from ordinate._cli.options import ModelOptions
from ordinate._core.errors import InputError
from ordinate.io import read, read_metadata
from ordinate.io._tables.addresses import by_address


def read_constraints(
    options: ModelOptions, ids: list[str], speaker: Console, encoding: str | None
) -> dict[str, Any]:
    """The arguments of `fit`, in the order of the objects."""
    found: dict[str, Any] = {}
    if options.variables is not None:
        found["variables"], notes = read_metadata(options.variables, ids, encoding=encoding)
        for note in notes:
            speaker.note(note)
    if options.fixed is not None:
        fixed = by_address(read(options.fixed, kind="features", encoding=encoding))
        if fixed.id_column is None and len(fixed.ids) != len(ids):
            raise InputError(
                f"{options.fixed} needs a column 'id' that says which objects are fixed."
            )
        found["fixed"] = fixed.data if fixed.id_column is not None else fixed.data.to_numpy()
    return found
