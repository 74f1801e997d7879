"""From bytes to numbered lines of text."""

import codecs
import io
import math
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

import charset_normalizer

from ordinate._core.errors import InputError
from ordinate.io._dataset import Request
from ordinate.io._source import Source

# A table has too few words to tell one legacy code page from the next, so others must be named.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_LONGEST_LINE = 2**26
_NOT_TEXT = "It is not text in a known encoding. If it is text, name the encoding with --encoding."


class Lines:
    """The lines of a source, without their ends. Those that have arrived can be taken at once."""

    def __init__(self, source: Source, request: Request, *, streaming: bool = False) -> None:
        self._texts = _decoded(source.blocks(streaming=streaming), request)
        self._unfinished = ""
        self.is_live = streaming and source.is_pipe
        self.ready: deque[str] = deque()
        self.number = 0  # Of the last line taken.

    def __iter__(self) -> Iterator[str]:
        while self.ready or self.fetch():
            self.number += 1
            yield self.ready.popleft()

    def fetch(self) -> bool:
        """Wait for at least one more line. False means that the input has ended."""
        for text in self._texts:
            if "\0" in text:
                raise InputError(_NOT_TEXT)
            lines = text.split("\n")
            lines[0] = self._unfinished + lines[0]
            if len(lines[0]) > _LONGEST_LINE:
                raise InputError(f"A line is over the limit of {_LONGEST_LINE:,} characters.")
            self._unfinished = lines.pop()
            if lines:
                self.ready.extend(lines)
                return True
        last, self._unfinished = self._unfinished, ""
        if last:
            self.ready.append(last)
        return bool(last)

    def peek(self, most: int) -> list[str]:
        """The next lines, left in place. Of a live pipe, only those that have arrived."""
        while not self.ready or (len(self.ready) < most and not self.is_live):
            if not self.fetch():
                break
        return list(islice(self.ready, most))

    def take(self, most: int) -> list[str]:
        """Up to `most` of the lines that have arrived."""
        taken = [self.ready.popleft() for _ in range(min(most, len(self.ready)))]
        self.number += len(taken)
        return taken

    def skip_blanks(self) -> bool:
        """Move to the next line that holds something, and say whether there is one."""
        while self.ready or self.fetch():
            if self.ready[0].strip() and not self.ready[0].startswith("```"):
                return True
            self.ready.popleft()
            self.number += 1
        return False


def _decoded(blocks: Iterator[bytes], request: Request) -> Iterator[str]:
    first = next(blocks, b"")
    encoding = request.encoding or _encoding(first, request)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    try:
        for block in chain([first], blocks):
            # Files joined end to end keep their byte-order marks in the middle.
            yield decoder.decode(block).replace("\ufeff", "")
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise InputError(
            f"Part of it is not {encoding} text ({error}). Name its encoding with --encoding."
        ) from None


def _encoding(block: bytes, request: Request) -> str:
    # A block that fills a buffer may end within a character, so it is cut before a whole one.
    end = len(block)
    if end and end % 4096 == 0:
        end = next((i for i in range(end - 4, 0, -4) if block[i] < 0x80), end)
    # The library's measure of mess is meant for prose. It would reject a table of symbols, and
    # can rank valid UTF-8 below a misreading, so the order of the candidates decides instead.
    matches = charset_normalizer.from_bytes(
        block[:end], cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise InputError(_NOT_TEXT)
    if not match.encoding.startswith("utf"):
        request.note(f"Read the text as {match.encoding}. If names look wrong, pass --encoding.")
    return match.encoding
