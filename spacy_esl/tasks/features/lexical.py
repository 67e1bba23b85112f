"""Basic features from what training showed of a word, of its stem, or of words that end like it.

Each stands for many rare words at once, and tells a word's left neighbours what is coming.

- "seen", "likeliest", "familiarity": the word's labels, the commonest, and how often it occurred.
- "form_seen": the labels of this very casing.
- "ending": the likeliest label of rare words that end like it.
- "guess": the word's likeliest label, or else its ending's.
- "stem1_label" to "stem3_label": the likeliest label of the word less its last letters.
- "tail_label": the likeliest label of its part after a hyphen.
- "fine", "fine_seen": as "guess" and "seen", with the morphology.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..._util.arrays import Ints, Values
from ..value_table import ValueTable
from ..words import Words
from .lexicon import Lexicon
from .summaries import Summaries, lexical_attributes, lexicon_keys

LEXICON_FOLDS = 10
RARE_COUNT = 10  # Only words up to this common say what an ending means.
FEWEST_WITH_ENDING = 5


class LexiconFeatures:
    """Lexicons by name. A `context`, such as a coarse tag, is part of a word's key.

    "form" and "ending" are keyed as they say, and all others by the lower case.
    """

    def __init__(self, lexicons: dict[str, Lexicon]) -> None:
        self.lexicons = lexicons

    @classmethod
    def learn(
        cls,
        words: Words,
        context: list[Values],
        labels: Mapping[str, Ints],
        earlier: "LexiconFeatures | None" = None,
    ) -> "LexiconFeatures":
        """The features with lexicons counted from these words, and added to any `earlier` ones.

        `labels` names the lexicons to keep, from "lower" on, each with what it should count.
        """
        features = cls({})
        for name in labels:
            keys, counted = np.broadcast_arrays(*features._pairs(name, words, context, labels))
            lexicon = Lexicon.count(keys.ravel(), counted.ravel())
            lexicon = lexicon.merged(earlier.lexicons[name]) if earlier else lexicon
            fewest = FEWEST_WITH_ENDING if name == "ending" else 1
            features.lexicons[name] = lexicon.only(lexicon.totals[lexicon.key_ids] >= fewest)
        return features

    def to_facts(self) -> dict[str, Any]:
        return {name: lexicon.to_facts() for name, lexicon in self.lexicons.items()}

    @classmethod
    def from_facts(cls, facts: Mapping[str, Any]) -> "LexiconFeatures":
        return cls({name: Lexicon.from_facts(each) for name, each in facts.items()})

    def attributes(
        self, words: Words, context: list[Values], labels: Mapping[str, Ints] | None = None
    ) -> ValueTable:
        """The attributes by name. Training words come with their labels, and are held out."""
        if not labels:
            return lexical_attributes(self._summaries, words, context)
        folds = np.repeat(words.folds(LEXICON_FOLDS), words.lengths)
        held_out = {
            name: lexicon.held_out(*self._pairs(name, words, context, labels), folds)
            for name, lexicon in self.lexicons.items()
        }
        return lexical_attributes(held_out, words, context)

    @cached_property
    def _summaries(self) -> dict[str, Summaries]:
        return {name: lexicon.summaries for name, lexicon in self.lexicons.items()}

    def _pairs(
        self, name: str, words: Words, context: list[Values], labels: Mapping[str, Ints]
    ) -> tuple[Values, Ints]:
        """What a lexicon counts: keys[n_keys, n_words], and each word's label or else -1."""
        is_counted = np.repeat(words.is_original, words.lengths)
        if name == "ending":
            lexicon, (keys,) = self.lexicons["lower"], lexicon_keys("lower", words, context)
            is_counted &= lexicon.totals[lexicon.index.find(keys)] <= RARE_COUNT
        counted = np.where(is_counted, labels[name], np.int32(-1))
        return np.array(lexicon_keys(name, words, context)), counted
