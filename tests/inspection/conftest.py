"""Models that make mistakes, since their corpus has noise and their test words are shuffled."""

import random
from dataclasses import replace

import pytest

from spacy_esl.corpus import to_doc
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline

from .. import grammar


def hard_sentences(n, seed):
    """A word in six is swapped for another of the corpus, and keeps its annotation."""
    rng, sentences = random.Random(seed), grammar.sentences(n, seed)
    forms = [form for sentence in sentences for form in sentence.forms]
    return [
        replace(
            sentence,
            forms=[rng.choice(forms) if rng.random() < 1 / 6 else f for f in sentence.forms],
            multiwords=[],
        )
        for sentence in sentences
    ]


def train_hard(components, settings=None, n_dev=300, **options):
    quick = {f"{name}.templates": "basic" for name in components}
    quick |= {f"{name}.model.epochs": 2 for name in components}
    nlp = blank_pipeline("xx", components, settings=quick | (settings or {}), **options)
    vocab = corpus_vocab(nlp)
    train, dev = ([to_doc(s, vocab) for s in hard_sentences(*how)] for how in ((80, 0), (n_dev, 1)))
    return train_pipeline(nlp, train, dev)


@pytest.fixture(scope="session")
def stacked():
    return train_hard(["tagger", "parser"])


@pytest.fixture(scope="session")
def stacked_dir(stacked, tmp_path_factory):
    """Do not change it."""
    stacked.to_disk(folder := tmp_path_factory.mktemp("stacked"))
    return folder
