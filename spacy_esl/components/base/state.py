"""All that a trained component knows, and its saved form."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..._util.files import replacing
from ...errors import CorpusError, EslError, ModelError
from ...learn.storage import seal, unseal
from ...learn.tree_summary import TreeSummary
from ...tasks.task import Task
from ...tasks.words import Words
from .dev_statistics import DevStatistics, Gauge, read_statistics, write_statistics
from .examples import TrainingData

MODEL_FILE = "model.esl"
# What data of the wrong type, shape or range gives rise to.
MALFORMED = (
    *(ValueError, LookupError, TypeError, AttributeError),
    *(ArithmeticError, AssertionError, RecursionError, MemoryError, zlib.error),
)


@dataclass
class ComponentState:
    """A task, with what it needs to start from any Doc."""

    task: Task
    lang: str
    fingerprint: str  # Of the data and settings that it was trained with.
    senter: Task | None = None  # For Docs whose sentences are not all marked.
    contractions: Task | None = None
    behind: dict[str, str] = field(default_factory=dict)  # Upstream names and fingerprints.
    private: list["ComponentState"] = field(
        default_factory=list
    )  # Run where the host pipeline lacks them.
    trees: dict[str, TreeSummary] = field(default_factory=dict)  # By model, for people to read.
    gauge: Gauge = field(default_factory=Gauge)
    # Only while training, and never saved.
    data: TrainingData | None = None
    jackknifed: tuple[bytes, Words] | None = None  # The training words, and their digest.
    upstream: list["ComponentState"] = field(default_factory=list)
    source: str | None = None  # Where it was loaded from.

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return state_from_bytes, (state_to_bytes(self),)

    @property
    def statistics(self) -> DevStatistics | None:
        return self.gauge.read(self.task)

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Name the file behind a failure. A checksum cannot show that a model makes sense."""
        try:
            yield
        except (ModelError, CorpusError):
            raise
        except MALFORMED as error:
            if self.source is None:
                raise
            cause = error if isinstance(error, EslError) else repr(error)
            raise ModelError(f"The model from {self.source} failed: {cause}") from error

    def to_state(self) -> dict[str, Any]:
        tasks = {"task": self.task, "senter": self.senter, "contractions": self.contractions}
        return {
            "tasks": {name: task.to_state() for name, task in tasks.items() if task},
            "lang": self.lang,
            "fingerprint": self.fingerprint,
            "behind": self.behind,
            "private": [state.to_state() for state in self.private],
            **({"trees": self.trees} if self.trees else {}),
            **({"measures": statistics.to_state()} if (statistics := self.statistics) else {}),
        }

    @classmethod
    def from_state(cls, saved: dict[str, Any], source: str | None = None) -> "ComponentState":
        tasks = {name: Task.from_state(task) for name, task in saved["tasks"].items()}
        names = [saved["lang"], saved["fingerprint"], *saved["behind"], *saved["behind"].values()]
        for task in tasks.values():  # These are read outside `at_work`.
            names += [*task.reads, *task.writes, *task.user_features, *task.label_names]
        if not all(isinstance(name, str) for name in names):
            raise TypeError("its names and labels must be strings")
        return cls(
            tasks["task"],
            saved["lang"],
            saved["fingerprint"],
            tasks.get("senter"),
            tasks.get("contractions"),
            saved["behind"],
            [cls.from_state(each, source) for each in saved["private"]],
            saved.get("trees", {}),
            Gauge(DevStatistics.from_state(saved["measures"]) if "measures" in saved else None),
            source=source,
        )


def state_to_bytes(state: ComponentState | None) -> bytes:
    """An untrained component, which has no state, can be saved too."""
    return seal(state.to_state() if state else {})


def state_from_bytes(data: bytes, source: str = "these bytes") -> ComponentState | None:
    try:
        saved = unseal(data)
        return ComponentState.from_state(saved, source) if saved != {} else None
    except MALFORMED as error:
        cause = error if isinstance(error, ModelError) else f"it is malformed ({error!r})"
        raise ModelError(f"Cannot load a model from {source}: {cause}.") from error


def state_to_disk(state: ComponentState | None, folder: Path) -> None:
    with replacing(folder / MODEL_FILE) as draft:
        draft.write_bytes(state_to_bytes(state and replace(state, gauge=Gauge())))
    write_statistics(
        folder, state.statistics if state else None, state.fingerprint if state else ""
    )


def state_from_disk(folder: Path) -> ComponentState | None:
    path = folder / MODEL_FILE
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot load a model from {path}: {error.strerror}.") from error
    if state := state_from_bytes(data, str(path)):
        state.gauge = Gauge(read_statistics(folder, state.fingerprint))
    return state
