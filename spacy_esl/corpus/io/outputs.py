"""Open a command's output, which is never one of its inputs."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from ..._util.files import open_output
from ...errors import EslError
from .compression import COMPRESSIONS
from .folders import list_folder
from .source import Source

_UNWRITTEN_ARCHIVES = (".zip", ".zst", ".7z", ".tar", ".tgz", ".lz4")


@contextmanager
def open_result(path: Path | None, inputs: Iterable[str | Path] = ()) -> Iterator[TextIO]:
    """A stream to a file, compressed as its name says, or for None or `-` to standard output."""
    check_apart(inputs, [path or Path("-")])
    suffix = path.suffix.lower() if path else ""
    if suffix in _UNWRITTEN_ARCHIVES:
        raise EslError(f"{path}: {suffix} is not written; choose {', '.join(COMPRESSIONS)}.")
    with open_output(path) as stream:
        if compression := COMPRESSIONS.get(suffix):
            with io.TextIOWrapper(compression.writer(stream.buffer), "utf-8", newline="\n") as text:
                yield text
        else:
            yield stream


def check_apart(inputs: Iterable[str | Path], outputs: Iterable[Path]) -> None:
    """Refuse an output that is an input under any name, or a file of an input folder."""
    existing = {key: path for path in outputs if (key := file_identity(path, sys.stdout))}
    for given in map(Path, inputs if existing else ()):
        advice = ""
        if str(given) != "-" and given.is_dir():
            files = [Path(str(file)) for file, is_data in list_folder(given) if is_data]
            advice = " If it is an earlier result, remove it, or write outside the folder."
        else:
            partner = Source(given).brat_partner()
            files = [given, Path(partner.name)] if partner else [given]
        for file in files:
            if (key := file_identity(file, sys.stdin)) in existing:
                name = existing[key] if str(file) == "-" else file
                raise EslError(f"{name} is an input, and a result would replace it.{advice}")


def file_identity(path: Path, standard: TextIO) -> tuple[int, int] | None:
    """A regular file's device and inode. `-` is the file that a shell redirects a stream to."""
    with suppress(OSError, ValueError):
        # Resolved as it is for writing, where `absent/../a` is `a`.
        status = os.fstat(standard.fileno()) if str(path) == "-" else path.resolve().stat()
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
