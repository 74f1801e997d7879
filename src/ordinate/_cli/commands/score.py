"""`ordinate score`."""

import json
import re
from typing import Annotated, Any

from ordinate._cli.console import Console, console
from ordinate._cli.options import (
    DataOptions,
    FileOptions,
    Quiet,
    StructureParams,
    Text,
    Texts,
    argument,
    option,
)
from ordinate._cli.values import parse_structure_params
from ordinate._core.errors import InputError, listing


def score(
    source: Annotated[str, argument("COORDINATES", "A map from any tool. - is standard input.")],
    data: DataOptions,
    file: FileOptions,
    structure: Annotated[
        Texts, option("Structure", "--structure", "NAME", "An index. Repeatable. By default, all.")
    ] = None,
    structure_param: StructureParams = None,
    original: Annotated[
        Text, option("Data", "--data", "FILE", "What was mapped, for fidelity and the like.")
    ] = None,
    as_json: Annotated[bool, option(None, "--json", None, "Print JSON, not a table.")] = False,
    quiet: Quiet = False,
) -> None:
    """Print the structure indices of a map.

    The options for reading a file apply to --data if it is given, and otherwise to COORDINATES.
    --encoding applies to both.
    """
    from ordinate import indices, io
    from ordinate.indices._scoring import USE_DATA
    from ordinate.io._tables.addresses import by_address

    with console(quiet) as speaker:
        params = parse_structure_params(structure_param)
        if original is None and data != DataOptions():
            raise InputError("--kind, --metric and the like describe --data, which is not given.")
        if original is None and (needy := USE_DATA & set(structure or ())):
            raise InputError(f"{listing(sorted(needy))} needs what was mapped. Give it as --data.")
        reading = {"encoding": file.encoding} if original else file.given()
        dataset = io.read(source, kind="features", **reading)
        for note in dataset.notes:
            speaker.note(note)
        points = by_address(dataset).data
        axes = [name for name in points if re.fullmatch(r"dim\d+", str(name))]
        if axes and len(axes) < points.shape[1]:
            speaker.note(f"Only the columns {listing(axes)} are taken as coordinates.")
            points = points[axes]
        mapped: dict[str, Any] = {}
        if original is not None:
            points, mapped = _with_data(points, original, file, data, speaker)
        values = indices.score(points, structure or None, params=params, **mapped)

    if as_json:
        print(json.dumps(values, indent=2))
    else:
        print("\n".join(f"{name:<16}{value:>10.6f}" for name, value in values.items()))


def _with_data(
    points: Any, path: str, file: FileOptions, data: DataOptions, speaker: Console
) -> tuple[Any, dict[str, Any]]:
    """The coordinates in the order of the data's objects, and the arguments that describe those."""
    from ordinate._cli.inputs import read_input
    from ordinate.io._tables.addresses import by_address
    from ordinate.io._tables.labels import is_unlabelled, rows_in_file

    given = read_input(path, file, data, speaker)
    ids, own = given.dataset.ids, list(points.index)
    if not set(addresses := by_address(given.dataset).ids).isdisjoint(own):
        ids = addresses
    if len(ids) != len(own):
        raise InputError(
            f"The {len(own):,} points and the {len(ids):,} objects of {path} cannot be matched by "
            f"id. Not in both: {listing(sorted(set(ids) ^ set(own))) or 'none, but some repeat'}."
        )
    if not is_unlabelled(ids, own):
        points = points.iloc[rows_in_file(ids, own, "the map")]
    return points.to_numpy(), {"data": given.dataset, **given.measuring}
