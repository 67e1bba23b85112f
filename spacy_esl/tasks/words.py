"""What every task reads and writes: sentences of words, with columns of annotation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Flags, Ints, Values
from ..errors import EslError
from .features.spelling import SPELLING, hash_strings, spell
from .repeats import first_copies

NO_FEATURES = "_"  # The morphology of a word that is known to have none.
UNKNOWN_HEAD = -1
YES, NO = "yes", "no"


@dataclass(frozen=True)
class Column:
    """A string for each word, kept as numbers into a short list. Empty means unknown."""

    strings: Sequence[str]
    ids: Ints

    @classmethod
    def of(cls, items: Iterable[str]) -> "Column":
        numbers: dict[str, int] = {}
        ids = np.fromiter((numbers.setdefault(item, len(numbers)) for item in items), np.int32)
        return cls(list(numbers), ids)

    @classmethod
    def from_keys(cls, keys: NDArray[Any], name: Callable[[int], str]) -> "Column":
        """Name each distinct key once."""
        distinct, ids = np.unique(keys, return_inverse=True)
        return cls(list(map(name, distinct.tolist())), ids.astype(np.int32))

    @classmethod
    def concatenate(cls, columns: Sequence["Column"]) -> "Column":
        merged = cls.of(string for column in columns for string in column.strings)
        starts = np.cumsum([0] + [len(column.strings) for column in columns])
        ids = [
            merged.ids[start + column.ids] for start, column in zip(starts, columns, strict=False)
        ]
        return cls(merged.strings, np.concatenate(ids))

    def __len__(self) -> int:
        return len(self.ids)

    def to_list(self) -> list[str]:
        return list(map(self.strings.__getitem__, self.ids.tolist()))

    def take(self, index: NDArray[Any] | slice) -> "Column":
        return Column(self.strings, self.ids[index])

    def map(self, change: Callable[[str], str]) -> "Column":
        return Column(list(map(change, self.strings)), self.ids)

    def lookup(self, numbers: Mapping[str, int], default: int = -1) -> Ints:
        """Each word's number in a table."""
        found = map(numbers.get, self.strings, repeat(default))
        return np.fromiter(found, np.int32, len(self.strings)).take(self.ids)

    def join(self, other: "Column") -> "Column":
        """Both columns' strings, with a tab between."""
        n = len(other.strings)
        keys = self.ids.astype(np.int64) * n + other.ids
        return Column.from_keys(keys, lambda k: f"{self.strings[k // n]}\t{other.strings[k % n]}")

    def known(self) -> Flags:
        return np.fromiter(map(bool, self.strings), bool, len(self.strings)).take(self.ids)

    def or_else(self, other: "Column") -> "Column":
        """This column, with its gaps filled from another."""
        ids = np.where(self.known(), self.ids, other.ids + len(self.strings))
        return Column([*self.strings, *other.strings], ids.astype(np.int32))

    def where(self, kept: Flags) -> "Column":
        """This column, unknown wherever `kept` is false."""
        return Column([*self.strings, ""], np.where(kept, self.ids, np.int32(len(self.strings))))

    def replaced(self, index: NDArray[Any], strings: Sequence[str]) -> "Column":
        new, ids = Column.of(strings), self.ids.copy()
        ids[index] = new.ids + len(self.strings)
        return Column([*self.strings, *new.strings], ids)

    def compacted(self) -> "Column":
        """The same column, without the strings that no word has."""
        used = np.flatnonzero(np.bincount(self.ids, minlength=len(self.strings)))
        numbers = np.empty(len(self.strings), dtype=np.int32)
        numbers[used] = np.arange(len(used))
        return Column(list(map(self.strings.__getitem__, used.tolist())), numbers.take(self.ids))

    def equals(self, string: str) -> Flags:
        return self.lookup({string: 1}, 0) > 0

    def matches(self, gold: "Column") -> Flags:
        numbers = {string: number for number, string in enumerate(gold.strings)}
        return self.lookup(numbers) == gold.lookup(numbers)

    def agreement(self, gold: "Column") -> float:
        """The share of the gold column's known strings that this one has too."""
        known = gold.known()
        return float((self.matches(gold) & known).sum() / max(known.sum(), 1))

    def counts(self) -> dict[str, int]:
        """How often each known string occurs, commonest first."""
        totals: dict[str, int] = {}
        counts = np.bincount(self.ids, minlength=len(self.strings))
        for number in np.flatnonzero(counts).tolist():
            string = self.strings[number]
            totals[string] = totals.get(string, 0) + int(counts[number])
        totals.pop("", None)
        return dict(sorted(totals.items(), key=lambda item: (-item[1], item[0])))


