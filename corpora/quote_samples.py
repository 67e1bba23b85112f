"""Read the marked-up samples in assets/quotations, whose README gives the notation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from spacy_esl.quotation import Key, Quotation, Range, in_order, type_by_marks

from .quotations import Article

FOLDER = Path(__file__).parents[1] / "assets" / "quotations"
ROLES = {"[": "parts", "<": "speaker", "{": "cue"}
_MARKUP = re.compile(r"([\[<{])(?:([1-9a-d]{1,4}):)?|[\]>}]")


def read_samples(name: str) -> Iterator[Article]:
    documents = (FOLDER / f"{name}.txt").read_text("utf-8").strip().split("\n===\n")
    for number, marked in enumerate(documents, 1):
        yield parse_sample(f"{name} {number}", marked)


def parse_sample(name: str, marked: str) -> Article:
    text, place = "", 0
    opened: list[tuple[str, str, int]] = []
    spans: dict[tuple[str, int], dict[str, list[Range]]] = defaultdict(lambda: defaultdict(list))
    for found in _MARKUP.finditer(marked):
        text, place = text + marked[place : found.start()], found.end()
        if found[1]:
            opened.append((ROLES[found[1]], found[2] or "1", len(text)))
            continue
        role, labels, start = opened.pop()
        for label in labels:
            spans[label, text.count("\n\n") if label.isdigit() else 0][role].append(
                (start, len(text))
            )
    text += marked[place:]
    quotations = []
    for roles in spans.values():
        if opened or not roles["parts"] or len(roles["speaker"]) > 1:
            raise ValueError(f"{name}: each quotation needs parts and at most one speaker: {roles}")
        parts = tuple(sorted(roles["parts"]))
        cue, speaker = (next(iter(roles[role]), None) for role in ("cue", "speaker"))
        type_ = type_by_marks([text[start:end] for start, end in parts])
        quotations.append(Quotation(parts, type_, cue, speaker))
    return Article(name, text, Key(sorted(quotations, key=in_order)))
