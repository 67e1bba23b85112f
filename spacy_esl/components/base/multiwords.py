"""Between multiword tokens and their words, whose annotation is kept in `doc.user_data`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..._util.arrays import Ints
from ...extensions import Word, stored_keys, stored_words
from ...tasks.words import NO_FEATURES, Column, Words, bounds_of


def read_records(slices: Iterable[tuple[Doc, int, int]]) -> dict[int, list[Word]]:
    """The words that are recorded in some Docs, by their token's place in the batch, ascending."""
    records = {}
    for doc, start, _ in slices:
        if offsets := {key[2] for key in stored_keys(doc)}:
            for i, offset in enumerate(doc.to_array("IDX").tolist()):
                if offset in offsets and not doc[i].is_space and (words := stored_words(doc[i])):
                    records[start + i] = words
    return records


class _Places:
    """Where the words of some tokens lie. A column keeps what each method makes of it."""

    def __init__(self, splits: Column) -> None:
        parts = [split.split("\t") for split in splits.strings]
        sizes = np.array(list(map(len, parts)), dtype=np.int32)
        self.sizes: Ints = sizes[splits.ids]  # By token.
        self.bounds = bounds_of(self.sizes)
        # By word: its token, and its place among that token's words.
        self.sources: Ints = np.arange(len(splits), dtype=np.int32).repeat(self.sizes)
        self.parts: Ints = np.arange(len(self.sources), dtype=np.int32) - self.bounds[self.sources]
        ids = bounds_of(sizes)[splits.ids[self.sources]] + self.parts
        self.forms = Column([text for texts in parts for text in texts], ids)

    def on_all(self, column: Column) -> Column:
        return column.take(self.sources)

    def on_firsts(self, column: Column) -> Column:
        return self.on_all(column).where(self.parts == 0)

    def as_forms(self, column: Column) -> Column:
        return self.forms.or_else(self.on_all(column)).compacted()


class Expansion:
    """A place for each word of some tokens, which are numbered without whitespace.

    A token's words are those of its record, or else those in `splits`, or else itself.
    Components that find the same words share their forms through `shared`, with all that is
    computed from those.
    """

    def __init__(
        self,
        visible: Ints,
        splits: Column | None,
        records: Mapping[int, list[Word]],
        shared: dict[Any, Any],
    ) -> None:
        self.visible, self.records = visible, records
        self.recorded = visible.searchsorted(list(records))
        by_token = [""] * len(visible) if splits is None else splits.to_list()
        for token, words in zip(self.recorded.tolist(), records.values(), strict=True):
            by_token[token] = "\t".join([word.text for word in words])
        key = _Places, *by_token
        if key not in shared:
            shared[key] = _Places(Column.of(by_token))
        self._places = places = shared[key]
        self.sizes: Ints = places.sizes
        self.bounds: Ints = places.bounds
        self.sources: Ints = places.sources
        self.parts: Ints = places.parts
        self.forms: Column = places.forms

    def words(self, tokens: Words, annotation: Sequence[str]) -> Words:
        """The tokens' words. Without a record, only a token's first word has its annotation."""
        spreads = dict.fromkeys(("break", *annotation), self._places.on_firsts)
        spreads["form"] = self._places.as_forms
        columns = {
            name: column.cached(spreads.get(name, self._places.on_all))
            for name, column in tokens.columns.items()
        }
        if not (self.records and annotation):
            return Words(self.bounds[tokens.bounds], columns)
        places, words = self._recorded_words()
        for name in annotation:
            unset = NO_FEATURES if name == "morph" else ""
            values = [getattr(word, name) or unset for word in words]
            columns[name] = columns[name].replaced(places, values)
        return Words(self.bounds[tokens.bounds], columns)

    def parents(self, of_tokens: Ints) -> Ints:
        """Each word's head among the words, or else -1, given each token's among the tokens."""
        heads = of_tokens[self.sources]
        parents = np.where((heads >= 0) & (self.parts == 0), self.bounds[heads], np.int32(-1))
        places, words = self._recorded_words()
        offsets = np.array([word.head_offset for word in words], dtype=np.int32)
        tokens = self.visible.searchsorted(self.visible[self.sources[places]] + offsets)
        recorded = self.bounds[tokens] + [word.head_part for word in words]
        parents[places] = np.where([bool(word.dep) for word in words], recorded, -1)
        return parents

    def highest(self, parents: Ints) -> Ints:
        """For each token, its word nearest the root. So the tokens form a tree as the words do.

        A root is its own parent.
        """
        depths, above = (parents != np.arange(len(parents))).astype(np.int32), parents
        for _ in range(len(parents).bit_length()):  # Each round doubles the reach.
            if not depths[above].any():
                break
            depths, above = depths + depths[above], above[above]
        return np.lexsort((depths, self.sources))[self.parts == 0].astype(np.int32)

    def _recorded_words(self) -> tuple[Ints, list[Word]]:
        is_recorded = np.zeros(len(self.visible), dtype=bool)
        is_recorded[self.recorded] = True
        places = np.flatnonzero(is_recorded[self.sources]).astype(np.int32)
        return places, [word for words in self.records.values() for word in words]
