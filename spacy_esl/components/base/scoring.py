"""Scores for spaCy's own `evaluate` that several components give."""

from collections.abc import Iterable
from typing import Any

from spacy.scorer import Scorer
from spacy.training import Example


def score_sentences(examples: Iterable[Example]) -> dict[str, Any]:
    scores = Scorer.score_spans(
        examples, "sents", has_annotation=lambda doc: doc.has_annotation("SENT_START")
    )
    return {name: value for name, value in scores.items() if name != "sents_per_type"}
