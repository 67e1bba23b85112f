"""Move quotations and clusters between Docs and the words that the task sees."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..clusters import stored_clusters
from ..extensions import DIRECT_ONLY, QUOTES_KEY
from ..quotation import DIRECT, Quotation, Range
from ..quotes import get_quotes
from ..tasks.spans import NO_SPANS, SpanArray
from ..tasks.words import Column
from .base.batch import Batch


def read_clusters(batch: Batch, docs: Sequence[Doc]) -> SpanArray:
    """The mentions in the batch's Docs, or in copies of them, valued by their clusters' numbers."""
    rows = [
        (offset + span.start, offset + span.end, number)
        for doc, offset in zip(docs, batch.doc_bounds.tolist(), strict=False)
        for number, mentions in enumerate(stored_clusters(doc))
        for span in mentions
    ]
    if not rows:
        return NO_SPANS
    rows.sort(key=lambda row: (row[0], -row[1]))
    table = np.array(list(zip(*rows, strict=True)), dtype=np.int32)
    table[:2] = batch.first_words(table[:2])
    return SpanArray(table[0], table[1], table[2])


def read_quotations(batch: Batch) -> list[Quotation]:
    """The Docs' quotations, in the batch's words. Whitespace alone is no part, cue or speaker."""
    quotations = []
    for doc, offset, _ in batch.doc_slices():
        if quotes := get_quotes(doc):
            firsts = batch.first_words(np.arange(offset, offset + len(doc) + 1)).tolist()
            quotations += [_in_words(quote.in_tokens(), firsts) for quote in quotes]
    return [quotation for quotation in quotations if quotation.parts]


def read_scopes(batch: Batch) -> Column:
    """What was marked in each word's document: all speech, or only direct quotations."""
    groups = (doc.spans.get(QUOTES_KEY) for doc in batch.docs)
    limited = [group is not None and bool(group.attrs.get(DIRECT_ONLY)) for group in groups]
    return Column(["all", DIRECT], np.array(limited, dtype=np.int32)[batch.doc_of(batch.token_of)])


def _in_words(quotation: Quotation, firsts: list[int]) -> Quotation:
    def convert(span: Range | None) -> Range | None:
        if span is None or firsts[span[0]] == firsts[span[1]]:
            return None
        return firsts[span[0]], firsts[span[1]]

    parts = tuple(filter(None, map(convert, quotation.parts)))
    return Quotation(parts, quotation.type, convert(quotation.cue), convert(quotation.speaker))


def by_doc(batch: Batch, quotations: Sequence[Quotation]) -> list[list[Quotation]]:
    """Each Doc's quotations, in its own tokens."""
    found: list[list[Quotation]] = [[] for _ in batch.docs]
    doc_bounds, token_of = batch.doc_bounds.tolist(), batch.token_of.item

    def in_tokens(start: int, end: int) -> Range:
        first = token_of(start)
        offset = doc_bounds[bisect_right(doc_bounds, first) - 1]
        return first - offset, token_of(end - 1) + 1 - offset

    for quotation in quotations:
        number = bisect_right(doc_bounds, token_of(quotation.start)) - 1
        found[number].append(quotation.mapped(in_tokens))
    return found
