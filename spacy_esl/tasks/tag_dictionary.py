"""The labels that each word may take. Scoring only those keeps large tag sets fast."""

import numpy as np

from ..arrays import Flags, Ints, Values
from ..learn import Menus
from .lexicon import Lexicon

SLIP_SHARE = 0.002  # A label that a word has less often is most likely an annotator's slip.
LONGEST_MENU = 64


class TagDictionary:
    """A `common` word keeps to its own labels, and any other to those usual in its context."""

    def __init__(self, by_word: Lexicon, by_context: Lexicon, n_labels: int, common: int) -> None:
        self._by_word, self._by_context = by_word.index, by_context.index
        totals = by_word.totals[by_word.key_ids]
        own = (totals >= common) & (by_word.counts >= SLIP_SHARE * totals)
        word_menus, self._word_menu_ids = by_word.label_sets(own)
        context_menus, ids = by_context.label_sets(_commonest(by_context))
        first = len(word_menus)
        self._context_menu_ids = np.where(ids < 0, len(context_menus), ids) + np.int32(first)
        self.menus = Menus([*word_menus, *context_menus, range(n_labels)], n_labels)

    def menu_ids(self, keys: Values, contexts: Values) -> Ints:
        own = self._word_menu_ids[self._by_word.find(keys)]
        return np.where(own >= 0, own, self._context_menu_ids[self._by_context.find(contexts)])


def offers(menus: Menus, menu_ids: Ints, labels: Ints) -> Flags:
    """Whether each word's menu has its label."""
    firsts = np.repeat(np.arange(menus.n_menus) * menus.n_labels, menus.sizes())
    codes = firsts + np.concatenate(menus.to_lists())
    return np.isin(menu_ids.astype(np.int64) * menus.n_labels + labels, codes) & (labels >= 0)


def _commonest(lexicon: Lexicon) -> Flags:
    order = np.lexsort((-lexicon.counts, lexicon.key_ids))
    starts = np.cumsum(lexicon.sizes) - lexicon.sizes
    return np.argsort(order) - starts[lexicon.key_ids] < LONGEST_MENU
