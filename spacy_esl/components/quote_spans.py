"""Move quotations, clusters and line breaks between Docs and the words that the task sees."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc

from ..clusters import stored_clusters
from ..extensions import DIRECT_ONLY, QUOTES_KEY
from ..quotation import DIRECT, Quotation, Range
from ..quotes import get_quotes
from ..tasks.quotes.column import from_column, to_column
from ..tasks.quotes.page import BLANK_LINE, LINE
from ..tasks.words import Column, bounds_of
from .base.batch import Batch


def read_breaks(batch: Batch) -> Column:
    """Whether a line break, or a blank line, comes before each word."""
    spaces = np.flatnonzero(batch.is_space)
    forms = batch.raw_forms.take(spaces).compacted()
    counts = np.array([len(f"{form}.".splitlines()) - 1 for form in forms.strings], dtype=np.int32)
    n_words = len(batch.token_of)
    totals = np.bincount(batch.first_words(spaces), counts[forms.ids], n_words + 1)[:n_words]
    return Column(["", LINE, BLANK_LINE], np.minimum(totals, 2).astype(np.int32))


def read_clusters(batch: Batch, docs: Sequence[Doc]) -> Column:
    """The cluster of the innermost mention around each word, in the batch's Docs or copies."""
    rows = [
        (offset + span.start, offset + span.end, number)
        for doc, offset in zip(docs, batch.doc_bounds.tolist(), strict=False)
        for number, mentions in enumerate(stored_clusters(doc), 1)
        for span in mentions
    ]
    table = np.array(rows, dtype=np.int32).reshape(-1, 3).T
    (starts, ends), numbers = batch.first_words(table[:2]), table[2]
    order = np.argsort(starts - ends, kind="stable")
    sizes = (ends - starts)[order]
    mentions = order.repeat(sizes)
    words = starts[mentions] + np.arange(len(mentions)) - bounds_of(sizes)[:-1].repeat(sizes)
    ranks = np.full(len(batch.token_of), -1)
    np.maximum.at(ranks, words, np.arange(len(words)))
    innermost = np.append(mentions, -1)[ranks]
    names = ["", *map(str, range(1, numbers.max(initial=0) + 1))]
    return Column(names, np.append(numbers, np.int32(0))[innermost])


def read_quotations(batch: Batch) -> Column:
    quotations = []
    for doc, offset, _ in batch.doc_slices():
        if quotes := get_quotes(doc):
            firsts = batch.first_words(np.arange(offset, offset + len(doc) + 1)).tolist()
            quotations += [_in_words(quote.in_tokens(), firsts) for quote in quotes]
    return to_column(quotations, len(batch.token_of))


def read_scopes(batch: Batch) -> Column:
    """What was marked in each word's document: all speech, or only direct quotations."""
    groups = (doc.spans.get(QUOTES_KEY) for doc in batch.docs)
    limited = [group is not None and bool(group.attrs.get(DIRECT_ONLY)) for group in groups]
    return Column(["all", DIRECT], np.array(limited, dtype=np.int32)[batch.doc_of(batch.token_of)])


def _in_words(quotation: Quotation, firsts: list[int]) -> Quotation:
    return quotation.mapped(lambda start, end: (firsts[start], firsts[end]))


def by_doc(batch: Batch, column: Column) -> Iterator[tuple[Doc, list[Quotation]]]:
    """Each Doc with its quotations, in its own tokens."""
    quotations = from_column(column)
    offsets = batch.doc_bounds[batch.doc_of(batch.token_of)]
    tokens = (batch.token_of - offsets).tolist()
    firsts = batch.first_words(batch.doc_bounds)
    bounds = np.searchsorted([quotation.start for quotation in quotations], firsts).tolist()

    def in_tokens(start: int, end: int) -> Range:
        return tokens[start], tokens[end - 1] + 1

    for doc, (first, last) in zip(batch.docs, pairwise(bounds), strict=True):
        yield doc, [quotation.mapped(in_tokens) for quotation in quotations[first:last]]
