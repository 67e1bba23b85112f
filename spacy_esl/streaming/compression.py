"""Compress an output whose name asks for it."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from .._util.files import open_output

COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    # With no name or time, so that equal runs give equal bytes.
    ".gz": lambda stream: gzip.GzipFile("", "wb", 6, stream, mtime=0),
    ".bz2": lambda stream: bz2.BZ2File(stream, "wb"),
    ".xz": lambda stream: lzma.LZMAFile(stream, "wb"),  # noqa: SIM115
}


@contextmanager
def open_as_named(path: Path | None) -> Iterator[TextIO]:
    with open_output(path) as stream:
        if path and (compress := COMPRESSORS.get(path.suffix.lower())):
            with io.TextIOWrapper(compress(stream.buffer), "utf-8", newline="\n") as packed:
                yield packed
        else:
            yield stream
