"""The one input layer: paths in, decoded lines out."""

import codecs
import io
import re
import sys
import warnings
import zipfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, dropwhile, islice, product, takewhile
from pathlib import Path
from typing import Any

from ..._util.files import STAGING_PREFIX
from ...errors import CorpusError
from ...limits import MAX_DOCUMENT_CHARACTERS, too_many
from .compression import (
    COMPRESSIONS,
    DAMAGE,
    ExpansionError,
    decompressed,
    format_suffix,
    open_archive,
)
from .folders import list_archive, list_folder

Line = tuple[int, str]  # Its number, from 1, and its text.
OnError = Callable[[CorpusError], object]

PREVIEW_LINES = 5000
PREVIEW_CHARACTERS = 500_000
OPENING_LINES = 100
MAX_NAMED_SKIPS = 10
MARKERS_FOLDER = ".finished"  # In a folder of results.

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_UNDECODED = re.compile("[\ud800-\udfff]")  # These stand for bytes that did not decode.
_NAME_IT = "name the encoding with --encoding, or save the file as UTF-8"


class Source:
    """A file, or standard input for `-`, that can be previewed and then read once.

    Text is UTF-8, unless a byte order mark or else `encoding` says otherwise.
    Readers stop at the first fault. Given `on_error`, they pass it each one and read on.
    """

    def __init__(
        self,
        path: str | Path | zipfile.Path,
        encoding: str | None = None,
        on_error: OnError | None = None,
    ) -> None:
        self.path = None if str(path) == "-" else Path(path) if isinstance(path, str) else path
        self.name = "standard input" if self.path is None else str(path)
        self.suffix = format_suffix(self.name)
        self.encoding = encoding
        self.on_error = on_error
        self._warned: set[str] = set()
        self._decoded_as = encoding or "utf-8"
        self._unread = self._read()
        self._previewed: deque[Line] = deque()

    def brat_partner(self) -> "Source | None":
        """The .ann file beside a .txt file, or the reverse, to be read in the same way."""
        suffix = {".txt": ".ann", ".ann": ".txt"}.get(self.suffix)
        if self.path is None or suffix is None:
            return None
        folder: Any = self.path.parent
        stem = self.path.name[: self.path.name.lower().rindex(self.suffix)]
        for case, compression in product((suffix, suffix.upper()), ("", *COMPRESSIONS)):
            path = folder / (stem + case + compression)
            with suppress(OSError):  # The name may be too long.
                if path.exists():
                    source = Source(path, self.encoding, self.on_error)
                    source._warned = self._warned
                    return source
        return None

    def part(self, lines: Iterable[Line]) -> "Source":
        """Some lines of this file as a source of their own, which stops at its first fault."""
        source = Source(self.path or "-", self.encoding)
        source._warned, source._unread = self._warned, iter(lines)
        return source

    def preview(self) -> Iterator[Line]:
        """The opening lines without trailing whitespace, unchecked and left in place."""
        size = 0
        for number, text in islice(chain(list(self._previewed), self._look_ahead()), PREVIEW_LINES):
            yield number, trim(text)
            if (size := size + len(text)) > PREVIEW_CHARACTERS:
                return

    def peek(self, n_lines: int) -> list[Line]:
        """At most so many lines of the preview, exactly as they are written."""
        n_previewed = len(list(islice(self.preview(), n_lines)))
        return list(islice(self._previewed, n_previewed))

    def sample(self) -> list[str]:
        """The text of the lines that `preview` gives."""
        return [text for _, text in self.preview()]

    def first_line(self) -> str:
        """The first of the preview that is not blank."""
        return next((text for _, text in self.preview() if text), "")

    def opening(self) -> list[Line]:
        """The first run of lines in the preview that are not blank."""
        lines = dropwhile(lambda line: not line[1], self.preview())
        return list(islice(takewhile(lambda line: line[1], lines), OPENING_LINES))

    def skip_blank_lines(self) -> bool:
        """Drop those at the start, and say whether anything follows."""
        for number, text in self.lines(checked=False):
            if trim(text):
                self._previewed.appendleft((number, text))
                return True
        return False

    def lines(self, checked: bool = True) -> Iterator[Line]:
        """The lines exactly as written, with their endings, up to any that does not decode.

        A reader that can set a record aside takes them unchecked, and gives the record to `check`.
        """
        while line := self._previewed.popleft() if self._previewed else next(self._unread, None):
            if checked and not line[1].isascii():
                self.check([line])
            yield line

    def trimmed_lines(self, checked: bool = True) -> Iterator[Line]:
        return ((number, trim(text)) for number, text in self.lines(checked))

    def check(self, lines: Iterable[Line]) -> None:
        """Refuse lines if any has bytes that did not decode."""
        for number, text in lines:
            if not text.isascii() and (bad := _UNDECODED.search(text)):
                cause = f"byte 0x{ord(bad[0]) & 0xFF:02x} is not {self._decoded_as} text"
                raise self.error(number, f"{cause}; mend the line, or {_NAME_IT}")

    @contextmanager
    def record(self, lines: Sequence[Line]) -> Iterator[None]:
        """Set these lines aside whole if reading them raises a ValueError, which says why."""
        try:
            yield
        except ValueError as cause:
            error = cause if isinstance(cause, CorpusError) else self.error(lines[0][0], str(cause))
            error.skipped = escape_bytes("\n".join(text.rstrip("\r\n") for _, text in lines))
            self.recover(error)

    def text(self) -> str:
        return "".join(text for _, text in self.lines())

    def data(self) -> bytes:
        """The content of a binary file, in place of its lines."""
        with self._opened() as stream:
            return stream.read()

    def error(self, line: int, cause: str) -> CorpusError:
        return CorpusError(f"{self.name}, line {line}: {cause}")

    def report(self, line: int, cause: str) -> None:
        """Raise an error that a reader could go on from, or hand it to `on_error`."""
        self.recover(self.error(line, cause))

    def recover(self, error: CorpusError) -> None:
        if self.on_error is None:
            raise error from None
        self.on_error(error)

    def warn(self, message: str, line: int = 0) -> None:
        """Say how the content was changed in reading: once for a file, or for a whole folder."""
        if message not in self._warned:
            self._warned.add(message)
            place = f"{self.name}, line {line}" if line else self.name
            warnings.warn(f"{place}: {message}", stacklevel=2)

    def _look_ahead(self) -> Iterator[Line]:
        for line in self._unread:
            self._previewed.append(line)
            yield line

    @contextmanager
    def _opened(self) -> Iterator[io.BufferedReader]:
        with _naming_faults(self.name), ExitStack() as stack:
            stream = stack.enter_context(self.path.open("rb")) if self.path else sys.stdin.buffer
            yield decompressed(stream, stack)

    def _read(self) -> Iterator[Line]:
        with self._opened() as stream:
            head = stream.peek(4)
            marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if head.startswith(mark))
            self._decoded_as = next(marked, self._decoded_as)
            try:
                reader = io.TextIOWrapper(stream, self._decoded_as, "surrogateescape", newline="")
            except (LookupError, ValueError) as error:
                raise CorpusError(f"{self.name}: unknown encoding {self.encoding!r}") from error
            yield from self._split(reader)

    def _split(self, reader: io.TextIOWrapper) -> Iterator[Line]:
        number = 0
        try:
            lines = iter(partial(reader.readline, MAX_DOCUMENT_CHARACTERS + 1), "")
            for number, text in enumerate(lines, 1):
                if "\0" in text:
                    raise self.error(number, f"byte 0x00 is not text. If this is text, {_NAME_IT}")
                if len(text) > MAX_DOCUMENT_CHARACTERS:
                    cause = too_many("characters in a line", MAX_DOCUMENT_CHARACTERS)
                    raise self.error(number, cause)
                # Joining files leaves byte order marks on later lines too.
                yield number, text.removeprefix("\ufeff")
        except CorpusError:
            raise
        except UnicodeError as error:
            cause = f"not {self._decoded_as} text, here or soon after; {_NAME_IT}"
            raise self.error(number + 1, cause) from error
        except DAMAGE as error:
            raise self.error(number + 1, f"damaged from here or soon after: {error}") from error


