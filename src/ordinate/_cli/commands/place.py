"""`ordinate place`."""

from typing import Annotated, Any

from ordinate._cli.console import console
from ordinate._cli.options import (
    FileOptions,
    Jobs,
    Output,
    Quiet,
    RawIds,
    Scheduler,
    Source,
    argument,
    option,
)
from ordinate._core.errors import InputError

Map = Annotated[str, argument("MAP", "A map from --save.")]
Plot = Annotated[
    str | None,
    option("Output", "--plot", "FILE", "The new objects over the old: .png, .svg, .pdf."),
]
Report = Annotated[
    str | None, option("Output", "--report", "FILE", "The same as a page to explore.")
]


def place(
    saved: Map,
    source: Source,
    file: FileOptions,
    output: Output = "-",
    novelty: Annotated[
        bool, option("Output", "--novelty", None, "Add novelty, and flag the strangers.")
    ] = False,
    plot: Plot = None,
    report: Report = None,
    misfit: Annotated[
        bool, option("Output", "--misfit", None, "Add each object's misfit (landmark maps).")
    ] = False,
    neighbors: Annotated[
        int | None,
        option("Output", "--neighbors", "K", "Add the K nearest of the map's own objects."),
    ] = None,
    skip_bad: Annotated[
        bool, option(None, "--skip-bad", None, "Report a bad row and go on, instead of stopping.")
    ] = False,
    raw_ids: RawIds = False,
    scheduler: Scheduler = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Place new objects on a saved map.

    Features are matched to the map's by name. A map of a matrix takes the dissimilarities from each
    new object to its own. Files are read in chunks, and each line of a pipe is answered at once.
    """
    from ordinate._cli import streaming
    from ordinate._cli.outputs.arrivals import Pictures, flag_sentence
    from ordinate._map.mapper import familiar_to
    from ordinate.io._writing import check_output

    with console(quiet) as speaker:
        columns = {"--neighbors": neighbors, "--misfit": misfit, "--novelty": novelty}
        check_output(output, extra=[flag for flag, given in columns.items() if given])
        (pictures := Pictures(plot, report)).check(output, saved, [source, file.ids])
        fitted, expected = streaming.open_map(saved, jobs)
        if scheduler is None:
            job = streaming.Placement(
                fitted, misfit, neighbors, skip_bad, speaker, novelty, pictures
            )
            job.run(source, expected, file, output, raw_ids)
            return
        if misfit or skip_bad or neighbors is not None or pictures:
            raise InputError(
                "--misfit, --neighbors, --plot, --report and --skip-bad cannot go with --scheduler."
            )
        from ordinate._cli.cluster import place_on_cluster

        how: dict[str, Any] = {"expected": expected, "options": file.given(), "raw_ids": raw_ids}
        flagged: list[int] = []
        if novelty:
            familiar_to(fitted)
            how["on_flagged"] = flagged.append
        with speaker.progress():
            count = place_on_cluster(fitted, source, output, scheduler, **how)
        speaker.say(f"Placed {count:,} objects on the cluster.")
        if novelty:
            speaker.say(flag_sentence(fitted, sum(flagged), count))
