"""Rank each word's candidate lemmas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..._util.arrays import Ints
from ...errors import CorpusError
from ...learn import ChoiceProblem, Choices, Problem, Settings
from ...learn.induction import FEWEST_TO_HOLD_OUT, sample_for_induction
from ...learn.scorer import Scorer
from ..features.lexical import LEXICON_FOLDS
from ..features.lexicon import Lexicon
from ..features.tags import TAG_COLUMNS, useful_tags
from ..layout import in_role
from ..silver import is_silver
from ..task import Task, appended
from ..words import Words, bounds_of, without_repeats
from .cache import cached_lemmas
from .candidates import FEATURES, LemmaCandidates
from .edits import NO_EDIT, Change, Edit, edit_between, productive_changes, safe_edits
from .evidence import EMPTY, LemmaEvidence, teaches
from .keys import TAG_LIMIT, lower_case
from .rules import Rules

SPELLING_FEATURES = [
    "form", "lower", "shape", "marks", "length", "prefix1", "prefix2", "prefix3",
    "suffix1", "suffix2", "suffix3", "suffix4", "suffix5",
]  # fmt: skip
N_INFLECTIONS = 8  # The commonest morphological features are also read one by one.


@dataclass
class LemmaFacts:
    reads: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # Of the first of `reads`, numbered from 1.
    edits: list[list[list[Any]]] = field(default_factory=lambda: [NO_EDIT.to_facts()])
    inner_changes: list[list[Any]] = field(default_factory=list)
    lexicon: list[bytes] = field(default_factory=EMPTY.to_facts)


class Lemmatizer(Task):
    """The tags stand for a word's context, so a form with the same tags has the same lemma.

    The option "tags" names the columns that it may read.
    """

    kind = "lemmatizer"
    defaults = Settings(budget=48)
    writes = ("lemma",)
    facts_type = LemmaFacts
    facts: LemmaFacts
    _is_extended = False  # Only while training, and never saved.
    _cache: tuple[Scorer, dict[Any, str]] | None = None  # The lemmas that this scorer chose.

    @property
    def main_tag(self) -> str:
        return self.reads[0] if self.reads else "pos"

    def design(self, words: Words, gold: Words) -> None:
        check_lemmas(gold)
        words, gold = without_repeats(words, gold)
        self.update_facts(reads=useful_tags(words, self.options.get("tags", TAG_COLUMNS)))
        self._learn_rules(words, gold)
        own = [*SPELLING_FEATURES, *self.reads, *self._inflections(words), *self.extra_features]
        features = [*in_role("word", dict.fromkeys(own)), *FEATURES]
        templates = self.induce(
            "lemmas",
            lambda: self._choices(words, gold, features),
            self.settings,
            needing=FEATURES[2:],
        )
        self.add_model("lemmas", features, templates, 1, len(words))

    def extend(self, words: Words, gold: Words) -> None:
        self._is_extended = True
        self._learn_rules(*without_repeats(words, gold))

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        """A problem over the words as tagged, and one with their true tags if those differ.

        Predicted tags teach how far to trust them, and true ones what each tag implies.
        """
        model, tagged = self.models["lemmas"], self._with_gold_tags(words, gold)
        agree = all(words[name].matches(tagged[name]).all() for name in self.reads)
        return [
            ChoiceProblem(model.learner, self._choices(each, gold, model.features))
            for each in ([words] if agree else [tagged, words])
        ]

    def predict(self, words: Words) -> Words:
        scorer, cache = self.models["lemmas"].scorer, self._cache
        if cache is None or cache[0] is not scorer:
            cache = self._cache = scorer, {}
        lemmas = cached_lemmas(
            cache[1],
            words,
            self._inputs,
            lambda places: self.candidates(words, scorer.features).best(scorer, places),
        )
        if "lemma" in words.columns:
            lemmas = words["lemma"].or_else(lemmas)
        return words.with_columns({"lemma": lemmas})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {"lemma_acc": predicted["lemma"].agreement(gold["lemma"])}

    def candidates(
        self, words: Words, features: Sequence[str], rules: Rules | None = None
    ) -> LemmaCandidates:
        words = self.with_codes(words)
        return LemmaCandidates(rules or self._rules, words, features, self._tag_numbers(words))

    def _inflections(self, words: Words) -> list[str]:
        counts: Counter[str] = Counter()
        for analysis, n in words["morph"].counts().items() if "morph" in self.reads else ():
            counts.update({item.split("=")[0]: n for item in analysis.split("|") if "=" in item})
        return [f"morph:{name}" for name, _ in counts.most_common(N_INFLECTIONS)]

    def _learn_rules(self, words: Words, gold: Words) -> None:
        """Add these words' tags, edits and counts to those that are known."""
        tagged = self._with_gold_tags(words, gold)
        tags = appended(self.facts.tags, tagged[self.reads[0]].counts() if self.reads else ())
        pairs = Counter(
            (lower_case(form), lower_case(lemma))
            for form, lemma in zip(words["form"].to_list(), gold["lemma"].to_list(), strict=True)
            if teaches(form, lemma)
        )
        edits = dict.fromkeys([*self.edits, *safe_edits(pairs, gold["lemma"].counts())])
        used = (edit for pair in pairs if (edit := edit_between(*pair)) in edits)
        inner = dict.fromkeys([*self.inner_changes, *productive_changes(used)])
        self.update_facts(
            tags=tags[: TAG_LIMIT - 1],
            edits=[edit.to_facts() for edit in edits],
            inner_changes=list(map(list, inner)),
        )
        evidence = self._evidence(words, gold)
        self.update_facts(lexicon=evidence.added_to(self._lexicon).to_facts())
        self._cache = None

    def _evidence(self, words: Words, gold: Words) -> LemmaEvidence:
        """The words' evidence, under their true tags, which a tagger gives the words it knows."""
        tags = self._tag_numbers(self._with_gold_tags(words, gold))
        lemmas = gold["lemma"].where(np.repeat(words.is_original, words.lengths))
        return LemmaEvidence(words["form"].to_list(), lemmas.to_list(), tags.tolist(), self.edits)

    def _choices(self, words: Words, gold: Words, features: Sequence[str]) -> Choices:
        """Each word is held out of the lexicon, so that it looks as it would in new text.

        A few sentences would then never show what their words look like once known, so they are
        learned that way too.
        """
        evidence, is_known = self._evidence(words, gold), gold["lemma"].known()
        # The lexicon has all the silver words. A sample is enough to learn how far to trust it.
        is_known &= ~is_silver(gold) | sample_for_induction(len(gold), self.settings.seed)
        folds = np.repeat(words.folds(LEXICON_FOLDS), words.lengths)
        views = [
            (self._rules.with_counts(counts), is_known & (folds == fold))
            for fold, counts in enumerate(evidence.held_out(self._lexicon, folds))
        ]
        if self._is_extended or len(self._lexicon.keys) < FEWEST_TO_HOLD_OUT:
            views.append((self._rules, is_known))

        answers = gold["lemma"].to_list()
        tables, sizes, right = [], [], []
        for rules, chosen in views:
            places = np.flatnonzero(chosen).astype(np.int32)
            lemmas, rows, bounds = self.candidates(words, features, rules).table(places)
            kept: list[int] = []
            ends = bounds.tolist()
            for word, start, end in zip(places.tolist(), ends, ends[1:], strict=False):
                if end - start > 1 and answers[word] in (own := lemmas[start:end]):
                    right.append(own.index(answers[word]))
                    sizes.append(end - start)
                    kept += range(start, end)
            tables.append(rows[kept])
        bounds = bounds_of(sizes)
        right_rows = bounds[:-1] + np.array(right, np.int32)
        return Choices.among_rows(features, np.concatenate(tables), bounds, right_rows)

    def _with_gold_tags(self, words: Words, gold: Words) -> Words:
        return words.with_columns({name: gold[name].or_else(words[name]) for name in self.reads})

    def _tag_numbers(self, words: Words) -> Ints:
        return words[self.main_tag].lookup(self._tags, 0)

    @cached_property
    def edits(self) -> list[Edit]:
        return list(map(Edit.from_facts, self.facts.edits))

    @cached_property
    def inner_changes(self) -> list[Change]:
        return [Change(*change) for change in self.facts.inner_changes]

    @cached_property
    def _inputs(self) -> list[str]:
        return [*self.reads, *self.user_features]

    @cached_property
    def _tags(self) -> dict[str, int]:
        return {tag: number for number, tag in enumerate(self.facts.tags, 1)}

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.from_facts(self.facts.lexicon)

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self.edits, self.inner_changes, self._lexicon)


def check_lemmas(gold: Words) -> None:
    if not gold.has("lemma"):
        raise CorpusError("The corpus has no lemmas to learn.")
