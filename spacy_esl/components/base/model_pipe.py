"""A spaCy component around a trained model: finding it, its labels, and saving it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar
from weakref import ref

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Model

from ...errors import EslError, ModelError
from ...tasks.task import Task
from .host_meta import Credit, complete_meta, read_meta
from .local_paths import forget_source_paths
from .pretrained import check_source, find_pipeline, load_state
from .state import (
    ComponentState,
    state_from_bytes,
    state_from_disk,
    state_to_bytes,
    state_to_disk,
)
from .training_cache import TrainingCache
from .upstream import Position, UpstreamTracker


class ModelPipe(UpstreamTracker, TrainablePipe):
    """Holds a `ComponentState` in its Thinc model, once it is trained or loaded."""

    factory: ClassVar[str]
    task_type: ClassVar[type] = Task  # What a loaded model must be.

    def __init__(
        self, nlp: Language, name: str, model: Model, pretrained: str | None, **settings: Any
    ) -> None:
        super().__init__(nlp.vocab, model, name, **settings)
        self.lang = nlp.lang or "xx"
        self.pretrained = pretrained
        self.position = Position(ref(nlp))
        self.training = TrainingCache()
        self._added_labels: list[str] = []
        self.credits: list[Credit] = []  # Of the other pipelines that it took weights from.
        self._origin_credit = Credit("", [])  # Of the pipeline that it was loaded with.
        if pretrained is not None and (source := check_source(pretrained, self.factory, self.lang)):
            self.credits.append(Credit.read(source))

    @property
    def state(self) -> ComponentState:
        """The trained model. A pretrained one is loaded when it is first needed."""
        attrs = self.model.attrs
        if attrs["state"] is None:
            if self.pretrained is None:
                raise ModelError(
                    f"The component {self.name!r} is not trained. Train it with `spacy-esl train` "
                    'or `spacy train`, or add it with config={"pretrained": "en"}.'
                )
            attrs["state"] = load_state(self.pretrained, self.factory, self.lang)
        return attrs["state"]

    @property
    def is_initialized(self) -> bool:
        return self.model.attrs["state"] is not None or self.pretrained is not None

    @property
    def templates(self) -> dict[str, list[str]]:
        """The templates of each of the component's models."""
        return self.state.task.templates

    @property
    def labels(self) -> tuple[str, ...]:
        try:
            learned = self.state.task.label_names
        except ModelError:  # spaCy asks before loading saved weights, whose source may be gone.
            learned = []
        return tuple(dict.fromkeys([*learned, *self._added_labels]))

    def add_label(self, label: str) -> int:
        """1 if the label is new, else 0. It is given weights when Examples first show it."""
        if not isinstance(label, str):
            raise EslError(f"A label must be a string, not {label!r}.")
        if label in self.labels:
            return 0
        self.vocab.strings.add(label)
        self._added_labels.append(label)
        return 1

    @property
    def label_data(self) -> dict[str, Any]:
        """What `spacy init labels` saves, so that training can skip induction."""
        return {"templates": self.templates if self.is_initialized else {}}

    def source_folders(self) -> list[Path]:
        """The folders of the trained pipelines that its settings name."""
        return [] if self.pretrained is None else [find_pipeline(self.pretrained)]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The model is all that is saved, so only excluding "model" makes a difference."""
        return state_to_bytes(None if "model" in exclude else self._state_to_save())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "ModelPipe":
        return self if "model" in exclude else self._adopt(state_from_bytes(data))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        # spaCy has a pipeline's components leave out the vocab, which it saves once for them all.
        in_pipeline = "vocab" in exclude and (Path(path).parent / "config.cfg").is_file()
        state = None if "model" in exclude else self._state_to_save()
        state_to_disk(state, Path(path), in_pipeline)
        # spaCy has just saved the config beside this folder, and offers no hook for that.
        forget_source_paths(Path(path).parent, Path(path).name)
        if in_pipeline and state:
            is_guest = not self._is_origin(read_meta(Path(path).parent))
            origin = [self._origin_credit] if is_guest else []
            complete_meta(Path(path).parent, [*self.credits, *origin])

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "ModelPipe":
        if "model" in exclude:
            return self
        self._origin_credit = Credit.read(Path(path).parent)
        return self._adopt(state_from_disk(Path(path)))

    def _is_origin(self, meta: dict[str, Any]) -> bool:
        """Whether this is the meta of the pipeline that it was made in, whose owner may edit it."""
        origin = self.position.origin() if self.position.origin else None
        own = origin.meta if origin else {}
        return all(own.get(key) == meta.get(key) for key in ("name", "version", "components"))

    def _state_to_save(self) -> ComponentState | None:
        return self.state if self.is_initialized else None

    def _adopt(self, state: ComponentState | None) -> "ModelPipe":
        if state and not isinstance(state.task, self.task_type):
            raise ModelError(
                f"Cannot load a model from {state.source}: "
                f"{self.factory} cannot use the model of a {state.task.kind}."
            )
        self.model.attrs["state"] = state
        self.training = TrainingCache()
        return self
