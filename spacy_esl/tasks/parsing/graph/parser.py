"""Graph-based parsing: score the parts of every likely tree, and decode the best."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any, TypeVar

import numpy as np

from ...._util.arrays import Ints
from ...._util.parallel import in_parallel
from ....errors import EslError
from ....learn import Choices, LinearModel, Problem, Settings, Template
from ....learn.templates import parse_template
from ...layout import in_role, window
from ...task import features_used
from ...words import Words
from ..features import TREE_ATTRIBUTES, Scene, batch_heads, between_features, morph_features
from ..labeller import Relations
from ..parser import Parser
from ..stacking import guide_trees, label_column
from .candidates import Candidates
from .first_pass import allow_lengths, first_pass, train_first_pass
from .search import TreeProblem, TreeSearch

CORE_FEATURES = ["pos", "word", "lower", "marker"]
OPTIONAL_CORE = ["morph", "tag", label_column(0)]
SECOND_SHARE = 0.25  # The budget for each kind of second-order part, as a share of the arcs'.
CROSSING_THRESHOLD = 0.3  # What a crossing arc must gain, as a share of the arcs' margin.
# How many heads a word keeps, and how many first-pass margins behind the best they may be.
PRUNING = {"n_heads": 8, "reach": 2.5}
GUIDED_PRUNING = {"n_heads": 4, "reach": 1.5}  # The guides' own arcs are always kept.
MAX_INDUCTION_WORDS = 130_000

Search = TypeVar("Search", bound=TreeSearch)


class GraphParser(Parser):
    """The option "algorithm" is one of `GRAPH_ALGORITHMS`."""

    kind = "graph-parser"
    defaults = Settings(budget=80, epochs=6)
    _first_pass_twins: Sequence[LinearModel] = ()  # Only while training, and never saved.

    @property
    def algorithm(self) -> str:
        return self.options["algorithm"]

    @property
    def parts(self) -> Sequence[str]:
        return ("arcs", "siblings", "grandparents")[: 3 if self.algorithm == "second-order" else 1]

    def design_trees(self, words: Words, gold: Words) -> None:
        self.facts |= GUIDED_PRUNING if self.guides else PRUNING
        self._first_pass_twins = train_first_pass(self, Scene(words, self.facts["grammar"]), gold)
        options = {"seed": self.settings.seed, "features": self.user_features}
        relations = self.add_subtask("relations", Relations(**options))
        in_parallel(lambda design: design(words, gold), [self._design_parts, relations.design])

    def extend_trees(self, words: Words, gold: Words) -> None:
        allow_lengths(self, Scene(words, self.facts["grammar"]), gold)
        self.subtasks["relations"].extend(words, gold)

    def tree_problems(self, words: Words, gold: Words) -> list[Problem]:
        assert gold.heads is not None
        scene, candidates = self.prune(words, self._first_pass_twins)
        learners = [self.models[name].learner for name in self.parts]
        rows = [scene.arc_rows(learner.features) for learner in learners]
        trees = TreeProblem(self.algorithm, learners, rows, candidates, self._threshold, gold.heads)
        return [trees, *self.subtasks["relations"].problems(words, gold)]

    def parse(self, words: Words) -> Words:
        heads = self.search(TreeSearch, *self.prune(words)).parse()
        return self.subtasks["relations"].predict(words.with_heads(heads))

    def search(self, kind: type[Search], scene: Scene, candidates: Candidates) -> Search:
        scorers = [self.models[name].scorer for name in self.parts]
        rows = [scene.arc_rows(scorer.features) for scorer in scorers]
        return kind(self.algorithm, scorers, rows, candidates, self._threshold)

    @property
    def _threshold(self) -> float:
        has_budget = self.settings.templates == "efi"
        n_templates = self.settings.budget if has_budget else len(self.models["arcs"].templates)
        return CROSSING_THRESHOLD * self.settings.margin * n_templates

    def prune(self, words: Words, twins: Sequence[LinearModel] = ()) -> tuple[Scene, Candidates]:
        scene = Scene(words, self.facts["grammar"])
        trees = guide_trees(words)
        for tree in trees:
            scene.add_guide(tree)
        candidates, own_tree = first_pass(self, scene, twins)
        scene.add_guide(own_tree)
        scene.add_tree_attributes([*trees, own_tree][0])
        return scene, candidates

    def _word_features(self, words: Words) -> list[str]:
        return [
            *window("pos", 0, -1, 1, -2, 2),
            *window("word", 0, -1, 1, -2, 2),
            *window("lower", 0, -1, 1),
            *window("shape", 0, -1, 1),
            *("suffix3", "prefix2", "prefix5", *TREE_ATTRIBUTES),
            *morph_features(self.facts["grammar"]),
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
        scene, candidates = self.prune(words, self._first_pass_twins)
        arcs, bounds, right = candidates.as_choices(gold.heads, candidates.heads >= 0)
        heads, deps = candidates.batch_heads[arcs], candidates.deps[arcs]
        parents = batch_heads(words, gold.heads)

        word_features = self._word_features(words)
        ends = [*in_role("head", word_features), *in_role("dep", word_features)]
        extras = ["direction", "distance", "rank", "gap", "between", "crossings", "inner_child"]
        extras += [f"guide:{number}" for number in range(len(self.guides) + 1)]
        extras += ["guides"] if self.guides else []
        extras += between_features(self.facts["grammar"])
        extras += ["agreement"] if self.facts["grammar"]["inflections"] else []
        core = CORE_FEATURES + [name for name in OPTIONAL_CORE if name in word_features]
        third = in_role("other", core)
        third_extras = ["other_side", "other_distance", "other_agreement"]

        def choices(features: Sequence[str], others: Ints | None = None) -> Choices:
            rows = scene.arc_rows(features).rows(heads, deps, others, candidates.standings[arcs])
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
            "grandparents": np.append(parents, len(parents) + 1)[heads],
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
