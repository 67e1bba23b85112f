"""The task of coreference."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._util.arrays import Flags, Floats, Ints
from ..._util.parallel import in_parallel
from ...errors import EslError
from ...learn import LinearModel, Problem, Settings, shuffled_epoch
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ...metrics.coref import score_clusters
from ..documents import document_numbers
from ..task import Task, features_used, templates_within
from ..words import Words
from .detector import Detector, allowances
from .features import link_features
from .links import Links, clusters_of, tree_of
from .marks import Marks
from .mentions import Mentions, find_pronouns
from .persons import find_persons
from .text import Text, frequent_words
from .trees import UNDECIDED, link

ROOT_LOSS = 1.5
N_FOLDS = 3
FIRST_PASS_EPOCHS = 3
FIRST_PASS_SHARE = 0.4  # Of the budget of templates.
LOOKUPS_PER_MENTION = 4  # Sizes the weight table.
# Candidates for each true mention. Without singletons, it is linking that shows what is a mention.
CANDIDATES, CANDIDATES_WITH_SINGLETONS = 1.8, 1.1
LEAST_SCORES = -100, -50  # The range of the least score that makes a candidate.
SINGLETON_SCORES = 0, -15, -30, -45  # Those tried as the least that makes a mention of one alone.
SINGLETON_SHARE = 0.05  # A corpus in which fewer clusters are singletons does not annotate them.


class Resolver(Task):
    """Fills the column "clusters" with `Marks`, valued by a cluster's number in its document.

    It also fills "kinds", and reads "document", "speaker" and the user's own "mentions".
    """

    kind = "coref"
    defaults = Settings(budget=120, epochs=8)
    writes = ("clusters",)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.root_loss = self.options.get("root_loss", ROOT_LOSS)
        if not 0 <= self.root_loss <= 100:
            raise EslError(f"root_loss must be from 0 to 100, not {self.root_loss!r}.")
        self.singletons: bool | None = None  # Whether to show them. By default, as the corpus did.
        self._first_scores: Floats | None = None

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """Add the mentions and clusters that models find in documents they never saw.

        Features of partial clusters are then learned from clusters with mistakes in them.
        """
        truth = Marks.from_column(gold["clusters"])
        sizes = np.bincount(
            clusters_of(tree_of(truth.values, document_numbers(gold)[truth.starts]))
        )
        self.facts["has_singletons"] = bool((sizes[sizes > 0] == 1).mean() >= SINGLETON_SHARE)
        self.facts["frequent"] = frequent_words(words)
        self.facts.setdefault("word_classes", {})
        text = Text(words, self.facts)
        self.facts["pronouns"] = find_pronouns(text, truth)
        self.facts |= find_persons(text, truth)
        found = Detector(self).train(text, truth)
        self.facts["least_score"] = self._least_score(found, truth)
        mentions = self._mentions(text, found)
        marks = mentions.marks
        history = self._first_pass(Links(mentions, truth.values_at(marks), _unlinked(marks)))
        self._choose_singleton_score(mentions, history, gold)
        columns = {"candidates": marks, "history": marks.with_values(clusters_of(history))}
        return words.with_columns({k: each.to_column(len(words)) for k, each in columns.items()})

    def design(self, words: Words, gold: Words) -> None:
        links, scores = self.links(words, gold), self._first_scores
        assert scores is not None, "`jackknife_inputs` comes first."
        features = link_features(
            links.mentions.text.words, self.user_features, self.options.get("clusters", True)
        )
        templates = self.induce("links", lambda: links.choices(features, scores), self.settings)
        self.add_model("links", features, templates, 1, LOOKUPS_PER_MENTION * len(links.clusters))
        self._first_scores = None

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        links = self.links(words, gold)
        problems = [links.problem(self.models["links"], self.root_loss)]
        if "history" in words.columns:
            return problems
        truth = Marks.from_column(gold["clusters"])
        return problems + Detector(self).problems(links.mentions.text, truth)

    def links(self, words: Words, gold: Words) -> Links:
        """The arcs that were rehearsed, or else those that the models meet in these words."""
        if "history" in words.columns:
            mentions = Mentions(Text(words, self.facts), Marks.from_column(words["candidates"]))
            tree = tree_of(Marks.from_column(words["history"]).values, mentions.documents)
        else:
            mentions, tree = self.resolve(words)
        return Links(mentions, Marks.from_column(gold["clusters"]).values_at(mentions.marks), tree)

    def resolve(self, words: Words) -> tuple[Mentions, Ints]:
        """The candidate mentions, and each one's antecedent or -1."""
        text, model = Text(words, self.facts), self.models["links"]
        mentions = self._mentions(text, Detector(self).find(text))
        kept = Marks.from_column(words["clusters"]).values_at(mentions.marks)
        preset = np.where(kept < 0, np.int32(UNDECIDED), tree_of(kept, mentions.documents))
        return mentions, link(model.scorer, mentions.pairs(model.features), preset)

    def predict(self, words: Words) -> Words:
        return self._annotated(words, *self.resolve(words))

    def _annotated(self, words: Words, mentions: Mentions, tree: Ints) -> Words:
        clusters, shown = clusters_of(tree), self.shown(mentions, tree)
        local = clusters - np.searchsorted(mentions.documents, mentions.documents)
        columns = {"clusters": local, "kinds": mentions.labels}
        return words.with_columns(
            {
                name: mentions.marks.with_values(values).take(shown).to_column(len(words))
                for name, values in columns.items()
            }
        )

    def shown(self, mentions: Mentions, tree: Ints) -> Flags:
        """Which candidates are mentions in the end."""
        clusters, marks = clusters_of(tree), mentions.marks
        shown = np.bincount(clusters)[clusters] > 1
        shown |= Marks.from_column(mentions.text.words["clusters"]).values_at(marks) >= 0
        if self.facts["has_singletons"] if self.singletons is None else self.singletons:
            shown |= marks.values >= self.facts["least_singleton_score"]
        return shown

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        scores = score_clusters(clusters_by_document(gold), clusters_by_document(predicted))
        return {"coref_conll_f": scores["coref_conll_f"]}

    def _mentions(self, text: Text, found: Marks) -> Mentions:
        """A document's own mentions replace those found, and its kept clusters add to them."""
        words = text.words
        given = Marks.from_column(words["mentions"]).union(Marks.from_column(words["clusters"]))
        given = given.with_values(np.maximum(found.values_at(given, 0), 0))
        is_open = ~words["mentions"].known()[found.starts]
        allowed = 0 if self.facts["has_singletons"] else allowances(text, found)
        is_likely = found.values + allowed >= self.facts["least_score"]
        return Mentions(text, given.union(found.take(is_open & is_likely)))

    def _least_score(self, found: Marks, truth: Marks) -> int:
        """Enough for so many candidates, unless fewer already hold every true one found."""
        ratio = CANDIDATES_WITH_SINGLETONS if self.facts["has_singletons"] else CANDIDATES
        best = np.sort(found.values)[::-1][: round(ratio * len(truth))]
        least_true = found.values_at(truth, 0).min(initial=0)
        return int(np.clip(max(best.min(initial=0), least_true), *LEAST_SCORES))

    def _choose_singleton_score(self, mentions: Mentions, tree: Ints, gold: Words) -> None:
        def try_score(least: int) -> float:
            self.facts["least_singleton_score"] = least
            return sum(self.score(self._annotated(gold, mentions, tree), gold).values())

        options = SINGLETON_SCORES if self.facts["has_singletons"] else SINGLETON_SCORES[:1]
        self.facts["least_singleton_score"] = max(options, key=try_score)

    def _first_pass(self, links: Links) -> Ints:
        """A tree for each fold from a quick model of pairs alone, trained on the others."""
        mentions, n = links.mentions, len(links.clusters)
        features = link_features(mentions.text.words, self.user_features, with_clusters=False)
        budget = max(round(self.settings.budget * FIRST_PASS_SHARE), 1)
        settings = replace(self.settings, budget=budget)
        if not isinstance(settings.templates, str):
            settings = replace(settings, templates="efi")
        templates = self.induce(
            "first-pass",
            lambda: links.choices(features, links.rough_scores(settings.seed)),
            settings,
        )
        self.tree_summaries.pop("first-pass", None)
        features = features_used(features, templates_within(features, templates))
        folds = np.arange(n) * N_FOLDS // max(n, 1)
        history = _unlinked(mentions.marks)

        def run_fold(fold: int) -> LinearModel:
            held_out = folds == fold
            model = LinearModel.blank(features, templates, 1, LOOKUPS_PER_MENTION * n, settings)
            problem = links.problem(model, self.root_loss, ~held_out | (n < FEWEST_TO_HOLD_OUT))
            random = np.random.default_rng(settings.seed)
            for _ in range(FIRST_PASS_EPOCHS):
                shuffled_epoch([problem], random)
            model.finish()
            tree = link(model.scorer, mentions.pairs(features), np.full_like(history, UNDECIDED))
            history[held_out] = tree[held_out]
            return model

        model = in_parallel(run_fold, range(N_FOLDS))[0]
        self._first_scores = replace(links, history=history).walk(features).scores(model.scorer)
        return history


def clusters_by_document(words: Words) -> list[list[list[tuple[int, int]]]]:
    marks, documents = Marks.from_column(words["clusters"]), document_numbers(words)
    clusters: list[dict[int, list[tuple[int, int]]]] = [{} for _ in range(documents[-1] + 1)]
    columns = (documents[marks.starts], marks.values, marks.starts, marks.ends)
    for document, cluster, start, end in zip(*(each.tolist() for each in columns), strict=True):
        clusters[document].setdefault(cluster, []).append((start, end))
    return [list(each.values()) for each in clusters]


def _unlinked(marks: Marks) -> Ints:
    return np.full(len(marks), -1, dtype=np.int32)
