"""Write outputs so that a failed run leaves what was there before."""

import io
import os
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from threading import current_thread, main_thread
from typing import TextIO
from uuid import uuid4

from ..errors import EslError

STAGING_PREFIX = ".spacy-esl-"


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
        with (
            replacing(Path(path)) as draft,
            draft.open("w", encoding="utf-8", newline="\n") as stream,
        ):
            yield stream


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which then takes the file's place in one step."""
    target = path.resolve()
    with staging_folder(target.parent, key=str(target)) as staging:
        draft = staging / uuid4().hex  # Two runs with one target must not mix their drafts.
        yield draft
        _flush_to_disk(draft)
        if target.exists():
            shutil.copymode(target, draft)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(target)


@contextmanager
def staging_folder(destination: Path, key: str | None = None) -> Iterator[Path]:
    """A temporary folder from which files can be renamed into the destination folder.

    It replaces any with the same key, which a killed run will have left behind.
    """
    places = [each for each in (destination, *destination.absolute().parents) if each.exists()]
    name = STAGING_PREFIX + (sha256(os.fsencode(key)).hexdigest() if key else uuid4().hex)[:16]
    for place in places:  # Fewer of the folders may have existed then.
        shutil.rmtree(place / name, ignore_errors=True)
    folder = places[0] / name
    try:
        try:
            folder.mkdir()
        except OSError as error:
            raise EslError(f"Cannot write in {places[0]}: {error.strerror}.") from error
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def move_into(source: Path, destination: Path, stale: Iterable[str] = ()) -> None:
    """Move a folder's entries in place of their namesakes and the stale ones: all, or none."""
    names = sorted(entry.name for entry in source.iterdir())
    for file in filter(Path.is_file, source.rglob("*")):
        _flush_to_disk(file)
    destination.mkdir(parents=True, exist_ok=True)
    with staging_folder(destination) as old, _signals_deferred():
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


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Ctrl-C and `kill` wait for the end of this block."""
    arrived: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    handlers = {n: signal.signal(n, lambda number, _: arrived.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for each in arrived:
            signal.raise_signal(each)


def _flush_to_disk(file: Path) -> None:
    """Or a power cut could keep the new name and lose the data."""
    with file.open("ab") as stream:
        os.fsync(stream.fileno())
