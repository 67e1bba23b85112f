"""Tiny pipelines that between them have every component and every kind of task."""

import random
from functools import cache

from spacy.tokens import Doc

from spacy_esl.clusters import set_clusters
from spacy_esl.corpus import to_doc
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from spacy_esl.quotation import Quotation
from spacy_esl.quotes import set_quotes

from . import grammar
from .entities import corpus as entities
from .lemmas import corpus

PIPELINES = {
    "graph": (["senter", "tagger", "lemmatizer", "chunker", "parser"], {}),
    "beam": (
        ["chunker", "parser"],
        {"chunker.decoder": "viterbi", "parser.algorithm": "two-planar", "parser.beam": 3},
    ),
    "ensemble": (
        ["ensemble"],
        {"ensemble.members": ["eisner", "stack-lazy", "arc-eager"], "ensemble.choose": False}
        | {"ensemble.weights": "none"},
    ),
    "entities": (["ner"], {}),
    "documents": (["tagger", "parser", "coref", "quotes"], {"parser.algorithm": "arc-eager"}),
    "bare-documents": (["coref", "quotes"], {"coref.tags": [], "quotes.tags": []}),
}


def dialogue(vocab, rng):
    """Turns such as `" Owls watch " said Mira .`, where later ones say "she"."""
    words, quotations = [], []
    for speaker in rng.choice(grammar.NAMES), "she", "she":
        at = len(words)
        words += ['"', *rng.sample(grammar.text(3).split(), 2), '"', "said", speaker, "."]
        quotations.append(Quotation(((at, at + 4),), "direct", (at + 4, at + 5), (at + 5, at + 6)))
    doc = Doc(
        vocab,
        words,
        pos=["PUNCT", "NOUN", "VERB", "PUNCT", "VERB", "PRON", "PUNCT"] * 3,
        heads=[7 * turn + head for turn in range(3) for head in (2, 2, 4, 2, 4, 4, 4)],
        deps=["punct", "nsubj", "ccomp", "punct", "ROOT", "nsubj", "punct"] * 3,
    )
    set_clusters(doc, [[quotation.speaker for quotation in quotations]])
    set_quotes(doc, quotations)
    return doc


@cache
def train_tiny(name):
    components, settings = PIPELINES[name]
    for each in components:
        settings = settings | {f"{each}.templates": "basic", f"{each}.model.epochs": 2}
    nlp = blank_pipeline("xx", components, settings=settings)
    vocab, rng = corpus_vocab(nlp), random.Random(0)
    if "coref" in components:
        return train_pipeline(nlp, [dialogue(vocab, rng) for _ in range(20)])
    sentences = (entities if "ner" in components else corpus).sentences(40)
    return train_pipeline(nlp, [to_doc(sentence, vocab) for sentence in sentences])
