"""The `ordinate` command.

A command's module declares its options and imports nothing heavy, so that `--help` is quick.
"""

import atexit
import gc
import signal
import sys
from typing import Annotated

import typer

from ordinate._cli.commands.fit import fit
from ordinate._cli.commands.match import match
from ordinate._cli.commands.place import place
from ordinate._cli.commands.score import score
from ordinate._cli.commands.tune import tune
from ordinate._cli.commands.update import update
from ordinate._cli.groups import flattened, typed
from ordinate._core.errors import InputError
from ordinate._core.streams import until_closed
from ordinate._core.version import __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in fit, tune, place, update, score, match:
    app.command()(flattened(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ordinate {__version__}")
        raise typer.Exit


@app.callback()
def _ordinate(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Multidimensional scaling: fit a map, tune its model, and place new objects on it."""


def _terminate(number: int, _: object) -> None:
    """Unwind, so that drafts of files are removed. A second signal ends the process at once."""
    signal.signal(number, signal.SIG_DFL)
    sys.exit(128 + number)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # A process of our own. Its imports make a million objects that are never garbage, and
        # searching them for cycles, again at exit, would take a fifth of a small job's time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        for name in "SIGTERM", "SIGHUP":
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), _terminate)
    typed.set(sys.argv[1:] if arguments is None else arguments)
    try:
        try:
            # `place` expands its own patterns, also on a cluster's workers.
            app(arguments, prog_name="ordinate", windows_expand_args=False)
        finally:
            if sys.stdout is not None:
                with until_closed(sys.stdout):  # At exit, Python would name no file.
                    sys.stdout.flush()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{where}")
    except MemoryError:
        sys.exit("Error: Out of memory. Fit a smaller sample exactly, with --reference.")
