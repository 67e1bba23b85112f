"""Scores that agree with the official scorers."""

from .counts import Counts, Difference, bootstrap_difference
from .scores import count_sentences, score

__all__ = ["Counts", "Difference", "bootstrap_difference", "count_sentences", "score"]
