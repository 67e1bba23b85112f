"""Compressed files and archives, which may expand only so far."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from ... import limits

# What the standard library raises for a damaged or unsupported stream, besides OSError.
DAMAGE = (EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class Compression(NamedTuple):
    magic: bytes  # A pattern for a file's first bytes.
    reader: Callable[[Any], Any]
    writer: Callable[[Any], Any]


COMPRESSIONS = {
    # With no name or time, so that equal runs give equal bytes.
    ".gz": Compression(rb"\x1f\x8b", gzip.open, lambda to: gzip.GzipFile("", "wb", 6, to, 0)),
    ".bz2": Compression(rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open, partial(bz2.open, mode="wb")),
    ".xz": Compression(rb"\xfd7zXZ\x00", lzma.open, partial(lzma.open, mode="wb")),
}


def format_suffix(name: str | PurePath) -> str:
    """A name's extension in lower case, under any for compression."""
    path = PurePath(str(name).lower())
    return (PurePath(path.stem) if path.suffix in COMPRESSIONS else path).suffix


class ExpansionError(Exception):
    def __init__(self, n_compressed: int) -> None:
        limit = limits.max_decompressed(n_compressed)
        super().__init__(limits.too_many(f"bytes from {n_compressed:,} compressed ones", limit))


class _Counted(io.RawIOBase):
    """Counts a stream's bytes. If they come from a counted one, it limits them too."""

    def __init__(self, stream: Any, origin: "_Counted | None" = None) -> None:
        self.stream, self.origin, self.n_bytes = stream, origin, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read1(len(buffer))
        buffer[: len(data)] = data
        self.n_bytes += len(data)
        if self.origin and self.n_bytes > limits.max_decompressed(self.origin.n_bytes):
            raise ExpansionError(self.origin.n_bytes)
        return len(data)


def decompressed(stream: Any, stack: ExitStack) -> io.BufferedReader:
    """A stream's content, decompressed if need be. Closing it leaves that stream open."""
    counted = _Counted(stream)
    content: Any = io.BufferedReader(counted)
    for magic, reader, _ in COMPRESSIONS.values():
        if re.match(magic, content.peek(16)):
            return io.BufferedReader(_Counted(stack.enter_context(reader(content)), counted))
    return content


def open_archive(path: Path) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(path)
    size = path.stat().st_size
    # No member is read beyond the size that it declares.
    if sum(member.file_size for member in archive.infolist()) > limits.max_decompressed(size):
        archive.close()
        raise ExpansionError(size)
    return archive


def check_expansion(data: bytes) -> None:
    """Refuse zlib data that would expand too far."""
    limit = limits.max_decompressed(len(data))
    if len(zlib.decompressobj().decompress(data, limit + 1)) > limit:
        raise ExpansionError(len(data))