def open_sources(
    path: str | Path | Source, encoding: str | None = None, on_error: OnError | None = None
) -> Generator[Source, None, None]:
    """A file, or those of a folder or ZIP archive by name. Those left out are warned of."""
    if isinstance(path, Source):
        yield path
        return
    with ExitStack() as stack:
        with _naming_faults(str(path)):
            root = Path(path)
            if str(path) != "-" and root.is_dir():
                entries = list(list_folder(root))
            elif root.suffix.lower() == ".zip":
                entries = list(list_archive(stack.enter_context(open_archive(root))))
            else:
                entries = [(root, True)]
        if not any(is_data for _, is_data in entries):
            raise CorpusError(f"{path}: the folder has no files to read")
        warn_of_skipped(str(file) for file, is_data in entries if not is_data)
        warned: set[str] = set()
        for file in (file for file, is_data in entries if is_data):
            source = Source(path if file is root else file, encoding, on_error)
            source._warned = warned
            # brat's annotations are read with their text.
            if file is root or source.suffix != ".ann" or not source.brat_partner():
                yield source


def warn_of_skipped(paths: Iterable[str]) -> None:
    """Name the files that are not read, but for this package's own markers and drafts."""
    if others := [
        p for p in paths if not Path(p).name.startswith((MARKERS_FOLDER, STAGING_PREFIX))
    ]:
        listed = ", ".join(others[:MAX_NAMED_SKIPS])
        if len(others) > MAX_NAMED_SKIPS:
            listed += f" and {len(others) - MAX_NAMED_SKIPS:,} more"
        warnings.warn(f"Skipped: {listed}. To read one, name it as an input.", stacklevel=1)


@contextmanager
def _naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except CorpusError:
        raise
    except ExpansionError as error:
        raise CorpusError(f"{name}: {error}; decompress it first if it is sound") from error
    except (OSError, *DAMAGE) as error:
        cause = getattr(error, "strerror", None) or f"damaged: {error}"
        raise CorpusError(f"{name}: {cause}") from error


def without_nul(text: str) -> str:
    """A DocBin or JSON may hold NUL, but a file with one would not be read back as text."""
    return text.replace("\0", "\ufffd")


def escape_bytes(text: str) -> str:
    r"""The text with each byte that did not decode written out, as in `caf\xe9`."""
    return _UNDECODED.sub(lambda bad: f"\\x{ord(bad[0]) & 0xFF:02x}", text)


def trim(text: str) -> str:
    return text.rstrip(" \t\r\n\x1a")  # The last is how DOS ends a file.
