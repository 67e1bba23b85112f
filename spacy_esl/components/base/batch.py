"""Read a batch of Docs as the words that tasks work on, and write the results back.

Tasks never see whitespace tokens, and see a contraction as its several words.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import DEP, HEAD, IDX, MORPH, ORTH, POS, SENT_START, SPACY, TAG
from spacy.tokens import Doc

from ..._util.arrays import Flags, Ints
from ...extensions import Word, has_multiwords, stored_keys, stored_words
from ...tasks.task import Task
from ...tasks.words import NO, UNKNOWN_HEAD, YES, Column, Words, bounds_of, yes_or_no
from .user_features import read_feature

ATTRIBUTES = {"tag": TAG, "pos": POS, "morph": MORPH, "dep": DEP}


class Batch:
    """The tokens of some Docs, end to end, with the annotation named in `reads`.

    `texts` has the tokens that are not whitespace, a Doc at a time. `segment` makes words of them.
    """

    def __init__(
        self, docs: Sequence[Doc], reads: Iterable[str] = (), features: Iterable[str] = ()
    ) -> None:
        self.docs = docs
        self.vocabs = list({id(doc.vocab): doc.vocab for doc in docs}.values())
        self.reads = [name for name in ATTRIBUTES if name in reads]
        attributes = [ORTH, SENT_START, SPACY, IDX, *map(ATTRIBUTES.__getitem__, self.reads)]
        attributes += [HEAD] * ("dep" in self.reads)
        arrays = [doc.to_array(attributes) for doc in docs]
        self.doc_bounds = bounds_of(list(map(len, arrays)))
        self.values = dict(zip(attributes, np.concatenate(arrays).T, strict=True))

        self.raw_forms = self._column(ORTH)
        forms = self.raw_forms.map(partial(normalize, "NFC"))
        self.is_space: Flags = ~forms.map(str.strip).known()
        self.tokens: Ints = np.flatnonzero(~self.is_space).astype(np.int32)
        text_bounds = np.searchsorted(self.tokens, self.doc_bounds).astype(np.int32)
        self._text_lengths = np.diff(text_bounds)
        columns = {name: self._column(ATTRIBUTES[name]) for name in self.reads}
        columns |= {name: read_feature(docs, name) for name in features}
        columns = {name: column.take(self.tokens) for name, column in columns.items()}
        columns |= {"form": forms.take(self.tokens), "space": self._spaces()}
        self.texts = Words(np.unique(text_bounds), columns | {"start": self._starts(text_bounds)})
        # Set by `segment`: each word's token, and its place among that token's words.
        self.token_of: Ints = self.tokens
        self.part_of: Ints = np.zeros_like(self.tokens)

    def segment(self, senter: Task | None = None, contractions: Task | None = None) -> Words:
        """The words, in sentences. Without a senter, only preset starts count."""
        texts = self.texts
        if senter and not texts["start"].known().all():
            texts = senter.predict(texts)
        starts = np.flatnonzero(texts["start"].equals(YES))
        tokens = Words(bounds_of(np.diff(starts, append=len(texts))), texts.columns)
        stored = self._stored_words() if self.reads else {}
        splits = self._splits(tokens, contractions, stored)
        words = self._expand(tokens, splits) if splits.known().any() else tokens
        if "dep" in self.reads:
            words = words.with_heads(self._heads(words, stored))
        return self._with_stored(words, stored) if stored else words

    def doc_slices(self) -> Iterable[tuple[Doc, int, int]]:
        """Each Doc that has tokens, and where they lie."""
        spans = pairwise(self.doc_bounds.tolist())
        return ((doc, *span) for doc, span in zip(self.docs, spans, strict=True) if len(doc))

    def doc_of(self, tokens: NDArray[Any]) -> NDArray[np.intp]:
        return np.searchsorted(self.doc_bounds, tokens, "right") - 1

    def first_words(self, tokens: NDArray[Any]) -> NDArray[np.intp]:
        """Each token's first word. For whitespace, that is the next word."""
        return np.searchsorted(self.token_of, tokens)

    def lengths(self, tokens: Ints) -> Ints:
        """In characters, as the Docs have them."""
        forms = self.raw_forms.take(tokens).compacted()
        return np.array(list(map(len, forms.strings)), dtype=np.int32)[forms.ids]

    def add_label(self, label: str, *, is_morph: bool = False) -> int:
        """A label's ID, which is the same in any vocab. It outlives a memory zone."""
        for vocab in self.vocabs:
            if is_morph and label:
                key = vocab.morphology.add(label)
            else:
                key = vocab.strings.add(label, allow_transient=False)  # type: ignore[call-arg]
        return key

    def _column(self, attribute: int) -> Column:
        keys = self.values[attribute]
        if len(self.vocabs) == 1:
            return Column.from_keys(keys, self.vocabs[0].strings.__getitem__)
        owners = dict(zip(keys.tolist(), self.doc_of(np.arange(len(keys))).tolist(), strict=True))
        return Column.from_keys(keys, lambda key: self.docs[owners[key]].vocab.strings[key])

    def _spaces(self) -> Column:
        """Whether any whitespace follows each token. The end of a Doc counts as some."""
        spaced = self.values[SPACY] > 0
        spaced[:-1] |= self.is_space[1:]
        spaced[self.doc_bounds[self.doc_bounds > 0] - 1] = True
        return yes_or_no(spaced[self.tokens])

    def _starts(self, text_bounds: Ints) -> Column:
        """The preset starts. One on whitespace passes to the next word."""
        preset = self.values[SENT_START].view(np.int64)
        starts = np.append(np.sign(preset[self.tokens]) + 1, 0).astype(np.int32)
        starts[np.searchsorted(self.tokens, np.flatnonzero(preset > 0))] = 2
        starts[text_bounds] = 2
        return Column([NO, "", YES], starts[:-1])

    def _stored_words(self) -> dict[int, list[Word]]:
        """What an earlier component recorded of contractions, by token."""
        stored = {}
        for doc, start, end in self.doc_slices():
            if keys := stored_keys(doc):
                offsets = self.values[IDX][start:end].tolist()
                tokens = dict(zip(offsets, range(start, end), strict=True))
                for key in keys:
                    token = tokens.get(key[2])
                    if token is not None and (words := stored_words(doc[token - start])):
                        stored[token] = words
        return stored

    def _splits(
        self, tokens: Words, contractions: Task | None, stored: dict[int, list[Word]]
    ) -> Column:
        splits = tokens["words"]
        if contractions:
            is_raw = [not has_multiwords(doc) for doc in self.docs]
            if any(is_raw):
                splits = contractions.predict(tokens)["words"]
                splits = splits.where(np.repeat(is_raw, self._text_lengths))
        texts = ["\t".join(word.text for word in words) for words in stored.values()]
        return splits.replaced(np.searchsorted(self.tokens, list(stored)), texts)

    def _expand(self, tokens: Words, splits: Column) -> Words:
        """Give each word of a contraction a place. The first takes the token's annotation."""
        parts = [split.split("\t") for split in splits.strings]
        sizes = np.array(list(map(len, parts)), dtype=np.int32)
        bounds = bounds_of(sizes[splits.ids])
        source = np.repeat(np.arange(len(tokens), dtype=np.int32), sizes[splits.ids])
        self.token_of = self.tokens[source]
        self.part_of = np.arange(len(source), dtype=np.int32) - bounds[source]
        columns = {name: column.take(source) for name, column in tokens.columns.items()}
        columns |= {name: columns[name].where(self.part_of == 0) for name in self.reads}
        ids = bounds_of(sizes)[splits.ids[source]] + self.part_of
        forms = Column([text for texts in parts for text in texts], ids).or_else(columns["form"])
        return Words(bounds[tokens.bounds], columns | {"form": forms.compacted()})

    def _heads(self, words: Words, stored: dict[int, list[Word]]) -> Ints:
        offsets = self.values[HEAD].view(np.int64)
        parents = self.token_of + offsets[self.token_of]
        for _ in range(int(self.is_space.sum())):  # Step over whitespace that heads a word.
            stuck = self.is_space[parents] & (offsets[parents] != 0)
            if not stuck.any():
                break
            parents[stuck] += offsets[parents[stuck]]
        known = words["dep"].known() | (offsets[self.token_of] != 0) & (self.part_of == 0)
        known &= ~self.is_space[parents]
        parents = self.first_words(parents)
        for token, record in stored.items():
            for word, each in enumerate(record, int(self.first_words(np.array(token)))):
                parents[word] = (
                    self.first_words(np.array(token + each.head_offset)) + each.head_part
                )
                known[word] = bool(each.dep)
        heads = np.where(parents == np.arange(len(words)), 0, parents - words.firsts + 1)
        known &= (parents >= words.firsts) & (heads <= np.repeat(words.lengths, words.lengths))
        return np.where(known, heads, UNKNOWN_HEAD).astype(np.int32)

    def _with_stored(self, words: Words, stored: dict[int, list[Word]]) -> Words:
        tokens = sorted(stored)
        places = np.flatnonzero(np.isin(self.token_of, tokens))
        fields = dict(
            zip(
                Word._fields, zip(*(w for t in tokens for w in stored[t]), strict=True), strict=True
            )
        )
        fields["morph"] = tuple(morph or "_" for morph in fields["morph"])
        columns = {name: words[name].replaced(places, fields[name]) for name in self.reads}
        return replace(words, columns={**words.columns, **columns})
