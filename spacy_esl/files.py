"""Write outputs so that a failed run leaves what was there before."""

import io
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from .errors import EslError


@contextmanager
def open_output(path: str | Path | None) -> Iterator[TextIO]:
    """A UTF-8 stream to a file, which appears once it is whole. None or `-` is standard output."""
    if path is None or str(path) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        yield sys.stdout
    elif Path(path).exists() and not Path(path).is_file():  # A pipe or a device.
        with Path(path).open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
    else:
        target = Path(path).resolve()
        with staging_folder(target.parent) as staging:
            draft = staging / target.name
            with draft.open("w", encoding="utf-8", newline="\n") as stream:
                yield stream
            if target.exists():
                shutil.copymode(target, draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)


@contextmanager
def staging_folder(destination: Path) -> Iterator[Path]:
    """A temporary folder from which files can be renamed into the destination folder."""
    nearest = next(each for each in (destination, *destination.absolute().parents) if each.exists())
    try:
        folder = TemporaryDirectory(prefix=".spacy-esl-", dir=nearest)
    except OSError as error:
        raise EslError(f"Cannot write in {nearest}: {error.strerror}.") from error
    with folder as name:
        yield Path(name)


def move_into(source: Path, destination: Path, stale: Iterable[str] = ()) -> None:
    """Move a folder's entries in place of their namesakes and the stale ones: all, or none."""
    names = sorted(entry.name for entry in source.iterdir())
    destination.mkdir(parents=True, exist_ok=True)
    with staging_folder(destination) as old:
        leaving = [entry for entry in destination.iterdir() if entry.name in {*names, *stale}]
        moves = [(entry, old / entry.name) for entry in leaving]
        moves += [(source / name, destination / name) for name in names]
        done = []
        try:
            for before, after in moves:
                done.append((before.rename(after), before))
        except BaseException:
            for after, before in reversed(done):
                after.rename(before)
            raise
