"""What installing the plugin adds to `spacy.blank("en")`, for those who do not use it."""

import argparse
import multiprocessing
import statistics
import sys
import time
from importlib.metadata import EntryPoints

import catalogue
import spacy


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = [(measure(False), measure(True)) for _ in range(parser.parse_args().rounds)]
    for title, runs in zip(("Without", "With"), zip(*rounds, strict=True), strict=True):
        times, modules = zip(*runs, strict=True)
        imported = ", ".join(modules[0]) or "nothing of ours"
        print(f"{title} the plugin: {statistics.median(times):.0f} ms, importing {imported}")
    print(f"Added: {statistics.median(ours[0] - bare[0] for bare, ours in rounds):.0f} ms")


if __name__ == "__main__":
    main()
