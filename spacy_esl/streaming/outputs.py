"""Where results go, and which of them an earlier run has finished."""

import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TextIO

from ..corpus import Source, open_sources
from ..corpus.unpacking import COMPRESSED_SUFFIXES
from ..errors import EslError
from .inputs import JSONL_SUFFIXES

RECEIPTS = ".finished"
REJECTED_SUFFIX = ".rejected"
# Any other ending may be all that tells files apart, as in part.001.
REPLACED_SUFFIXES = {
    *(".txt", ".json", ".conll", ".conllu", ".conllx", ".spacy", ".zip"),
    *JSONL_SUFFIXES,
    *COMPRESSED_SUFFIXES,
}
UPDATED_SUFFIXES = (".conllu", ".jsonl", ".spacy")  # Their results can be read as they were.
BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class Output:
    inputs: Sequence[str | Path]
    path: Path | None  # None for standard output.
    rejected: Path | None  # For the records that are set aside.
    receipt: "Receipt | None" = None

    @classmethod
    def single(
        cls, inputs: Sequence[str | Path], path: Path | None, rejected: Path | None, suffix: str
    ) -> "Output":
        if rejected is None and path and str(path) != "-" and (path.is_file() or not path.exists()):
            rejected = _with_ending(path, REJECTED_SUFFIX)
        _check_apart(inputs, path or Path("-"), rejected, _is_update(inputs, path, suffix))
        return cls(inputs, path, rejected)

    @property
    def mixes_files(self) -> bool:
        paths = [Path(each) for each in self.inputs if str(each) != "-"]
        return len(self.inputs) > 1 or any(p.is_dir() or p.suffix.lower() == ".zip" for p in paths)


class Receipt:
    """A file that says what an output was made from, and is written after it."""

    def __init__(self, path: Path, source: Path, recipe: str) -> None:
        self.path = path
        state = sha256(recipe.encode())
        with source.open("rb") as stream:
            while block := stream.read(BLOCK_BYTES):
                state.update(block)
        self.digest = state.hexdigest()

    def n_rejected(self) -> int | None:
        """As an earlier run with the same input and recipe found. None if none finished."""
        try:
            return int(json.loads(self.path.read_bytes())[self.digest])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def withdraw(self) -> None:
        self.path.unlink(missing_ok=True)

    def issue(self, n_rejected: int) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps({self.digest: n_rejected}) + "\n", encoding="utf-8")


def name_outputs(
    inputs: Iterable[str | Path], folder: Path, suffix: str, on_skip: Callable[[str], object]
) -> dict[Path, Path]:
    """Each input file, by its result's name. A folder's files keep their places within it."""
    files: dict[Path, Path] = {}
    for file, name in input_files(inputs, folder, on_skip):
        while name.suffix.lower() in REPLACED_SUFFIXES:
            name = name.with_suffix("")
        name = _with_ending(name, suffix)
        if files.setdefault(name, file) != file:
            raise EslError(
                f"{files[name]} and {file} would both be written to {folder / name}. "
                "Rename one, or if they lie in different folders, name a folder that holds both."
            )
    sources = {file.resolve() for file in files.values()}
    for name in files:
        for path in folder / name, _with_ending(folder / name, REJECTED_SUFFIX):
            if path.resolve() in sources:
                raise EslError(f"{path} is an input, and a result would replace it.")
    return files


def in_folder(file: Path, folder: Path, name: Path, recipe: str) -> Output:
    rejected = _with_ending(folder / name, REJECTED_SUFFIX)
    return Output([file], folder / name, rejected, Receipt(folder / RECEIPTS / name, file, recipe))


def input_files(
    inputs: Iterable[str | Path], folder: Path, on_skip: Callable[[str], object] = lambda name: None
) -> Iterator[tuple[Path, Path]]:
    """Each file and its place within its input, but for those in the folder of results."""
    results = folder.resolve()
    has_results = (folder / RECEIPTS).is_dir()
    for given in map(Path, inputs):
        if given.is_dir():
            if given.resolve() == results:
                raise EslError(f"{folder} cannot hold both the input and the results.")
            lies_in_results = given.resolve().is_relative_to(results)
            for file in (Path(source.name) for source in open_sources(given, on_skip=on_skip)):
                if lies_in_results or not file.parent.resolve().is_relative_to(results):
                    yield file, file.relative_to(given)
                elif not has_results:
                    on_skip(str(file))
        elif given.is_file():
            yield given, Path(given.name)
        else:
            raise EslError("An output folder needs files to read, not standard input or a pipe.")


def _is_update(inputs: Sequence[str | Path], path: Path | None, suffix: str) -> bool:
    """Whether one file is annotated in place, and keeps its format."""
    if not path or len(inputs) != 1 or suffix not in UPDATED_SUFFIXES:
        return False
    return Source(path).suffix == suffix and Path(inputs[0]).resolve() == path.resolve()


def _check_apart(
    inputs: Iterable[str | Path], path: Path, rejected: Path | None, is_update: bool
) -> None:
    """Refuse to write over an input, or to write results and rejected records to one place."""
    targets = {_identity(each, sys.stdout): each for each in (path, rejected) if each}
    if rejected and (path.is_file() or not path.exists()):  # A device can take both.
        is_one_file = len(targets) == 1 and None not in targets
        if is_one_file or rejected.resolve() == path.resolve():
            raise EslError(f"{path} cannot hold both the results and the rejected records.")
    targets.pop(None, None)
    if is_update:
        targets.pop(_identity(path, sys.stdout), None)
    for given in map(Path, inputs if targets else ()):
        is_folder = str(given) != "-" and given.is_dir()
        for file in (Path(each.name) for each in open_sources(given)) if is_folder else [given]:
            if target := targets.get(_identity(file, sys.stdin)):
                name = target if str(file) == "-" else file
                advice = " If it is an earlier result, remove it, or write outside the folder."
                raise EslError(
                    f"{name} is an input, and a result would replace it.{advice * is_folder}"
                )


def _identity(path: Path, standard: TextIO) -> tuple[int, int] | None:
    """What a regular file has in common under all its names, or if a shell redirects to it."""
    with suppress(OSError, ValueError):
        status = os.fstat(standard.fileno()) if str(path) == "-" else path.stat()
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _with_ending(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)
