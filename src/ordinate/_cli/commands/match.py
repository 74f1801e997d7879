"""`ordinate match`."""

from typing import Annotated

from ordinate._cli.console import console
from ordinate._cli.options import Jobs, Quiet, RawIds, RecordOptions, Text, Texts, argument, option


def match(
    known: Annotated[str, argument("KNOWN", "A table, a list of strings, or a map from --save.")],
    file: RecordOptions,
    new: Annotated[Text, argument("[NEW]", "Records to find in it. - is standard input.")] = None,
    pair: Annotated[
        Texts, option(None, "--pair", "KNOWN=NEW", "Compare these columns. a+b joins two.")
    ] = None,
    output: Annotated[
        str, option("Output", "--output -o", "FILE", ".csv, .tsv or .parquet.")
    ] = "-",
    review: Annotated[
        Text, option("Output", "--review", "FILE", "Each pair's fields, the doubtful pairs first.")
    ] = None,
    raw_ids: RawIds = False,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Find each new record among the known ones, or the duplicates in one table.

    It writes id, match and probability, or id and entity for one table. Columns are paired by name,
    and what each is worth is learnt from the lists. Each line of a pipe is answered at once.
    """
    from ordinate._cli.matching import Matching

    with console(quiet) as speaker:
        Matching(file, pair or [], output, review, raw_ids, jobs, speaker).run(known, new)
