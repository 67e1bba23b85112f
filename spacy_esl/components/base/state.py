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
from .dev_statistics import Gauge, Measures, read_measures, write_measures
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
    lessons: TrainingData | None = None
    jackknifed: tuple[bytes, Words] | None = None  # The training words, and their digest.
    upstream: list["ComponentState"] = field(default_factory=list)
    source: str | None = None  # Where it was loaded from.

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return stage_from_bytes, (stage_to_bytes(self),)

    @property
    def measures(self) -> Measures | None:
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
            "private": [stage.to_state() for stage in self.private],
            **({"trees": self.trees} if self.trees else {}),
            **({"measures": measures.to_state()} if (measures := self.measures) else {}),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], source: str | None = None) -> "ComponentState":
        tasks = {name: Task.from_state(task) for name, task in state["tasks"].items()}
        names = [state["lang"], state["fingerprint"], *state["behind"], *state["behind"].values()]
        for task in tasks.values():  # These are read outside `at_work`.
            names += [*task.reads, *task.writes, *task.user_features, *task.label_names]
        if not all(isinstance(name, str) for name in names):
            raise TypeError("its names and labels must be strings")
        return cls(
            tasks["task"],
            state["lang"],
            state["fingerprint"],
            tasks.get("senter"),
            tasks.get("contractions"),
            state["behind"],
            [cls.from_state(each, source) for each in state["private"]],
            state.get("trees", {}),
            Gauge(Measures.from_state(state["measures"]) if "measures" in state else None),
            source=source,
        )


def stage_to_bytes(stage: ComponentState | None) -> bytes:
    """An untrained component, which has no stage, can be saved too."""
    return seal(stage.to_state() if stage else {})


def stage_from_bytes(data: bytes, source: str = "these bytes") -> ComponentState | None:
    try:
        state = unseal(data)
        return ComponentState.from_state(state, source) if state != {} else None
    except MALFORMED as error:
        cause = error if isinstance(error, ModelError) else f"it is malformed ({error!r})"
        raise ModelError(f"Cannot load a model from {source}: {cause}.") from error


def stage_to_disk(stage: ComponentState | None, folder: Path) -> None:
    with replacing(folder / MODEL_FILE) as draft:
        draft.write_bytes(stage_to_bytes(stage and replace(stage, gauge=Gauge())))
    write_measures(folder, stage.measures if stage else None, stage.fingerprint if stage else "")


def stage_from_disk(folder: Path) -> ComponentState | None:
    path = folder / MODEL_FILE
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot load a model from {path}: {error.strerror}.") from error
    if stage := stage_from_bytes(data, str(path)):
        stage.gauge = Gauge(read_measures(folder, stage.fingerprint))
    return stage
