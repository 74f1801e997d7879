"""`ordinate update`."""

from typing import Annotated

from ordinate._cli.commands.place import Map, Plot, Report
from ordinate._cli.console import console
from ordinate._cli.options import FileOptions, Jobs, Output, Quiet, RawIds, Source, option


def update(
    saved: Map,
    source: Source,
    file: FileOptions,
    save: Annotated[
        str | None, option("Output", "--save", "FILE", "The grown map. By default it replaces MAP.")
    ] = None,
    output: Output = "-",
    plot: Plot = None,
    report: Report = None,
    raw_ids: RawIds = False,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Add objects to a saved map for good, and write the coordinates of all.

    The map makes room for them, and keeps its frame. An id that is already there replaces its
    object. A map of a matrix takes the whole matrix, of the old objects and the new ones.
    """
    from ordinate._cli.outputs.arrivals import Pictures
    from ordinate._cli.updating import run_update

    with console(quiet) as speaker:
        pictures, save = Pictures(plot, report), save or saved
        pictures.check(output, saved, [source, file.ids], save)
        run_update(saved, source, file, save, output, pictures, raw_ids, jobs, speaker)
