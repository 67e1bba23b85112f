"""Quotations in the column "quotes".

Each is written at its first word, in offsets from there, so it survives selecting documents.
"""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from ...quotation import Quotation
from ..words import Column


def to_column(quotations: Iterable[Quotation], n_words: int) -> Column:
    records: dict[int, str] = {}
    for parts, type_, cue, speaker in quotations:
        first = parts[0][0]
        nothing = first, first
        places = chain(cue or nothing, speaker or nothing, *parts)
        record = " ".join([type_, *[str(place - first) for place in places]])
        records[first] = f"{records[first]};{record}" if first in records else record
    ids = np.zeros(n_words, dtype=np.int32)
    ids[list(records)] = np.arange(1, len(records) + 1)
    return Column(["", *records.values()], ids)


def from_column(column: Column) -> list[Quotation]:
    """In order of their starts."""
    quotations = []
    firsts = np.flatnonzero(column.known())
    for first, records in zip(firsts.tolist(), column.take(firsts).to_list(), strict=True):
        for record in records.split(";"):
            type_, *offsets = record.split(" ")
            places = [first + int(offset) for offset in offsets]
            cue, speaker, *parts = zip(places[::2], places[1::2], strict=True)
            cue_or_none = cue if cue[0] < cue[1] else None
            speaker_or_none = speaker if speaker[0] < speaker[1] else None
            quotations.append(Quotation(tuple(parts), type_, cue_or_none, speaker_or_none))
    return quotations
