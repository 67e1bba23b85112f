"""Decide, for each token, whether a sentence starts there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._util.arrays import Flags, Values
from ...learn import ChoiceProblem, Choices, LabelSets, Problem, Settings, classify
from ..column import Lookup
from ..features.spelling import hash_strings
from ..layout import window, word_rows
from ..task import Task
from ..words import YES, Words, yes_or_no

FEATURES = [
    *window("lower", -3, -2, -1, 0, 1, 2),
    *window("shape", -3, -2, -1, 0, 1, 2),
    *window("case", -3, -2, -1, 0, 1, 2),
    *window("space", -2, -1, 0),
    *window("suffix1", -1),
    *window("suffix3", -2, -1, 0),
    *window("length", -2, -1),
    *window("usual_case", -1, 0, 1),
]
SENTENCES_PER_TEXT = 10
COMMON = 5  # Occurrences.
BOTH = LabelSets([[0, 1]], 2)


@dataclass
class SenterFacts:
    case_hashes: list[list[int]] | None = None  # As `_case_hashes` returns them.
    contraction_hashes: list[int] | None = None  # Of the tokens that hold several words.
    # A model may have the words themselves in place of their hashes.
    uncapitalised: dict[str, int] | None = None
    contractions: list[str] | None = None


class Senter(Task):
    """Its "sentences" are whole texts. It reads the column "space", and fills "start"."""

    kind = "senter"
    defaults = Settings(budget=24, epochs=6)
    writes = ("start",)
    facts_type = SenterFacts
    facts: SenterFacts

    def design(self, words: Words, gold: Words) -> None:
        self.update_facts(case_hashes=_case_hashes(words, gold))
        features = FEATURES + [f for name in self.user_features for f in window(name, -1, 0)]
        templates = self.induce(
            "starts", lambda: self._choices(words, gold, features), self.settings
        )
        # Few tokens are in any doubt, so few conjunctions are ever updated.
        self.add_model("starts", features, templates, 2, len(words) // 2)

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        model = self.models["starts"]
        return [ChoiceProblem(model.learner, self._choices(words, gold, model.features))]

    def predict(self, words: Words) -> Words:
        scorer = self.models["starts"].scorer
        rows = self._rows(words, scorer.features)
        starts = classify(scorer, rows, BOTH, np.zeros(len(words), dtype=np.int32))
        starts[words.bounds[:-1]] = 1
        return words.with_columns({"start": words["start"].or_else(yes_or_no(starts))})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        ours, theirs = (np.flatnonzero(each["start"].equals(YES)) for each in (predicted, gold))
        n = len(gold)
        shared = np.intersect1d(
            ours * n + np.diff(ours, append=n), theirs * n + np.diff(theirs, append=n)
        )
        return {"sents_f": 2 * len(shared) / max(len(ours) + len(theirs), 1)}

    @cached_property
    def _usual_case(self) -> Lookup:
        """1 for a word that is mostly small inside a sentence, 2 for another, 0 for a rare one."""
        listed = self.facts.uncapitalised or {}
        small, capitalised = self.facts.case_hashes or ([], [])
        cases = dict.fromkeys(small, 1) | dict.fromkeys(capitalised, 2)
        return Lookup(
            lambda word: listed.get(word) or cases.get(int(hash_strings([word])[0]), 0), np.uint32
        )

    def _rows(self, words: Words, features: Sequence[str]) -> Values:
        usual = self._usual_case(words.lower)
        return word_rows(words, features, {"usual_case": usual})

    def _choices(self, words: Words, gold: Words, features: Sequence[str]) -> Choices:
        open_: Flags = gold["start"].known()
        open_[words.bounds[:-1]] = False
        right = gold["start"].equals(YES).astype(np.int32)
        return Choices.among_labels(
            features, self._rows(words, features)[open_], right[open_], BOTH
        )


def as_texts(sentences: Words) -> tuple[Words, Words]:
    """Run sentences together, and return those texts without and with their starts."""
    starts = np.zeros(len(sentences), dtype=np.int32)
    starts[sentences.bounds[:-1]] = 1
    bounds = np.append(sentences.bounds[:-1:SENTENCES_PER_TEXT], sentences.bounds[-1])
    texts = replace(sentences, bounds=bounds, heads=None)
    return texts, texts.with_columns({"start": yes_or_no(starts)})


def _case_hashes(words: Words, gold: Words) -> list[list[int]]:
    """The hashes of the common words that are mostly small inside a sentence, and of the rest.

    Rare words are left out, since new text has many that training never saw.
    """
    inside = ~gold["start"].equals(YES)
    totals = words.lower.take(inside).counts()
    small = words.lower.take(inside & words["form"].matches(words.lower)).counts()
    common = {word for word, n in totals.items() if n >= COMMON}
    capitalised = {word for word in common if 2 * small.get(word, 0) < totals[word]}
    return [
        sorted(hash_strings(list(each)).tolist()) for each in (common - capitalised, capitalised)
    ]
