"""Read a batch of Docs as the words that tasks work on.

Tasks never see whitespace tokens, and see a multiword token as its several words.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Token

from ..._util.arrays import Ints, Keys
from ...extensions import Word, has_multiwords
from ...learn.storage import seal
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

_digests: "WeakKeyDictionary[Task, bytes]" = WeakKeyDictionary()  # Of contractions' fixed models.
_user_data = attrgetter("user_data")


class Batch:
    """The tokens of some Docs, end to end, with the annotation named in `reads`.

    Annotation is read from the Docs each time, so whatever has changed them counts.
    """

    def __init__(
        self, docs: Sequence[Doc], reads: Collection[str] = (), features: Iterable[str] = ()
    ) -> None:
        self.docs = docs
        self.reads, attributes = _attributes_for(tuple(reads))
        if len(docs) == 1:  # The usual case, in which every step counts.
            (doc,) = docs
            self.vocabs, doc_bounds = [doc.vocab], [0, len(doc)]
            self.values: Keys = doc.to_array(attributes)  # type: ignore[assignment]
        else:
            self.vocabs = list({id(doc.vocab): doc.vocab for doc in docs}.values())
            doc_bounds = [0, *accumulate(map(len, docs))]
            self.values = np.concatenate([doc.to_array(attributes) for doc in docs])
        string_of = self._string_finder()
        self.text = text = _shared_tokens(docs[0], self.values, doc_bounds, string_of)
        self.doc_bounds, self.is_space, self.tokens = text.doc_bounds, text.is_space, text.visible
        self._columns = text.read_columns(self.reads, self.values, string_of)
        for name in features:
            self._columns[name] = read_feature(docs, name).take(self.tokens)
        # Set by `segment`. Without multiword tokens, there is no expansion.
        self.token_of: Ints = self.tokens  # Each word's token.
        self.expansion: Expansion | None = None
        self.records: dict[int, list[Word]] = {}  # By token: what an earlier component stored.

    @property
    def texts(self) -> Words:
        """The tokens that are not whitespace, with each Doc as one sentence."""
        return Words(self.text.text_bounds, self._columns)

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
        columns = self._columns
        if senter and not columns["start"].all_known():
            columns = {**columns, "start": self._predict_starts(senter, lineage)}
        tokens = words = Words(columns["start"].cached(sentence_bounds), columns)
        has_user_data = any(map(_user_data, self.docs))
        if has_user_data and not afresh:
            self.records = read_records(self.doc_slices())
        splits = None
        if contractions:
            splits = (
                self._raw_splits(tokens, contractions)
                if has_user_data
                else self._predict_splits(tokens, contractions)
            )
        if self.records or (splits is not None and splits.any_known()):
            self.expansion = Expansion(self.tokens, splits, self.records, self.text.analyses)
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
        if self.expansion is None:
            return words.with_columns({"document": self.text.document_starts()})
        is_first = np.zeros(len(words) + 1, dtype=np.int32)
        is_first[self.first_words(self.doc_bounds)] = True
        return words.with_columns({"document": yes_or_no(is_first[:-1])})

    def add_label(self, label: str) -> int:
        """A label's key, which is the same in any vocab. It outlives a memory zone."""
        for vocab in self.vocabs:
            key = vocab.strings.add(label, False)  # type: ignore[call-arg]
        return key

    def _predict_starts(self, senter: Task, lineage: str) -> Column:
        if not lineage or senter.user_features:
            return senter.predict(self.texts)["start"]
        key = lineage, self._columns["start"].ids.tobytes()
        if key not in self.text.analyses:
            self.text.analyses[key] = senter.predict(self.texts)["start"]
        return self.text.analyses[key]

    def _predict_splits(self, tokens: Words, contractions: Task) -> Column:
        """Components often hold copies of one model, and then only the first runs it."""
        if contractions not in _digests:
            _digests[contractions] = sha256(seal(contractions.to_state())).digest()
        key = _digests[contractions], tokens.bounds.tobytes()
        if key not in self.text.analyses:
            self.text.analyses[key] = contractions.predict(tokens)["words"]
        return self.text.analyses[key]

    def _string_finder(self) -> Callable[[int], str]:
        if len(self.vocabs) == 1:
            return self.vocabs[0].strings.__getitem__
        stores: list[Any] = [vocab.strings for vocab in self.vocabs]
        return lambda key: next((store for store in stores if key in store), stores[0])[key]

    def _raw_splits(self, tokens: Words, contractions: Task) -> Column | None:
        """Each token's words, with tabs between, unless its Doc's tokens are words already."""
        is_raw = [not (doc.user_data and has_multiwords(doc)) for doc in self.docs]
        if not any(is_raw):
            return None
        splits = self._predict_splits(tokens, contractions)
        if all(is_raw):
            return splits
        return splits.where(np.repeat(is_raw, np.diff(self.text.visible_bounds)))


@cache
def _attributes_for(reads: tuple[str, ...]) -> tuple[tuple[str, ...], Any]:
    """Those of these columns that tokens have, and the attributes to read for them."""
    names = tuple(name for name in ATTRIBUTES if name in reads)
    ids = ORTH, SPACY, SENT_START, *[ATTRIBUTES[name].id for name in names]
    return names, (*ids, HEAD) if "dep" in names else ids


def _shared_tokens(
    first: Doc, values: Keys, doc_bounds: list[int], string_of: Callable[[int], str]
) -> Tokens:
    tokens = _shared.get(first)
    if tokens is None or not tokens.holds(values, doc_bounds):
        with suppress(IndexError):  # Another thread may have taken the last.
            while len(_recent) >= (KEPT_BATCHES if len(values) < LARGE_BATCH else 1):
                if (oldest := _recent.popleft()()) is not None:
                    _shared.pop(oldest, None)
        tokens = _shared[first] = Tokens(values, doc_bounds, string_of)
        _recent.append(ref(first))
    return tokens
