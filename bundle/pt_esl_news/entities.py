"""Entities for the model-labelled sentences, from a recogniser that reads their tags and trees.

Those show where most names begin and end, since people tagged the text first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy_esl.corpus import Sentence, from_doc, to_doc
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from spacy_esl.tasks.word_clusters.table import WordClusters

from ..news.steps import Corpora, report

SETTINGS = {"ner.features": ["pos", "dep", "morph"], "ner.model.budget": 128}
PASSAGE = 20  # Sentences. The corpora mark no articles, but neighbours mostly share one.
PASSAGE_STEP = 2  # Only one passage in so many is labelled, to keep the recogniser small.


def with_trees(names: Sequence[Sentence], treebank: Sequence[Sentence]) -> list[Sentence]:
    """The treebank's sentences, with the entities that the same words have in `names`."""
    entities = {tuple(each.forms): each.entities for each in names}
    found = (each for each in treebank if tuple(each.forms) in entities)
    return [replace(each, entities=entities[tuple(each.forms)]) for each in found]


def silver_entities(names: Corpora, treebank: Corpora, table: WordClusters) -> Iterator[Sentence]:
    """Passages of the treebank's silver sentences, with a teacher's entities."""
    teacher = blank_pipeline("pt", ["ner"], settings=SETTINGS)
    vocab = corpus_vocab(teacher)
    train, dev = (
        [to_doc(each, vocab) for each in with_trees(marked or (), parsed or ())]
        for marked, parsed in ((names.train, treebank.train), (names.dev, treebank.dev))
    )
    train_pipeline(teacher, train, dev, report, {"esl_ner": {"word_clusters": table}})
    starts = range(0, len(treebank.silver), PASSAGE * PASSAGE_STEP)
    passages = (to_doc(treebank.silver[start : start + PASSAGE], vocab) for start in starts)
    for doc in teacher.pipe(passages):
        yield from (Sentence(each.forms, entities=each.entities) for each in from_doc(doc))
