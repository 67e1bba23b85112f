"""Read PolNeAR, the German news corpus and LitBank as texts with character offsets."""

import json
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from spacy_esl.corpus import Source
from spacy_esl.corpus.formats.brat import read_standoff
from spacy_esl.quotation import DIRECT, INDIRECT, MIXED, Key, Quotation, Range

_DOUBLE_QUOTED = re.compile(r'["“][^"”]*(["”]|$)')
_POSSESSIVES = {"his", "her", "their", "my", "your", "our", "its"}


class Article(NamedTuple):
    name: str
    text: str
    key: Key

    def as_record(self) -> dict[str, Any]:
        """In the JSON Lines format that `spacy-esl train` reads."""
        quotes = [
            {
                "parts": list(map(self._span, each.parts)),
                "type": each.type,
                "cue": each.cue and self._span(each.cue),
                "speaker": each.speaker and self._span(each.speaker),
            }
            for each in self.key.quotations
        ]
        return {"id": self.name, "text": self.text, "quotes": quotes, "clusters": self.key.clusters}

    def _span(self, extent: Range) -> dict[str, Any]:
        """With its text, since a few of people's spans cut a word and would seem miscounted."""
        start, end = extent
        return {"start": start, "end": end, "text": self.text[start:end]}


def read_polnear(folder: Path) -> Iterator[Article]:
    """With each article's first annotation file."""
    files = sorted((folder / "attributions").iterdir(), reverse=True)
    first_files = {file.stem.rpartition("_")[0]: file for file in files}
    for path in sorted((folder / "text").iterdir()):
        text = path.read_bytes().decode()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of the annotators' stray notes.
            # A few spans quote other text than their offsets give. The offsets are used.
            notes = Source(first_files[path.stem], on_error=lambda error: None)
            quotations, _ = read_standoff(notes, text)
        typed = [each._replace(type=_polnear_type(each, text)) for each in quotations]
        yield Article(path.stem, text, Key(typed))


def _polnear_type(quotation: Quotation, text: str) -> str:
    """Direct if each piece starts with a double mark, and no letter or digit lies outside marks."""
    parts = [text[start:end] for start, end in quotation.parts]
    if all(
        part[0] in '"“' and not re.search(r"\w", _DOUBLE_QUOTED.sub("", part)) for part in parts
    ):
        return DIRECT
    return (
        MIXED if any(mark in part for part in parts for mark in ('"', "“", "”", "''")) else INDIRECT
    )


def read_german(path: Path) -> Iterator[Article]:
    """Every type but Direct counts as indirect. Of a scattered cue or speaker, the first span."""
    for _, line in Source(path).lines():
        record, quotations = json.loads(line), []
        for entry in record["annotations"]:
            parts, cues, speakers = (
                sorted((span["charBegin"], span["charEnd"]) for span in entry[role]["spans"])
                for role in ("quote", "cue", "speaker")
            )
            type_ = DIRECT if entry["type"] == "Direct" else INDIRECT
            if parts:
                cue, speaker = next(iter(cues), None), next(iter(speakers), None)
                quotations.append(Quotation(tuple(parts), type_, cue, speaker))
        yield Article(record["documentName"], record["originalText"], Key(quotations))


def read_litbank(folder: Path) -> Iterator[Article]:
    """Tokens are joined by spaces. A speaker is an entity there, so it gets its nearest mention."""
    for path in sorted(folder.glob("*.txt")):
        sentences = [line.split(" ") for line in path.read_text("utf-8").splitlines()]
        text = " ".join(word for words in sentences for word in words)
        extent = _locator(sentences)
        mentions = _rows(folder.parents[1] / "coref_tsv" / folder.name / f"{path.stem}.ann")
        places = {row[0]: extent(row[1:5]) for row in mentions["MENTION"]}
        clusters = defaultdict(list)
        for mention, entity in mentions["COREF"]:
            clusters[entity].append(places[mention])
        quotes = _rows(path.with_suffix(".ann"))
        parts = {row[0]: extent(row[1:5]) for row in quotes["QUOTE"]}
        quotations = [
            Quotation((parts[name],), DIRECT, None, _nearest(clusters[entity], name, parts, text))
            for name, entity in quotes["ATTRIB"]
        ]
        yield Article(path.stem, text, Key(sorted(quotations), list(clusters.values())))


def _rows(path: Path) -> dict[str, list[list[str]]]:
    rows = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        kind, *fields = line.split("\t")
        rows[kind].append(fields)
    return rows


def _locator(sentences: Sequence[Sequence[str]]) -> Callable[[Sequence[str]], Range]:
    """From a first sentence and token, and a last sentence and token, to characters."""
    firsts = [0, *accumulate(map(len, sentences))]
    starts = [0, *accumulate(len(word) + 1 for words in sentences for word in words)]

    def extent(fields: Sequence[str]) -> Range:
        sentence, first, last_sentence, last = map(int, fields)
        return starts[firsts[sentence] + first], starts[firsts[last_sentence] + last + 1] - 1

    return extent


def _nearest(mentions: Sequence[Range], name: str, parts: dict[str, Range], text: str) -> Range:
    """Best of all is one in narration and in the same sentence, which is no possessive."""
    start, end = parts[name]
    is_finished = text[start:end].rstrip("\"”'’ ").endswith(".")

    def cost(mention: Range) -> tuple[bool, float]:
        is_after = mention[0] >= end
        gap = text[end : mention[0]] if is_after else text[mention[1] : start]
        n_stops = len(re.findall(r" [.?!] ", gap)) + (is_after and is_finished)
        is_possessive = text[slice(*mention)].lower() in _POSSESSIVES
        is_spoken = any(low <= mention[0] < high for low, high in parts.values())
        return is_spoken, len(gap) + 150 * n_stops + 100 * is_possessive

    return min(mentions, key=cost)


READERS = {"polnear": read_polnear, "german-news": read_german, "litbank-quotes": read_litbank}
