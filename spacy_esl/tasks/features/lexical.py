"""Basic features from what training showed of a word, of its stem, or of words that end like it.

Each stands for many rare words at once, and tells a word's left neighbours what is coming.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ..._util.arrays import Ints, Values
from ..words import Words
from .lexicon import COUNT, LIKELIEST, SEEN, UNSEEN, Lexicon, Summaries, mix

N_FOLDS = 10
ENDINGS = ("suffix4", "suffix3", "suffix2", "suffix1")
RARE_COUNT = 10  # Only words up to this common say what an ending means.
FEWEST_WITH_ENDING = 5
APART = np.uint32(1 << 16)  # Keeps two sets of labels from sharing values.
FAMILIARITY = np.array([0, 1, 2, 2, 3, 3, 3, 3, 4], dtype=np.uint32)  # By count.


class Memory:
    """Lexicons by name. A `context`, such as a coarse tag, is part of a word's key.

    "form" and "ending" are keyed as they say, and all others by the lower case.
    """

    def __init__(self, lexicons: Mapping[str, Lexicon]) -> None:
        self.lexicons = lexicons

    @classmethod
    def learn(
        cls,
        words: Words,
        context: list[Values],
        labels: Mapping[str, Ints],
        earlier: "Memory | None" = None,
    ) -> "Memory":
        """`labels` names the lexicons to keep, from "lower" on, each with what it should count."""
        lexicons: dict[str, Lexicon] = {}
        recall = _Recall(lexicons, words, context, labels)
        for name in labels:
            keys, counted = np.broadcast_arrays(recall.keys(name), recall.counted(name))
            lexicon = Lexicon.count(keys.ravel(), counted.ravel())
            lexicon = lexicon.merged(earlier.lexicons[name]) if earlier else lexicon
            fewest = FEWEST_WITH_ENDING if name == "ending" else 1
            lexicons[name] = lexicon.only(lexicon.totals[lexicon.key_ids] >= fewest)
        return cls(lexicons)

    def to_facts(self) -> dict[str, Any]:
        return {name: lexicon.to_facts() for name, lexicon in self.lexicons.items()}

    @classmethod
    def from_facts(cls, facts: Mapping[str, Any]) -> "Memory":
        return cls({name: Lexicon.from_facts(each) for name, each in facts.items()})

    def attributes(
        self,
        names: Iterable[str],
        words: Words,
        context: list[Values],
        labels: Mapping[str, Ints] | None = None,
    ) -> dict[str, Values]:
        """Those of the named attributes that are ours. Training words come with their labels."""
        recall = _Recall(self.lexicons, words, context, labels or {})
        return {name: ATTRIBUTES[name](recall) for name in names if name in ATTRIBUTES}


class _Recall:
    """What the lexicons say of some words, each looked up when first needed."""

    def __init__(
        self,
        lexicons: Mapping[str, Lexicon],
        words: Words,
        context: list[Values],
        labels: Mapping[str, Ints],
    ) -> None:
        self.lexicons, self.words, self.context, self.labels = lexicons, words, context, labels
        self._summaries: dict[str, Summaries] = {}
        self._found: dict[str, Values] = {}

    def __getitem__(self, name: str) -> Values:
        """A lexicon's summary of each word. That of an ending is of the longest one known."""
        if name not in self._found:
            found = map(self.summaries(name).of, np.atleast_2d(self.keys(name)))
            self._found[name] = _first_known(*found)
        return self._found[name]

    def label_of(self, part: str) -> Values:
        """The likeliest label of a part of each word, where that is a word too."""
        keys = mix(self.words.attribute(part), *self.context)
        return self.summaries("lower").of(keys)[LIKELIEST]

    def guess(self) -> Values:
        return _first_known(*(self[name][LIKELIEST] for name in ("form", "lower", "ending")))

    def keys(self, name: str) -> Values:
        attribute = self.words.attribute
        if name == "ending":
            return np.array([mix(attribute(ending), attribute("case")) for ending in ENDINGS])
        return mix(attribute("form" if name == "form" else "lower"), *self.context)

    def counted(self, name: str) -> Ints:
        counts = np.repeat(self.words.is_original, self.words.lengths)
        if name == "ending":
            lexicon = self.lexicons["lower"]
            counts &= lexicon.totals[lexicon.index.find(self.keys("lower"))] <= RARE_COUNT
        return np.where(counts, self.labels[name], np.int32(-1))

    def summaries(self, name: str) -> Summaries:
        if not self.labels:
            return self.lexicons[name].summaries
        if name not in self._summaries:
            folds = np.repeat(self.words.folds(N_FOLDS), self.words.lengths)
            held_out = self.lexicons[name].held_out(self.keys(name), self.counted(name), folds)
            self._summaries[name] = held_out
        return self._summaries[name]


def _first_known(values: Values, *others: Values) -> Values:
    for other in others:
        values = np.where(values == UNSEEN, other, values)
    return values


# Saved models rely on these values.
ATTRIBUTES: dict[str, Callable[[_Recall], Values]] = {
    "word": lambda recall: recall.words.attribute("lower") * (recall["lower"][COUNT] > 0),
    "familiarity": lambda recall: FAMILIARITY.take(recall["lower"][COUNT], mode="clip"),
    "seen": lambda recall: recall["lower"][SEEN],
    "likeliest": lambda recall: recall["lower"][LIKELIEST],
    "form_seen": lambda recall: recall["form"][SEEN],
    "ending": lambda recall: recall["ending"][LIKELIEST],
    "guess": _Recall.guess,
    "stem1_label": lambda recall: recall.label_of("stem1"),
    "stem2_label": lambda recall: recall.label_of("stem2"),
    "stem3_label": lambda recall: recall.label_of("stem3"),
    "tail_label": lambda recall: recall.label_of("tail"),
    # With the morphology too, which shows agreement before it has been predicted.
    "fine": lambda recall: _first_known(recall["fine"][LIKELIEST], recall.guess() * APART),
    "fine_seen": lambda recall: recall["fine"][SEEN],
    # Of the tags that a chunker reads, which may be wrong.
    "usual_tag": lambda recall: recall["tags"][LIKELIEST],
    "tags_seen": lambda recall: recall["tags"][SEEN],
}
