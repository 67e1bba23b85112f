"""The Thinc model that holds a component's learning settings and, once trained, its weights."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from spacy.tokens import Doc
from thinc.api import Model, deserialize_attr, serialize_attr

from ...errors import ModelError
from ...tasks.words import Words
from .batch import Batch
from .state import ComponentState, state_from_bytes, state_to_bytes


def perceptron(**options: Any) -> Model[Sequence[Doc], Words]:
    return Model("esl_perceptron", _forward, attrs={"options": options, "state": None})


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[Words, Callable]:
    """The task's analysis of the Docs' words, from whatever annotation the Docs have."""
    state = model.attrs["state"]
    if state is None:
        raise ModelError("The model is not trained. Initialize its component first.")
    batch = Batch(docs, state.task.reads, state.task.user_features)
    words = batch.segment(state.senter, state.input_contractions)
    return state.task.predict(words), _no_gradient


def _no_gradient(_: object) -> NoReturn:
    raise ModelError("A perceptron has no gradient. Train it through its component's update.")


@serialize_attr.register
def _serialize(_: ComponentState, value: ComponentState, name: str, model: Model) -> bytes:
    return state_to_bytes(value)


@deserialize_attr.register
def _deserialize(_: ComponentState, value: bytes, name: str, model: Model) -> ComponentState | None:
    return state_from_bytes(value)
