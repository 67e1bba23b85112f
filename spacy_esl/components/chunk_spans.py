"""Between Docs' spans and the column "chunk", whose words are not always tokens."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span

from .._util.arrays import Flags
from ..tasks.chunking.spans import OUTSIDE, to_column
from ..tasks.spans import SpanArray
from ..tasks.words import PARAGRAPH, Column, Words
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
    types = Column.of(span[2] for span in found)
    spans = SpanArray(starts, ends, types.ids).take(kept)
    labels = to_column(spans, types.strings, words, known[batch.token_of])
    return words.with_columns({"chunk": labels})


def cut_at_paragraphs(words: Words) -> Words:
    """The words with a sentence ending at each blank line, even one that was preset to cross it."""
    if not words["break"].any_known():
        return words
    paragraphs = np.flatnonzero(words["break"].equals(PARAGRAPH))
    return words.with_bounds(np.union1d(words.bounds, paragraphs).astype(np.int32))


def spans_apart(spans: Iterable[Span], others: Iterable[Span]) -> list[Span]:
    """Those of the spans that share no token with the others."""
    taken = {i for span in others for i in range(span.start, span.end)}
    return [span for span in spans if taken.isdisjoint(range(span.start, span.end))]


def make_spans(batch: Batch, words: Words) -> Iterator[tuple[Doc, list[Span]]]:
    """Each Doc's chunks. A contraction that two of them share goes to the first."""
    labels, tokens = words["chunk"].to_list(), batch.token_of.tolist()
    types: dict[str, int] = {}
    first = 0
    for doc, (offset, limit) in zip(batch.docs, pairwise(batch.doc_bounds.tolist()), strict=True):
        last = bisect_left(tokens, limit, first)
        spans, start, taken = [], None, offset
        for label, token in zip(labels[first:last], tokens[first:last], strict=True):
            if label == OUTSIDE or token < taken:
                continue
            if start is None:
                start = token
            if label.startswith(("L", "U")):
                if label not in types:
                    types[label] = batch.add_label(label[2:])
                spans.append(Span(doc, start - offset, token + 1 - offset, types[label]))
                start, taken = None, token + 1
        first = last
        yield doc, spans
