"""The shipped Portuguese and Indonesian pipelines: accuracy, speed, load time and size."""

import random
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import spacy

from bundle.id_esl_news.__main__ import lemmatized, nergrit
from bundle.news.corpora import read_splits
from spacy_esl.components.base.pretrained import find_pipeline
from spacy_esl.corpus import Sentence
from spacy_esl.evaluation import evaluate, raw_texts

from .harness.report import Cells, Figure, Results, Table, percentages
from .harness.timing import startup_seconds
from .parsing import megabytes
from .raw_text import annotate_whole, official_scores
from .speed import CALLS_PER_TURN, race, time_batches, time_calls

TREEBANKS = {"pt": "ud-pt-bosque", "id": "ud-id-gsd"}
N_CALLS = 300
NOTES = """\
Words, sentences, tags, lemmas and trees are udeval's F1, from one call on the treebank's whole
text. Entities are from gold words, on Universal NER and NERGrit. Indonesian's lemmas are from the
gold tokens of GSD r2.17's test set, in the pipeline's conventions. Speeds are in CPU time, in the
best of the rounds. Loading is in wall time, in a new process that has imported spaCy."""


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True, help="has a folder for each corpus")
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="to score")
    parser.add_argument("--languages", nargs="+", choices=TREEBANKS, default=list(TREEBANKS))
    parser.add_argument("--pipelines", type=Path, default=Path("pipelines"), help="has both")
    parser.add_argument("--peer", default="pt_core_news_md", help="that pipeline, or its folder")
    parser.add_argument("--rounds", type=int, default=3, help="of timing")


def run(options: Namespace) -> Results:
    columns = {}
    for lang in options.languages:
        name = f"{lang}_esl_news"
        folder = find_pipeline(str(options.pipelines / name))
        gold = read_splits(options.data / TREEBANKS[lang], options.split)
        columns[name] = accuracy(folder, gold, options) | {
            "Loading, s": Figure(startup_seconds("load", folder), ".2f"),
            "Size, MB": Figure(megabytes(folder), ".1f"),
        }
        if lang == "pt":
            columns[name] |= speedups(folder, gold, options)
    yield Table(f"Shipped pipelines, {options.split}", columns)
    yield NOTES


def accuracy(folder: Path, gold: Sequence[Sentence], options: Namespace) -> Cells:
    nlp = spacy.load(folder)
    scores = official_scores(gold, annotate_whole(nlp, gold))
    if nlp.lang == "id":
        names = nergrit(options.data, options.split)
        del scores["Lemmas"]  # Release 2.1 has none.
        if options.split == "test":  # The lemmatizer learned from the other.
            lemmas = lemmatized(options.data / "ud-id-gsd-2.17", "test")
            scores["Lemmas"] = evaluate(nlp, lemmas)["lemma_acc"]
    else:
        names = read_splits(options.data / "ner-pt-bosque", options.split)
    scores["LAS, gold words"] = evaluate(nlp, gold)["dep_las"]
    scores["Entities"] = evaluate(nlp, names)["ents_f"]
    return percentages(scores, {name: name for name in scores})


def speedups(folder: Path, gold: Sequence[Sentence], options: Namespace) -> Cells:
    """How many times as fast as the peer the whole pipeline is, on raw text."""
    texts = list(dict.fromkeys(each.text for each in gold))
    texts = random.Random(0).sample(texts, min(N_CALLS, len(texts)))
    starts = range(0, len(texts), CALLS_PER_TURN)
    work = {
        "in batches": [partial(time_batches, list(raw_texts(gold)))],
        "on one sentence": [partial(time_calls, texts[k : k + CALLS_PER_TURN]) for k in starts],
    }
    loaders = partial(spacy.load, folder), partial(spacy.load, find_pipeline(options.peer))
    cells = {}
    for title, turns in work.items():
        ours, peer = race(*loaders, turns, options.rounds)
        cells[f"Times as fast as the peer, {title}"] = Figure(peer / ours, ".1f")
    return cells
