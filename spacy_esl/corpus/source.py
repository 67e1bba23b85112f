"""The one input layer: paths in, decoded lines out."""

import codecs
import gzip
import io
import re
import sys
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from spacy_esl.errors import CorpusError

Line = tuple[int, str]  # Its number, from 1, and its text.
OnError = Callable[[CorpusError], object]

_GZIP_MAGIC = b"\x1f\x8b"
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# NUL gives away binary files; the surrogates stand for bytes that did not decode.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_PAPERWORK = {"readme", "license", "licence", "source", "contributing"}


class Source:
    """A file, or standard input for `-`, that can be previewed and then read once.

    Readers stop at the first fault. Given `on_error`, they pass it each one and read on.
    """

    def __init__(
        self, path: str | Path, encoding: str | None = None, on_error: OnError | None = None
    ) -> None:
        self.on_error = on_error
        self._warned: set[str] = set()
        self.path = None if str(path) == "-" else Path(path)
        self.name = "standard input" if self.path is None else str(path)
        self._unread = enumerate(self._decode(encoding), 1)
        self._previewed: deque[Line] = deque()

    def preview(self) -> Iterator[Line]:
        """The lines without trailing whitespace, left in place for `lines` or `text`."""
        for number, text in list(self._previewed):
            yield number, _trim(text)
        for number, text in self._unread:
            self._previewed.append((number, text))
            yield number, _trim(text)

    def lines(self) -> Iterator[Line]:
        """The lines exactly as written, with their endings."""
        while self._previewed:
            yield self._previewed.popleft()
        yield from self._unread

    def trimmed_lines(self) -> Iterator[Line]:
        return ((number, _trim(text)) for number, text in self.lines())

    def text(self) -> str:
        return "".join(text for _, text in self.lines())

    def blocks(self) -> Iterator[list[Line]]:
        """Each run of lines that are not blank, without trailing whitespace."""
        block: list[Line] = []
        for number, text in self.lines():
            if trimmed := _trim(text):
                block.append((number, trimmed))
            elif block:
                yield block
                block = []
        if block:
            yield block

    def error(self, line: int, cause: str) -> CorpusError:
        return CorpusError(f"{self.name}, line {line}: {cause}")

    def report(self, line: int, cause: str) -> None:
        """Raise an error that a reader could go on from, or hand it to `on_error`."""
        self.recover(self.error(line, cause))

    def recover(self, error: CorpusError) -> None:
        if self.on_error is None:
            raise error from None
        self.on_error(error)

    def warn(self, message: str) -> None:
        """Say once how the file's content was changed in reading."""
        if message not in self._warned:
            self._warned.add(message)
            warnings.warn(f"{self.name}: {message}", stacklevel=2)

    def _decode(self, encoding: str | None) -> Iterator[str]:
        number = 0
        try:
            with ExitStack() as stack:
                stream = self._open(stack)
                encoding = encoding or ("utf-16" if _magic(stream) in _UTF16_MARKS else "utf-8")
                reader = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
                stack.callback(_release, reader)
                for number, text in enumerate(reader, 1):
                    if ("\0" in text or not text.isascii()) and (bad := _NOT_TEXT.search(text)):
                        raise self.error(
                            number,
                            f"byte 0x{ord(bad[0]) & 0xFF:02x} is not {encoding} text; "
                            "save the file as UTF-8, or name its encoding",
                        )
                    # Joining files leaves byte order marks on later lines too.
                    yield text.removeprefix("\ufeff")
        except (UnicodeError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error(number + 1, f"damaged from here or soon after: {error}") from error
        except OSError as error:
            raise CorpusError(f"{self.name}: {error.strerror or error}") from error
        except LookupError as error:
            raise CorpusError(f"{self.name}: unknown encoding {encoding!r}") from error

    def _open(self, stack: ExitStack) -> IO[bytes]:
        stream: Any = stack.enter_context(self.path.open("rb")) if self.path else sys.stdin.buffer
        if _magic(stream) == _GZIP_MAGIC:
            stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
        return stream


def open_sources(path: str | Path | Source, encoding: str | None = None) -> Iterator[Source]:
    """A file, or the files under a folder by name, less hidden ones, READMEs and licences."""
    if isinstance(path, Source):
        yield path
    elif str(path) != "-" and Path(path).is_dir():
        files = [file for file in sorted(Path(path).rglob("*")) if _is_data(file, Path(path))]
        if not files:
            raise CorpusError(f"{path}: the folder has no files to read")
        yield from (Source(file, encoding) for file in files)
    else:
        yield Source(path, encoding)


def _is_data(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    paperwork = file.stem.lower() in _PAPERWORK and file.stem.isupper()
    return file.is_file() and not hidden and not paperwork


def _magic(stream: Any) -> bytes:
    """The first two bytes, unconsumed."""
    if hasattr(stream, "peek"):
        return stream.peek(2)[:2]
    magic = stream.read(2)
    stream.seek(-len(magic), io.SEEK_CUR)
    return magic


def _release(reader: io.TextIOWrapper) -> None:
    """Keep the wrapper from closing standard input."""
    if not reader.closed:
        reader.detach()


def _trim(text: str) -> str:
    return text.rstrip(" \t\r\n")
