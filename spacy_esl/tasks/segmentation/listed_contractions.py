"""The contraction rules of models that list their tokens. They predict, and are never trained.

A rule is a whole token seen in training, or an ending that several share, such as a clitic.
Where a token was also seen unsplit, or not at all, its context decides.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..._util.arrays import Values
from ...learn import LabelSets, classify
from ..features.spelling import hash_strings
from ..layout import word_rows
from ..words import Column, Words
from .contractions import Contractions

SHORTEST_STEM = 2
BOTH = LabelSets([[0, 1]], 2)


@dataclass
class ListedFacts:
    whole: dict[str, str] = field(default_factory=dict)  # A token's words, with tabs between.
    endings: dict[str, str] = field(default_factory=dict)  # What replaces each ending.
    doubtful: list[str] = field(default_factory=list)  # Tokens that were also seen unsplit.


class ListedContractions(Contractions):
    kind = "contractions"
    facts_type = ListedFacts

    def predict(self, words: Words) -> Words:
        if not any(map(self._rule, words.lower.strings)):
            return words.with_columns({"words": Column([""], np.zeros(len(words), np.int32))})
        rules = words.lower.map(self._rule)
        split = rules.known()
        doubtful = split & words.lower.map(self._doubt).known()
        if doubtful.any():
            scorer = self.models["splits"].scorer
            rows = self._rows(words, rules, scorer.features)[doubtful]
            split[doubtful] = classify(scorer, rows, BOTH, np.zeros(len(rows), dtype=np.int32))
        pairs = zip(rules.take(split).to_list(), words["form"].take(split).to_list(), strict=True)
        parts = [self._apply(rule, form) for rule, form in pairs]
        ids = np.where(split, np.cumsum(split) - 1, len(parts)).astype(np.int32)
        return words.with_columns({"words": Column([*parts, ""], ids)})

    def _rule(self, token: str) -> str:
        """The token itself if it has a rule, else its longest ending that has, else nothing."""
        if token in self.facts.whole:
            return token
        if token.endswith(self._endings):
            fitting = (e for e in self._endings if token[SHORTEST_STEM:].endswith(e))
            return next(fitting, "")
        return ""

    def _doubt(self, token: str) -> str:
        return token if token in self._doubtful or token not in self.facts.whole else ""

    def _apply(self, rule: str, form: str) -> str:
        token = form.lower()
        parts = self.facts.whole.get(token) or token[: -len(rule)] + self.facts.endings[rule]
        if form.isupper() and len(form) > 1:
            return parts.upper()
        shared = _shared_length(token, parts) if len(token) == len(form) else 0
        if shared == 0 and form[0].isupper():
            return parts[0].upper() + parts[1:]
        return form[:shared] + parts[shared:]

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple(sorted(self.facts.endings, key=len, reverse=True))

    @cached_property
    def _doubtful(self) -> frozenset[str]:
        return frozenset(self.facts.doubtful)

    def _rows(self, words: Words, rules: Column, features: Sequence[str]) -> Values:
        """The "rule" feature is the ending wherever one fits, so that unseen tokens share it."""
        endings = [
            rule and next((ending for ending in self._endings if rule.endswith(ending)), rule)
            for rule in rules.strings
        ]
        return word_rows(words, features, {"rule": hash_strings(endings)[rules.ids]})


def _shared_length(first: str, second: str) -> int:
    """The number of characters that both begin with."""
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
