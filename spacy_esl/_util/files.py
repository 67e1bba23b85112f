"""Write outputs so that a run which fails, or is killed, leaves the old or the new one."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO
from uuid import uuid4

from ..errors import EslError

STAGING_PREFIX = ".spacy-esl-"
_SWAP = STAGING_PREFIX + "swap"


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
    # The name is fixed, so that the next run clears what a killed one leaves.
    name = STAGING_PREFIX + sha256(os.fsencode(target.name)).hexdigest()[:16]
    staging = _empty_folder(target.parent / name)
    try:
        draft = staging / uuid4().hex  # Two runs with one target must not mix their drafts.
        yield draft
        _fsync(draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def replacing_files(folder: Path, stale: Iterable[Path] = ()) -> Iterator[Path]:
    """A draft folder, whose files then replace their namesakes and the `stale` ones in one step.

    No system renames several files at once, and the folder itself must stay, as it may hold other
    work or be the current one. So each file becomes a link through the link "current", which one
    rename turns from a copy of the old files to the new ones. Then the links become files again.
    Where there are no links, the files are moved in turn, and `finish_replacing` recovers.
    """
    finish_replacing(folder)
    swap = _empty_folder(folder / _SWAP)
    try:
        (swap / "new").mkdir()
        yield swap / "new"
        for name in _files(swap / "new"):
            _fsync(swap / "new" / name)
        _switch(folder, swap, {name for name in stale if (folder / name).is_file()})
    finally:
        finish_replacing(folder)


def finish_replacing(folder: Path) -> None:
    """Put the current version's files in place, wherever `replacing_files` was stopped."""
    swap = folder / _SWAP
    if not swap.is_dir():
        return
    for name in _files(swap / "current"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (swap / "current" / name).replace(folder / name)
    for name in _files(swap / "old") + _files(swap / "new"):
        if (folder / name).is_symlink() and not (folder / name).exists():
            (folder / name).unlink()
        with suppress(OSError):  # Only empty folders go, and `folder` still holds the swap.
            os.removedirs((folder / name).parent)
    shutil.rmtree(swap)


def _switch(folder: Path, swap: Path, stale: set[Path]) -> None:
    for entry in (swap / "new").iterdir():  # A folder cannot be swapped for a file, or a link.
        old = folder / entry.name
        if entry.is_dir() and (old.is_file() or old.is_symlink()):
            old.unlink()
        elif entry.is_file() and old.is_dir() and not old.is_symlink():
            shutil.rmtree(old)
    try:
        (swap / "next").symlink_to("new", target_is_directory=True)
    except OSError:
        for name in stale.difference(_files(swap / "new")):
            (folder / name).unlink()
            with suppress(OSError):
                (folder / name).parent.rmdir()
        (swap / "new").rename(swap / "current")
        return
    names = sorted(stale.union(_files(swap / "new")))
    for name in names:
        if (folder / name).is_file():
            (swap / "old" / name).parent.mkdir(parents=True, exist_ok=True)
            _fsync(shutil.copyfile(folder / name, swap / "old" / name))
            shutil.copystat(folder / name, swap / "old" / name)
    (swap / "current").symlink_to("old", target_is_directory=True)
    for name in names:
        place = (folder / name).parent
        place.mkdir(parents=True, exist_ok=True)
        (swap / "link").symlink_to(os.path.relpath(swap / "current" / name, place))
        (swap / "link").replace(folder / name)
    (swap / "next").replace(swap / "current")


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be made or written in."""
    place = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    try:
        TemporaryFile(dir=place).close()
    except OSError as error:
        raise EslError(f"Cannot write in {place}: {error.strerror}.") from error


def _empty_folder(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise EslError(f"Cannot write in {folder.parent}: {error.strerror}.") from error
    return folder


def _files(folder: Path) -> list[Path]:
    """The paths of all files below a folder, relative to it."""
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def _fsync(file: Path) -> None:
    """Wait until the file is on the disk, so that a power cut cannot keep its name alone."""
    with file.open("ab") as stream:
        os.fsync(stream.fileno())
