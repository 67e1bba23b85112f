"""Score a component whose task the official scorers do not know."""

import warnings
from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..components.base.batch import Batch
from ..components.base.scoring import STANDARD_SCORES
from ..components.pipe import EslPipe
from ..corpus import Sentence, from_doc, group_documents, to_doc
from ..corpus.sentence import SurfaceToken
from ..metrics.alignment import PlacedCorpus, align_words
from ..pipelines import corpus_vocab
from ..tasks.words import Words


def is_scored_by_task(component: EslPipe) -> bool:
    """Whether its scores are neither the standard ones nor taken on raw text."""
    is_standard = bool(component.scores) and component.scores.keys() <= STANDARD_SCORES.keys()
    return not (is_standard or component.scored_on_text)


def gold_units(
    nlp: Language, component: EslPipe, gold: Sequence[Sentence], gold_docs: Sequence[Doc]
) -> list[tuple[Doc, Sequence[Sentence]]]:
    """The corpus in units of the component's scope, each as a Doc and as its sentences."""
    if gold_docs:
        return [(doc, from_doc(doc)) for doc in gold_docs]
    units = group_documents(gold) if component.scope == "document" else ([each] for each in gold)
    vocab = corpus_vocab(nlp)
    return [(to_doc(unit, vocab), unit) for unit in units]


def task_scores(
    component: EslPipe,
    gold_docs: Sequence[Doc],
    sentences: Sequence[Sentence],
    outputs: Sequence[tuple[Batch, Words]],
    raw: bool,
) -> dict[str, float]:
    """What the task's `score` makes of its predictions. A word that was cut wrongly is wrong."""
    task = component.state.task
    references = component.references(map(Example, gold_docs, gold_docs), ())
    gold = component.read_context(references.batch, references.gold)
    ((batch, predicted),) = outputs
    if not raw:
        return task.score(predicted, gold)
    if not set(task.writes) <= predicted.columns.keys():
        warnings.warn(
            f"{component.name} is left out: from raw text, only columns of words can be scored.",
            stacklevel=3,
        )
        return {}
    pairs = align_words(PlacedCorpus(sentences), PlacedCorpus([_as_sentence(batch, predicted)]))
    sources = np.full(len(gold), -1, dtype=np.int32)
    sources[[number for number, _ in pairs]] = [number for _, number in pairs]
    columns = {
        name: predicted[name].take(sources.clip(0)).where(sources >= 0) for name in task.writes
    }
    return task.score(gold.with_columns(columns), gold)


def _as_sentence(batch: Batch, words: Words) -> Sentence:
    """All the words of a batch in one run, with the tokens that its contractions are written as."""
    tokens = [token for doc in batch.docs for token in doc]
    numbers, firsts, sizes = np.unique(batch.token_of, return_index=True, return_counts=True)
    multiwords = [
        SurfaceToken(first, first + size, tokens[number].text)
        for number, first, size in zip(numbers, firsts.tolist(), sizes.tolist(), strict=True)
        if size > 1
    ]
    return Sentence(words["form"].to_list(), multiwords=multiwords)
