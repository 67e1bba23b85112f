"""What parsers know of words: classes learned from the corpus, and places in a tree."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..._util.arrays import Flags, Ints, Values
from ..layout import Layout
from ..words import Words
from .arcs import CLASS_LIMIT, INFLECTION_LIMIT, ArcRows, Context

ARC_ROLES = ("head", "dep", "other")
TREE_ATTRIBUTES = (
    *("marker", "postmarker", "opener", "closer"),
    *("left_children", "right_children", "governor"),
)
USES_PER_FORM = 25  # A tag whose forms recur so often marks function words.
FEWEST_INFLECTED = 0.01  # The share of words that a morphological feature must mark to count.


def learn_grammar(words: Words) -> dict[str, Any]:
    """The commonest tags, the tags of function words, and the morphological features in use."""
    tags = words["pos"].counts()
    n_forms = dict.fromkeys(tags, 0)
    for pair in words["pos"].join(words.lower).counts():
        tag = pair.partition("\t")[0]
        n_forms[tag] = n_forms.get(tag, 0) + 1
    # Forms recur less in a small corpus, so the bar there is the corpus's own average.
    bar = min(USES_PER_FORM, 2 * len(words) / max(sum(n_forms.values()), 1))
    values: dict[str, dict[str, int]] = {}
    for bundle, count in words["morph"].counts().items():
        for name, _, value in (item.partition("=") for item in bundle.split("|") if "=" in item):
            counts = values.setdefault(name, {})
            counts[value] = counts.get(value, 0) + count
    common = sorted(values, key=lambda name: -sum(values[name].values()))[:INFLECTION_LIMIT]
    return {
        "classes": [tag for tag in tags if "+" not in tag][: CLASS_LIMIT - 1],
        "closed": [tag for tag, count in tags.items() if count >= bar * n_forms[tag]],
        "inflections": {
            name: list(values[name])[:255]
            for name in common
            if sum(values[name].values()) >= FEWEST_INFLECTED * len(words)
        },
    }


class Scene:
    """A batch of words with the attributes that parsing adds to them.

    - "word" is a function word's lower case, or any other word's tag.
    - See `add_tree_attributes` for those that a tree gives.
    """

    def __init__(self, words: Words, grammar: Mapping[str, Any]) -> None:
        self.words = words
        self.grammar = grammar
        self.closed: Flags = words["pos"].lookup(dict.fromkeys(grammar["closed"], 1), 0) > 0
        word = np.where(self.closed, words.attribute("lower"), words.attribute("pos"))
        self.derived: dict[str, Values] = {"word": word}
        names = grammar["classes"]
        self.classes = words["pos"].lookup({tag: k for k, tag in enumerate(names)}, len(names))
        self._guides: list[Ints] = []
        self._context: Context | None = None

    def add_guide(self, heads: Ints) -> None:
        """Let the arc feature "guide:N" compare arcs with this tree, the Nth added."""
        self._guides.append(batch_heads(self.words, heads))
        self._context = None

    def add_tree_attributes(self, heads: Ints) -> None:
        """Describe each word by its dependents in a tree.

        "marker" is its outermost function word on the left, such as a preposition, and
        "postmarker" that on the right. "opener" and "closer" are its outermost dependents of any
        kind. "left_children" and "right_children" are the sets of its dependents' tags, and
        "governor" is its head's tag.
        """
        n = len(self.words)
        parents, index = batch_heads(self.words, heads), np.arange(n, dtype=np.int32)
        word = np.append(self.derived["word"], np.uint32(0))
        marks = self.closed & (self.words.attribute("marks") & 1 > 0)
        for name, chosen in (("marker", marks), ("opener", True)):
            left = chosen & (index < parents)
            outermost = np.full(n + 1, n, dtype=np.int32)
            np.minimum.at(outermost, parents[left], index[left])
            self.derived[name] = word[outermost[:n]]
        for name, chosen in (("postmarker", marks), ("closer", True)):
            right = chosen & (index > parents)
            outermost = np.full(n + 1, -1, dtype=np.int32)
            np.maximum.at(outermost, parents[right], index[right])
            self.derived[name] = word[outermost[:n]]
        children = np.zeros(n + 1, dtype=np.uint32)
        bits = self.classes + CLASS_LIMIT * (index > parents)
        np.bitwise_or.at(children, parents, np.uint32(1) << bits.astype(np.uint32))
        self.derived["left_children"] = children[:n] & np.uint32((1 << CLASS_LIMIT) - 1)
        self.derived["right_children"] = children[:n] >> np.uint32(CLASS_LIMIT)
        self.derived["governor"] = np.append(self.words.attribute("pos"), np.uint32(0))[parents]

    @property
    def context(self) -> Context:
        if self._context is None:
            guides = np.array(self._guides, dtype=np.int32).reshape(
                len(self._guides), len(self.words)
            )
            self._context = Context(
                self.grammar["classes"], self.classes, self._inflections, guides
            )
        return self._context

    def layout(self, features: Sequence[str], roles: Sequence[str]) -> Layout:
        return Layout(self.words, features, roles, self.derived)

    def arc_rows(self, features: Sequence[str]) -> ArcRows:
        return ArcRows(self.layout(features, ARC_ROLES), self.context)

    @cached_property
    def _inflections(self) -> np.ndarray:
        column = self.words["morph"]
        known = self.grammar["inflections"].items()
        pack = _packer(tuple((name, tuple(values)) for name, values in known))
        return np.array(list(map(pack, column.strings)), dtype=np.uint64)[column.ids]


@lru_cache(maxsize=32)
def _packer(inflections: tuple[tuple[str, tuple[str, ...]], ...]) -> Callable[[str], int]:
    """Turns a morphological analysis into a byte for each of these features."""
    places = {
        f"{name}={value}": number << 8 * k
        for k, (name, values) in enumerate(inflections)
        for number, value in enumerate(values, 1)
    }
    return lru_cache(1 << 13)(lambda bundle: sum(places.get(item, 0) for item in bundle.split("|")))


def batch_heads(words: Words, heads: Ints) -> Ints:
    """Heads numbered across the batch, with the number of words for the root or an unknown head."""
    return np.where(heads > 0, words.firsts + heads - 1, len(words)).astype(np.int32)


def morph_features(grammar: Mapping[str, Any]) -> list[str]:
    """The whole analysis and each of its common features, if the words have morphology."""
    names = [f"morph:{name}" for name in grammar["inflections"]]
    return ["morph", *names] if names else []


def between_features(grammar: Mapping[str, Any]) -> list[str]:
    classes = [f"between:{tag}" for tag in grammar["classes"]]
    return ["between_like_head", "between_like_dep", *classes]
