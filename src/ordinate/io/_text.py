"""From bytes to numbered lines of text."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from ordinate._core.errors import InputError
from ordinate._core.text import encoding_of
from ordinate.io._request import Request
from ordinate.io._source import Source

_LONGEST_LINE = 2**26
_NOT_TEXT = "It is not text in a known encoding. If it is text, name the encoding with --encoding."


class Lines:
    """The lines of a source, without their ends. Those that have arrived can be taken at once."""

    def __init__(self, source: Source, request: Request) -> None:
        self._texts = self._decoded(source.blocks(streaming=request.streaming), request)
        self._text, self._at, self._unfinished = "", 0, ""
        self._streaming = request.streaming
        self.is_live = request.streaming and source.is_pipe
        self.number = 0  # Of the last line taken.
        self.run_bytes = 2**22  # So many arrive at a time, which stay in the processor's cache.

    def __iter__(self) -> Iterator[str]:
        while self.ready or self.fetch():
            start, self._at = self._at, self._text.index("\n", self._at) + 1
            self.number += 1
            yield self._text[start : self._at - 1]

    @property
    def ready(self) -> bool:
        return self._at < len(self._text)

    @property
    def arrived(self) -> str:
        """The whole lines that can be taken without waiting, with their ends."""
        return self._text[self._at :]

    def batches(self) -> Iterator[Iterator[str]]:
        """All the lines at once or, when streaming, in runs as they arrive."""
        while self.skip_blanks():
            yield islice(self, self.arrived.count("\n") if self._streaming else None)

    def skip_arrived(self, n_lines: int) -> None:
        self._text, self._at, self.number = "", 0, self.number + n_lines

    def fetch(self) -> bool:
        """Wait for at least one more line. False means that the input has ended."""
        try:
            for text in self._texts:
                if "\0" in text:
                    raise InputError(_NOT_TEXT)
                if end := text.rfind("\n") + 1:
                    self._text = "".join([self.arrived, self._unfinished, text[:end]])
                    self._at, self._unfinished = 0, text[end:]
                    return True
                self._unfinished += text
                if len(self._unfinished) > _LONGEST_LINE:
                    raise InputError(f"A line is over the limit of {_LONGEST_LINE:,} characters.")
        except UnicodeDecodeError as error:
            before = self.arrived.count("\n") + error.object.count(b"\n", 0, error.start)
            raise InputError(
                f"Line {self.number + before + 1} has the byte {error.object[error.start]:#04x}, "
                f"which is not {error.encoding} text. Mend it, or pass the right --encoding."
            ) from None
        except UnicodeError:
            raise InputError(_NOT_TEXT) from None
        last, self._unfinished = self._unfinished, ""
        self._text += last and last + "\n"
        return bool(last)

    def peek(self, most: int) -> list[str]:
        """The next lines, left in place. Of a live pipe, only those that have arrived."""
        while True:
            end = re.compile(rf"(?:.*\n){{0,{most}}}").match(self._text, self._at).end()  # type: ignore[union-attr]
            found = self._text[self._at : end].split("\n")[:-1]
            if len(found) == most or (found and self.is_live) or not self.fetch():
                return found

    def skip_blanks(self) -> bool:
        """Move to the next line that holds something, and say whether there is one."""
        while (head := self.peek(1)) and (not head[0].strip() or head[0].startswith("```")):
            next(iter(self))
        return bool(head)

    def _decoded(self, blocks: Iterator[bytes], request: Request) -> Iterator[str]:
        first = next(blocks, b"")
        encoding = _encoding(first, request)
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
        for block in map(io.BytesIO, chain([first], blocks)):
            while run := block.read(self.run_bytes):
                # Files joined end to end keep their byte-order marks in the middle.
                yield decoder.decode(run).replace("\ufeff", "")
        yield decoder.decode(b"", final=True)


def _encoding(start: bytes, request: Request) -> str:
    if (encoding := encoding_of(start, request.encoding)) is None:
        raise InputError(_NOT_TEXT)
    if request.encoding is None and not encoding.lower().startswith("utf"):
        _refuse_damaged_utf8(start)
        request.note(f"Read the text as {encoding}. If names look wrong, pass --encoding.")
    return encoding


def _refuse_damaged_utf8(start: bytes) -> None:
    """A few stray bytes must not make a code page of UTF-8, and so garble all its other letters."""
    lines = [line for line in start.splitlines() if not line.isascii()]
    if 2 * sum("\ufffd" in line.decode(errors="replace") for line in lines) <= len(lines):
        start.decode()  # Its error names the first of them.
