"""Scores that agree with the official scorers."""

from spacy_esl.metrics.counts import Counts, Difference, bootstrap_difference
from spacy_esl.metrics.scores import count_sentences, score

__all__ = ["Counts", "Difference", "bootstrap_difference", "count_sentences", "score"]
