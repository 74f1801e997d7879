"""Standard streams whose reader may leave, as `head` does, before the work is done."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from ordinate._core.files import NO_ROOM


@contextmanager
def until_closed(stream: TextIO) -> Iterator[None]:
    """End the block quietly if it writes to a closed pipe."""
    try:
        yield
        stream.flush()
    except OSError as error:
        # On Windows, writing to a closed pipe is an invalid argument.
        is_invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        is_closed = isinstance(error, BrokenPipeError) or is_invalid
        is_full = error.errno in NO_ROOM and not error.filename  # `replacing` names its files.
        if is_closed or is_full:
            with suppress(OSError):  # Python would complain at exit of what is still buffered.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if is_full:
            error.filename = "standard output" if stream is sys.stdout else "standard error"
        if not is_closed:
            raise


def tell(text: str) -> None:
    """Print a message. The work goes on if nobody reads it."""
    if sys.stderr is not None:  # `print` would fall back on standard output, among the results.
        with until_closed(sys.stderr):
            print(text, file=sys.stderr)
