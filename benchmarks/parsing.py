"""Both presets beside spaCy's CPU pipeline, trained on the same data and timed in the same run."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path

import spacy

from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import PRESETS

from .harness.experiment import PARSED_TREEBANKS, Experiment
from .harness.options import add_data_options
from .harness.report import Cells, Figure, Results, Table, percentages
from .harness.timing import startup_seconds, time_pipe
from .peers.spacy_cpu import train_spacy

PEER = "spaCy"
NOTES = """\
Tags are predicted and punctuation is scored. Words and sentences are gold, except from raw text.
Speeds are the best of {rounds} interleaved rounds in CPU time, on one thread, a sentence a Doc.
From raw text a Doc is a paragraph, or the whole file where none is marked. spaCy trained on
single sentences of split words, so it is poor at finding sentences and splits no contraction."""


def compare(treebank: Experiment, rounds: int) -> dict[str, Cells]:
    trained = {PEER: train_spacy(treebank)} | {name: treebank.preset(name) for name in PRESETS}
    gold = treebank.sentences
    n_words = treebank.n_words

    times = defaultdict(list)
    for _ in range(rounds):
        for name, (model, _) in trained.items():
            times[name, "docs"].append(time_pipe(model, gold))
            times[name, "raw"].append(time_pipe(model, gold, raw=True))
    speed = {key: n_words / min(each.cpu for each in runs) for key, runs in times.items()}

    columns = {}
    for name, (model, cost) in trained.items():
        nlp = spacy.load(model)
        scores = evaluate(nlp, gold)
        cells = percentages(scores, {"pos_acc": "UPOS", "dep_uas": "UAS", "dep_las": "LAS"})
        cells |= percentages(evaluate(nlp, gold, raw=True), {"dep_las": "LAS from raw text"})
        for mode, suffix in ("docs", ""), ("raw", " from raw text"):
            cells[f"Words a second{suffix}"] = Figure(speed[name, mode], ",.0f")
            cells[f"Times spaCy's speed{suffix}"] = Figure(
                speed[name, mode] / speed[PEER, mode], ".1f"
            )
        columns[name] = cells | {
            "Training, wall seconds": Figure(cost.wall_seconds, ",.0f"),
            "Training, CPU seconds": Figure(cost.cpu_seconds, ",.0f"),
            "Training, peak MB": Figure(cost.peak_megabytes, ",.0f"),
            "Saved size, MB": Figure(megabytes(model), ".1f"),
            "Load, seconds": Figure(startup_seconds("load", model), ".2f"),
        }
    return columns


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, PARSED_TREEBANKS)
    parser.add_argument("--rounds", type=int, default=3, help="of timing")
    parser.add_argument("--plot", type=Path, metavar="SVG", help="draw accuracy against speed")


def run(options: Namespace) -> Results:
    points = {}
    for treebank in (Experiment(name, options) for name in options.corpora):
        columns = compare(treebank, options.rounds)
        yield Table(f"{treebank.title}, {treebank.n_words:,} words", columns)
        yield f"Of each load, spacy.blank takes {startup_seconds('blank', treebank.lang):.2f} s."
        points[treebank.name] = {
            name: (cells["Words a second"].value, cells["LAS"].value)
            for name, cells in columns.items()
        }
    yield NOTES.format(rounds=options.rounds)
    if options.plot:
        from .harness.plot import draw  # Only this needs Matplotlib.

        draw(points, options.plot)
