"""Checks and repairs on heads that count from 1, with 0 for the root."""

from collections.abc import Iterator, Sequence

from ..decode.trees import find_cycle
from .sentence import Sentence

SHOWN = 20  # Cycles in a sentence, and words in a cycle.


def find_faults(heads: Sequence[int], forms: Sequence[str] = ()) -> Iterator[tuple[int, str]]:
    """The index of a word for each thing that keeps the heads from being a forest, and why."""
    mended = list(heads)
    for i, head in enumerate(heads):
        if not 0 <= head <= len(heads):
            mended[i] = 0
            yield i, f"head {head} is out of range in a sentence of {len(heads)} words"
    for _ in range(SHOWN):
        if not heads or not (cycle := find_cycle(mended)):
            return
        mended[cycle[0] - 1] = 0
        numbers = " -> ".join(map(str, cycle[:SHOWN])) + (" -> ..." if len(cycle) > SHOWN else "")
        named = f" ({' -> '.join(forms[i - 1] for i in cycle[:SHOWN])})" if forms else ""
        yield cycle[0] - 1, f"the heads form a cycle: {numbers} -> {cycle[0]}{named}"


def find_fault(heads: Sequence[int]) -> tuple[int, str] | None:
    return next(find_faults(heads), None)


def single_rooted(
    sentence: Sentence, heads: Sequence[int], deprels: Sequence[str], root_label: str
) -> tuple[list[int], list[str]]:
    """A forest as a fully labelled tree. A cycle, on which spaCy can hang, is an error.

    Its root is the first that is labelled as one, or else the first; the others attach to it.
    """
    if fault := find_fault(heads):
        raise sentence.error(fault[1])
    roots = [i for i, head in enumerate(heads) if not head]
    root = next((i for i in roots if deprels[i].lower() == "root"), roots[0])
    tree = [head or root + 1 for head in heads]
    labels = ["dep" if label in ("", "root", "ROOT") else label for label in deprels]
    tree[root], labels[root] = 0, root_label
    return tree, labels
