"""Quotations as spans of `Words`.

The values of "quotes" (the parts), "quote_cues" and "quote_speakers" are the numbers of their
quotations, which are unique within a document. "quote_types" has the parts again, each with
its type's place in `SPAN_TYPES`.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...quotation import TYPES, Quotation, Range
from ..documents import document_bounds
from ..spans import NO_SPANS, SpanArray
from ..words import Words

PARTS, CUES, SPEAKERS, PART_TYPES = LAYERS = (
    "quotes",
    "quote_cues",
    "quote_speakers",
    "quote_types",
)
SPAN_TYPES = ("", *TYPES)


def with_quotations(words: Words, quotations: Sequence[Quotation]) -> Words:
    """The words with just these quotations. With none, they have none of the `LAYERS`."""
    if not quotations:
        return words.without(LAYERS) if PARTS in words.spans else words
    numbered = list(enumerate(quotations))
    parts = [(part, number) for number, each in numbered for part in each.parts]
    parts.sort(key=_in_text_order)
    types = [(part, SPAN_TYPES.index(quotations[number].type)) for part, number in parts]
    cues = [(each.cue, number) for number, each in numbered if each.cue]
    speakers = [(each.speaker, number) for number, each in numbered if each.speaker]
    return words.with_spans(
        {
            PARTS: _as_array(parts),
            PART_TYPES: _as_array(types),
            CUES: _as_array(sorted(cues, key=_in_text_order)),
            SPEAKERS: _as_array(sorted(speakers, key=_in_text_order)),
        }
    )


def quotations_in(words: Words) -> list[Quotation]:
    """The words' quotations, in order of their starts."""
    if PARTS not in words.spans:
        return []
    document_starts = words.bounds[document_bounds(words)].tolist()

    def keyed(layer: str) -> list[tuple[tuple[int, int], Range]]:
        spans = words.spans[layer]
        rows = zip(spans.starts.tolist(), spans.ends.tolist(), spans.values.tolist(), strict=True)
        return [((bisect_right(document_starts, s), number), (s, e)) for s, e, number in rows]

    parts: dict[tuple[int, int], list[Range]] = defaultdict(list)
    types = {}
    for (key, part), code in zip(
        keyed(PARTS), words.spans[PART_TYPES].values.tolist(), strict=True
    ):
        parts[key].append(part)
        types[key] = SPAN_TYPES[code]
    cues, speakers = dict(keyed(CUES)), dict(keyed(SPEAKERS))
    keys = sorted(parts, key=lambda key: (parts[key][0][0], key))
    return [Quotation(tuple(parts[k]), types[k], cues.get(k), speakers.get(k)) for k in keys]


def _in_text_order(item: tuple[Range, int]) -> Range:
    (start, end), _ = item
    return start, -end


def _as_array(items: Sequence[tuple[Range, int]]) -> SpanArray:
    if not items:
        return NO_SPANS
    spans, values = zip(*items, strict=True)
    starts, ends = zip(*spans, strict=True)
    table = np.array([starts, ends, values], dtype=np.int32)
    return SpanArray(table[0], table[1], table[2])
