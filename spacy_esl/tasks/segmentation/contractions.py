"""Split tokens into a treebank's words: "das" into "de" and "as".

A rule comes from a whole token seen in training, or from an ending that several share, such as
a clitic. Where a token was also seen unsplit, or not at all, its context decides.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..._util.arrays import Flags, Values
from ...learn import ChoiceProblem, Choices, LabelSets, Problem, Settings, classify
from ..features.spelling import hash_strings
from ..layout import window, word_rows
from ..task import Task
from ..words import Column, Words

FEATURES = [
    *("rule", "form", "marks"),
    *window("lower", -2, -1, 0, 1, 2),
    *window("shape", -1, 0, 1),
    *window("suffix1", -1, 1),
    *window("suffix2", -1, 1),
    *window("suffix3", -1, 1),
]
SHORTEST_STEM = 2
FEWEST_TOKENS = 2  # Different ones, for an ending to become a rule.
LOWEST_SHARE = 0.2  # Of the different tokens with that ending.
BOTH = LabelSets([[0, 1]], 2)


class Contractions(Task):
    """Fills the column "words" with a contraction's words, with tabs between. Others get none."""

    kind = "contractions"
    defaults = Settings(budget=16, epochs=6, dropout=0)
    writes = ("words",)

    def design(self, words: Words, gold: Words) -> None:
        splits: dict[str, str] = {}
        unsplit = set()
        for pair in words.lower.join(gold["words"].map(str.lower)).counts():
            token, _, parts = pair.partition("\t")
            if parts:
                splits.setdefault(token, parts)
            else:
                unsplit.add(token)
        self.facts = {
            "whole": splits,
            "doubtful": sorted(unsplit & set(splits)),
            "endings": _learn_endings(splits, unsplit),
        }
        templates = self.induce(
            "splits", lambda: self._choices(words, gold, FEATURES), self.settings
        )
        self.add_model("splits", FEATURES, templates, 2, len(words) // 10)

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        model = self.models["splits"]
        return [ChoiceProblem(model.learner, self._choices(words, gold, model.features))]

    def predict(self, words: Words) -> Words:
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

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {"splits_acc": float(predicted["words"].matches(gold["words"]).mean())}

    def _rule(self, token: str) -> str:
        """The token itself if it has a rule, else its longest ending that has, else nothing."""
        if token in self.facts["whole"]:
            return token
        if token.endswith(self._endings):
            fitting = (e for e in self._endings if token[SHORTEST_STEM:].endswith(e))
            return next(fitting, "")
        return ""

    def _doubt(self, token: str) -> str:
        return token if token in self._doubtful or token not in self.facts["whole"] else ""

    def _apply(self, rule: str, form: str) -> str:
        token = form.lower()
        parts = self.facts["whole"].get(token) or token[: -len(rule)] + self.facts["endings"][rule]
        if form.isupper() and len(form) > 1:
            return parts.upper()
        shared = _shared_length(token, parts) if len(token) == len(form) else 0
        if shared == 0 and form[0].isupper():
            return parts[0].upper() + parts[1:]
        return form[:shared] + parts[shared:]

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple(sorted(self.facts["endings"], key=len, reverse=True))

    @cached_property
    def _doubtful(self) -> frozenset[str]:
        return frozenset(self.facts["doubtful"])

    def _rows(self, words: Words, rules: Column, features: Sequence[str]) -> Values:
        """The "rule" feature is the ending wherever one fits, so that unseen tokens share it."""
        endings = [
            rule and next((ending for ending in self._endings if rule.endswith(ending)), rule)
            for rule in rules.strings
        ]
        return word_rows(words, features, {"rule": hash_strings(endings)[rules.ids]})

    def _choices(self, words: Words, gold: Words, features: Sequence[str]) -> Choices:
        rules = words.lower.map(self._rule)
        by_ending = words.lower.map(lambda token: token * token.endswith(self._endings)).known()
        shown: Flags = rules.known() & (by_ending | words.lower.map(self._doubt).known())
        right = gold["words"].known().astype(np.int32)
        return Choices.among_labels(
            features, self._rows(words, rules, features)[shown], right[shown], BOTH
        )


def _shared_length(first: str, second: str) -> int:
    """The number of characters that both begin with."""
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _learn_endings(splits: dict[str, str], unsplit: set[str]) -> dict[str, str]:
    """Endings such as "-lhe", each with what replaces it."""
    replacements: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for token, parts in splits.items():
        stem = _shared_length(token, parts)
        if SHORTEST_STEM <= stem < len(token):
            replacements[token[stem:]][parts[stem:]] += 1
    endings = {}
    for ending, counts in replacements.items():
        replacement, n = counts.most_common(1)[0]
        if n >= FEWEST_TOKENS and n >= LOWEST_SHARE * (
            n + sum(t.endswith(ending) for t in unsplit)
        ):
            endings[ending] = replacement
    return endings
