"""A quotation as plain numbers, which may count characters, tokens or words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

Range = tuple[int, int]  # The end is exclusive.

DIRECT, MIXED, INDIRECT = TYPES = ("direct", "mixed", "indirect")
LEAST_OVERLAP = 0.8
# The opening and closing marks of all the typographic traditions that we know, by family.
MARK_PAIRS: dict[str, list[Sequence[str]]] = {
    "double": [
        '""',
        "“”",
        "„“",
        "„”",
        '„"',
        "””",
        "‟”",
        "＂＂",
        "「」",
        ("``", "''"),
        ("''", "''"),
    ],
    "angle": ["«»", "»«", "»»", "『』"],
    "single": ["''", "‘’", "‚‘", "‚’", "’’", "`'", "‹›", "›‹"],
}
DASHES = "-‒–—―"


def _any_of(*families: str) -> str:
    marks = (mark for family in families for pair in MARK_PAIRS[family] for mark in pair)
    return f"(?:{'|'.join(dict.fromkeys(marks))})"


WIDE_MARK, SINGLE_MARK = _any_of("double", "angle"), _any_of("single")
_QUOTED = re.compile(
    rf"{WIDE_MARK}.*?(?:{WIDE_MARK}(?<!\n.)|$)|(?<!\w){SINGLE_MARK}.*{SINGLE_MARK}(?!\w)",
    re.DOTALL,
)


class Quotation(NamedTuple):
    parts: tuple[Range, ...]  # In order, and apart.
    type: str = ""  # One of TYPES, or empty if it should be told from the marks.
    cue: Range | None = None
    speaker: Range | None = None

    @property
    def start(self) -> int:
        return self.parts[0][0]

    @property
    def end(self) -> int:
        return self.parts[-1][1]

    @property
    def size(self) -> int:
        return sum(end - start for start, end in self.parts)

    def shared(self, other: "Quotation") -> int:
        return sum(overlap(ours, theirs) for ours in self.parts for theirs in other.parts)

    def mapped(self, change: Callable[[int, int], Range]) -> "Quotation":
        """The same quotation in other units."""
        return Quotation(
            tuple([change(*part) for part in self.parts]),
            self.type,
            self.cue and change(*self.cue),
            self.speaker and change(*self.speaker),
        )


def overlap(first: Range, second: Range) -> int:
    return max(min(first[1], second[1]) - max(first[0], second[0]), 0)


def type_by_marks(parts: Sequence[str]) -> str:
    """The type: direct if all words are between marks or after a dash, mixed if some are."""
    if parts[0].lstrip()[:1] in DASHES:
        return DIRECT
    unquoted = [_QUOTED.sub("", part) for part in parts]
    if not any(character.isalnum() for part in unquoted for character in part):
        return DIRECT
    return INDIRECT if unquoted == list(parts) else MIXED


def in_order(quotation: Quotation) -> tuple[int, int]:
    """A sort key: by start, and an outer quotation before those inside it."""
    return quotation.start, -quotation.end


def touching(
    ours: Sequence[Quotation], theirs: Sequence[Quotation]
) -> Iterator[tuple[int, int, int]]:
    """The numbers of each two quotations that overlap, and by how much."""
    waiting = sorted(range(len(theirs)), key=lambda j: -theirs[j].start)
    begun: list[int] = []
    for i in sorted(range(len(ours)), key=lambda i: ours[i].start):
        while waiting and theirs[waiting[-1]].start < ours[i].end:
            begun.append(waiting.pop())
        begun = [j for j in begun if theirs[j].end > ours[i].start]
        yield from ((i, j, shared) for j in begun if (shared := ours[i].shared(theirs[j])))


def match(
    predicted: Sequence[Quotation],
    gold: Sequence[Quotation],
    is_same_speaker: Callable[[Range | None, Range | None], bool],
    least: float = LEAST_OVERLAP,
) -> list[bool]:
    """For each matched pair of quotations, whether its speaker is right too.

    They are paired one to one, best first, where intersection over union reaches `least`.
    """
    offers = []
    for i, j, shared in touching(predicted, gold):
        ratio = shared / (predicted[i].size + gold[j].size - shared)
        if ratio >= least:
            offers.append((ratio, is_same_speaker(predicted[i].speaker, gold[j].speaker), i, j))
    used_predicted, used_gold, speakers = set(), set(), []
    for _, is_right, i, j in sorted(offers, reverse=True):
        if i not in used_predicted and j not in used_gold:
            used_predicted.add(i)
            used_gold.add(j)
            speakers.append(is_right)
    return speakers


def speakers_overlap(predicted: Range | None, gold: Range | None) -> bool:
    """Whether two speakers overlap, or both are missing."""
    return overlap(predicted, gold) > 0 if predicted and gold else predicted == gold


@dataclass(frozen=True)
class Key:
    """A document's right answers, in characters."""

    quotations: Sequence[Quotation]
    clusters: Sequence[Sequence[Range]] = ()

    def is_same_speaker(self, predicted: Range | None, gold: Range | None) -> bool:
        if speakers_overlap(predicted, gold):
            return True
        if predicted is None or gold is None:
            return False
        cluster = self._cluster_of(gold)
        return cluster is not None and cluster == self._cluster_of(predicted)

    def _cluster_of(self, span: Range) -> int | None:
        """The number of the cluster whose mention overlaps the span best."""
        starts, ends, numbers = self._mentions
        near = np.flatnonzero((starts < span[1]) & (ends > span[0])).tolist()

        def likeness(k: int) -> float:
            hull = max(ends[k], span[1]) - min(starts[k], span[0])
            return overlap((starts[k], ends[k]), span) / hull

        return numbers[max(near, key=likeness)] if near else None

    @cached_property
    def _mentions(self) -> np.ndarray:
        rows = [(*span, k) for k, cluster in enumerate(self.clusters) for span in cluster]
        return np.array(rows, dtype=np.int64).reshape(-1, 3).T
