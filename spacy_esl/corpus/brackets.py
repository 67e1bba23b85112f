"""Mentions as brackets on words, which is how CoNLL-2012 and CorefUD write them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .documents import find_clusters
from .sentence import Mention, Sentence
from .source import Source


class Bracket(NamedTuple):
    """One edge of a mention, with so many of the document's words before it."""

    line: int
    cluster: str
    position: int
    opens: bool


def match_brackets(source: Source, brackets: Iterable[Bracket]) -> Iterator[Mention]:
    """A document's mentions. A bracket closes the latest open mention of its cluster."""
    waiting: dict[str, list[Bracket]] = {}
    for bracket in brackets:
        line, cluster, position, opens = bracket
        if opens:
            waiting.setdefault(cluster, []).append(bracket)
        elif waiting.get(cluster):
            yield Mention(waiting[cluster].pop().position, position, cluster)
        else:
            source.report(line, f"unbalanced brackets: {cluster}) closes no mention")
    for line, cluster, *_ in sorted(bracket for stack in waiting.values() for bracket in stack):
        source.report(line, f"unbalanced brackets: ({cluster} is not closed in its document")


def write_brackets(
    document: Sequence[Sentence],
    name: Callable[[int], str],
    describe: Callable[[int, int], str] = lambda start, end: "",
) -> list[list[str]]:
    """Each word's brackets, given what to call the nth cluster and to say of a run of words."""
    n_words = sum(map(len, document))
    opening: list[list[str]] = [[] for _ in range(n_words)]
    closing: list[list[str]] = [[] for _ in range(n_words)]
    clusters = find_clusters(document)
    if any(map(_has_crossing, clusters)):
        warnings.warn(
            f"{document[0].location}: two mentions of one cluster cross. Brackets cannot show "
            "that, so they will read as nested.",
            stacklevel=2,
        )
    outermost_first = sorted(
        (start, -end, name(i)) for i, cluster in enumerate(clusters) for start, end in cluster
    )
    for start, minus_end, label in outermost_first:
        end = -minus_end
        opening[start].append(f"({label}{describe(start, end)}" + ")" * (end - start == 1))
        if end - start > 1:
            closing[end - 1].insert(0, f"{label})")
    # What opens must follow what closes, or it would be closed. One-word mentions are innermost.
    return [
        opens + closes if opens and opens[0].endswith(")") else closes + opens
        for opens, closes in zip(opening, closing, strict=True)
    ]


def _has_crossing(cluster: Iterable[tuple[int, int]]) -> bool:
    """Whether two mentions share two words or more, and neither holds the other."""
    ends: list[int] = []
    for start, end in sorted(cluster, key=lambda mention: (mention[0], -mention[1])):
        while ends and ends[-1] <= start + 1:
            ends.pop()
        if ends and ends[-1] < end:
            return True
        ends.append(end)
    return False
