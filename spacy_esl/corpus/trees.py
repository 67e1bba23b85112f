"""Checks and repairs on heads that count from 1, with 0 for the root."""

from collections.abc import Iterator, Sequence


def find_faults(heads: Sequence[int], forms: Sequence[str] = ()) -> Iterator[tuple[int, str]]:
    """The index of a word for each thing that keeps the heads from being a forest, and why."""
    reached_from = [-1] + [0] * len(heads)
    for i, head in enumerate(heads):
        if not 0 <= head <= len(heads):
            reached_from[i + 1] = -1
            yield i, f"head {head} is out of range in a sentence of {len(heads)} words"
    for start in range(1, len(heads) + 1):
        word = start
        while not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if reached_from[word] == start:
            cycle = [word]
            while (word := heads[word - 1]) != cycle[0]:
                cycle.append(word)
            numbers = " -> ".join(map(str, [*cycle[:20], *["..."] * (len(cycle) > 20), word]))
            named = f" ({' -> '.join(forms[i - 1] for i in cycle[:20])})" if forms else ""
            yield word - 1, f"the heads form a cycle: {numbers}{named}"


def find_fault(heads: Sequence[int]) -> tuple[int, str] | None:
    return next(find_faults(heads), None)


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
