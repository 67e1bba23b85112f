"""Read a batch of Docs as the words that tasks work on.

Tasks never see whitespace tokens, and see a multiword token as its several words.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Token

from ..._util.arrays import Ints, Keys
from ...extensions import Word, has_multiwords
from ...tasks.task import Task
from ...tasks.words import Column, Words, yes_or_no
from .attributes import ATTRIBUTES, HEAD, ORTH, SENT_START, SPACY
from .multiwords import Expansion, read_records
from .tokens import Tokens, heads_in_sentences, sentence_bounds
from .user_features import read_feature

# Components see a batch one after another, so the first one's reading of the text serves the rest.
# It is kept under the batch's first Doc, for as long as that lives and few batches have followed.
_shared: "WeakKeyDictionary[Doc, Tokens]" = WeakKeyDictionary()
_recent: "deque[ref[Doc]]" = deque()
KEPT_BATCHES = 8
LARGE_BATCH = 50_000  # Tokens. Such a batch is kept alone.


class Batch:
    """The tokens of some Docs, end to end, with the annotation named in `reads`.

    `texts` has the tokens that are not whitespace, a Doc at a time. `segment` makes words of them.
    Annotation is read from the Docs each time, so whatever has changed them counts.
    """

    def __init__(
        self, docs: Sequence[Doc], reads: Collection[str] = (), features: Iterable[str] = ()
    ) -> None:
        self.docs = docs
        self.vocabs = [docs[0].vocab]
        if len(docs) > 1:
            self.vocabs = list({id(doc.vocab): doc.vocab for doc in docs}.values())
        self.reads, attributes = _attributes_for(tuple(reads))
        self.values = _read_attributes(docs, attributes)
        string_of = self._string_finder()
        self.text = text = _shared_tokens(docs, self.values, string_of)
        self.doc_bounds, self.is_space, self.tokens = text.doc_bounds, text.is_space, text.visible
        columns = {**text.columns, "start": text.read_starts(self.values)}
        for place, name in enumerate(self.reads, 3):
            columns[name] = text.read_column(name, self.values, place, string_of)
        for name in features:
            columns[name] = read_feature(docs, name).take(self.tokens)
        self.texts = Words(text.text_bounds, columns)
        # Set by `segment`. Without multiword tokens, there is no expansion.
        self.token_of: Ints = self.tokens  # Each word's token.
        self.expansion: Expansion | None = None
        self.records: dict[int, list[Word]] = {}  # By token: what an earlier component stored.

    def segment(
        self,
        senter: Task | None = None,
        contractions: Task | None = None,
        *,
        afresh: bool = False,
        lineage: str = "",
    ) -> Words:
        """The words, in sentences. Without a senter, only preset starts count.

        Multiword tokens have the words that are recorded for them, unless they are split `afresh`.
        Components that name the same `lineage` have copies of one senter, which then runs once.
        """
        texts = self.texts
        if senter and not texts["start"].all_known():
            texts = self._with_starts(senter, lineage)
        tokens = words = texts.with_bounds(texts["start"].cached(sentence_bounds))
        if not afresh and any(doc.user_data for doc in self.docs):
            self.records = read_records(self.doc_slices())
        splits = self._splits(tokens, contractions) if contractions else None
        if self.records or (splits is not None and splits.any_known()):
            self.expansion = Expansion(self.tokens, splits, self.records)
            self.token_of = self.tokens[self.expansion.sources]
            words = self.expansion.words(tokens, self.reads)
        if "dep" not in self.reads:
            return words
        parents = self.text.read_parents(self.values, len(self.reads) + 3, tokens["dep"].known())
        if self.expansion:
            parents = self.expansion.parents(parents)
        return words.with_heads(heads_in_sentences(parents, words.bounds))

    @cached_property
    def characters(self) -> list[int]:
        """Where each token starts in its Doc's text."""
        return self.text.character_offsets().tolist()

    def doc_slices(self) -> Iterable[tuple[Doc, int, int]]:
        """Each Doc that has tokens, and where they lie."""
        spans = pairwise(self.doc_bounds.tolist())
        return ((doc, *span) for doc, span in zip(self.docs, spans, strict=True) if len(doc))

    def token(self, place: int) -> Token:
        doc = int(self.doc_bounds.searchsorted(place, "right")) - 1
        return self.docs[doc][place - self.doc_bounds.item(doc)]

    def doc_of(self, tokens: NDArray[Any]) -> NDArray[np.intp]:
        return self.doc_bounds.searchsorted(tokens, "right") - 1

    def first_words(self, tokens: NDArray[Any]) -> NDArray[np.intp]:
        """Each token's first word. For whitespace, that is the next word."""
        return self.token_of.searchsorted(tokens)

    def with_documents(self, words: Words) -> Words:
        """The batch's words with the column "document", which marks the first of each Doc."""
        is_first = np.zeros(len(words) + 1, dtype=np.int32)
        is_first[self.first_words(self.doc_bounds)] = True
        return words.with_columns({"document": yes_or_no(is_first[:-1])})

    def add_label(self, label: str) -> int:
        """A label's key, which is the same in any vocab. It outlives a memory zone."""
        for vocab in self.vocabs:
            key = vocab.strings.add(label, False)  # type: ignore[call-arg]
        return key

    def _with_starts(self, senter: Task, lineage: str) -> Words:
        if not lineage or senter.user_features:
            return senter.predict(self.texts)
        key = lineage, self.texts["start"].ids.tobytes()
        if key not in self.text.analyses:
            self.text.analyses[key] = senter.predict(self.texts)
        return self.texts.with_columns({"start": self.text.analyses[key]["start"]})

    def _string_finder(self) -> Callable[[int], str]:
        stores: list[Any] = [vocab.strings for vocab in self.vocabs]
        if len(stores) == 1:
            return stores[0].__getitem__
        return lambda key: next((store for store in stores if key in store), stores[0])[key]

    def _splits(self, tokens: Words, contractions: Task) -> Column | None:
        """Each token's words, with tabs between, unless its Doc's tokens are words already."""
        is_raw = [not (doc.user_data and has_multiwords(doc)) for doc in self.docs]
        if not any(is_raw):
            return None
        splits = contractions.predict(tokens)["words"]
        if all(is_raw):
            return splits
        return splits.where(np.repeat(is_raw, np.diff(self.text.visible_bounds)))


