"""`--variables`, `--fixed` and `--init`: what other files say of the objects' positions."""

from typing import Any

from ordinate._cli.console import Console
from ordinate._cli.options import ModelOptions
from ordinate._core.errors import InputError
from ordinate.io import read, read_metadata
from ordinate.io._labels import rows_in_file


def read_constraints(options: ModelOptions, ids: list[str], speaker: Console) -> dict[str, Any]:
    """The arguments of `fit`, in the order of the objects."""
    found: dict[str, Any] = {}
    if options.variables is not None:
        found["variables"], notes = read_metadata(options.variables, ids)
        for note in notes:
            speaker.note(note)
    if options.fixed is not None:
        fixed = read(options.fixed, kind="features")
        if fixed.id_column is None and len(fixed.ids) != len(ids):
            raise InputError(
                f"{options.fixed} needs a column 'id' that says which objects are fixed."
            )
        found["fixed"] = fixed.data if fixed.id_column is not None else fixed.data.to_numpy()
    return found


def read_start(path: str, ids: list[str]) -> Any:
    """Matched by id, or by position if the file has none."""
    start = read(path, kind="features")
    return start.data.to_numpy()[rows_in_file(ids, start.ids, f"--init {path}")]
