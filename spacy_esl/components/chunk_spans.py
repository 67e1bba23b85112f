"""Between Docs' spans and the column "chunk", whose words are not always tokens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span

from .._util.arrays import Flags
from ..tasks.chunking.spans import Spans, from_column, to_column
from ..tasks.words import Column, Words
from .base.batch import Batch


def add_chunks(batch: Batch, words: Words, groups: Iterable[Iterable[Span]], known: Flags) -> Words:
    """Add each Doc's spans, which must not overlap. Any other `known` token is outside."""
    found = [
        (offset + span.start, offset + span.end, span.label_)
        for offset, spans in zip(batch.doc_bounds.tolist(), groups, strict=False)
        for span in spans
    ]
    tokens = np.array([span[:2] for span in found], dtype=np.int32).reshape(-1, 2)
    starts, ends = batch.first_words(tokens.T).astype(np.int32)
    kept = starts < ends
    spans = Spans(starts[kept], ends[kept], Column.of(span[2] for span in found).take(kept))
    return words.with_columns({"chunk": to_column(spans, words, known[batch.token_of])})


def make_spans(batch: Batch, words: Words) -> Iterator[tuple[Doc, list[Span]]]:
    """Each Doc's chunks. A contraction that two of them share goes to the first."""
    chunks = from_column(words["chunk"])
    starts, ends = batch.token_of[chunks.starts], batch.token_of[chunks.ends - 1] + 1
    following = np.append(batch.tokens, len(batch.is_space))
    starts[1:] = np.maximum(starts[1:], following[np.searchsorted(batch.tokens, ends[:-1])])
    kept = starts < ends
    starts, ends, types = starts[kept], ends[kept], chunks.types.take(kept)

    ids = list(map(batch.add_label, types.strings))
    offsets = batch.doc_bounds[batch.doc_of(starts)]
    columns = starts - offsets, ends - offsets, np.array(ids, dtype=np.uint64)[types.ids]
    rows: Sequence[tuple[int, ...]] = list(zip(*(each.tolist() for each in columns), strict=True))
    bounds = np.searchsorted(starts, batch.doc_bounds).tolist()
    for doc, (first, last) in zip(batch.docs, pairwise(bounds), strict=True):
        yield doc, [Span(doc, start, end, label) for start, end, label in rows[first:last]]
