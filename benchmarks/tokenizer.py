"""The learned tokenizer's accuracy and speed, beside spaCy's tokenizer for the same language.

EWT is scored with the bundled pipeline. For the rest, only a tokenizer and splitter are trained.
"""

import gc
import time
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import spacy
from spacy.language import Language

import spacy_esl
from spacy_esl.evaluation import raw_texts

from .harness.experiment import Experiment
from .harness.options import add_data_options, bundle
from .harness.report import Cells, Figure, Results, Table, percentages
from .raw_text import TREEBANKS, annotate_whole, official_scores

N_ROUNDS = 5
NOTES = """\
Words is udeval's F1, with multiword tokens split. Times are CPU time, the best of five, and include
making the Docs. "New" is a freshly loaded pipeline's first pass over the paragraphs, most of which
goes on spaCy's lexemes, and "again" is its second. A ratio above 1 means that ours is faster."""


def _microseconds(nlp: Language, texts: Sequence[str]) -> float:
    gc.collect()
    started = time.process_time()
    deque(map(nlp.tokenizer, texts), maxlen=0)
    return 1e6 * (time.process_time() - started)


def _times(load: Callable[[], Language], treebank: Experiment) -> dict[str, float]:
    paragraphs = list(raw_texts(treebank.sentences))
    sentences = [sentence.text for sentence in treebank.sentences]
    nlp = load()
    nlp.make_doc("Warm up.")
    return {
        "word, new": _microseconds(nlp, paragraphs) / treebank.n_words,
        "word, again": _microseconds(nlp, paragraphs) / treebank.n_words,
        "sentence": _microseconds(nlp, sentences) / len(sentences),
    }


def measure(model: str, treebank: Experiment) -> Cells:
    nlp = spacy_esl.load(model)
    scores = official_scores(treebank.sentences, annotate_whole(nlp, treebank.sentences))
    cells = percentages(scores, {"Words": "Words"})
    loaders = partial(spacy_esl.load, model), partial(spacy.blank, nlp.lang)
    rounds = [[_times(load, treebank) for load in loaders] for _ in range(N_ROUNDS)]
    for name in rounds[0][0]:
        ours, theirs = (min(each[side][name] for each in rounds) for side in range(2))
        cells[f"µs a {name}"] = Figure(ours, ".1f")
        cells[f"Ratio, {name}"] = Figure(theirs / ours, ".1f")
    return cells


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, TREEBANKS)


def run(options: Namespace) -> Results:
    rows = {}
    for treebank in (Experiment(name, options) for name in options.corpora):
        if not treebank.has(options.split):
            yield f"{treebank.name} has no {options.split} split."
        elif treebank.name == "ewt":
            rows["ewt, the bundle"] = measure(bundle(options), treebank)
        else:
            trained = treebank.train("tokenizer", "--components", "tokenizer,senter")
            rows[treebank.name] = measure(str(trained.model), treebank)
    yield Table.from_rows(f"Tokenizer, {options.split}", rows)
    yield NOTES
