"""Calibrate a pipeline that is trained already."""

from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .components.lessons import Lessons
from .components.measures import Gauge, Measures
from .components.pipe import EslPipe
from .corpus import read_docs
from .errors import CorpusError, EslError
from .pipelines import bare_copy, corpus_vocab
from .tasks.inside import inspector_for


def calibrate_pipeline(nlp: Language, dev: str | Path | Iterable[Doc]) -> dict[str, Measures]:
    """Calibrate each component on a corpus that it never learned from, and rank its templates.

    No weight changes. A component whose annotation the corpus lacks keeps what it had.
    Returns the new measures by component.
    """
    ours = {name: each for name, each in nlp.pipeline if isinstance(each, EslPipe)}
    if not ours:
        raise EslError("The pipeline has no spacy-esl component to calibrate.")
    docs = list(read_docs(dev, corpus_vocab(nlp)) if isinstance(dev, str | Path) else dev)
    taken = {}
    for name, component in ours.items():
        stage = component.stage
        measures = Measures.take(stage.task, lessons_for(nlp, component, docs))
        if measures.confidence or not inspector_for(stage.task):
            taken[name] = measures
    could = [name for name, each in ours.items() if inspector_for(each.stage.task)]
    if could and taken.keys().isdisjoint(could):
        raise CorpusError(f"The corpus has no annotation to judge {' or '.join(could)} by.")
    for name, measures in taken.items():
        ours[name].stage.gauge = Gauge(measures)
    return taken


def lessons_for(nlp: Language, component: EslPipe, docs: list[Doc]) -> Lessons:
    """Annotated Docs as a component would meet them in this pipeline, and their answers."""
    stage, upstream = component.stage, component.stage.upstream
    ours = {name: each.stage for name, each in nlp.pipeline if isinstance(each, EslPipe)}
    if stage.behind.keys() <= ours.keys() and not stage.private:
        stage.upstream = upstream or [ours[name] for name in stage.behind]
    try:
        return component.dev_lessons(_examples(nlp, component.name, docs))
    finally:
        stage.upstream = upstream


def _examples(nlp: Language, name: str, docs: list[Doc]) -> list[Example]:
    """A component that reads the tags of someone else's must find them on the predicted Docs."""
    predicted = docs
    if nlp.get_pipe_config(name).get("train_tags") == "predicted":
        later = nlp.pipe_names[nlp.pipe_names.index(name) :]
        predicted = list(nlp.pipe((bare_copy(doc, nlp.vocab) for doc in docs), disable=later))
    return list(map(Example, predicted, docs))
