"""A DocBin's Docs as input. They keep their text and what their owner stored, but no analysis."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE, MORPH, NORM, POS, SENT_START, TAG
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..clusters import cluster_keys
from ..corpus import from_doc
from ..corpus.formats.docbin import docbin_bytes
from ..extensions import (
    CHUNKS_KEY,
    FIELDS_KEY,
    LINKS_KEY,
    ORIGINS_KEY,
    QUOTE_KEYS,
    TOKEN_CONFIDENCES,
    WORDS_KEY,
    get_name,
    get_words,
    is_from_text,
    stored_keys,
)
from ..spans import stored_spans, write_spans

_ENTITIES: list[Any] = [ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]
_TAGS: list[Any] = [TAG, POS, MORPH]
_OUR_GROUPS = (CHUNKS_KEY, LINKS_KEY, ORIGINS_KEY, *QUOTE_KEYS)
_OUR_TOKEN_DATA = (WORDS_KEY, *TOKEN_CONFIDENCES)


@dataclass(frozen=True)
class PackedDoc:
    """A Doc apart from its vocab, to send to a worker."""

    text: str
    data: bytes

    @classmethod
    def of(cls, doc: Doc) -> "PackedDoc":
        return cls(doc.text, docbin_bytes([doc]))

    def unpack(self, vocab: Vocab) -> Doc:
        return next(iter(DocBin(store_user_data=True).from_bytes(self.data).get_docs(vocab)))


def without_analysis(doc: Doc, keep_tags: bool) -> Doc:
    """A copy with its tokens and sentence starts, and none of what our components predict."""
    bare = Doc(doc.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc])
    if len(doc):
        kept = [NORM, *_ENTITIES, *(_TAGS if keep_tags else [])]
        array: Any = doc.to_array(kept)
        bare.from_array(kept, array)
    if len(doc) and not is_from_text(doc):  # Otherwise a rule made them, and nobody chose them.
        bare.from_array([SENT_START], _starts(doc))
    bare.cats = doc.cats
    ours = {*_OUR_GROUPS, *cluster_keys(doc)}
    for key, group in doc.spans.items():
        if key not in ours:
            write_spans(bare, key, [span.on(bare) for span in stored_spans(group)], group.attrs)
    bare.user_data = {k: v for k, v in doc.user_data.items() if _name(k) not in _OUR_TOKEN_DATA}
    for key in stored_keys(doc) if keep_tags else ():  # A contraction's tags are its words'.
        if len(words := doc.user_data[key]) > 1:
            bare.user_data[key] = [(*w[:4], "", 0, part, w[-1]) for part, w in enumerate(words)]
    return bare


def doc_fields(doc: Doc) -> dict[str, Any]:
    """What is stored on the Doc as a whole, as the fields of a JSON record."""
    fields: dict[str, Any] = {"id": name} if (name := get_name(doc)) else {}
    for key, value in doc.user_data.items():
        if key == FIELDS_KEY and isinstance(value, dict):
            fields |= {str(name): each for name, each in value.items()}
        elif isinstance(key, str):
            fields[key] = value
        elif (name := _name(key)) and key[2] is None and not name.startswith("esl_"):
            fields[name] = value
    return fields


def _starts(doc: Doc) -> Any:
    """SENT_START as uint64[n_tokens], by `from_doc` if spaCy has guessed it from heads."""
    if not doc.has_annotation("DEP"):
        return doc.to_array(SENT_START)
    firsts = set(accumulate(map(len, from_doc(doc))))
    sizes = [len(get_words(token)) if token.text.strip() else 0 for token in doc]
    pairs = zip(sizes, accumulate(sizes, initial=0), strict=False)
    starts = np.array([1 if size and first in firsts else -1 for size, first in pairs], np.int64)
    starts[0] = 1
    return starts.view(np.uint64)


def _name(key: Any) -> str | None:
    """The name of the extension whose value is stored under a key of the user data, if any."""
    is_extension = type(key) is tuple and len(key) == 4 and key[0] == "._."
    return key[1] if is_extension and isinstance(key[1], str) else None