@cache
def _attributes_for(reads: tuple[str, ...]) -> tuple[Sequence[str], Sequence[int]]:
    """Those of these columns that tokens have, and the attributes to read for them."""
    names = tuple(name for name in ATTRIBUTES if name in reads)
    ids = ORTH, SPACY, SENT_START, *[ATTRIBUTES[name].id for name in names]
    return names, (*ids, HEAD) if "dep" in names else ids


def _read_attributes(docs: Sequence[Doc], attributes: Any) -> Keys:
    """What the Docs have now, uint64[n_tokens, n_attributes]."""
    if len(docs) == 1:
        return docs[0].to_array(attributes)  # type: ignore[return-value]
    return np.concatenate([doc.to_array(attributes) for doc in docs])


def _shared_tokens(docs: Sequence[Doc], values: Keys, string_of: Callable[[int], str]) -> Tokens:
    doc_bounds = [0, *accumulate(map(len, docs))]
    tokens = _shared.get(docs[0])
    if tokens is None or not tokens.holds(values, doc_bounds):
        with suppress(IndexError):  # Another thread may have taken the last.
            while len(_recent) >= (KEPT_BATCHES if len(values) < LARGE_BATCH else 1):
                if (oldest := _recent.popleft()()) is not None:
                    _shared.pop(oldest, None)
        tokens = _shared[docs[0]] = Tokens(values, np.array(doc_bounds, np.int32), string_of)
        _recent.append(ref(docs[0]))
    return tokens
