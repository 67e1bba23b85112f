"""Calibrate a pipeline that is trained already."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .components.base.dev_statistics import DevStatistics
from .components.base.examples import TrainingData
from .components.declarations import our_components
from .components.pipe import EslPipe
from .corpus import read_docs
from .errors import CorpusError, EslError
from .pipelines import bare_copy, corpus_vocab

FEWEST_TO_REPLACE = 200  # Decisions. Fewer hold only a handful of mistakes to learn from.
FEWEST_TO_TRUST = 1000


def calibrate_pipeline(nlp: Language, dev: str | Path | Iterable[Doc]) -> dict[str, DevStatistics]:
    """Calibrate each component on a corpus that it never learned from, and rank its templates.

    No weight changes. A component keeps what it had if the corpus has too little of its
    annotation. Returns the new statistics by component.
    """
    ours = our_components(nlp)
    if not ours:
        raise EslError("The pipeline has no spacy-esl component to calibrate.")
    docs = list(read_docs(dev, corpus_vocab(nlp)) if isinstance(dev, str | Path) else dev)
    taken = {}
    for name, component in ours.items():
        if statistics := _measure(nlp, component, docs):
            taken[name] = statistics
    could = [name for name, each in ours.items() if each.explainer] or list(ours)
    if taken.keys().isdisjoint(could):
        raise CorpusError(
            f"The corpus has no annotation, or too little, to judge {' or '.join(could)} by."
        )
    for name, statistics in taken.items():
        ours[name].state.statistics = statistics
        ours[name].training.get_dev = None
    return taken


def _measure(nlp: Language, component: EslPipe, docs: list[Doc]) -> DevStatistics | None:
    """None if the component is better left as it is."""
    old = component.statistics
    docs = list(filter(component.is_annotated, docs))
    if not component.can_learn(map(Example, docs, docs)):
        return None
    data = dev_data_in(nlp, component, docs)
    if not (n_judged := _count_judged(component, data)):
        return None
    has_confidence = component.explainer is not None
    has_old = old and (old.confidence or not has_confidence)
    size = f"The corpus judges only {n_judged} of the decisions of {component.name}"
    if has_old and n_judged < FEWEST_TO_REPLACE:
        warnings.warn(
            f"{size}, and replacing a calibration takes {FEWEST_TO_REPLACE}.", stacklevel=3
        )
        return None
    if has_confidence and n_judged < FEWEST_TO_TRUST:
        warnings.warn(f"{size}, so its confidence will be rough.", stacklevel=3)
    return component.measure(data)


def _count_judged(component: EslPipe, data: TrainingData) -> int:
    """A task that gives no confidence decides something about each word."""
    if not (inspector := component.inspector):
        return len(data.words)
    predicted = component.state.task.predict(data.words)
    places, _ = inspector.decisions(data.words, predicted)
    known, _ = inspector.mark(predicted, data.gold, places)
    return int(known.sum())


def dev_data_in(nlp: Language, component: EslPipe, docs: list[Doc]) -> TrainingData:
    """Annotated Docs as a component would meet them in this pipeline, and their answers."""
    return component.dev_data(_examples(nlp, component.name, docs))


def _examples(nlp: Language, name: str, docs: list[Doc]) -> list[Example]:
    """A component that reads the tags of someone else's must find them on the predicted Docs."""
    predicted = docs
    if nlp.get_pipe_config(name).get("train_tags") == "predicted":
        later = nlp.pipe_names[nlp.pipe_names.index(name) :]
        predicted = list(nlp.pipe((bare_copy(doc) for doc in docs), disable=later))
    return list(map(Example, predicted, docs))
