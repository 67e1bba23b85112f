"""Decide, for each token, whether a sentence starts there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._util.arrays import Flags, Ints, Values
from ...learn import ChoiceProblem, Choices, LabelSets, Problem, Settings, classify
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ..column import Lookup
from ..features.spelling import hash_strings
from ..features.usage import Usage, UsageCounts
from ..folding import folded
from ..layout import EACH_WORD, Layout, window
from ..task import Task
from ..value_table import ValueTable
from ..words import YES, Words, yes_or_no
from .lines import find_blocks
from .stops import N_GAPS, gap_attributes, open_gaps
from .texts import with_noise

FEATURES = [
    "gap", "mark", "next_kind", "next_use", "last_dotted",
    *window("kind", -3, -2, -1, 0, 1, 2),
    *window("lower", -3, -2, -1, 0, 1, 2),
    *window("shape", -3, -2, -1, 0, 1, 2),
    *window("case", -3, -2, -1, 0, 1, 2),
    *window("space", -2, -1, 0),
    *window("prefix4", -1, 0),
    *window("suffix1", -1),
    *window("suffix3", -2, -1, 0),
    *window("length", -2, -1),
    *window("usual_case", -1, 0, 1),
    *window("capital", -1, 0, 1),
    *window("opener", 0, 1),
    *window("closer", -1, 0),
    "last", "last_case", "last_length", "next", "first", "enclosed",
    "behind", "ahead", "style_behind", "style_ahead",
]  # fmt: skip
# A kind of gap is passed over if training had so many, and so small a share began a sentence.
FEWEST_GAPS, NEGLIGIBLE_SHARE = 200, 0.003
N_FOLDS = 10
BOTH = LabelSets([[0, 1]], 2)


@dataclass
class SenterFacts:
    usage: list[bytes] | None = None
    closed_gaps: list[int] | None = None  # The values of "gap" at which no sentence starts.
    is_noisy: bool | None = None  # Whether it trains on noisy copies too.
    contraction_hashes: list[int] | None = None  # The tokens that have several words.
    # In place of `usage`, the first format has the hashes of small and of capitalised words, or
    # words with their "usual_case". It may have contractions as words too.
    case_hashes: list[list[int]] | None = None
    uncapitalised: dict[str, int] | None = None
    contractions: list[str] | None = None


class Senter(Task):
    """Its "sentences" are whole texts. It reads the columns "space" and "break", and fills "start".

    Layout cuts a text into blocks. The model reads each block alone, as if it were on one line.
    """

    kind = "senter"
    defaults = Settings(budget=32, epochs=6)
    facts_type = SenterFacts
    facts: SenterFacts
    writes = ("start",)
    _counts: UsageCounts | None = None  # Behind the corpus's own usage. Only while training.

    def design(self, words: Words, gold: Words) -> None:
        usage = self.given_usage
        if usage is None:
            self._counts = UsageCounts.of([_as_sentences(folded(words), gold)])
            usage = self._counts.usage()
        self.update_facts(usage=usage.to_facts(), is_noisy=len(words) >= FEWEST_TO_HOLD_OUT)
        words, gold = self._with_noise(words, gold)
        if not self.user_features:  # Those could matter at any gap.
            self.update_facts(closed_gaps=_closed_gaps(self._attributes(words)["gap"], gold))
        features = FEATURES + [f for name in self.user_features for f in window(name, -1, 0)]
        choices = self._choices(words, gold, features)
        templates = self.induce("starts", lambda: choices, self.settings)
        self.add_model("starts", features, templates, 2, len(choices))

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        model = self.models["starts"]
        choices = self._choices(*self._with_noise(words, gold), model.features)
        return [ChoiceProblem(model.learner, choices)]

    def predict(self, words: Words) -> Words:
        scorer = self.models["starts"].scorer
        blocks, inside = self._folded(words), None
        if blocks["break"].any_known():
            bounds, inside = find_blocks(blocks, self._usage_codes(blocks))
            blocks = blocks.with_bounds(bounds)
        places, derived = self._open_gaps(blocks)
        starts = np.zeros(len(words), dtype=np.int32)
        if len(places):
            rows = Layout(blocks, scorer.features, EACH_WORD, derived).rows(places[:, None])
            starts[places] = classify(scorer, rows, BOTH, starts[: len(places)])
        if inside is not None:
            starts[inside] = 0
        starts[blocks.bounds[:-1]] = 1
        return words.with_columns({"start": words["start"].or_else(yes_or_no(starts))})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        ours, theirs = (np.flatnonzero(each["start"].equals(YES)) for each in (predicted, gold))
        n = len(gold)
        shared = np.intersect1d(
            ours * n + np.diff(ours, append=n), theirs * n + np.diff(theirs, append=n)
        )
        return {"sents_f": 2 * len(shared) / max(len(ours) + len(theirs), 1)}

    @cached_property
    def _usage(self) -> Usage | None:
        return Usage.from_facts(self.facts.usage) if self.facts.usage else None

    @cached_property
    def _is_open(self) -> Flags:
        return ~np.isin(np.arange(N_GAPS), self.facts.closed_gaps or [])

    @cached_property
    def _usual_case(self) -> Lookup:
        """1 for a word that is mostly small inside a sentence, 2 for another, 0 for a rare one."""
        listed = self.facts.uncapitalised or {}
        small, capitalised = self.facts.case_hashes or ((), ())
        cases = dict.fromkeys(small, 1) | dict.fromkeys(capitalised, 2)
        return Lookup(
            lambda word: listed.get(word) or cases.get(int(hash_strings([word])[0]), 0), np.uint32
        )

    def _folded(self, words: Words) -> Words:
        return folded(words) if self._usage else words

    def _with_noise(self, words: Words, gold: Words) -> tuple[Words, Words]:
        words = self._folded(words)
        if not self.facts.is_noisy:
            return words, gold
        words, gold = with_noise(words, gold, self.settings.seed)
        if self._counts:
            words = words.with_numbers({"usage": _held_out_codes(self._counts, words, gold)})
        return words, gold

    def _usage_codes(self, words: Words) -> Values:
        if "usage" in words.numbers:
            return words.numbers["usage"]
        return self._usage.codes(words) if self._usage else np.zeros(len(words), dtype=np.uint32)

    def _attributes(self, words: Words) -> ValueTable:
        if self._usage:
            return gap_attributes(words, self._usage_codes(words))
        return ValueTable({"usual_case": 0}, self._usual_case(words.lower))

    def _open_gaps(self, words: Words) -> tuple[Ints, ValueTable]:
        """The words at which a sentence could start, and the attributes of all."""
        derived = self._attributes(words)
        if self._usage:
            return open_gaps(words, derived["gap"], self._is_open), derived
        return np.delete(np.arange(len(words), dtype=np.int32), words.bounds[:-1]), derived

    def _choices(self, words: Words, gold: Words, features: Sequence[str]) -> Choices:
        places, derived = self._open_gaps(words)
        rows = Layout(words, features, EACH_WORD, derived).rows(places[:, None])
        answers = gold["start"].take(places)
        known, right = answers.known(), answers.equals(YES).astype(np.int32)
        return Choices.among_labels(features, rows[known], right[known], BOTH)


def _as_sentences(words: Words, gold: Words) -> Words:
    starts = np.flatnonzero(gold["start"].equals(YES))
    return words.with_bounds(np.union1d(starts, words.bounds).astype(np.int32))


def _held_out_codes(counts: UsageCounts, words: Words, gold: Words) -> Values:
    """Each training word's usage as if its fold had not been counted, as in new text."""
    folds = words.folds(N_FOLDS)
    codes = np.zeros(len(words), dtype=np.uint32)
    for fold in np.unique(folds):
        own = gold.select((folds == fold) & words.is_original)
        usage = counts.without(UsageCounts.of([_as_sentences(own, own)])).usage()
        codes[words.index_of(folds == fold)] = usage.codes(words.select(folds == fold))
    return codes


def _closed_gaps(gaps: Values, gold: Words) -> list[int]:
    totals = np.bincount(gaps, minlength=N_GAPS)
    starts = np.bincount(gaps[gold["start"].equals(YES)], minlength=N_GAPS)
    return np.flatnonzero((totals >= FEWEST_GAPS) & (starts < NEGLIGIBLE_SHARE * totals)).tolist()
