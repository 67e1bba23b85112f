"""Checks and repairs on heads that count from 1, with 0 for the root."""

from collections.abc import Sequence


def find_cycle(heads: Sequence[int]) -> list[int]:
    """The words of one cycle, or an empty list. The heads must be in range."""
    reached_from = [-1] + [0] * len(heads)
    for start in range(1, len(heads) + 1):
        word = start
        while not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if reached_from[word] == start:
            cycle = [word]
            while (word := heads[word - 1]) != cycle[0]:
                cycle.append(word)
            return cycle
    return []


def find_fault(heads: Sequence[int]) -> tuple[int, str] | None:
    """The index of a word that keeps the heads from being a forest, and why."""
    for i, head in enumerate(heads):
        if not 0 <= head <= len(heads):
            return i, f"head {head} is out of range in a sentence of {len(heads)} words"
    if cycle := find_cycle(heads):
        return cycle[0] - 1, "the heads form a cycle: " + " -> ".join(map(str, [*cycle, cycle[0]]))
    return None


def single_rooted(
    heads: Sequence[int], deprels: Sequence[str], root_label: str
) -> tuple[list[int], list[str]]:
    """A forest as a fully labelled tree.

    Its root is the first that is labelled as one, or else the first; the others attach to it.
    """
    roots = [i for i, head in enumerate(heads) if not head]
    root = next((i for i in roots if deprels[i].lower() == "root"), roots[0])
    tree = [head or root + 1 for head in heads]
    labels = ["dep" if label in ("", "root", "ROOT") else label for label in deprels]
    tree[root], labels[root] = 0, root_label
    return tree, labels
