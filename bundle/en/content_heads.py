"""Rearrange a tree with spaCy's English labels so that content words are its heads.

The result is only near Universal Dependencies. A parser that is stacked on it learns the rest.
"""

from collections.abc import Sequence
from itertools import pairwise

ROOT = -1
OBJECTS = ("pobj", "pcomp")
PREDICATES = ("attr", "acomp", "prep", "advmod")  # Of "be", the likeliest first.


class Tree:
    """Heads count from 0. A word that takes another's place adds that one's label to its own."""

    def __init__(self, heads: Sequence[int], labels: Sequence[str]) -> None:
        self.heads, self.labels, self.first_labels = list(heads), list(labels), labels

    def children(self, head: int, *labels: str) -> list[int]:
        """The dependents of a word, or those that came with one of these labels."""
        found = [word for word, each in enumerate(self.heads) if each == head]
        return [word for word in found if not labels or self.first_labels[word] in labels]

    def promote(self, word: int, label: str) -> None:
        """Put a word in its head's place, with that head as a dependent under this label."""
        head = self.heads[word]
        for sibling in self.children(head):
            self.heads[sibling] = word
        self.heads[word], self.heads[head] = self.heads[head], word
        self.labels[word] = f"{self.labels[head].partition('>')[0]}>{self.first_labels[word]}"
        self.labels[head] = label


def with_content_heads(
    heads: Sequence[int], labels: Sequence[str], lemmas: Sequence[str], types: Sequence[str]
) -> Tree:
    """The rearranged tree. `types` are the words' entity types."""
    tree = Tree(heads, labels)
    words = range(len(heads))
    for word in words:
        if lemmas[word] == "be" and (predicate := _predicate(tree, word, lemmas)) is not None:
            tree.promote(predicate, "cop")
    for word in words:
        head = tree.heads[word]
        if head == ROOT or head != heads[word]:
            continue
        if labels[word] in OBJECTS:
            tree.promote(word, "case")
        elif labels[word] == "nmod" and lemmas[word] in ("$", "£", "€"):
            tree.promote(word, "nummod")
        elif labels[word] == "compound" and types[word] == types[head] == "PERSON":
            tree.promote(word, "flat")
    _attach_conjuncts(tree)
    _attach_punctuation(tree)
    return tree


def _predicate(tree: Tree, copula: int, lemmas: Sequence[str]) -> int | None:
    """What "be" links its subject to, unless it says that something exists."""
    if tree.children(copula, "expl"):
        return None
    for label in PREDICATES:
        found = tree.children(copula, label)
        after = [word for word in found if word > copula]
        if after or (found and label in PREDICATES[:2]):
            return (after or found)[0]
    asking = [w for w in tree.children(copula, "advmod") if lemmas[w] in ("where", "how", "here")]
    return asking[0] if asking else None


def _attach_conjuncts(tree: Tree) -> None:
    """A conjunction goes with the next conjunct, and that with the first."""
    is_conjunct = [label.startswith("conj") for label in tree.labels]
    for word, head in enumerate(tree.heads):
        if tree.labels[word] == "cc" and head != ROOT:
            later = (w for w in tree.children(head) if w > word and is_conjunct[w])
            tree.heads[word] = next(later, head)
    for word, head in enumerate(tree.heads):
        if is_conjunct[word] and 0 <= head < word and is_conjunct[head]:
            tree.heads[word] = tree.heads[head]


def _attach_punctuation(tree: Tree) -> None:
    """A mark between two phrases goes with the one that depends on the other."""
    words = [word for word, label in enumerate(tree.labels) if label != "punct"]
    for left, right in pairwise(words):
        if right == left + 1:
            continue
        above_left, above_right = _ancestors(tree, left), _ancestors(tree, right)
        own_left = [word for word in above_left if word not in above_right]
        own_right = [word for word in above_right if word not in above_left]
        common = [word for word in above_left if word in above_right]
        on_left = own_left and (not own_right or (common and common[0] > left))
        for mark in range(left + 1, right):
            tree.heads[mark] = own_left[-1] if on_left else own_right[-1]


def _ancestors(tree: Tree, word: int) -> list[int]:
    """The word itself, and then each above it."""
    path = []
    while word != ROOT and word not in path:
        path.append(word)
        word = tree.heads[word]
    return path
