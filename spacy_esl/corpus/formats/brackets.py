"""Mentions as brackets on words, which is how CoNLL-2012 and CorefUD write them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..documents import find_clusters
from ..io.source import Source
from ..sentence import Mention, Sentence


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
    may_touch: bool = True,
) -> list[list[str]]:
    """Each word's brackets, given what to call the nth cluster and to say of a run of words.

    Two mentions touch if the last word of one is the first of the other. Unless they `may_touch`,
    those of one cluster are written as nested, which is how the CoNLL-2012 scorer reads them.
    """
    n_words = sum(map(len, document))
    opening: list[list[str]] = [[] for _ in range(n_words)]
    closing: list[list[str]] = [[] for _ in range(n_words)]
    clusters = find_clusters(document)
    for cluster in clusters:
        for start, end in sorted(set(cluster).difference(_nested(cluster, may_touch=True))):
            words = " ".join([form for sentence in document for form in sentence.forms][start:end])
            cause = f"the mention {words!r:.60} crosses another of its cluster"
            raise document[0].error(f"{cause}, which only JSON Lines or a DocBin can show")
    nested = [_nested(cluster, may_touch) for cluster in clusters]
    if nested != clusters:
        cause = "two mentions of one cluster that share a word are written as nested"
        warnings.warn(f"{document[0].location}: {cause}, as the scorer reads them.", stacklevel=2)
    outermost_first = sorted(
        (start, -end, name(i)) for i, cluster in enumerate(nested) for start, end in cluster
    )
    for start, minus_end, label in outermost_first:
        end = -minus_end
        if end - start == 1:
            opening[start].append(f"({label}{describe(start, end)})")
        else:
            opening[start].append(f"({label}{describe(start, end)}")
            closing[end - 1].insert(0, f"{label})")
    # What opens must follow what closes, or it would be closed. One-word mentions are innermost.
    return [
        opens + closes if opens and opens[0].endswith(")") else closes + opens
        for opens, closes in zip(opening, closing, strict=True)
    ]


def _nested(cluster: Sequence[tuple[int, int]], may_touch: bool) -> list[tuple[int, int]]:
    """A cluster's mentions as their brackets read, where each closes the latest open one."""
    mentions = [(start, end) for start, end in cluster if end - start == 1]
    longer = [(start, end) for start, end in cluster if end - start > 1]
    # Each bracket's word, its order among that word's brackets, and whether it opens.
    edges = [(start, may_touch, True) for start, _ in longer]
    edges += [(end - 1, not may_touch, False) for _, end in longer]
    starts: list[int] = []
    for word, _, opens in sorted(edges):
        if opens:
            starts.append(word)
        else:
            mentions.append((starts.pop(), word + 1))
    return sorted(set(mentions))
