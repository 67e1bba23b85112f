"""The floor on the accurate preset's time: weight lookups for each word, times what one costs."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import spacy

from spacy_esl.components.base.batch import Batch
from spacy_esl.corpus import read_docs
from spacy_esl.decode.testing.part_graph import PartGraph
from spacy_esl.learn.scorer import Scorer
from spacy_esl.tasks.parsing.graph.candidates import Candidates
from spacy_esl.tasks.parsing.graph.parser import GraphParser
from spacy_esl.tasks.words import Words

from .harness.experiment import PARSED_TREEBANKS, Experiment
from .harness.options import add_data_options
from .harness.report import Figure, Results, Table

N_ROWS = 20_000
MOVES_PER_WORD = 2  # At most, for arc-eager.


def count_parts(parser: GraphParser, words: Words) -> dict[str, int]:
    """How many rows each of the graph parser's own models scores."""
    inputs, candidates = parser.prune(parser.guided(words))
    n_heads = np.diff(candidates.first_arc)
    graphs = list(_graphs(candidates))
    return {
        "first-pass": len(parser.arc_lengths.arcs(inputs)[1]),
        "arcs": int(n_heads[n_heads > 1].sum()),
        "siblings": sum(len(graph.siblings()) for graph in graphs),
        "grandparents": sum(len(graph.grandparents()) for graph in graphs),
    }


def _graphs(candidates: Candidates) -> Iterator[PartGraph]:
    for start, end in pairwise(candidates.bounds):
        arcs = candidates.first_arc[start : end + 1]
        yield PartGraph(arcs - arcs[0], candidates.heads[arcs[0] : arcs[-1]])


def nanoseconds_per_lookup(scorer: Scorer) -> float:
    """Hashing a conjunction and fetching its first weight, with values as skewed as words are."""
    table = scorer.table[: len(scorer.table) - scorer.n_labels + 1]
    single = Scorer(scorer.features, scorer.templates, 1, table, 1)
    rows = np.random.default_rng(0).zipf(1.7, (N_ROWS, scorer.width)).astype(np.uint32)
    times = []
    for _ in range(3):
        started = time.process_time()
        single.score(rows)
        times.append(time.process_time() - started)
    return 1e9 * min(times) / N_ROWS / len(scorer.templates)


def measure(treebank: Experiment) -> Results:
    nlp = spacy.load(treebank.preset("accurate").model)
    tagger, parser = (nlp.get_pipe(name).state.task for name in ("esl_tagger", "esl_parser"))
    docs = list(read_docs(treebank.file(), nlp.vocab, annotation="none"))
    words = tagger.predict(Batch(docs).segment())
    counts = count_parts(parser, words)
    groups: dict[str, list[float]] = {}
    for name, model in *tagger.all_models("tagger/"), *parser.all_models():
        if model.templates:
            usual = MOVES_PER_WORD if name.endswith("moves") else 1
            lookups = len(model.templates) * (counts.get(name, usual * len(words)) / len(words))
            for group in name.partition("/")[0], "all":
                totals = groups.setdefault(group, [0, 0])
                totals[0] += lookups
                totals[1] += lookups * nanoseconds_per_lookup(model.scorer) / 1000
    groups["all"] = groups.pop("all")
    yield Table(
        f"{treebank.name}, accurate",
        {
            "Lookups a word": {name: Figure(n, ".0f") for name, (n, _) in groups.items()},
            "ns a lookup": {name: Figure(1000 * us / n, ".1f") for name, (n, us) in groups.items()},
            "µs a word": {name: Figure(us, ".2f") for name, (_, us) in groups.items()},
        },
    )
    yield "Graph parts are counted. A word counts once for each other model, and twice for moves."


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, PARSED_TREEBANKS, ["bosque"])


def run(options: Namespace) -> Results:
    for name in options.corpora:
        yield from measure(Experiment(name, options))
