"""The nine transition systems beside MaltParser's, on Indonesian-GSD with gold UPOS alone."""

from argparse import ArgumentParser, Namespace

import spacy

from spacy_esl.evaluation import evaluate

from .graph_parsers import GOLD_UPOS
from .harness.experiment import PARSED_TREEBANKS, Experiment
from .harness.options import add_data_options
from .harness.report import Cells, Figure, Results, Table

# UAS and LAS on the test file, measured once with LIBLINEAR and MaltParser's default features.
MALTPARSER = {
    "arc-eager": (82.11, 78.12),
    "arc-standard": (81.43, 77.35),
    "covington-projective": (80.97, 77.21),
    "covington-nonprojective": (80.98, 77.16),
    "stack-projective": (81.56, 77.30),
    "stack-eager": (81.79, 77.74),
    "stack-lazy": (81.90, 77.89),
    "planar": (81.79, 77.84),
    "two-planar": (82.71, 78.82),
}


def compare(treebank: Experiment, algorithms: list[str]) -> Results:
    gold = treebank.sentences
    has_peer = (treebank.name, treebank.options.split) == ("indonesian", "test")
    columns: dict[str, Cells] = {}
    for name in algorithms:
        model, cost = treebank.train(f"gold-upos-{name}", *GOLD_UPOS, "--algorithm", name)
        scores = evaluate(spacy.load(model), gold, gold_tags=True)
        figures = {"UAS": 100 * scores["dep_uas"], "LAS": 100 * scores["dep_las"]}
        if has_peer:
            figures["MaltParser UAS"], figures["MaltParser LAS"] = MALTPARSER[name]
        for title, figure in figures.items():
            columns.setdefault(title, {})[name] = Figure(figure, ".2f")
        columns.setdefault("Training, CPU seconds", {})[name] = Figure(cost.cpu_seconds, ".0f")
    yield Table(f"{treebank.title}, gold words and UPOS", columns)


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, PARSED_TREEBANKS, ["indonesian"])
    parser.add_argument("--algorithms", nargs="+", choices=MALTPARSER, default=list(MALTPARSER))


def run(options: Namespace) -> Results:
    for name in options.corpora:
        yield from compare(Experiment(name, options), options.algorithms)
    yield "Punctuation is scored. Training is the whole command, with reading and induction."
