"""Basic features from what training showed of a word, of its stem, or of words that end like it.

Each stands for many rare words at once, and tells a word's left neighbours what is coming.
"""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Ints, Values
from .lexicon import UNSEEN, Lexicon, Summaries, mix
from .words import Words

N_FOLDS = 10
ENDINGS = ("suffix4", "suffix3", "suffix2", "suffix1")
RARE_COUNT = 10  # Only words up to this common say what an ending means.
FEWEST_WITH_ENDING = 5
FAMILIARITY = np.array([0, 1, 2, 2, 3, 3, 3, 3, 4], dtype=np.uint32)  # By count.
WORD_COUNT = 1
PARTS = {f"{part}_label": part for part in ("stem1", "stem2", "stem3", "tail")}


class Memory:
    """Lexicons by name. A `context`, such as a coarse tag, is part of a word's key."""

    def __init__(self, lexicons: Mapping[str, Lexicon]) -> None:
        self.lexicons = lexicons

    @classmethod
    def learn(cls, words: Words, context: list[Values], labels: Mapping[str, Ints]) -> "Memory":
        """`labels` names the lexicons to keep, each with what it should count."""
        lexicons: dict[str, Lexicon] = {}
        for name, counted in labels.items():
            keys = _keys(name, words, context)
            if name == "ending":
                counted = _of_rare_words(lexicons["lower"], _keys("lower", words, context), counted)
                every = Lexicon.count(keys.ravel(), np.tile(counted, len(keys)))
                lexicons[name] = every.only(every.totals[every.key_ids] >= FEWEST_WITH_ENDING)
            else:
                lexicons[name] = Lexicon.count(keys, counted)
        return cls(lexicons)

    def to_facts(self) -> dict[str, Any]:
        return {name: lexicon.to_facts() for name, lexicon in self.lexicons.items()}

    @classmethod
    def from_facts(cls, facts: Mapping[str, Any]) -> "Memory":
        return cls({name: Lexicon.from_facts(each) for name, each in facts.items()})

    def attributes(
        self,
        names: Collection[str],
        words: Words,
        context: list[Values],
        labels: Mapping[str, Ints] | None = None,
    ) -> dict[str, Values]:
        """Those of the named attributes that are ours. Training words come with their labels."""
        recall = _Recall(self.lexicons, words, context, labels)
        own = {name: getattr(recall, name) for name in names if name in ATTRIBUTES}
        return own | {name: recall.label_of(PARTS[name]) for name in names if name in PARTS}


class _Recall:
    """The attributes of some words, each worked out when first needed."""

    def __init__(
        self,
        lexicons: Mapping[str, Lexicon],
        words: Words,
        context: list[Values],
        labels: Mapping[str, Ints] | None,
    ) -> None:
        self._lexicons, self._words, self._context, self._labels = lexicons, words, context, labels

    @property
    def seen(self) -> Values:
        return self._by_lower[0]

    @property
    def likeliest(self) -> Values:
        return self._by_lower[1]

    @property
    def familiarity(self) -> Values:
        return FAMILIARITY.take(self._by_lower[2], mode="clip")

    @property
    def word(self) -> Values:
        return self._words.attribute("lower") * (self._by_lower[2] >= WORD_COUNT)

    @property
    def form_seen(self) -> Values:
        return self._by_form[0]

    @property
    def tags_seen(self) -> Values:
        return self._by_tags[0]

    @property
    def usual_tag(self) -> Values:
        return self._by_tags[1]

    @cached_property
    def _by_tags(self) -> Values:
        return self._summaries("tags").of(_keys("tags", self._words, self._context))

    @property
    def fine_seen(self) -> Values:
        return self._by_fine[0]

    @property
    def fine(self) -> Values:
        return _or_else(self._by_fine[1], self.guess * np.uint32(1 << 16))

    @cached_property
    def ending(self) -> Values:
        summaries = self._summaries("ending")
        found = [summaries.of(keys)[1] for keys in _keys("ending", self._words, self._context)]
        result = found[0]
        for each in found[1:]:
            result = _or_else(result, each)
        return result

    @cached_property
    def guess(self) -> Values:
        return _or_else(_or_else(self._by_form[1], self._by_lower[1]), self.ending)

    def label_of(self, part: str) -> Values:
        return self._lower_summaries.of(mix(self._words.attribute(part), *self._context))[1]

    @cached_property
    def _lower_summaries(self) -> Summaries:
        return self._summaries("lower")

    @cached_property
    def _by_lower(self) -> Values:
        return self._lower_summaries.of(_keys("lower", self._words, self._context))

    @cached_property
    def _by_form(self) -> Values:
        return self._summaries("form").of(_keys("form", self._words, self._context))

    @cached_property
    def _by_fine(self) -> Values:
        return self._summaries("fine").of(_keys("fine", self._words, self._context))

    def _summaries(self, name: str) -> Summaries:
        lexicon, words = self._lexicons[name], self._words
        if self._labels is None:
            return lexicon.summaries
        labels = self._labels[name]
        if name == "ending":
            keys = _keys("lower", words, self._context)
            labels = _of_rare_words(self._lexicons["lower"], keys, labels)
        folds = np.repeat(words.folds(N_FOLDS), words.lengths)
        return lexicon.held_out(_keys(name, words, self._context), labels, folds)


ATTRIBUTES = frozenset(name for name in vars(_Recall) if not name.startswith("_"))


def _keys(lexicon: str, words: Words, context: list[Values]) -> Values:
    if lexicon == "ending":
        case = words.attribute("case")
        return np.array([mix(words.attribute(name), case) for name in ENDINGS])
    return mix(words.attribute("form" if lexicon == "form" else "lower"), *context)


def _of_rare_words(lexicon: Lexicon, keys: Values, labels: Ints) -> Ints:
    return np.where(lexicon.totals[lexicon.index.find(keys)] <= RARE_COUNT, labels, np.int32(-1))


def _or_else(values: Values, others: Values) -> Values:
    return np.where(values == UNSEEN, others, values)
