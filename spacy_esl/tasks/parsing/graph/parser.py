"""Graph-based parsing: score the parts of every likely tree, and decode the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil
from typing import Any, TypeVar

import numpy as np

from ...._util.arrays import Flags, Ints
from ...._util.parallel import in_parallel
from ....errors import EslError
from ....learn import Choices, LinearModel, Problem, Settings, Template
from ....learn.templates import parse_template
from ...features.tree import batch_heads
from ...layout import in_role, window
from ...task import features_used
from ...words import Words
from ..arcs import ArcRows
from ..features import TREE_ATTRIBUTES, ParserFeatures
from ..labeller import Relations
from ..parser import Parser, ParserFacts
from ..stacking import guide_margins, guide_trees, label_column
from .candidates import Candidates
from .first_pass import MODEL as FIRST_PASS
from .first_pass import SETTINGS as FIRST_PASS_SETTINGS
from .first_pass import longest_arcs, sentence_folds, train_first_pass
from .pruning import ArcLengths, find_settled, is_all_settled, prune
from .search import TreeProblem, TreeSearch

CORE_FEATURES = ["pos", "word", "lower", "marker"]
OPTIONAL_CORE = ["morph", "tag", label_column(0)]
SECOND_SHARE = 0.25  # The budget for each kind of second-order part, as a share of the arcs'.
CROSSING_THRESHOLD = 0.3  # What a crossing arc must gain, as a share of the arcs' margin.
PRUNING = {"n_heads": 8, "reach": 2.5}
GUIDED_PRUNING = {"n_heads": 4, "reach": 1.5}  # The guides' own arcs are always kept.
# Where two or more guides agree on a head, by so many training margins on average, it is kept
# without a search. That is a cascade: see Weiss and Taskar, "Structured Prediction Cascades".
SURE_MARGIN = 0.5
MAX_INDUCTION_WORDS = 130_000

Search = TypeVar("Search", bound=TreeSearch)


@dataclass
class GraphFacts(ParserFacts):
    n_heads: int = 0  # That a word keeps after the first pass.
    reach: float = 0.0  # How many of that pass's margins behind the best they may be.
    longest: list[int] = field(default_factory=list)  # The table of `ArcLengths`.
    sure_margin: float | None = None  # Without one, every word's head is searched for.


class GraphParser(Parser):
    """The option "algorithm" is one of `GRAPH_ALGORITHMS`."""

    kind = "graph-parser"
    defaults = Settings(budget=80, epochs=6)
    facts_type = GraphFacts
    facts: GraphFacts
    _fold_models: Sequence[LinearModel] = ()  # Of the first pass, while training. Never saved.

    @property
    def algorithm(self) -> str:
        return self.options["algorithm"]

    @property
    def parts(self) -> Sequence[str]:
        return ("arcs", "siblings", "grandparents")[: 3 if self.algorithm == "second-order" else 1]

    def design_trees(self, words: Words, gold: Words) -> None:
        self.update_facts(**GUIDED_PRUNING if self.n_guides else PRUNING)
        self.update_facts(sure_margin=SURE_MARGIN if self.n_guides > 1 else None)
        inputs = ParserFeatures(words, self.grammar)
        self._allow_lengths(inputs, gold)
        models = train_first_pass(self, inputs, gold, self.arc_lengths)
        self.models[FIRST_PASS], *self._fold_models = models
        options = {"seed": self.settings.seed, "features": self.user_features}
        relations = self.add_subtask("relations", Relations(**options))
        in_parallel(lambda design: design(words, gold), [self._design_parts, relations.design])

    def extend_trees(self, words: Words, gold: Words) -> None:
        self._allow_lengths(ParserFeatures(words, self.grammar), gold)
        self.subtasks["relations"].extend(words, gold)

    def tree_problems(self, words: Words, gold: Words) -> list[Problem]:
        assert gold.heads is not None
        inputs, candidates = self.prune(words, self._fold_models)
        learners = [self.models[name].learner for name in self.parts]
        rows = [ArcRows(inputs, learner.features) for learner in learners]
        trees = TreeProblem(self.algorithm, learners, rows, candidates, self._threshold, gold.heads)
        return [trees, *self.subtasks["relations"].problems(words, gold)]

    def parse(self, words: Words) -> Words:
        trees = guide_trees(words)
        settled = self._settled(words, trees)
        if settled is not None and words.n_sentences == 1 and is_all_settled(settled, trees[0]):
            heads = trees[0]  # For a short sentence, setting up a search costs more than searching.
        else:
            heads = self.search(TreeSearch, *self._prune(words, trees, settled)).parse()
        return self.subtasks["relations"].predict(words.with_heads(heads))

    def search(self, kind: type[Search], inputs: ParserFeatures, candidates: Candidates) -> Search:
        scorers = [self.models[name].scorer for name in self.parts]
        rows = [ArcRows(inputs, scorer.features) for scorer in scorers]
        return kind(self.algorithm, scorers, rows, candidates, self._threshold)

    @property
    def _threshold(self) -> float:
        has_budget = self.settings.templates == "efi"
        n_templates = self.settings.budget if has_budget else len(self.models["arcs"].templates)
        return CROSSING_THRESHOLD * self.settings.margin * n_templates

    @cached_property
    def arc_lengths(self) -> ArcLengths:
        return ArcLengths(self.facts.longest)

    def _allow_lengths(self, inputs: ParserFeatures, gold: Words) -> None:
        """Let arcs be as long as these are, as well as any that were allowed before."""
        assert gold.heads is not None
        longest = np.maximum(longest_arcs(inputs, gold.heads).ravel(), self.facts.longest or 0)
        self.update_facts(longest=longest.tolist())

    def prune(
        self, words: Words, fold_models: Sequence[LinearModel] = (), reopened: Sequence[int] = ()
    ) -> tuple[ParserFeatures, Candidates]:
        """The words' features, which now know the first pass's tree, and their likely heads.

        The `reopened` words get candidates even if the guides are sure of their heads.
        """
        trees = guide_trees(words)
        if (settled := self._settled(words, trees)) is not None:
            settled[list(reopened)] = False
        return self._prune(words, trees, settled, fold_models)

    def _settled(self, words: Words, trees: list[Ints]) -> Flags | None:
        if self.facts.sure_margin is None or not (margins := guide_margins(words, len(trees))):
            return None
        return find_settled(trees, margins, self.facts.sure_margin)

    def _prune(
        self,
        words: Words,
        trees: Sequence[Ints],
        settled: Flags | None,
        fold_models: Sequence[LinearModel] = (),
    ) -> tuple[ParserFeatures, Candidates]:
        inputs = ParserFeatures(words, self.grammar)
        for tree in trees:
            inputs.add_guide(tree)
        scorers = [model.scorer for model in fold_models or [self.models[FIRST_PASS]]]
        folds = sentence_folds(words) if fold_models else None
        reach = self.facts.reach * FIRST_PASS_SETTINGS.margin * max(len(scorers[0].templates), 1)
        *arcs, own_tree = prune(
            scorers, folds, inputs, self.arc_lengths, self.facts.n_heads, reach, settled
        )
        inputs.add_guide(own_tree)
        inputs.add_tree_attributes(trees[0] if trees else own_tree)
        return inputs, Candidates(words.bounds, *arcs)

    def _word_features(self, words: Words) -> list[str]:
        return [
            *window("pos", 0, -1, 1, -2, 2),
            *window("word", 0, -1, 1, -2, 2),
            *window("lower", 0, -1, 1),
            *window("shape", 0, -1, 1),
            *("suffix3", "prefix2", "prefix5", *TREE_ATTRIBUTES),
            *self.grammar.morph_features,
            *(window("tag", 0, -1, 1) if words.has("tag") else ()),
            *self.extra_columns,
        ]

    def _written_for_arcs(self) -> list[str]:
        """Those of the templates written by hand that name no third word."""
        written = self.settings.templates
        own = [t for t in written if not any(f.startswith("other") for f in parse_template(t))]
        if len(own) < len(written) and len(self.parts) == 1:
            raise EslError(f'Only second-order has an "other" word to name, not {self.algorithm}.')
        if written and not own:
            raise EslError('Arcs need a template too: write one that names no "other" word.')
        return own

    def _design_parts(self, words: Words, gold: Words) -> None:
        n_words = len(words)
        random = np.random.default_rng(self.settings.seed)
        sample = random.random(words.n_sentences) < MAX_INDUCTION_WORDS / n_words
        words, gold = words.select(sample), gold.select(sample)
        assert gold.heads is not None
        inputs, candidates = self.prune(words, self._fold_models)
        arcs, bounds, right = candidates.as_choices(gold.heads, candidates.heads >= 0)
        heads, deps = candidates.batch_heads[arcs], candidates.deps[arcs]
        parents = batch_heads(words, gold.heads)

        word_features = self._word_features(words)
        ends = [*in_role("head", word_features), *in_role("dep", word_features)]
        extras = ["direction", "distance", "rank", "gap", "between", "crossings", "inner_child"]
        extras += [f"guide:{number}" for number in range(self.n_guides + 1)]
        extras += ["guides"] if self.n_guides else []
        extras += self.grammar.between_features
        extras += ["agreement"] if self.grammar.inflections else []
        core = CORE_FEATURES + [name for name in OPTIONAL_CORE if name in word_features]
        third = in_role("other", core)
        third_extras = ["other_side", "other_distance", "other_agreement"]

        def choices(features: Sequence[str], others: Ints | None = None) -> Choices:
            rows = ArcRows(inputs, features).rows(heads, deps, others, candidates.standings[arcs])
            return Choices.among_rows(features, rows, bounds, right)

        settings = self.settings
        if not isinstance(settings.templates, str):
            settings = replace(settings, templates=self._written_for_arcs())
        first: list[Template] = self.induce("arcs", lambda: choices(ends + extras), settings)
        self.add_model("arcs", ends + extras, first, 1, n_words)

        among = [*in_role("head", core), *in_role("dep", core), *third, "direction", *third_extras]
        # Templates written by hand may name any feature; induced ones come from `among`.
        needed = ends + third + extras + third_extras
        if isinstance(settings.templates, str):
            needed = features_used(needed, [*first, tuple(among)])
        settings = replace(self.settings, budget=ceil(self.settings.budget * SECOND_SHARE))
        others = {
            "siblings": inner_siblings(parents, heads, deps),
            "grandparents": np.append(parents, [len(parents) + 1])[heads],
        }

        def induce(name: str) -> list[Template]:
            limits: dict[str, Any] = {
                "beside": first,
                "among": among,
                "needing": third + third_extras,
            }
            return self.induce(name, lambda: choices(needed, others[name]), settings, **limits)

        for name, found in zip(self.parts[1:], in_parallel(induce, self.parts[1:]), strict=True):
            self.add_model(name, needed, found, 1, n_words)


def inner_siblings(parents: Ints, heads: Ints, deps: Ints) -> Ints:
    """For each arc, its head's nearest dependent in the tree between the two, or else nobody."""
    n = len(parents)
    keys = np.sort(parents.astype(np.int64) * n + np.arange(n))
    wanted = heads.astype(np.int64) * n + deps
    before, after = np.searchsorted(keys, wanted) - 1, np.searchsorted(keys, wanted, "right")
    owners, words = np.divmod(keys[np.where(heads < deps, before, after).clip(0, n - 1)], n)
    between = (words > np.minimum(heads, deps)) & (words < np.maximum(heads, deps))
    return np.where((owners == heads) & between & (heads < n), words, n + 1).astype(np.int32)
