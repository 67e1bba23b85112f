"""The labels that each word may take. Scoring only those keeps large tag sets fast."""

import numpy as np

from ..._util.arrays import Flags, Ints, Values
from ...learn import LabelSets
from .lexicon import Lexicon

SLIP_SHARE = 0.002  # A label that a word has less often is most likely an annotator's slip.


class TagDictionary:
    """Candidate labels by word, and by context for the words that have none."""

    def __init__(self, by_word: Lexicon, by_context: Lexicon, n_labels: int) -> None:
        self.by_word, self.by_context = by_word, by_context
        word_sets, word_ids = by_word.label_sets()
        context_sets, context_ids = by_context.label_sets()
        self.label_sets = LabelSets([*context_sets, range(n_labels), *word_sets], n_labels)
        self._context_ids = np.append(context_ids, [len(context_sets)]).astype(np.int32)
        self._word_ids = np.append(word_ids + len(context_sets) + 1, [-1]).astype(np.int32)

    @classmethod
    def learn(
        cls, keys: Values, contexts: Values, labels: Ints, n_labels: int, common: int, longest: int
    ) -> "TagDictionary":
        """A `common` word keeps to its own labels, and so does one with a closed-class label.

        The open classes of a context are the `longest` labels that the most words have there.
        """
        by_context = _count_words(keys, contexts, labels, n_labels)
        by_context = by_context.only(by_context.ranks() < longest)
        by_word = Lexicon.count(keys, labels)
        is_closed = (labels >= 0) & (by_context.find_pairs(contexts, labels) < 0)
        totals = by_word.totals[by_word.key_ids]
        own = (totals >= common) | np.isin(by_word.keys, keys[is_closed])[by_word.key_ids]
        own &= (by_word.counts >= SLIP_SHARE * totals) | (by_word.ranks() == 0)
        return cls(by_word.only(own), by_context, n_labels)

    def extended(
        self, keys: Values, contexts: Values, labels: Ints, n_labels: int, longest: int
    ) -> "TagDictionary":
        """A dictionary that also offers each of these words its label.

        A new label is an open class, and so is any in a new context, up to `longest` more.
        """
        old, new = self.by_context, _count_words(keys, contexts, labels, n_labels)
        is_new_context = ~np.isin(new.keys, old.keys)[new.key_ids]
        new = new.only(is_new_context | (new.labels >= self.label_sets.n_labels))
        n_open = np.append(old.sizes, [0])[old.index.find(new.keys)][new.key_ids]
        by_context = old.merged(new.only(n_open + new.ranks() < 2 * longest))
        is_closed = (labels >= 0) & (by_context.find_pairs(contexts, labels) < 0)
        own = np.isin(keys, self.by_word.keys) | np.isin(keys, keys[is_closed])
        by_word = self.by_word.merged(Lexicon.count(keys[own], labels[own]))
        return TagDictionary(by_word, by_context, n_labels)

    def to_facts(self) -> list[list[bytes]]:
        return [self.by_word.to_facts(), self.by_context.to_facts()]

    @classmethod
    def from_facts(cls, facts: list[list[bytes]], n_labels: int) -> "TagDictionary":
        by_word, by_context = map(Lexicon.from_facts, facts)
        return cls(by_word, by_context, n_labels)

    def set_ids(self, keys: Values, contexts: Values) -> Ints:
        """The number of each word's set of candidate labels, int32[n_words]."""
        own = self.by_word.index.look_up(keys, self._word_ids)
        # A word's own sets come after those of the contexts, and -1 means that it has none.
        return np.maximum(own, self.by_context.index.look_up(contexts, self._context_ids))


def _count_words(keys: Values, contexts: Values, labels: Ints, n_labels: int) -> Lexicon:
    """How many different words have each label in each context."""
    _, firsts = np.unique(keys.astype(np.int64) * (n_labels + 1) + labels, return_index=True)
    return Lexicon.count(contexts[firsts], labels[firsts])


def offers(label_sets: LabelSets, set_ids: Ints, labels: Ints) -> Flags:
    """Whether each word's label set has its label."""
    firsts = np.repeat(np.arange(label_sets.n_sets) * label_sets.n_labels, label_sets.sizes())
    codes = firsts + np.concatenate(label_sets.to_lists())
    return np.isin(set_ids.astype(np.int64) * label_sets.n_labels + labels, codes) & (labels >= 0)
