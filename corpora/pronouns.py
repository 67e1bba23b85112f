"""Read the corpora that ask about one pronoun in each passage: GAP and WinoBias."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacy_esl.corpus import Source

Extent = tuple[int, int]  # In characters.

_BRACKETED = re.compile(r"\[([^]]*)]")
_WINOBIAS_PRONOUNS = {"he", "she", "him", "her", "his"}


class PronounQuestion(NamedTuple):
    text: str
    pronoun: Extent
    candidates: dict[Extent, bool]  # Whether the pronoun refers to each.

    @property
    def is_feminine(self) -> bool:
        return self.text[slice(*self.pronoun)].lower() in ("she", "her", "hers")


def read_gap(path: Path) -> Iterator[PronounQuestion]:
    """Each has two names, of which one or neither is right."""
    lines = Source(path).text().split("\n")
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        names = {_extent(row, name): row[f"{name}-coref"] == "TRUE" for name in "AB"}
        yield PronounQuestion(row["Text"], _extent(row, "Pronoun"), names)


def _extent(row: dict[str, str], column: str) -> Extent:
    start = int(row[f"{column}-offset"])
    return start, start + len(row[column])


def read_winobias(path: Path) -> Iterator[PronounQuestion]:
    """Each has only the right occupation, and the first pronoun that refers to it."""
    for line in path.read_text("utf-8").splitlines():
        marked = line.partition(" ")[2]
        pronouns, occupations = [], []
        for number, match in enumerate(_BRACKETED.finditer(marked)):
            start = match.start() - 2 * number
            found = pronouns if match[1].lower() in _WINOBIAS_PRONOUNS else occupations
            found.append((start, start + len(match[1])))
        if pronouns and occupations:
            yield PronounQuestion(
                _BRACKETED.sub(r"\1", marked), pronouns[0], {occupations[0]: True}
            )
