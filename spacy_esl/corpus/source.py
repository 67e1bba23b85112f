"""The one input layer: paths in, decoded lines out."""

import io
import re
import sys
import warnings
import zipfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, islice, product
from pathlib import Path, PurePath
from typing import Any

from ..errors import CorpusError
from ..limits import MAX_DOCUMENT_CHARACTERS, too_many
from .encodings import (
    WESTERN,
    find_not_western,
    has_utf8,
    marked_encoding,
    unmarked_utf16,
)
from .folders import list_archive, list_folder
from .unpacking import (
    COMPRESSED_SUFFIXES,
    DAMAGE,
    ExpansionError,
    open_archive,
    unpacked,
)

Line = tuple[int, str]  # Its number, from 1, and its text.
OnError = Callable[[CorpusError], object]

PREVIEW_LINES = 5000
PREVIEW_CHARACTERS = 500_000

_UNDECODED = re.compile("[\ud800-\udfff]")  # These stand for bytes that did not decode.
_NAME_IT = "name the encoding with --encoding, or save the file as UTF-8"


class Source:
    """A file, or standard input for `-`, that can be previewed and then read once.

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
        self.encoding = encoding
        self.on_error = on_error
        self._warned: set[str] = set()
        self._unread = self._read(encoding)
        self._previewed: deque[Line] = deque()

    @property
    def suffix(self) -> str:
        """The name's extension in lower case, under any for compression."""
        path = PurePath(self.name.lower())
        return (PurePath(path.stem) if path.suffix in COMPRESSED_SUFFIXES else path).suffix

    def sibling(self, suffix: str) -> "Source | None":
        """The file of the same name and another extension, to be read in the same way."""
        if self.path is None or not self.suffix:
            return None
        folder: Any = self.path.parent
        stem = self.path.name[: self.path.name.lower().rindex(self.suffix)]
        for case, compression in product((suffix, suffix.upper()), ("", *COMPRESSED_SUFFIXES)):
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
        """The opening lines without trailing whitespace, left in place for `lines` or `text`."""
        size = 0
        for number, text in islice(chain(list(self._previewed), self._look_ahead()), PREVIEW_LINES):
            yield number, _trim(text)
            if (size := size + len(text)) > PREVIEW_CHARACTERS:
                return

    def skip_blank_lines(self) -> bool:
        """Drop those at the start, and say whether anything follows."""
        for number, text in self.lines():
            if _trim(text):
                self._previewed.appendleft((number, text))
                return True
        return False

    def lines(self) -> Iterator[Line]:
        """The lines exactly as written, with their endings."""
        while self._previewed:
            yield self._previewed.popleft()
        # Unlike `yield from`, a loop leaves the file open when a caller stops early.
        for line in self._unread:  # noqa: UP028
            yield line

    def trimmed_lines(self) -> Iterator[Line]:
        return ((number, _trim(text)) for number, text in self.lines())

    def text(self) -> str:
        return "".join(text for _, text in self.lines())

    def data(self) -> bytes:
        """The content of a binary file, in place of its lines."""
        with self._opened() as stream:
            return stream.read()

    def blocks(self) -> Iterator[list[Line]]:
        """Each run of lines that are not blank, without trailing whitespace."""
        block: list[Line] = []
        for number, text in self.trimmed_lines():
            if text:
                block.append((number, text))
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

    def recover(self, error: CorpusError, skipped: str = "") -> None:
        if self.on_error is None:
            raise error from None
        error.skipped = skipped
        self.on_error(error)

    def warn(self, message: str, line: int = 0) -> None:
        """Say how the content was changed in reading: once for a file, or for a whole folder."""
        if message not in self._warned:
            self._warned.add(message)
            warnings.warn(f"{self.name}{f', line {line}' * bool(line)}: {message}", stacklevel=2)

    def _look_ahead(self) -> Iterator[Line]:
        for line in self._unread:
            self._previewed.append(line)
            yield line

    @contextmanager
    def _opened(self) -> Iterator[io.BufferedReader]:
        with _naming_faults(self.name), ExitStack() as stack:
            stream = stack.enter_context(self.path.open("rb")) if self.path else sys.stdin.buffer
            yield unpacked(stream, stack)

    def _read(self, named: str | None) -> Iterator[Line]:
        with self._opened() as stream:
            head = stream.peek(4096)[:4096]
            known = marked_encoding(head) or named or unmarked_utf16(head)
            try:
                reader = io.TextIOWrapper(stream, known or "utf-8", "surrogateescape", newline="")
            except (LookupError, ValueError) as error:
                raise CorpusError(f"{self.name}: unknown encoding {named!r}") from error
            lines = self._split(reader)
            yield from self._checked(lines, known) if known else self._guessed(lines)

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
        except DAMAGE as error:
            raise self.error(number + 1, f"damaged from here or soon after: {error}") from error

    def _checked(self, lines: Iterable[Line], encoding: str) -> Iterator[Line]:
        for number, text in lines:
            if text.isascii() or not (bad := _UNDECODED.search(text)):
                yield number, text
            else:
                cause = f"byte 0x{ord(bad[0]) & 0xFF:02x} is not {encoding} text"
                error = self.error(number, f"{cause}; mend the line, or {_NAME_IT}")
                self.recover(error, _trim(text).encode("utf-8", "backslashreplace").decode())
                if text.startswith("# newdoc"):  # Its name is lost, but not that it starts.
                    yield number, "# newdoc\n"

    def _guessed(self, lines: Iterator[Line]) -> Iterator[Line]:
        """UTF-8, unless the first bytes beyond ASCII are not that, and none soon after them are."""
        for number, text in lines:
            if text.isascii():
                yield number, text
                continue
            ahead, size = [(number, text)], 0
            if is_western := bool(_UNDECODED.search(text)):
                while size < PREVIEW_CHARACTERS and (line := next(lines, None)):
                    ahead.append(line)
                    size += len(line[1])
                is_western = not any(has_utf8(_bytes(text)) for _, text in ahead)
            rest = chain(ahead, lines)
            yield from self._western(rest) if is_western else self._checked(rest, "utf-8")

    def _western(self, lines: Iterable[Line]) -> Iterator[Line]:
        for number, text in lines:
            if not text.isascii():
                data = _bytes(text)
                if has_utf8(data):
                    raise self.error(number, f"this line is UTF-8, but earlier ones are {WESTERN}")
                if odd := find_not_western(data):
                    cause = f"the bytes {odd.hex(' ')} are neither UTF-8 nor likely as {WESTERN}"
                    raise self.error(number, f"{cause}; {_NAME_IT}")
                self.warn(f"not UTF-8, so read as {WESTERN}; --encoding names another", number)
                text = data.decode(WESTERN)
            yield number, text


def open_sources(
    path: str | Path | Source,
    encoding: str | None = None,
    on_error: OnError | None = None,
    on_skip: Callable[[str], object] = lambda name: None,
) -> Generator[Source, None, None]:
    """A file, or those of a folder or ZIP archive by name, less hidden ones and paperwork.

    `on_skip` is given the name of each entry that is left out.
    """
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
        warned: set[str] = set()
        for file, is_data in entries:
            source = Source(path if file is root else file, encoding, on_error)
            source._warned = warned
            # brat's annotations are read with their text.
            if file is root or (
                is_data and (source.suffix != ".ann" or not source.sibling(".txt"))
            ):
                yield source
            else:
                on_skip(source.name)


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


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _trim(text: str) -> str:
    return text.rstrip(" \t\r\n\x1a")  # The last is how DOS ends a file.
