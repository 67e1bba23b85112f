"""A component's trained model, and its saved form."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn

from ..._util.files import replacing
from ...errors import CorpusError, EslError, ModelError
from ...learn.storage import FORMAT_VERSION, format_version, seal, unseal
from ...learn.tree_summary import TreeSummary
from ...tasks.task import Task
from ...tasks.word_clusters.table import WordClusters
from . import pipeline_tasks  # noqa: F401  Defines kinds of task that any saved model may hold.
from .dev_statistics import DevStatistics, read_statistics, write_statistics

MODEL_FILE = "model.esl"
CLUSTERS_FOLDER = "word_clusters"  # Beside the components of a saved pipeline.
BYTES = "these bytes"  # The source of a model that came from no file.
# What data of the wrong type, shape or range gives rise to.
MALFORMED = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    AssertionError,
    RecursionError,
    MemoryError,
    zlib.error,
)


@dataclass(frozen=True)
class Upstream:
    """The models whose predictions a model was trained on, in the order that they run."""

    # Of those that were components of its pipeline, by name.
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    # Its own copies, which it runs on any Doc that those components have not annotated.
    private: Sequence["ComponentState"] = ()


@dataclass
class ComponentState:
    """A trained task, with the models that it needs in order to start from any Doc."""

    task: Task
    lang: str
    fingerprint: str  # Of the data and settings that it was trained with.
    senter: Task | None = None  # For Docs whose sentences are not all marked.
    contractions: Task | None = None
    upstream: Upstream = field(default_factory=Upstream)
    trees: dict[str, TreeSummary] = field(default_factory=dict)  # By model, for people to read.
    statistics: DevStatistics | None = None
    folds_forms: bool = False  # Whether the task reads words through their typography.
    source: str | None = None  # Where it was loaded from.
    version: int = FORMAT_VERSION  # Of the format that it was first saved in.

    def __reduce__(self) -> tuple[Any, ...]:
        """The tables are objects of their own, so that a pipeline's pickle has each just once."""
        data = seal(self.to_state(), self.least_version)
        return _unpickle, (self.word_clusters, data, self.source or BYTES)

    @property
    def least_version(self) -> int:
        """The earliest format that can hold it, so that an old model stays as it was."""
        own = FORMAT_VERSION if self.word_clusters or self.folds_forms else self.version
        return max([own, *(state.least_version for state in self.upstream.private)])

    @property
    def word_clusters(self) -> list[WordClusters]:
        """The tables that it and its private upstream models read. `to_state` only names them."""
        private = (table for state in self.upstream.private for table in state.word_clusters)
        return list(dict.fromkeys([*self.task.all_word_clusters(), *private]))

    @property
    def input_contractions(self) -> Task | None:
        """What splits multiword tokens before the task reads them. A splitter reads them whole."""
        return None if self.task.kind == "senter" else self.contractions

    def with_private(self, private: Sequence["ComponentState"]) -> "ComponentState":
        """A shallow copy that has these private upstream models."""
        return replace(self, upstream=replace(self.upstream, private=private))

    def blame(self, error: Exception) -> NoReturn:
        """Raise an error met in using the model, with its file.

        A checksum cannot show that a model makes sense.
        """
        if self.source is None or isinstance(error, ModelError | CorpusError):
            raise error
        cause = error if isinstance(error, EslError) else repr(error)
        raise ModelError(f"The model from {self.source} failed: {cause}") from error

    def to_state(self) -> dict[str, Any]:
        tasks = {"task": self.task, "senter": self.senter, "contractions": self.contractions}
        return {
            "tasks": {name: task.to_state() for name, task in tasks.items() if task},
            "lang": self.lang,
            "fingerprint": self.fingerprint,
            "behind": dict(self.upstream.fingerprints),
            "private": [state.to_state() for state in self.upstream.private],
            **({"folds_forms": True} if self.folds_forms else {}),
            **({"trees": self.trees} if self.trees else {}),
            **({"measures": self.statistics.to_state()} if self.statistics else {}),
        }

    @classmethod
    def from_state(
        cls, saved: dict[str, Any], source: str | None, version: int
    ) -> "ComponentState":
        tasks = {name: Task.from_state(task) for name, task in saved["tasks"].items()}
        names = [saved["lang"], saved["fingerprint"], *saved["behind"], *saved["behind"].values()]
        for task in tasks.values():  # These are read where no error is given to `blame`.
            names += [*task.reads, *task.writes, *task.user_features, *task.label_names]
        if not all(isinstance(name, str) for name in names):
            raise TypeError("its names and labels must be strings")
        if "dep" in tasks["task"].writes and "" in tasks["task"].label_names:
            raise ValueError("a relation has no name")
        private = [cls.from_state(each, source, version) for each in saved["private"]]
        return cls(
            task=tasks["task"],
            lang=saved["lang"],
            fingerprint=saved["fingerprint"],
            senter=tasks.get("senter"),
            contractions=tasks.get("contractions"),
            upstream=Upstream(saved["behind"], private),
            trees=saved.get("trees", {}),
            statistics=DevStatistics.from_state(saved["measures"]) if "measures" in saved else None,
            folds_forms=bool(saved.get("folds_forms")),
            source=source,
            version=version,
        )


