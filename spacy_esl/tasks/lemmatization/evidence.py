"""What some annotated words add to the lemmatizer's lexicon.

A form or a lemma is counted each time that it occurs. Its endings are counted only once, so that
they say what is usual among different words.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..._util.arrays import Ints
from ..features.lexicon import Lexicon
from .edits import Edit, edit_between
from .keys import form_entries, is_verbatim, lemma_entries, lower_case

EMPTY = Lexicon.count(np.zeros(0, np.uint32), np.zeros(0, np.int32))


def teaches(form: str, lemma: str) -> bool:
    """Whether a word has a lemma to learn from."""
    return bool(lemma) and not is_verbatim(form) and not is_verbatim(lemma)


class LemmaEvidence:
    """The (key, label) pairs of some words' forms and lemmas, and those of their endings."""

    def __init__(
        self, forms: Sequence[str], lemmas: Sequence[str], tags: Sequence[int], edits: list[Edit]
    ) -> None:
        numbers = {edit: number for number, edit in enumerate(edits)}
        types: dict[tuple[int, int], int] = {}  # The different pairs of whole words, numbered.
        endings: list[tuple[int, int, int]] = []

        def types_of(form: str, lemma: str, tag: int) -> list[int]:
            if not teaches(form, lemma):
                return []
            lower = lower_case(form)
            edit = edit_between(lower, lower_case(lemma))
            entries = [lemma_entries(lemma, tag)]
            if edit in numbers:
                entries.append(form_entries(lower, numbers[edit], edit.span, tag))
            for whole, *own in entries:
                if whole not in types:
                    types[whole] = len(types)
                    endings.extend((*pair, types[whole]) for pair in own)
            return [types[whole] for whole, *_ in entries]

        words = list(zip(forms, lemmas, tags, strict=True))
        by_word = {word: types_of(*word) for word in dict.fromkeys(words)}
        uses = [(place, each) for place, word in enumerate(words) for each in by_word[word]]
        self._use_words, self._use_types = _columns(uses, 2)
        keys, self._labels = _columns(list(types), 2)
        ending_keys, self._ending_labels, self._ending_types = _columns(endings, 3)
        self._keys, self._ending_keys = keys.view(np.uint32), ending_keys.view(np.uint32)

    def added_to(self, lexicon: Lexicon) -> Lexicon:
        """The lexicon with these words. Adding them again changes nothing."""
        wholes = Lexicon.count(self._keys[self._use_types], self._labels[self._use_types])
        is_new = (lexicon.find_pairs(self._keys, self._labels) < 0)[self._ending_types]
        endings = Lexicon.count(self._ending_keys[is_new], self._ending_labels[is_new])
        places = lexicon.find_pairs(endings.keys[endings.key_ids], endings.labels)
        counts = endings.counts + np.append(lexicon.counts, [0])[places].astype(np.int32)
        endings = Lexicon(endings.keys, endings.sizes, endings.labels, counts)
        return lexicon.merged(wholes).merged(endings)

    def held_out(self, lexicon: Lexicon, folds: Ints) -> Iterator[Ints]:
        """For each fold of the words, the lexicon's counts without it, int32[n_pairs]."""
        wholes = lexicon.find_pairs(self._keys, self._labels)
        endings = lexicon.find_pairs(self._ending_keys, self._ending_labels)
        for fold in range(folds.max(initial=0) + 1):
            counts = np.append(lexicon.counts, np.int32(0))  # Pairs that it lacks are at -1.
            np.subtract.at(counts, wholes[self._use_types[folds[self._use_words] == fold]], 1)
            is_gone = (counts[wholes] <= 0) & (wholes >= 0)
            np.subtract.at(counts, endings[is_gone[self._ending_types]], 1)
            yield counts[:-1].clip(min=0)


def _columns(rows: Sequence[tuple[int, ...]], width: int) -> list[Ints]:
    return list(np.array(rows, np.int64).reshape(-1, width).T.astype(np.int32, order="C"))
