"""Put the confidence in links and speakers in span groups' attrs, which any DocBin keeps."""

from collections.abc import Iterator

from spacy.tokens import Doc

from ..clusters import cluster_keys
from ..extensions import QUOTES_KEY
from ..spans import CONFIDENCE, stored_spans
from ..tasks.spans import SpanArray
from .base.batch import Batch

Probabilities = dict[tuple[int, int], float]  # By a span's start and end.


def write_link_confidence(batch: Batch, spans: SpanArray) -> None:
    for doc, probabilities in _by_doc(batch, spans):
        for group in map(doc.spans.__getitem__, cluster_keys(doc)):
            group.attrs[CONFIDENCE] = [
                probabilities.get((m.start, m.end)) for m in stored_spans(group)
            ]


def write_speaker_confidence(batch: Batch, spans: SpanArray) -> None:
    """Each part of a quotation has that of the whole."""
    for doc, probabilities in _by_doc(batch, spans):
        parts = stored_spans(group := doc.spans[QUOTES_KEY])
        starts = {part.id: part.start for part in reversed(parts)}
        ends = {part.id: part.end for part in parts}
        group.attrs[CONFIDENCE] = [
            probabilities.get((starts[part.id], ends[part.id])) for part in parts
        ]


def _by_doc(batch: Batch, spans: SpanArray) -> Iterator[tuple[Doc, Probabilities]]:
    starts, ends = batch.token_of[spans.starts], batch.token_of[spans.ends - 1] + 1
    docs = batch.doc_of(starts)
    rows = docs, starts - batch.doc_bounds[docs], ends - batch.doc_bounds[docs], spans.values
    probabilities: list[Probabilities] = [{} for _ in batch.docs]
    for doc, start, end, probability in zip(*(each.tolist() for each in rows), strict=True):
        probabilities[doc][start, end] = probability
    return zip(batch.docs, probabilities, strict=True)
