"""Give a small corpus back the sentences that were held out of it."""

from collections.abc import Sequence
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc

from ..components.declarations import our_components
from . import Progress
from .splits import held_out_docs, split

SMALL_CORPUS = 50_000  # Words. Above that, a tenth more is not worth training twice for.


def is_worth_refitting(nlp: Language, docs: Sequence[Doc]) -> bool:
    """Whether a pipeline that was trained on these Docs, with no dev set, should `refit`."""
    # Others, such as an ensemble, choose more on dev data than when to stop.
    is_plain = all(each.trained_by_default for each in our_components(nlp).values())
    return is_plain and sum(map(len, docs)) < SMALL_CORPUS and bool(held_out_docs(docs))


def refit(nlp: Language, docs: Sequence[Doc], progress: Progress) -> None:
    """Train the components again on all the Docs, keeping their templates and calibration."""
    examples, _ = split(nlp, docs, dev=())
    for name, component in our_components(nlp).items():
        if component.pretrained is None:
            old = component.state
            labels = component.label_data | {"word_clusters": old.task.word_clusters}
            component.initialize(lambda: examples, nlp=nlp, labels=labels)
            component.fit((), partial(progress, name))
            component.state.statistics, component.state.trees = old.statistics, old.trees
