"""The interface through which a task is explained and its confidence calibrated."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from .._util.arrays import Doubles, Flags
from ..learn.calibration import Calibration, Evidence
from ..tasks.words import Column, Words
from .comparison import Comparison
from .formatting import FeatureFormatter
from .task_formatters import formatter_for


class Decisions(NamedTuple):
    places: Any  # What each is about. Unless an inspector says otherwise, a word.
    evidence: Evidence


class Inspector(ABC):
    """Its methods take `words`, the task's input, and `predicted`, its output for them."""

    confidence: ClassVar[str]  # The column that it fills.

    # What its questions are about and answered with: a word and a "label", a word and another
    # "word", or a span and another "span".
    answer_type: ClassVar[Literal["label", "word", "span"]] = "span"
    takes_spans: ClassVar[bool] = False  # Whether a question about a span is about its first word.
    titles: ClassVar[Mapping[str, str]] = {}  # Where a question's own name would not do.
    # Names for any answers that its task's saved decision trees have only as numbers.
    tree_answers: ClassVar[Mapping[str, str]] = {}

    def __init__(self, task: Any) -> None:
        self.task = task

    @property
    @abstractmethod
    def questions(self) -> Sequence[str]:
        """What it can explain, such as "head"."""

    @property
    def usual_questions(self) -> Sequence[str]:
        """Those that the command explains if none is asked."""
        return self.questions

    def question_for(self, asked: str) -> str | None:
        """The one among its questions that stands in for another that it does not have."""
        return None

    @abstractmethod
    def decisions(self, words: Words, predicted: Words) -> Decisions:
        """The decisions that the task made itself, and was not given, with their evidence."""

    @abstractmethod
    def mark(self, predicted: Words, gold: Words, places: Any) -> tuple[Flags, Flags]:
        """Which of these decisions the gold words can judge, and which are right."""

    @abstractmethod
    def explain(self, words: Words, question: str, about: range, against: Any) -> Comparison:
        """The answer for some words, beside the one named in `against` or else the runner-up."""

    def formatter(self, words: Words) -> FeatureFormatter:
        """A formatter for the values of the task's features in these training words."""
        return formatter_for(self.task, words)

    def calibrate(self, words: Words, gold: Words) -> Calibration | None:
        """The calibration fitted to these words, or None if the gold ones judge no decision."""
        predicted = self.task.predict(words)
        places, evidence = self.decisions(words, predicted)
        known, right = self.mark(predicted, gold, places)
        return Calibration.fit(evidence.take(known), right[known]) if known.any() else None

    def with_confidence(self, words: Words, predicted: Words, calibration: Calibration) -> Words:
        places, evidence = self.decisions(words, predicted)
        return self.record(predicted, places, calibration(evidence))

    def record(self, predicted: Words, places: Any, probabilities: Doubles) -> Words:
        """The words with each decision's probability, under the name `confidence`."""
        by_word = np.full(len(predicted), np.nan)
        by_word[places] = probabilities
        return predicted.with_numbers({self.confidence: by_word})


def decisions_at(chosen: Flags, signals: Sequence[Doubles], kinds: Column) -> Decisions:
    """The decisions about the `chosen` words, from signals and a kind for every word."""
    kinds = Column.of(kinds.to_list())  # So that each name has one number.
    evidence = Evidence(signals, kinds.strings, kinds.ids).take(chosen)
    return Decisions(np.flatnonzero(chosen).astype(np.int32), evidence)


def sentence_of(words: Words, word: int) -> tuple[Words, int]:
    """A word's sentence, and where that starts."""
    number = int(np.searchsorted(words.bounds, word, "right")) - 1
    return words.select(slice(number, number + 1)), int(words.bounds[number])


def word_names(sentence: Words) -> list[str]:
    """The words' forms, each with its number if it comes twice."""
    forms, counts = sentence["form"].to_list(), sentence["form"].counts()
    return [f"{form}[{k}]" if counts[form] > 1 else form for k, form in enumerate(forms, 1)]
