"""The graph-based parsers given gold UPOS alone, and the first-order one behind a tagger."""

from argparse import ArgumentParser, Namespace

import spacy
import srsly

from spacy_esl.corpus import read_corpus
from spacy_esl.evaluation import evaluate

from .harness.experiment import PARSED_TREEBANKS, Experiment
from .harness.options import add_data_options
from .harness.report import Figure, Results, Table, percentages
from .peers.written_templates import PARSING

PARSERS = {
    "chu-liu-edmonds": ("--algorithm", "chu-liu-edmonds"),
    "eisner": ("--algorithm", "eisner"),
    "accurate": ("--preset", "accurate"),
}
GOLD_UPOS = ("--components", "parser", "--gold-tags", "--set", "parser.tags=pos")
TITLES = {
    "words_f": "Words F1",
    "sents_f": "Sentences F1",
    "pos_acc": "UPOS",
    "dep_uas": "UAS",
    "dep_las": "LAS",
}


def with_gold_upos(treebank: Experiment) -> Results:
    gold, columns = treebank.sentences, {}
    for name in treebank.options.parsers:
        model, _ = treebank.train(f"gold-upos-{name}", *GOLD_UPOS, *PARSERS[name])
        columns[name] = percentages(evaluate(spacy.load(model), gold, gold_tags=True), TITLES)
    yield Table(f"{treebank.title}, gold words and UPOS", columns)


def against_written(treebank: Experiment) -> Results:
    """As many induced templates as the hand-written set has, scored on dev."""
    gold, columns = list(read_corpus(treebank.file("dev"))), {}
    settings = {
        "written": f"parser.templates={srsly.json_dumps(PARSING)}",
        "induced": f"parser.model.budget={len(PARSING)}",
    }
    for name, setting in settings.items():
        arguments = *GOLD_UPOS, *PARSERS["eisner"], "--set", setting
        nlp = spacy.load(treebank.train(f"gold-upos-{name}", *arguments).model)
        columns[name] = percentages(evaluate(nlp, gold, gold_tags=True), TITLES)
        columns[name]["Templates"] = Figure(len(nlp.get_pipe("esl_parser").templates["arcs"]), "d")
    yield Table(f"{treebank.name} dev, eisner, gold words and UPOS", columns)


def with_predicted_tags(treebank: Experiment) -> Results:
    components = "--components", "senter,tagger,parser"
    model, cost = treebank.train("first-order", *components, *PARSERS["chu-liu-edmonds"])
    nlp, gold = spacy.load(model), treebank.sentences
    yield Table(
        f"{treebank.title}, chu-liu-edmonds, predicted tags",
        {
            "Raw text": percentages(evaluate(nlp, gold, raw=True), TITLES),
            "Gold words and sentences": percentages(evaluate(nlp, gold), TITLES),
        },
    )
    yield (
        f"Training took {cost.wall_seconds:.0f} s ({cost.cpu_seconds:.0f} s of CPU) "
        f"and {cost.peak_megabytes:,.0f} MB."
    )


MEASURES = {"gold": with_gold_upos, "predicted": with_predicted_tags, "written": against_written}


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, PARSED_TREEBANKS, ["bosque", "indonesian"])
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--parsers", nargs="+", choices=PARSERS, default=list(PARSERS))


def run(options: Namespace) -> Results:
    for name in options.corpora:
        for measure in options.measures:
            yield from MEASURES[measure](Experiment(name, options))
    yield "Punctuation is scored."
