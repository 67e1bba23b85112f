"""The bundled coreference, alone and inside en_core_web_sm: score, time, and a whole book."""

import resource
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

import spacy_esl
from spacy_esl.corpus import read_docs

from .coreference import ClusterCounts, clusters_in, resolve
from .harness.experiment import Experiment
from .harness.options import add_data_options, bundle
from .harness.report import Figure, Results, Table

ROUNDS = 3
BOOKS = 20_000, 200_000  # In words.


def cpu_seconds(pipe: Callable[[list[Doc]], Iterable[Doc]], make: Callable[[], list[Doc]]) -> float:
    """The best of a few rounds."""
    times = []
    for _ in range(ROUNDS):
        docs, started = make(), time.process_time()
        deque(pipe(docs), maxlen=0)
        times.append(time.process_time() - started)
    return min(times)


def compare(gold: list[Doc], peer: str, model: str) -> Table:
    host, alone, blank = spacy.load(peer), spacy_esl.load(model), spacy.blank("en")
    for nlp in (host, blank):
        nlp.add_pipe("esl_coref", config={"pretrained": model})
    cells = {}
    for name, nlp in {"alone": alone, f"in {Path(peer).name}": host, "in a blank": blank}.items():
        found = list(map(clusters_in, resolve(nlp, gold)))
        cells[f"CoNLL F1 {name}"] = Figure(100 * ClusterCounts.of(gold, found).f, ".2f")

    texts, n_words = [doc.text for doc in gold], sum(map(len, gold))

    def before_coref(nlp: Language) -> Callable[[], list[Doc]]:
        docs = list(nlp.pipe(texts, disable=["esl_coref", "esl_quotes"]))
        return lambda: [doc.copy() for doc in docs]

    def guest(docs: list[Doc]) -> Iterable[Doc]:
        host("A text that no cache holds.")  # Or the last round's private analysis is reused.
        return host.get_pipe("esl_coref").pipe(docs)

    own = cpu_seconds(lambda _: host.pipe(texts, disable=["esl_coref"]), list)
    added = cpu_seconds(guest, before_coref(host))
    coref = cpu_seconds(alone.get_pipe("esl_coref").pipe, before_coref(alone))
    cells["The peer, words a second"] = Figure(n_words / own, ",.0f")
    cells["Time added to the peer"] = Figure(added / own, ".0%")
    cells["Coreference alone, times the peer's speed"] = Figure(own / coref, ".1f")
    return Table("OntoGUM", {"bundled": cells})


def read_books(path: Path, model: str) -> Table:
    """One Doc of LitBank's texts end to end, in a blank pipeline, so with a private parse."""
    nlp, columns = spacy.blank("en"), {}
    nlp.add_pipe("esl_coref", config={"pretrained": model})
    nlp("Load the model.")
    words = cycle([token.text for doc in read_docs(path, nlp.vocab) for token in doc])
    for size in BOOKS:
        doc, started = Doc(nlp.vocab, [next(words) for _ in range(size)]), time.process_time()
        nlp(doc)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak *= 1 if sys.platform == "darwin" else 1024
        columns[f"{size:,} words"] = {
            "Microseconds a word": Figure(1e6 * (time.process_time() - started) / size, ".1f"),
            "The process's peak, MB": Figure(peak / 1e6, ".0f"),
        }
    return Table("One document", columns)


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--peer", default="en_core_web_sm", help="a package or a folder")


def run(options: Namespace) -> Results:
    # First, while the process's peak memory is its own.
    yield read_books(Experiment("litbank", options).file("train"), bundle(options))
    gold = read_docs(Experiment("ontogum", options).file(), spacy.blank("en").vocab)
    yield compare(list(gold), options.peer, bundle(options))
