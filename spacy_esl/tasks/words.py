"""What every task reads and writes: sentences of words, with their annotation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Flags, Ints, Values
from ..errors import EslError
from .column import Column, Lookup
from .features.spelling import SPELLING, hash_numbers
from .features.tree import are_bounds, are_heads
from .repeats import first_copies
from .spans import SpanArray

__all__ = ["Column", "Lookup", "Words", "bounds_of"]

NO_FEATURES = "_"  # The morphology of a word that is known to have none.
UNKNOWN_HEAD = -1
ROOT, UNLABELLED = "ROOT", "dep"  # Labels of arcs, as spaCy has them.
YES, NO = "yes", "no"
# The column "break": whether a line break, a blank line or a gap between cells comes before a word.
LINE, PARAGRAPH, CELL = "line", "paragraph", "cell"
BREAKS = ("", LINE, PARAGRAPH, CELL)
_IS_SPELLING = frozenset(SPELLING)


@dataclass(frozen=True)
class Words:
    """A run of sentences. It is never changed: the `with_` methods return cheap copies.

    The column "form" is always there. Others are "tag", "pos", "morph", "dep" and any that the
    user adds. No name is used by more than one of `columns`, `numbers` and `spans`.
    """

    bounds: Ints  # Sentence i is the words from bounds[i] up to bounds[i + 1].
    columns: Mapping[str, Column]
    heads: Ints | None = None  # From 1 within a sentence, with 0 for the root.
    numbers: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # A row for each word.
    spans: Mapping[str, SpanArray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not are_bounds(self.bounds):
            raise EslError("Sentences must cover all the words, and none may be empty.")
        self._check_lengths(self.columns)
        self._check_lengths(self.numbers)
        if self.heads is not None:
            self._check_heads(self.heads)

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

    def __len__(self) -> int:
        return self.bounds.item(-1)

    def __getitem__(self, name: str) -> Column:
        """A column. One that is absent reads as unknown throughout."""
        if name in self.columns:
            return self.columns[name]
        return Column([""], np.zeros(len(self), dtype=np.int32))

    def has(self, name: str) -> bool:
        """Whether there are such numbers or spans, or such a column with something known."""
        if name in self.columns:
            return self.columns[name].any_known()
        return name in self.numbers or name in self.spans

    @property
    def n_sentences(self) -> int:
        return len(self.bounds) - 1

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

    def attribute(self, name: str) -> Values:
        """A feature value for each word, uint32[n_words].

        The name is one of `SPELLING`, of the columns or of the int32 numbers, or it picks out a
        morphological feature, as "morph:Case" does.
        """
        if name in _IS_SPELLING:
            return self.columns["form"].spelling()[name]
        if name in self.columns:
            return self.columns[name].hashes()
        if name in self.numbers:
            return hash_numbers(self.numbers[name])
        if name.startswith("morph:"):
            return self["morph"].morph_hashes(name[6:])
        return self[name].hashes()

    def with_columns(self, columns: Mapping[str, Column]) -> "Words":
        self._check_lengths(columns)
        words = self._with(columns={**self.columns, **columns})
        if "form" in columns:
            vars(words).pop("_first_copies", None)
        return words

    def with_numbers(self, numbers: Mapping[str, NDArray[Any]]) -> "Words":
        self._check_lengths(numbers)
        return self._with(numbers={**self.numbers, **numbers})

    def with_spans(self, spans: Mapping[str, SpanArray]) -> "Words":
        return self._with(spans={**self.spans, **spans})

    def with_heads(self, heads: Ints) -> "Words":
        self._check_heads(heads)
        return self._with(heads=heads)

    def with_bounds(self, bounds: Ints) -> "Words":
        """The same words in other sentences, and so without heads."""
        return Words(bounds, self.columns, None, self.numbers, self.spans)

    def with_copies(self, copies: Sequence[tuple[Ints, "Words"]]) -> "Words":
        """These sentences, each followed by any altered copies, which count as its repeats.

        Copies come with the numbers of their originals. Lying beside those, they are held out
        with them.
        """
        sources = np.concatenate([np.arange(self.n_sentences), *(each for each, _ in copies)])
        order = np.argsort(sources, kind="stable")
        words = Words.concatenate([self, *(each for _, each in copies)]).select(order)
        firsts = sources[order].searchsorted(self._first_copies[sources[order]])
        return words._with(_first_copies=firsts.astype(np.int32))

    def without(self, names: Iterable[str]) -> "Words":
        """These words less some columns, numbers or spans. Heads go with "dep"."""
        columns, numbers, spans = dict(self.columns), dict(self.numbers), dict(self.spans)
        heads = self.heads
        for name in names:
            columns.pop(name, None)
            numbers.pop(name, None)
            spans.pop(name, None)
            if name == "dep":
                heads = None
        return self._with(columns=columns, heads=heads, numbers=numbers, spans=spans)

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
        return (ranks[self._first_copies] * n_folds // (ranks.max(initial=0) + 1)).astype(np.int32)

    @property
    def is_original(self) -> Flags:
        """Which sentences do not repeat the forms of an earlier one."""
        return np.equal(self._first_copies, np.arange(self.n_sentences))

    @cached_property
    def _first_copies(self) -> Ints:
        return first_copies(self.bounds, [self.attribute("form")])

    def _with(self, **fields: Any) -> "Words":
        """A copy with some fields changed. `dataclasses.replace` would check all the rest again."""
        words = object.__new__(Words)
        vars(words).update(vars(self), **fields)
        return words

    def _check_lengths(self, annotation: Mapping[str, Column | NDArray[Any]]) -> None:
        n_words = self.bounds.item(-1)
        for name, each in annotation.items():
            if len(each) != n_words:
                raise EslError(f"{name!r} has {len(each)} values for {n_words} words.")

    def _check_heads(self, heads: Ints) -> None:
        if not are_heads(self.bounds, heads):
            raise EslError("Every word needs a head within its sentence.")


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
