"""The tree decoders' time on random pruned graphs.

Times include the input checks. Random scores are the hard case for Chu-Liu-Edmonds and for hill
climbing, as the best heads seldom form a tree.
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from spacy_esl._util.arrays import Floats, Ints
from spacy_esl.decode.first_order import ALGORITHMS, decode_batch
from spacy_esl.decode.testing.part_graph import PartGraph

from .harness.report import Figure, Results, Table

N_HEADS = 5


def random_heads(rng: np.random.Generator, length: int, far: float) -> list[list[int]]:
    """Each word's candidates: the word before, near ones and, at the rate `far`, any at all."""
    sentence = []
    for word in range(1, length + 1):
        heads = {word - 1}
        while len(heads) < N_HEADS:
            near = word + rng.geometric(0.3) * (1 if rng.random() < 0.5 else -1)
            head = rng.integers(length + 1) if rng.random() < far else near
            if 0 <= head <= length and head != word:
                heads.add(int(head))
        sentence.append(sorted(heads))
    return sentence


def microseconds_a_word(calls: Sequence[Callable[[], Ints]], n_words: int) -> float:
    times = []
    for _ in range(5):
        start = time.process_time()
        for call in calls:
            call()
        times.append(time.process_time() - start)
    return min(times) * 1e6 / n_words


def measure(length: int, far: float, n_words: int) -> dict[str, float]:
    rng = np.random.default_rng(0)

    def scores(count: int) -> Floats:
        return rng.standard_normal(count, dtype=np.float32)

    heads = np.array([random_heads(rng, length, far) for _ in range(n_words // length)])
    first_arc = np.arange(n_words + 1) * N_HEADS
    batch = [length] * len(heads), first_arc, heads.ravel(), scores(heads.size)
    calls = {name: [partial(decode_batch, *batch, name)] for name in ALGORITHMS}
    calls["second-order"], calls["with climbing"] = [], []
    for sentence in heads:
        graph = PartGraph(first_arc[: length + 1], sentence.ravel())
        part_scores = scores(len(graph.siblings())), scores(len(graph.grandparents()))
        decode = partial(graph.decode, scores(sentence.size), *part_scores)
        calls["second-order"].append(decode)
        calls["with climbing"].append(partial(decode, threshold=0))
    return {name: microseconds_a_word(calls[name], n_words) for name in calls}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--thousands", type=int, default=30, help="of words to decode")


def run(options: Namespace) -> Results:
    for length, far in [(30, 0.02), (1000, 0), (1000, 0.02)]:
        times = measure(length, far, 1000 * options.thousands // length * length)
        rows = {
            name: {
                "µs a word": Figure(microseconds, ".2f"),
                "Times chu-liu-edmonds": Figure(microseconds / times["chu-liu-edmonds"], ".1f"),
            }
            for name, microseconds in times.items()
        }
        title = f"{length} words, {N_HEADS} heads a word, {far:.0%} drawn from anywhere"
        yield Table.from_rows(title, rows)
