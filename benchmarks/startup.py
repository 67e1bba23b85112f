"""What installing the plugin adds to `spacy.blank("en")`, for those who do not use it."""

import multiprocessing
import statistics
import sys
import time
from argparse import ArgumentParser, Namespace
from importlib.metadata import EntryPoints

import catalogue
import spacy

from .harness.report import Figure, Results, Table


def first_blank(with_plugin: bool) -> tuple[float, list[str]]:
    """CPU milliseconds, and those of our modules that were imported."""
    if not with_plugin:
        found = catalogue.AVAILABLE_ENTRY_POINTS
        groups = (found.select(group=group) for group in found.groups)
        others = (each for group in groups for each in group if "spacy_esl" not in each.value)
        catalogue.AVAILABLE_ENTRY_POINTS = EntryPoints(others)
    started = time.process_time()
    spacy.blank("en")
    elapsed = 1000 * (time.process_time() - started)
    return elapsed, sorted(name for name in sys.modules if name.startswith("spacy_esl"))


def measure(with_plugin: bool) -> tuple[float, list[str]]:
    """In a new process that has imported spaCy and nothing else."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(first_blank, [with_plugin])


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=15)


def run(options: Namespace) -> Results:
    rounds = [(measure(False), measure(True)) for _ in range(options.rounds)]
    milliseconds = {
        "Without the plugin": [bare for (bare, _), _ in rounds],
        "With it": [ours for _, (ours, _) in rounds],
        "Added": [ours - bare for (bare, _), (ours, _) in rounds],
    }
    medians = {name: Figure(statistics.median(each), ".0f") for name, each in milliseconds.items()}
    yield Table("spacy.blank", {"CPU ms": medians})
    _, (_, modules) = rounds[0]
    yield f"It imports {', '.join(modules)}."