@dataclass(frozen=True)
class Words:
    """A run of sentences.

    The column "form" is always there. Others are "tag", "pos", "morph", "dep" and any that the
    user adds. Heads count from 1 within a sentence, with 0 for the root.
    """

    bounds: Ints  # Sentence i is the words from bounds[i] up to bounds[i + 1].
    columns: Mapping[str, Column]
    heads: Ints | None = None
    _attributes: dict[str, Values] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        sizes = {len(column) for column in self.columns.values()} | {int(self.bounds[-1])}
        if len(sizes) > 1 or self.bounds[0] != 0 or self.lengths.min(initial=1) < 1:
            raise EslError("Sentences must cover all the words, and none may be empty.")
        if self.heads is not None and (
            len(self.heads) != len(self)
            or self.heads.min(initial=0) < UNKNOWN_HEAD
            or (self.heads > self.lengths.repeat(self.lengths)).any()
        ):
            raise EslError("Every word needs a head within its sentence.")

    @classmethod
    def concatenate(cls, runs: Sequence["Words"]) -> "Words":
        """Runs that have the same annotation, one after another."""
        columns = {
            name: Column.concatenate([run[name] for run in runs]) for name in runs[0].columns
        }
        heads = [run.heads for run in runs if run.heads is not None]
        bounds = bounds_of(np.concatenate([run.lengths for run in runs]))
        return cls(bounds, columns, np.concatenate(heads) if heads else None)

    def __len__(self) -> int:
        return int(self.bounds[-1])

    def __getitem__(self, name: str) -> Column:
        """A column. One that is absent reads as unknown throughout."""
        if name in self.columns:
            return self.columns[name]
        return Column([""], np.zeros(len(self), dtype=np.int32))

    def has(self, name: str) -> bool:
        return name in self.columns and bool(self.columns[name].known().any())

    @property
    def n_sentences(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def lengths(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @cached_property
    def firsts(self) -> Ints:
        """For each word, the first word of its sentence."""
        return np.repeat(self.bounds[:-1], self.lengths)

    @cached_property
    def lower(self) -> Column:
        return self["form"].map(str.lower)

    @cached_property
    def _spelling(self) -> Values:
        return spell(self["form"].strings, self.lower.strings)

    def attribute(self, name: str) -> Values:
        """A value for each word: of its spelling, a column, or one feature as in "morph:Case"."""
        if name not in self._attributes:
            if name in SPELLING:
                values = self._spelling[SPELLING.index(name)].take(self["form"].ids)
            else:
                column = self.morph_feature(name[6:]) if name[:6] == "morph:" else self[name]
                values = hash_strings(column.strings).take(column.ids)
            self._attributes[name] = values
        return self._attributes[name]

    def morph_feature(self, feature: str) -> Column:
        return self["morph"].map(partial(_morph_value, feature))

    def with_columns(self, columns: Mapping[str, Column]) -> "Words":
        return replace(self, columns={**self.columns, **columns})._sharing_attributes(self)

    def with_heads(self, heads: Ints) -> "Words":
        return replace(self, heads=heads)._sharing_attributes(self)

    def without(self, names: Iterable[str]) -> "Words":
        """These words less some columns. Heads go with "dep"."""
        gone = set(names)
        columns = {name: column for name, column in self.columns.items() if name not in gone}
        heads = None if "dep" in gone else self.heads
        return Words(self.bounds, columns, heads)._sharing_attributes(self)

    def select(self, sentences: NDArray[Any] | slice) -> "Words":
        """Some of the sentences, by number or by mask."""
        index = self.index_of(sentences)
        columns = {name: column.take(index) for name, column in self.columns.items()}
        columns["form"] = columns["form"].compacted()
        heads = None if self.heads is None else self.heads[index]
        return Words(bounds_of(self.lengths[sentences]), columns, heads)

    def index_of(self, sentences: NDArray[Any] | slice) -> Ints:
        """Where those sentences' words are."""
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

    def _sharing_attributes(self, source: "Words") -> "Words":
        """Take over what was computed from columns that have not changed."""
        if self["form"] is source["form"]:
            cached = ("lower", "_spelling", "firsts")
            vars(self).update({name: vars(source)[name] for name in cached if name in vars(source)})
        for name, values in list(source._attributes.items()):
            column = "form" if name in SPELLING else name.partition(":")[0]
            if column in self.columns and self.columns[column] is source.columns.get(column):
                self._attributes[name] = values
        return self


def without_repeats(words: Words, gold: Words) -> tuple[Words, Words]:
    """One copy of each annotated sentence: what a task should count, and induce templates from."""
    if words.is_original.all():
        return words, gold
    columns = [each.attribute(name) for each in (words, gold) for name in sorted(each.columns)]
    firsts = first_copies(gold.bounds, columns if gold.heads is None else [*columns, gold.heads])
    kept = np.unique(firsts)
    return words.select(kept), gold.select(kept)


@lru_cache(maxsize=1 << 15)
def _morph_value(feature: str, bundle: str) -> str:
    return f"|{bundle}".partition(f"|{feature}=")[2].partition("|")[0]


def yes_or_no(flags: NDArray[Any]) -> Column:
    return Column([NO, YES], flags.astype(np.int32))


def bounds_of(lengths: Sequence[int] | NDArray[Any]) -> Ints:
    """Where runs of these lengths start, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, dtype=np.int32)
    np.cumsum(lengths, dtype=np.int32, out=bounds[1:])
    return bounds
