"""The bundled coreference, alone and inside en_core_web_sm: score, time, and a whole book."""

import argparse
import resource
import sys
import time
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
from .treebanks import print_table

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


def compare(gold: list[Doc], peer: str) -> None:
    host, alone, blank = spacy.load(peer), spacy_esl.load("en"), spacy.blank("en")
    for nlp in (host, blank):
        nlp.add_pipe("esl_coref", config={"pretrained": "en"})
    cells = {}
    for name, nlp in {"alone": alone, f"in {Path(peer).name}": host, "in a blank": blank}.items():
        found = list(map(clusters_in, resolve(nlp, gold)))
        cells[f"CoNLL F1 {name}"] = f"{100 * ClusterCounts.of(gold, found).f:.2f}"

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
    cells["The peer, words a second"] = f"{n_words / own:,.0f}"
    cells["Time added to the peer"] = f"{added / own:.0%}"
    cells["Coreference alone, times the peer's speed"] = f"{own / coref:.1f}"
    print_table("OntoGUM", {"bundled": cells})


def read_books(path: Path) -> None:
    """One Doc of LitBank's texts end to end, in a blank pipeline, so with a private parse."""
    nlp, columns = spacy.blank("en"), {}
    nlp.add_pipe("esl_coref", config={"pretrained": "en"})
    nlp("Load the model.")
    words = cycle([token.text for doc in read_docs(path, nlp.vocab) for token in doc])
    for size in BOOKS:
        doc, started = Doc(nlp.vocab, [next(words) for _ in range(size)]), time.process_time()
        nlp(doc)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak *= 1 if sys.platform == "darwin" else 1024
        columns[f"{size:,} words"] = {
            "Microseconds a word": f"{1e6 * (time.process_time() - started) / size:.1f}",
            "The process's peak, MB": f"{peak / 1e6:.0f}",
        }
    print_table("One document", columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has en-ontogum and en-litbank")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--peer", default="en_core_web_sm", help="a package or a folder")
    options = parser.parse_args()
    read_books(options.data / "en-litbank/coref/train.conll")  # First, while the peak is its own.
    gold = read_docs(options.data / f"en-ontogum/{options.split}.conllu", spacy.blank("en").vocab)
    compare(list(gold), options.peer)


if __name__ == "__main__":
    main()
