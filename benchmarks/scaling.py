"""How parsing time grows with a sentence's length, and training's cost with the corpus."""

from argparse import ArgumentParser, Namespace
from itertools import accumulate, takewhile

import spacy

from spacy_esl.corpus import Sentence, read_corpus, write_conllu
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import PRESETS

from .harness.experiment import PARSED_TREEBANKS, Experiment
from .harness.options import add_data_options
from .harness.report import Cells, Figure, Results, Table, percentages
from .harness.timing import time_pipe
from .peers.spacy_cpu import train_spacy

LENGTHS = (25, 100, 1000)
TIMED_WORDS = 5000
SMALL_CORPUS = 20_000


def by_length(treebank: Experiment) -> Results:
    """Running text is cut every so many words, and each piece is marked as one sentence."""
    models = {"spaCy": train_spacy(treebank).model} | {
        name: treebank.preset(name).model for name in PRESETS
    }
    words = [form for sentence in read_corpus(treebank.file()) for form in sentence.forms]
    columns: dict[str, Cells] = {name: {} for name in models}
    for length in (length for length in LENGTHS if length <= len(words)):
        ends = range(length, min(len(words), TIMED_WORDS) + 1, length)
        sentences = [Sentence(words[end - length : end]) for end in ends]
        rounds = [{name: time_pipe(models[name], sentences).cpu for name in models} for _ in (1, 2)]
        best = {name: min(times[name] for times in rounds) for name in models}
        for name, seconds in best.items():
            title = f"Sentences of {length:,} words"
            columns[name][f"{title}, µs a word"] = Figure(1e6 * seconds / ends[-1], ".1f")
            columns[name][f"{title}, times as fast"] = Figure(best["spaCy"] / seconds, ".1f")
    yield Table(treebank.title, columns)


def by_size(treebank: Experiment, preset: str, repeats: list[int]) -> Results:
    whole, gold = list(read_corpus(treebank.file("train"))), treebank.sentences
    n_small = len(list(takewhile(SMALL_CORPUS.__ge__, accumulate(map(len, whole)))))
    columns = {}
    for corpus in whole[:n_small], *(whole * n for n in repeats):
        n_words = sum(map(len, corpus))
        if len(corpus) == len(whole):
            model, cost = treebank.preset(preset)
        else:
            path = treebank.cache_file(f"{n_words}.conllu")
            with path.open("w", encoding="utf-8") as stream:
                write_conllu(corpus, stream)
            arguments = "--components", "tagger,parser", "--preset", preset
            model, cost = treebank.train(f"{preset}-{n_words}", *arguments, corpus=path)
        columns[f"{n_words:,} words"] = {
            "Wall seconds": Figure(cost.wall_seconds, ",.0f"),
            "CPU seconds": Figure(cost.cpu_seconds, ",.0f"),
            "CPU ms a word": Figure(1000 * cost.cpu_seconds / n_words, ".2f"),
            "Peak MB": Figure(cost.peak_megabytes, ",.0f"),
        } | percentages(evaluate(spacy.load(model), gold), {"pos_acc": "UPOS", "dep_las": "LAS"})
    yield Table(f"{treebank.name}, training {preset}", columns)
    yield "Repeats add no new words, and templates are induced from one copy."


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, PARSED_TREEBANKS, ["bosque"])
    parser.add_argument("measure", choices=("length", "size"))
    parser.add_argument("--preset", choices=PRESETS, default="accurate", help="for size")
    parser.add_argument("--repeats", nargs="*", type=int, default=[1, 10], help="of the corpus")


def run(options: Namespace) -> Results:
    for name in options.corpora:
        if options.measure == "length":
            yield from by_length(Experiment(name, options))
        else:
            yield from by_size(Experiment(name, options), options.preset, options.repeats)
