"""Where results go, and which of them an earlier run has finished."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from ..corpus import open_sources
from ..corpus.unpacking import COMPRESSED_SUFFIXES
from ..errors import EslError
from ..records import JSONL_SUFFIXES

RECEIPTS = ".finished"
REJECTED_SUFFIX = ".rejected"
# Any other ending may be all that tells files apart, as in part.001.
REPLACED_SUFFIXES = {
    *(".txt", ".json", ".conll", ".conllu", ".conllx", ".spacy", ".zip"),
    *JSONL_SUFFIXES,
    *COMPRESSED_SUFFIXES,
}
BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class Output:
    inputs: Sequence[str | Path]
    path: Path | None  # None for standard output.
    rejected: Path | None  # For the records that are set aside.
    receipt: "Receipt | None" = None

    @classmethod
    def single(
        cls, inputs: Sequence[str | Path], path: Path | None, rejected: Path | None
    ) -> "Output":
        if rejected is None and path and str(path) != "-" and (path.is_file() or not path.exists()):
            rejected = _with_ending(path, REJECTED_SUFFIX)
        return cls(inputs, path, rejected)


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


def name_outputs(inputs: Iterable[str | Path], folder: Path, suffix: str) -> dict[Path, Path]:
    """Each input file, by its result's name. A folder's files keep their places within it."""
    files: dict[Path, Path] = {}
    for file, name in _input_files(inputs, folder):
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
        if (folder / name).resolve() in sources:
            raise EslError(f"{folder / name} is an input, and a result would replace it.")
    return files


def in_folder(file: Path, folder: Path, name: Path, recipe: str) -> Output:
    rejected = _with_ending(folder / name, REJECTED_SUFFIX)
    return Output([file], folder / name, rejected, Receipt(folder / RECEIPTS / name, file, recipe))


def _input_files(inputs: Iterable[str | Path], folder: Path) -> Iterator[tuple[Path, Path]]:
    results = folder.resolve()
    for given in map(Path, inputs):
        if given.is_dir():
            if given.resolve() == results:
                raise EslError(f"{folder} cannot hold both the input and the results.")
            holds_results = results.is_relative_to(given.resolve())
            for file in (Path(source.name) for source in open_sources(given)):
                if not (holds_results and file.resolve().is_relative_to(results)):
                    yield file, file.relative_to(given)
        elif given.is_file():
            yield given, Path(given.name)
        else:
            raise EslError("An output folder needs files to read, not standard input or a pipe.")


def _with_ending(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)
