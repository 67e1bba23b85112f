"""Measure accuracy and speed: `python -m benchmarks BENCHMARK --help`."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from .harness.process import ONE_BLAS_THREAD
from .harness.report import publish

# Each is a module with `add_options` and `run`. Only the one chosen is imported, since some need
# packages of their own, and `startup` needs a process that has not imported the plugin.
BENCHMARKS = {
    "speed": "One call, batches and threads, beside spaCy's pipelines",
    "raw-text": "udeval's scores from raw text, with default training",
    "news-pipelines": "pt_esl_news and id_esl_news: accuracy, speed, load time and size",
    "tokenizer": "The learned tokenizer's accuracy, and its speed beside spaCy's",
    "noun-chunks": "Noun chunks with our parser inside en_core_web_sm",
    "parsing": "Both presets beside spaCy's CPU pipeline, trained on the same data",
    "graph-parsers": "Each graph-based parser; induced against hand-written templates",
    "transition-parsers": "The nine transition systems beside MaltParser's",
    "sequences": "The tagger and chunker beside python-crfsuite",
    "word-clusters": "What --vectors and --unlabelled add",
    "entities": "The recogniser on Universal NER, in each case, and its speed beside spaCy's",
    "stand-in": "en_esl_web beside en_core_web_sm: entities, agreement, clients and speed",
    "ensembles": "Ensembles chosen on dev beside their members",
    "coreference": "Coreference on six corpora",
    "coreference-pronouns": "Resolved text, GAP and WinoBias with the bundle",
    "coreference-in-apps": "The bundled resolver, alone and inside en_core_web_sm",
    "quotes": "Quotations and speakers on three corpora",
    "speaker-names": "Precision and coverage of speakers' names in whole novels",
    "confidence": "Calibration error, and what confidence costs",
    "paper-tables": "Basic, quadratic, hand-written and induced templates for each task",
    "ensemble-tables": "Eleven parsers and their votes, by cross-validation",
    "distillation": "A student of en_core_web_sm: agreement, speed and the cost of training",
    "scaling": "Time against sentence length, and training cost against corpus size",
    "large-corpora": "Memory over a stream, workers, outsize inputs and Ctrl-C",
    "lookups": "The floor on parsing time: weight lookups for each word",
    "tree-decoders": "The decoders alone, on random graphs",
    "startup": "What the plugin adds to spacy.blank",
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    commands = parser.add_subparsers(dest="benchmark", required=True, metavar="BENCHMARK")
    for name, summary in BENCHMARKS.items():
        commands.add_parser(name, help=summary, add_help=False)
    chosen, rest = parser.parse_known_args(arguments)

    benchmark = import_module(f".{chosen.benchmark.replace('-', '_')}", __package__)
    own = argparse.ArgumentParser(f"{parser.prog} {chosen.benchmark}", None, benchmark.__doc__)
    benchmark.add_options(own)
    own.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    options = own.parse_args(rest, chosen)
    publish(benchmark.run(options), options)


if __name__ == "__main__":
    os.environ.update(ONE_BLAS_THREAD)  # Before NumPy is imported.
    main()
