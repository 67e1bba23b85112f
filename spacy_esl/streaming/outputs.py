"""Where results go, and which of them an earlier run has finished."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TextIO

from ..corpus import open_sources
from ..corpus.formats.json_lines import json_line
from ..corpus.formats.registry import FORMATS
from ..corpus.io.compression import COMPRESSIONS
from ..corpus.io.outputs import check_apart, file_identity, open_result
from ..corpus.io.source import MARKERS_FOLDER, warn_of_skipped
from ..errors import CorpusError, EslError

REJECTED_SUFFIX = ".rejected"
REJECTS_OPENING = b'{"error": "'
# Any other ending may be all that tells files apart, as in part.001.
REPLACED_SUFFIXES = {".zip", *COMPRESSIONS}.union(*(each.suffixes for each in FORMATS.values()))
BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class Output:
    """One result, and the inputs that go into it."""

    inputs: Sequence[str | Path]
    path: Path | None  # None for standard output.
    rejected: Path | None  # For the records that are set aside.
    marker: Path | None = None  # Written last, with a digest of the results and their `origin`.
    origin: str = ""  # A digest of the input and the settings.

    @classmethod
    def single(
        cls, inputs: Sequence[str | Path], path: Path | None, rejected: Path | None
    ) -> "Output":
        if rejected is None and path and str(path) != "-" and (path.is_file() or not path.exists()):
            rejected = _rejects_beside(path)
        target = path or Path("-")
        if rejected and _is_one_file(target, rejected):
            raise EslError(f"{target} cannot hold both the results and the rejected records.")
        check_apart(inputs, [target, rejected] if rejected else [target])
        return cls(inputs, path, rejected)

    @classmethod
    def in_folder(cls, file: Path, folder: Path, name: Path, settings: str) -> "Output":
        path, marker = folder / name, folder / MARKERS_FOLDER / name
        return cls([file], path, _rejects_beside(path), marker, settings + _digest(file))

    @property
    def mixes_files(self) -> bool:
        paths = [Path(each) for each in self.inputs if str(each) != "-"]
        return len(self.inputs) > 1 or any(p.is_dir() or p.suffix.lower() == ".zip" for p in paths)

    def read_marker(self) -> int | None:
        """The number of records set aside. None if the results are unfinished or have changed."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            if self.marker:
                return int(json.loads(self.marker.read_bytes())[self._key()])
        return None

    def write_marker(self, n_rejected: int) -> None:
        if self.marker:
            self.marker.parent.mkdir(parents=True, exist_ok=True)
            self.marker.write_text(json.dumps({self._key(): n_rejected}) + "\n", encoding="utf-8")

    def _key(self) -> str:
        digests = [_digest(p) if p and p.is_file() else None for p in (self.path, self.rejected)]
        return sha256(repr((self.origin, digests)).encode()).hexdigest()


class RejectsFile(ExitStack):
    """The records that are set aside, as JSON Lines. It exists only if there are some."""

    def __init__(self, path: Path | None) -> None:
        super().__init__()
        self.path, self.n_records = path, 0
        self._stream: TextIO | None = None
        self.push(self._remove_stale)

    def add(self, error: CorpusError) -> None:
        self.n_records += 1
        if self.path:
            self._stream = self._stream or self.enter_context(open_result(self.path))
            self._stream.write(json_line({"error": str(error), "record": error.skipped}) + "\n")

    def _remove_stale(self, failure: object, *_: object) -> None:
        if not failure and not self.n_records and self.path and _holds_rejects(self.path):
            self.path.unlink()


def name_outputs(inputs: Iterable[str | Path], folder: Path, suffix: str) -> dict[Path, Path]:
    """Each input file, by its result's name. A folder's files keep their places within it."""
    files: dict[Path, Path] = {}
    for file, name in input_files(inputs, folder):
        while name.suffix.lower() in REPLACED_SUFFIXES:
            name = name.with_suffix("")
        name = _with_ending(name, suffix)
        if files.setdefault(name, file) != file:
            raise EslError(
                f"{files[name]} and {file} would both be written to {folder / name}. "
                "Rename one, or if they lie in different folders, name a folder that holds both."
            )
    results = [folder / name for name in files]
    check_apart(files.values(), results + [_with_ending(each, REJECTED_SUFFIX) for each in results])
    return files


def folder_format(inputs: Iterable[str | Path], folder: Path) -> str:
    """The format for a folder of results, if none is named."""
    files = input_files(inputs, folder)
    return "conllu" if all(".conllu" in file.name.lower() for file, _ in files) else "jsonl"


def input_files(inputs: Iterable[str | Path], folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each file and its place within its input, but for those in the folder of results."""
    results = folder.resolve()
    has_results = (folder / MARKERS_FOLDER).is_dir()
    for given in map(Path, inputs):
        if given.is_dir():
            if given.resolve() == results:
                raise EslError(f"{folder} cannot hold both the input and the results.")
            lies_in_results = given.resolve().is_relative_to(results)
            for file in (Path(source.name) for source in open_sources(given)):
                if lies_in_results or not file.parent.resolve().is_relative_to(results):
                    yield file, file.relative_to(given)
                elif not has_results:
                    warn_of_skipped([str(file)])
        elif given.is_file():
            yield given, Path(given.name)
        else:
            raise EslError("An output folder needs files to read, not standard input or a pipe.")


def _is_one_file(first: Path, second: Path) -> bool:
    if identity := file_identity(first, sys.stdout):
        return identity == file_identity(second, sys.stdout)
    return first.resolve() == second.resolve() and not first.exists()  # A device can take both.


def _rejects_beside(result: Path) -> Path:
    path = _with_ending(result, REJECTED_SUFFIX)
    if path.exists() and path.stat().st_size and not _holds_rejects(path):
        raise EslError(f"{path} is in the way: records that are set aside go there.")
    return path


def _holds_rejects(path: Path) -> bool:
    """Whether an earlier run wrote this file, which alone makes it ours to replace or delete."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(REJECTS_OPENING)) == REJECTS_OPENING


def _digest(path: Path) -> str:
    state = sha256()
    with path.open("rb") as stream:
        while block := stream.read(BLOCK_BYTES):
            state.update(block)
    return state.hexdigest()


def _with_ending(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)
