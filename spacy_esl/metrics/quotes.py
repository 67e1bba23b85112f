"""Precision, recall and F1 for quotations, and for quotations with their speakers."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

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
    "its gold cluster. A speaker's name is judged where the gold speaker, or its cluster, has one."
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


class NamedQuotation(NamedTuple):
    """A quotation with what its speaker is called: if predicted, by one name or none."""

    quotation: Quotation
    names: Collection[str]


def score_names(
    gold: Iterable[Sequence[NamedQuotation]], predictions: Iterable[Sequence[NamedQuotation]]
) -> dict[str, float]:
    """Precision and coverage, over the gold quotations whose speakers have names. Empty if none do.

    Each takes the predicted quotation that overlaps it most. A name is right if its words are all
    in one of the gold names, or the reverse.
    """
    n_gold = n_named = n_right = 0
    for theirs, ours in zip(gold, predictions, strict=True):
        pairs = touching([each.quotation for each in theirs], [each.quotation for each in ours])
        by_overlap = sorted(pairs, key=lambda pair: (pair[2], -ours[pair[1]].quotation.size))
        best = {i: ours[j].names for i, j, _ in by_overlap}
        for i, (_, aliases) in enumerate(theirs):
            if aliases:
                n_gold += 1
                for name in best.get(i, ()):
                    n_named += 1
                    n_right += any(_is_alias(name, alias) for alias in aliases)
    if not n_gold:
        return {}
    precision = n_right / n_named if n_named else 0.0
    return {"speaker_names_precision": precision, "speaker_names_coverage": n_right / n_gold}


def _is_alias(name: str, other: str) -> bool:
    ours, theirs = (set(plain_name(each).split()) for each in (name, other))
    return ours <= theirs or theirs <= ours


def plain_name(name: str) -> str:
    """A name as it is compared: in lower case, without full stops or a leading "the"."""
    return " ".join(name.lower().replace(".", " ").split()).removeprefix("the ")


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
