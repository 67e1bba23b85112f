"""What every task reads and writes: sentences of words, with their annotation."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Flags, Ints
from .column import Column, Lookup
from .repeats import first_copies
from .spans import SpanArray
from .word_table import WordTable

__all__ = ["Column", "Lookup", "Words", "bounds_of"]

NO_FEATURES = "_"  # The morphology of a word that is known to have none.
UNKNOWN_HEAD = -1
ROOT, UNLABELLED = "ROOT", "dep"  # Labels of arcs, as spaCy has them.
YES, NO = "yes", "no"
# The column "break": whether a line break, a blank line or a gap between cells comes before a word.
LINE, PARAGRAPH, CELL = "line", "paragraph", "cell"
BREAKS = ("", LINE, PARAGRAPH, CELL)


class Words(WordTable):
    """A run of sentences. It is never changed: the `with_` methods return cheap copies.

    The column "form" is always there. Others are "tag", "pos", "morph", "dep" and any that the
    user adds.
    """

    @classmethod
    def concatenate(cls, runs: Sequence["Words"]) -> "Words":
        """Runs that have the same kinds of annotation, one after another."""
        first, offsets = runs[0], bounds_of(list(map(len, runs)))[:-1].tolist()
        heads = [run.heads for run in runs if run.heads is not None]
        return cls(
            bounds_of(np.concatenate([run.lengths for run in runs])),
            {name: Column.concatenate([run[name] for run in runs]) for name in first.columns},
            np.concatenate(heads) if heads else None,
            {name: np.concatenate([run.numbers[name] for run in runs]) for name in first.numbers},
            {
                name: SpanArray.concatenate([run.spans[name] for run in runs], offsets)
                for name in first.spans
            },
        )

    @property
    def lengths(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @cached_property
    def firsts(self) -> Ints:
        """The first word of each word's sentence, int32[n_words]."""
        return self.bounds[:-1].repeat(self.lengths)

    @property
    def lower(self) -> Column:
        return self.columns["form"].lower

    def with_copies(self, copies: Sequence[tuple[Ints, "Words"]]) -> "Words":
        """These sentences, each followed by any altered copies, which count as its repeats.

        Copies come with the numbers of their originals. Lying beside those, they are held out
        with them.
        """
        sources = np.concatenate([np.arange(self.n_sentences), *(each for each, _ in copies)])
        order = np.argsort(sources, kind="stable")
        words = Words.concatenate([self, *(each for _, each in copies)]).select(order)
        firsts = sources[order].searchsorted(self.first_copies[sources[order]])
        words._first_copies = firsts.astype(np.int32)
        return words

    def select(self, sentences: NDArray[Any] | slice) -> "Words":
        """Some of the sentences, by number or by mask."""
        index = self.index_of(sentences)
        columns = {name: column.take(index) for name, column in self.columns.items()}
        columns["form"] = columns["form"].compacted()
        return Words(
            bounds_of(self.lengths[sentences]),
            columns,
            None if self.heads is None else self.heads[index],
            {name: numbers[index] for name, numbers in self.numbers.items()},
            {name: spans.among(index) for name, spans in self.spans.items()},
        )

    def index_of(self, sentences: NDArray[Any] | slice) -> Ints:
        """The places of those sentences' words."""
        lengths = self.lengths[sentences]
        shifts = self.bounds[:-1][sentences] - bounds_of(lengths)[:-1]
        return np.arange(lengths.sum(), dtype=np.int32) + np.repeat(shifts, lengths)

    def folds(self, n_folds: int) -> Ints:
        """A fold for each sentence. Folds are runs, since a document's sentences share words.

        A repeated sentence goes with its first copy.
        """
        ranks = np.cumsum(self.is_original) - 1
        return (ranks[self.first_copies] * n_folds // (ranks.max(initial=0) + 1)).astype(np.int32)

    @property
    def is_original(self) -> Flags:
        """Which sentences do not repeat the forms of an earlier one."""
        return np.equal(self.first_copies, np.arange(self.n_sentences))

    @property
    def first_copies(self) -> Ints:
        """The number of each sentence's first copy, int32[n_sentences]."""
        if self._first_copies is None:
            self._first_copies = first_copies(self.bounds, [self.attribute("form")])
        return self._first_copies


def without_repeats(words: Words, gold: Words) -> tuple[Words, Words]:
    """One copy of each annotated sentence: what a task should count, and induce templates from."""
    if words.is_original.all():
        return words, gold
    columns = [each.attribute(name) for each in (words, gold) for name in sorted(each.columns)]
    for spans in gold.spans.values():
        extents = np.bincount(spans.starts, (spans.ends - spans.starts) ** 2, len(gold))
        columns.append(extents.astype(np.uint32))
    firsts = first_copies(gold.bounds, columns if gold.heads is None else [*columns, gold.heads])
    kept = np.unique(firsts)
    return words.select(kept), gold.select(kept)


def yes_or_no(flags: NDArray[Any]) -> Column:
    return Column([NO, YES], flags)


def bounds_of(lengths: Sequence[int] | NDArray[Any]) -> Ints:
    """Where runs of these lengths start, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, dtype=np.int32)
    np.cumsum(lengths, dtype=np.int32, out=bounds[1:])
    return bounds
