"""Precision, recall and F1 for quotations, and for quotations with their speakers."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..quotation import (
    DIRECT,
    LEAST_OVERLAP,
    Key,
    Quotation,
    match,
    touching,
)
from .counts import Counts

MATCHING_RULE = (
    f"Quotations match one to one where their characters' intersection over union is at least "
    f"{LEAST_OVERLAP}. A pair also needs a speaker that overlaps the gold one, or is a mention in "
    "its gold cluster."
)


def count_quotations(
    keys: Iterable[Key], predictions: Iterable[Sequence[Quotation]], least: float = LEAST_OVERLAP
) -> dict[str, Counts]:
    """Counts with an entry a document: of pairs and of spans, for all types and for direct ones."""
    rows = []
    for key, predicted in zip(keys, predictions, strict=True):
        row = []
        for ours, theirs in ((predicted, key.quotations), _direct(predicted, key.quotations)):
            speakers = match(ours, theirs, key.is_same_speaker, least)
            row += [(n, len(theirs), len(ours)) for n in (sum(speakers), len(speakers))]
        rows.append(row)
    names = ("quotes", "quote_spans", "direct_quotes", "direct_quote_spans")
    table = np.array(rows, dtype=np.int64).reshape(-1, len(names), 3)
    return {name: Counts(*table[:, k].T) for k, name in enumerate(names)}


def score_quotations(
    keys: Iterable[Key], predictions: Iterable[Sequence[Quotation]]
) -> dict[str, float]:
    """Fractions, such as "quotes_f". Direct ones are scored apart if the gold has other types."""
    counts = count_quotations(keys, predictions)
    has_both = 0 < counts["direct_quotes"].gold.sum() < counts["quotes"].gold.sum()
    return {
        f"{name}_{letter}": value
        for name, each in counts.items()
        if has_both or not name.startswith(DIRECT)
        for letter, value in zip("prf", (each.precision, each.recall, each.f), strict=True)
    }


def _direct(
    predicted: Sequence[Quotation], gold: Sequence[Quotation]
) -> tuple[list[Quotation], list[Quotation]]:
    """The direct quotations, less predicted ones that lie within other gold speech alone."""
    predicted = [each for each in predicted if each.type == DIRECT]
    inside_other, touches_direct = [0] * len(predicted), set()
    for i, j, shared in touching(predicted, gold):
        if gold[j].type == DIRECT:
            touches_direct.add(i)
        else:
            inside_other[i] += shared
    counted = [
        each
        for i, each in enumerate(predicted)
        if i in touches_direct or inside_other[i] < LEAST_OVERLAP * each.size
    ]
    return counted, [each for each in gold if each.type == DIRECT]
