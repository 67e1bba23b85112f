"""The task of coreference."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..._util.arrays import Flags, Floats, Ints
from ...errors import EslError
from ...learn import LinearModel, Problem, Settings, shuffled_epoch
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ...metrics.coref import score_clusters
from ..documents import document_numbers
from ..spans import NO_SPANS, SpanArray
from ..task import Task, features_used, templates_within
from ..training import cross_fit
from ..words import YES, Words
from .candidates import likely_mentions
from .detector import detector_problems, find_spans, train_detector
from .facts import Facts, WordLists
from .features import link_features
from .links import Links, tree_of
from .mentions import Mentions
from .pairs import Pairs
from .text import CorefText
from .trees import UNDECIDED, clusters_of, link, linked
from .vocabulary import find_persons, find_pronouns, frequent_hashes

ROOT_LOSS = 1.5
FIRST_PASS_FOLDS = 3
FIRST_PASS_EPOCHS = 3
FIRST_PASS_SHARE = 0.4  # Of the budget of templates.
LOOKUPS_PER_MENTION = 4  # Sizes the weight table.
SINGLETON_SCORES = 0, -15, -30, -45  # Those tried as the least that makes a mention of one alone.
SINGLETON_SHARE = 0.05  # A corpus in which fewer clusters are singletons does not annotate them.


class Resolver(Task):
    """Fills the spans "clusters", valued by a cluster's number in its document, and "kinds".

    "kinds" has the same spans, valued by their places in `LABELS`. It reads the columns "document"
    and "speaker", and these:

    - The spans "mentions" replace the detector's where the column "has_mentions" says "yes".
    - The column "singletons" says whether to give mentions that are linked to nothing. Without
      it, they are given if the corpus had them.
    """

    kind = "coref"
    defaults = Settings(budget=120, epochs=8)
    facts_type = Facts
    facts: Facts
    writes = ("clusters",)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.root_loss = self.options.get("root_loss", ROOT_LOSS)
        if not isinstance(self.root_loss, int | float) or not 0 <= self.root_loss <= 100:
            raise EslError(f"root_loss must be from 0 to 100, not {self.root_loss!r}.")
        self._first_scores: Floats | None = None

    def predict(self, words: Words) -> Words:
        return self._annotated(words, *self.resolve(words))

    def text(self, words: Words) -> CorefText:
        """The words as this model sees them."""
        return CorefText(self.with_codes(words), self._word_lists)

    def resolve(self, words: Words) -> tuple[Mentions, Ints]:
        """The candidate mentions, and each one's antecedent or -1 as int32[n_mentions]."""
        text = self.text(words)
        mentions = self._mentions(text, find_spans(self.models, text))
        if len(mentions) < 2:
            return mentions, _unlinked(mentions)
        preset = None
        if "clusters" in words.spans:
            kept = words.spans["clusters"].values_at(mentions.spans)
            preset = np.where(kept < 0, np.int32(UNDECIDED), tree_of(kept, mentions.documents))
        scorer = self.models["links"].scorer
        return mentions, link(scorer, Pairs(mentions, scorer.features), preset)

    def shown(self, mentions: Mentions, tree: Ints) -> Flags:
        """bool[n_mentions]: which candidates are mentions in the end."""
        words, spans, shown = mentions.text.words, mentions.spans, linked(tree)
        if "clusters" in words.spans:
            shown |= words.spans["clusters"].values_at(spans) >= 0
        if "singletons" in words.columns:
            may_be_alone = words["singletons"].equals(YES)[spans.starts]
            shown |= may_be_alone & (spans.values >= self.facts.least_singleton_score)
        elif self.facts.has_singletons:
            shown |= spans.values >= self.facts.least_singleton_score
        return shown

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        scores = score_clusters(clusters_by_document(gold), clusters_by_document(predicted))
        return {"coref_conll_f": scores["coref_conll_f"]}

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """The words with the spans "candidates" and "history", from models that never saw them.

        Features of partial clusters are then learned from clusters with mistakes in them.
        """
        truth = clusters_in(gold)
        self.update_facts(
            has_singletons=_has_singletons(gold), frequent_hashes=frequent_hashes(words)
        )
        text = self.text(words)
        pronouns = find_pronouns(text, truth)
        egos, callers = find_persons(text, truth, pronouns)
        self.update_facts(pronouns=pronouns, egos=egos, callers=callers)
        found = train_detector(self, text, truth)
        mentions = self._mentions(self.text(words.without(["singletons"])), found)
        spans = mentions.spans
        history = self._first_pass(Links(mentions, truth.values_at(spans), _unlinked(mentions)))
        self._choose_singleton_score(mentions, history, gold)
        clusters = spans.with_values(clusters_of(mentions, history))
        return words.with_spans({"candidates": spans, "history": clusters})

    def design(self, words: Words, gold: Words) -> None:
        links, scores = self.links(words, gold), self._first_scores
        assert scores is not None, "`jackknife_inputs` comes first."
        features = link_features(
            links.mentions.text.words, self.extra_features, self.options.get("clusters", True)
        )
        templates = self.induce("links", lambda: links.choices(features, scores), self.settings)
        self.add_model("links", features, templates, 1, LOOKUPS_PER_MENTION * len(links.clusters))
        self._first_scores = None

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        links = self.links(words, gold)
        problems = [links.problem(self.models["links"], self.root_loss)]
        if "history" in words.spans:
            return problems
        return problems + detector_problems(self.models, links.mentions.text, clusters_in(gold))

    def links(self, words: Words, gold: Words) -> Links:
        """The arcs that were jackknifed, or else those that the models meet in these words."""
        if "history" in words.spans:
            mentions = Mentions(self.text(words), words.spans["candidates"])
            tree = tree_of(words.spans["history"].values, mentions.documents)
        else:
            mentions, tree = self.resolve(words)
        return Links(mentions, clusters_in(gold).values_at(mentions.spans), tree)

    @cached_property
    def _word_lists(self) -> WordLists:
        return WordLists(self.facts)

    def _annotated(self, words: Words, mentions: Mentions, tree: Ints) -> Words:
        (shown,) = self.shown(mentions, tree).nonzero()
        if not len(shown):
            return words.with_spans({"clusters": NO_SPANS, "kinds": NO_SPANS})
        starts, ends = mentions.spans.starts[shown], mentions.spans.ends[shown]
        clusters = SpanArray(starts, ends, clusters_of(mentions, tree)[shown])
        kinds = SpanArray(starts, ends, mentions.labels[shown])
        return words.with_spans({"clusters": clusters, "kinds": kinds})

    def _mentions(self, text: CorefText, found: SpanArray) -> Mentions:
        """A document's own mentions replace those found, and its kept clusters add to them."""
        words = text.words
        spans = likely_mentions(text, found, self.facts.least_score, self.facts.has_singletons)
        if "mentions" in words.spans or "clusters" in words.spans:
            given = words.spans.get("mentions", NO_SPANS).union(clusters_in(words))
            given = given.with_values(np.maximum(found.values_at(given, 0), 0))
            spans = given.union(spans.take(~words["has_mentions"].equals(YES)[spans.starts]))
        return Mentions(text, spans)

    def _choose_singleton_score(self, mentions: Mentions, tree: Ints, gold: Words) -> None:
        def try_score(least: int) -> float:
            self.update_facts(least_singleton_score=least)
            return sum(self.score(self._annotated(gold, mentions, tree), gold).values())

        options = SINGLETON_SCORES if self.facts.has_singletons else SINGLETON_SCORES[:1]
        self.update_facts(least_singleton_score=max(options, key=try_score))

    def _first_pass(self, links: Links) -> Ints:
        """int32[n_mentions]: a tree from quick fold models that see only pairs of mentions."""
        mentions, n = links.mentions, len(links.clusters)
        features = link_features(mentions.text.words, self.extra_features, with_clusters=False)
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

        def fit_on(kept: Flags) -> LinearModel:
            model = LinearModel.blank(features, templates, 1, LOOKUPS_PER_MENTION * n, settings)
            problem = links.problem(model, self.root_loss, None if n < FEWEST_TO_HOLD_OUT else kept)
            random = np.random.default_rng(settings.seed)
            for _ in range(FIRST_PASS_EPOCHS):
                shuffled_epoch([problem], random)
            model.finish()
            return model

        def link_fold(model: LinearModel, held_out: Flags) -> tuple[LinearModel, Ints]:
            return model, link(model.scorer, Pairs(mentions, features))[held_out]

        folds = (np.arange(n) * FIRST_PASS_FOLDS // max(n, 1)).astype(np.int32)
        models, trees = zip(*cross_fit(fit_on, link_fold, folds), strict=True)
        history = np.concatenate(trees)
        self._first_scores = replace(links, history=history).walk(features).scores(models[0].scorer)
        return history


def clusters_in(words: Words) -> SpanArray:
    """The words' mentions, valued by their clusters. Words without any have none."""
    return words.spans.get("clusters", NO_SPANS)


def clusters_by_document(words: Words) -> list[list[list[tuple[int, int]]]]:
    """Each document's clusters, as lists of their mentions' starts and ends."""
    spans, documents = clusters_in(words), document_numbers(words)
    clusters: list[dict[int, list[tuple[int, int]]]] = [{} for _ in range(documents[-1] + 1)]
    columns = (documents[spans.starts], spans.values, spans.starts, spans.ends)
    for document, cluster, start, end in zip(*(each.tolist() for each in columns), strict=True):
        clusters[document].setdefault(cluster, []).append((start, end))
    return [list(each.values()) for each in clusters]


def _has_singletons(gold: Words) -> bool:
    sizes = [len(cluster) for document in clusters_by_document(gold) for cluster in document]
    return sizes.count(1) >= SINGLETON_SHARE * len(sizes)


def _unlinked(mentions: Mentions) -> Ints:
    return np.full(len(mentions), -1, dtype=np.int32)
