"""A word's lemma, against another of its candidates."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._util.arrays import Flags, Ints, Values
from ..errors import EslError
from ..learn.scorer import Scorer
from ..tasks.features.spelling import hash_strings
from ..tasks.lemmatization.lemmatizer import Lemmatizer
from ..tasks.words import NO, YES, Words
from .comparison import Answer, Comparison, Part, compare
from .formatting import NONE, FeatureFormatter, ValueFormat, one_of
from .inspector import Decisions, Inspector, decisions_at, sentence_of
from .ranking import Ranking

CASES = ("lower", "Title", "UPPER", "mIxED")
COUNTS = one_of("(unseen)", "seen once", "seen 2-3", "seen 4-15", "seen 16+")
SHARES = one_of("(unseen)", "never", "rarely", "sometimes", "mostly", "always")
FORMATS: dict[str, ValueFormat] = {
    "first": one_of(NO, YES),
    "casing": one_of(*(f"{form}>{lemma}" for form in CASES for lemma in CASES)),
    "rank": one_of("1st", "2nd", "3rd", "4th", "5th+", "combined"),
    **dict.fromkeys(("familiarity", "lemma_count", "lemma_tag_count", "edit_count"), COUNTS),
    **dict.fromkeys(("form_share", "form_tag_share", "case_share", "case_tag_share"), SHARES),
}
SIGNALS = ("familiarity", "lemma_count")


class _Ranked(NamedTuple):
    lemmas: list[str]
    rows: Values
    ranking: Ranking


class LemmaInspector(Inspector):
    confidence = "lemma_confidence"
    answer_type = "label"
    questions = ("lemma",)
    task: Lemmatizer

    def decisions(self, words: Words, predicted: Words) -> Decisions:
        everywhere = np.arange(len(words), dtype=np.int32)
        ranking = self._rank(words, everywhere).ranking
        _, counts, _ = self.task.candidates(words, SIGNALS).table(everywhere)
        signals = [ranking.margins, *counts[ranking.chosen].T.astype(float)]
        return decisions_at(~words["lemma"].known(), signals, words[self.task.main_tag])

    def mark(self, predicted: Words, gold: Words, places: Ints) -> tuple[Flags, Flags]:
        return gold["lemma"].known()[places], predicted["lemma"].matches(gold["lemma"])[places]

    def explain(self, words: Words, question: str, about: range, against: str | None) -> Comparison:
        sentence, start = sentence_of(words, about.start)
        lemmas, rows, ranking = self._rank(sentence, np.array([about.start - start], np.int32))
        choice, other = int(ranking.chosen[0]), ranking.runner_up(0)
        if against == lemmas[choice]:
            raise EslError(f"The lemma {against!r} is the choice, and no competitor.")
        if against is not None:
            if against not in lemmas:
                raise EslError(f"No rule gives the lemma {against!r}, only {', '.join(lemmas)}.")
            other = lemmas.index(against)
        if other is None:
            return Comparison(Answer(lemmas[choice]), note="This word has no other candidate.")
        formatter = self.formatter(sentence)
        # A lemma's suffixes are hashed from the last letter.
        ends = [lemma.lower()[-length:] for lemma in lemmas for length in range(1, 5)]
        formatter.known = {
            **formatter.known,
            **dict(zip(hash_strings([end[::-1] for end in ends]).tolist(), ends, strict=True)),
        }
        formatter.formats["lemma"] = _names_by_hash(lemmas).__getitem__
        ours, theirs = ([Part(lemmas[k], self._scorer, rows[k])] for k in (choice, other))
        reasons = compare(ours, theirs, formatter)
        return Comparison(Answer(lemmas[choice]), Answer(lemmas[other]), reasons)

    def formatter(self, words: Words) -> FeatureFormatter:
        formatter = FeatureFormatter(words)
        formatter.formats |= FORMATS
        for name in ("prefix_edit", "suffix_edit", "inner_edit"):
            formatter.formats[name] = lambda value: self._edit_names.get(value) or NONE
        return formatter

    @property
    def _scorer(self) -> Scorer:
        return self.task.models["lemmas"].scorer

    @cached_property
    def _edit_names(self) -> dict[int, str]:
        names = [name for edit in self.task.edits for name in edit.names]
        return _names_by_hash([*names, *map(str, self.task.inner_changes)])

    def _rank(self, words: Words, places: Ints) -> _Ranked:
        lemmas, rows, bounds = self.task.candidates(words, self._scorer.features).table(places)
        scores = self._scorer.score(rows)[:, 0]
        owners = np.repeat(np.arange(len(places)), np.diff(bounds))
        chosen = np.lexsort((-scores, owners))[bounds[:-1]].astype(np.int32)
        outcomes = np.arange(len(rows), dtype=np.int32)
        return _Ranked(lemmas, rows, Ranking(scores, bounds, chosen, outcomes))


def _names_by_hash(names: list[str]) -> dict[int, str]:
    return dict(zip(hash_strings(names).tolist(), names, strict=True))
