"""The task of coreference."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..._util.arrays import Flags, Floats, Ints
from ...errors import EslError
from ...learn import Problem, Settings, Template
from ...learn.scorer import Scorer
from ...learn.templates import basic_templates
from ...metrics.coref import score_clusters
from ..documents import document_numbers
from ..spans import NO_SPANS, SpanArray
from ..task import Task, templates_within
from ..words import YES, Words
from .beliefs import Beliefs
from .calibration import fit_link_weights, rescale_link_weights, weight_matrix
from .candidates import likely_mentions
from .detector import detector_problems, find_spans, train_detector
from .facts import Facts, WordLists
from .features import link_features
from .links import Links, tree_of, true_clusters
from .mentions import Mentions
from .pairs import Pairs
from .partial import whole_sentences, without_partial
from .rankers import (
    FALLBACK,
    PRONOUN_RANKER,
    Templates,
    anaphors_of,
    blank_rankers,
    jackknife_tree,
    ranking_problems,
    scorers_of,
    trainable_rankers,
)
from .referents import ENTITY_COLUMN
from .relations import RELATIONS
from .text import CorefText
from .trees import UNDECIDED, clusters_of, link, linked
from .vocabulary import find_persons, find_pronouns, frequent_hashes

ROOT_LOSS = 1.5
# The `Facts` in which a new model differs from an early one before it has learned anything.
NEW_FACTS = {"name_bonus": 80, "noun_bonus": 70, "pronoun_reach": 22, "proposes_by_fit": True}
FIRST_PASS_SHARE = 0.6  # Of the budget of templates.
SINGLETON_SCORES = 0, -15, -30, -45  # Those tried as the least that makes a mention of one alone.
SINGLETON_SHARE = 0.05  # A corpus in which fewer clusters are singletons does not annotate them.


class Resolver(Task):
    """Fills the spans "clusters", valued by a cluster's number in its document, and "kinds".

    "kinds" has the same spans, valued by their places in `LABELS`. For the mentions that it links,
    "anchors" has the words back to the start of each one's anchor, and "percentages" its chance of
    being right. It reads the columns "document", "speaker" and "entity", and these:

    - The spans "mentions" replace the detector's where the column "has_mentions" says "yes".
    - The column "singletons" says whether to give mentions that are linked to nothing. Without
      it, they are given if the corpus had them.
    """

    kind = "coref"
    defaults = Settings(budget=80, epochs=8)
    fewest_epochs = 5  # A few dev documents are too noisy to show that the rankers have settled.
    facts_type = Facts
    facts: Facts
    writes = ("clusters",)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.root_loss = self.options.get("root_loss", ROOT_LOSS)
        if not isinstance(self.root_loss, int | float) or not 0 <= self.root_loss <= 100:
            raise EslError(f"root_loss must be from 0 to 100, not {self.root_loss!r}.")
        self._link_templates: Templates = {}  # From `jackknife_inputs`, for `design`.

    @property
    def extra_features(self) -> list[str]:
        own = [ENTITY_COLUMN] if self.facts.reads_entities else []
        return super().extra_features + own

    def predict(self, words: Words) -> Words:
        mentions = self._find_mentions(words)
        if len(mentions) < 2 or self.facts.link_weights is None:
            return self._annotated(words, mentions, self._link(mentions))
        beliefs = Beliefs(mentions)
        words = self._annotated(words, mentions, self._link(mentions, beliefs))
        starts, ends, distances, percentages = beliefs.links(self._weight_matrix)
        links = {"anchors": distances, "percentages": percentages}
        return words.with_spans({name: SpanArray(starts, ends, v) for name, v in links.items()})

    def text(self, words: Words) -> CorefText:
        """The words as this model sees them."""
        return CorefText(self.with_codes(words), self._word_lists)

    def resolve(self, words: Words) -> tuple[Mentions, Ints]:
        """The candidate mentions, and each one's antecedent or -1 as int32[n_mentions]."""
        mentions = self._find_mentions(words)
        return mentions, self._link(mentions)

    @property
    def scorers(self) -> list[Scorer]:
        """One for each kind of anaphor."""
        return scorers_of(self.models)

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
        documents = (clusters_by_document(without_partial(each)) for each in (gold, predicted))
        scores = score_clusters(*documents)
        return {"coref_conll_f": scores["coref_conll_f"]}

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """The words with the spans "candidates" and "history", from models that never saw them.

        Features of partial clusters are then learned from clusters with mistakes in them.
        """
        self.update_facts(**NEW_FACTS)
        found = self._detect(words, gold)
        mentions = self._mentions(self.text(words.without(["singletons"])), found)
        truth = true_clusters(mentions, clusters_in(gold))
        links, scores = self._first_pass(Links(mentions, truth, _unlinked(mentions)))
        features = self._link_features(mentions)
        self._link_templates = templates = {
            name: self._induce_ranker(name, links, features, scores, own)
            for name, own in anaphors_of(links, trainable_rankers(links)).items()
        }
        history, anchors, signals, _ = jackknife_tree(
            links, features, templates, self.settings, self.root_loss
        )
        self.update_facts(link_weights=fit_link_weights(links, anchors, signals))
        self._choose_singleton_score(mentions, history, gold)
        clusters = mentions.spans.with_values(clusters_of(mentions, history))
        return words.with_spans({"candidates": mentions.spans, "history": clusters})

    def design(self, words: Words, gold: Words) -> None:
        assert self._link_templates, "`jackknife_inputs` comes first."
        links = self.links(words, gold)
        features = self._link_features(links.mentions)
        self.models |= blank_rankers(links, features, self._link_templates, self.settings)

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        problems = ranking_problems(self.links(words, gold), self.models, self.root_loss)
        if "history" in words.spans or not whole_sentences(words).any():
            return problems
        text, truth = self.text(without_partial(words)), clusters_in(without_partial(gold))
        return problems + detector_problems(self.models, text, truth)

    def fit_thresholds(self, words: Words, gold: Words) -> bool:
        """Calibrate the probabilities of links, which changes no cluster."""
        mentions = self._find_mentions(words)
        if len(mentions) > 1:
            beliefs, truth = Beliefs(mentions), true_clusters(mentions, clusters_in(gold))
            links = Links(mentions, truth, self._link(mentions, beliefs))
            weights = rescale_link_weights(
                self.facts.link_weights or {}, links, *beliefs.evidence()
            )
            self.update_facts(link_weights=weights)
        return False

    def links(self, words: Words, gold: Words) -> Links:
        """The arcs that were jackknifed, or else those that the models meet in these words."""
        if "history" in words.spans:
            mentions = Mentions(self.text(words), words.spans["candidates"])
            tree = tree_of(words.spans["history"].values, mentions.documents)
        else:
            mentions, tree = self.resolve(words)
        return Links(mentions, true_clusters(mentions, clusters_in(gold)), tree)

    @cached_property
    def _word_lists(self) -> WordLists:
        return WordLists(self.facts)

    @cached_property
    def _weight_matrix(self) -> Floats:
        return weight_matrix(self.facts.link_weights or {})

    def _find_mentions(self, words: Words) -> Mentions:
        text = self.text(words)
        return self._mentions(text, find_spans(self.models, text))

    def _link(self, mentions: Mentions, beliefs: Beliefs | None = None) -> Ints:
        if len(mentions) < 2:
            return _unlinked(mentions)
        preset, scorers = None, self.scorers
        if "clusters" in (spans := mentions.text.words.spans):
            kept = spans["clusters"].values_at(mentions.spans)
            preset = np.where(kept < 0, np.int32(UNDECIDED), tree_of(kept, mentions.documents))
        return link(scorers, Pairs(mentions, scorers[0].features), preset, beliefs)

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
        spans = likely_mentions(text, found)
        if "mentions" in words.spans or "clusters" in words.spans:
            given = words.spans.get("mentions", NO_SPANS).union(clusters_in(words))
            given = given.with_values(np.maximum(found.values_at(given, 0), 0))
            spans = given.union(spans.take(~words["has_mentions"].equals(YES)[spans.starts]))
        return Mentions(text, spans)

    def _detect(self, words: Words, gold: Words) -> SpanArray:
        """Train the detector. Returns what it finds in each word without having seen it."""
        whole, gold = without_partial(words), without_partial(gold)
        truth = clusters_in(gold)
        self.update_facts(
            has_singletons=_has_singletons(gold), frequent_hashes=frequent_hashes(whole)
        )
        text = self.text(whole)
        pronouns = find_pronouns(text, truth)
        egos, callers = find_persons(text, truth, pronouns)
        self.update_facts(pronouns=pronouns, egos=egos, callers=callers)
        found, is_whole = train_detector(self, text, truth), whole_sentences(words)
        if is_whole.all():
            return found
        others = find_spans(self.models, self.text(words.select(~is_whole)))
        return _moved(found, words.index_of(is_whole)).union(
            _moved(others, words.index_of(~is_whole))
        )

    def _choose_singleton_score(self, mentions: Mentions, tree: Ints, gold: Words) -> None:
        def try_score(least: int) -> float:
            self.update_facts(least_singleton_score=least)
            return sum(self.score(self._annotated(gold, mentions, tree), gold).values())

        options = SINGLETON_SCORES if self.facts.has_singletons else SINGLETON_SCORES[:1]
        self.update_facts(least_singleton_score=max(options, key=try_score))

    def _link_features(self, mentions: Mentions) -> list[str]:
        with_clusters = self.options.get("clusters", True)
        return link_features(mentions.text.words, self.extra_features, with_clusters)

    def _first_pass(self, links: Links) -> tuple[Links, Floats]:
        """The links with a history from quick models that see only pairs, and its arcs' scores."""
        words = links.mentions.text.words
        features = link_features(words, self.extra_features, with_clusters=False)
        budget = max(round(self.settings.budget * FIRST_PASS_SHARE), 1)
        settings = replace(self.settings, budget=budget)
        if not isinstance(settings.templates, str):
            settings = replace(settings, templates="efi")
        found = self.induce(
            "first-pass",
            lambda: links.choices(features, links.rough_scores(settings.seed), ~links.is_partial),
            settings,
        )
        self.tree_summaries.pop("first-pass", None)
        templates = {FALLBACK: templates_within(features, found)}
        held_out = jackknife_tree(links, features, templates, settings, self.root_loss)
        links = replace(links, history=held_out.tree)
        return links, links.walk(held_out.scorers[0].features).scores(held_out.scorers)

    def _induce_ranker(
        self, name: str, links: Links, features: Sequence[str], scores: Floats, chosen: Flags
    ) -> list[Template]:
        """Much weak evidence decides a pronoun, so its ranker also keeps every relation alone."""
        fixed: Sequence[Template] = ()
        if name == PRONOUN_RANKER and self.settings.templates == "efi":
            fixed = basic_templates([each for each in features if each in RELATIONS])
        choices = partial(links.choices, features, scores, chosen)
        found = self.induce(name, choices, self.settings)
        return templates_within(features, list(dict.fromkeys([*found, *fixed])))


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


def _moved(spans: SpanArray, index: Ints) -> SpanArray:
    """Spans among some selected words, as spans among all. `index` has those words' places."""
    return SpanArray(index[spans.starts], index[spans.ends - 1] + 1, spans.values)


def _has_singletons(gold: Words) -> bool:
    sizes = [len(cluster) for document in clusters_by_document(gold) for cluster in document]
    return sizes.count(1) >= SINGLETON_SHARE * len(sizes)


def _unlinked(mentions: Mentions) -> Ints:
    return np.full(len(mentions), -1, dtype=np.int32)