def state_to_bytes(state: ComponentState | None, shared: Path | None = None) -> bytes:
    """The saved model. Word clusters are included, or else written to the `shared` folder.

    An untrained component, which has no state, can be saved too.
    """
    if state is None:
        return seal({})
    tables: dict[str, bytes | None] = {}
    for table in state.word_clusters:
        tables[table.digest] = None if shared else table.to_bytes()
        if shared:
            _write_table(table, shared)
    return seal(
        state.to_state() | ({"word_clusters": tables} if tables else {}), state.least_version
    )


def state_from_bytes(
    data: bytes, source: str = BYTES, shared: Path | None = None
) -> ComponentState | None:
    try:
        saved = unseal(data)
        # Kept alive here, until the tasks have taken them by their digests.
        _tables = [
            WordClusters.from_bytes(own) if own else _read_table(digest, shared)
            for digest, own in saved.get("word_clusters", {}).items()
        ]
        return (
            ComponentState.from_state(saved, source, format_version(data)) if saved != {} else None
        )
    except MALFORMED as error:
        cause = error if isinstance(error, ModelError) else f"it is malformed ({error!r})"
        raise ModelError(f"Cannot load a model from {source}: {cause}.") from error


def state_to_disk(state: ComponentState | None, folder: Path, in_pipeline: bool = False) -> None:
    """The components of a pipeline share one file for each table of word clusters."""
    shared = folder.parent / CLUSTERS_FOLDER if in_pipeline else None
    with replacing(folder / MODEL_FILE) as draft:
        draft.write_bytes(state_to_bytes(state and replace(state, statistics=None), shared))
    write_statistics(
        folder, state.statistics if state else None, state.fingerprint if state else ""
    )


def state_from_disk(folder: Path) -> ComponentState | None:
    path = folder / MODEL_FILE
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot load a model from {path}: {error.strerror}.") from error
    if state := state_from_bytes(data, str(path), folder.absolute().parent / CLUSTERS_FOLDER):
        state.statistics = read_statistics(folder, state.fingerprint)
    return state


def _write_table(table: WordClusters, folder: Path) -> None:
    path, data = folder / f"{table.digest}.esl", table.to_bytes()
    if not path.is_file() or path.read_bytes() != data:
        with replacing(path) as draft:
            draft.write_bytes(data)


def _read_table(digest: str, folder: Path | None) -> WordClusters:
    """The file is read only if this process does not have its table already."""
    if folder is None or not digest.isalnum():
        raise ModelError("it lacks its word clusters, which were saved with its pipeline")
    path = folder / f"{digest}.esl"
    try:
        with path.open("rb") as stream:
            table = WordClusters.in_memory(digest) or WordClusters.from_bytes(stream.read())
    except OSError as error:
        raise ModelError(f"it needs the word clusters in {path}: {error.strerror}") from error
    except MALFORMED as error:
        raise ModelError(f"its word clusters in {path} are damaged") from error
    if table.digest != digest:
        raise ModelError(f"{path} holds other word clusters than its own")
    return table


def _unpickle(tables: Sequence[WordClusters], data: bytes, source: str) -> ComponentState | None:
    return state_from_bytes(data, source)
