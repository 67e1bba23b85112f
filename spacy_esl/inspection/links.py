"""A mention's antecedent, against the best that would put it in another cluster."""

from typing import ClassVar, NamedTuple

import numpy as np

from .._util.arrays import Doubles, Flags, Ints
from ..errors import EslError
from ..learn.calibration import Evidence
from ..tasks.coref.detector import ENDS, STARTS
from ..tasks.coref.mentions import LABELS, Mentions
from ..tasks.coref.pairs import Pairs
from ..tasks.coref.resolver import Resolver, clusters_in
from ..tasks.coref.trees import Walk, clusters_of
from ..tasks.spans import SpanArray
from ..tasks.words import Words
from .comparison import Answer, Comparison, Part, compare
from .formatting import FeatureFormatter
from .inspector import Decisions, Inspector
from .link_formatters import link_formatter
from .ranking import NothingToExplainError, Ranking, name_span, smallest_around, span_probabilities

NO_ANTECEDENT = Answer("none")


class ChosenLinks(NamedTuple):
    anaphors: SpanArray
    antecedents: tuple[Ints, Ints]  # Their starts and ends.


class LinkInspector(Inspector):
    confidence = "link_confidence"
    questions = ("antecedent",)
    tree_answers: ClassVar = {
        "label 0": "no edge",
        f"label {STARTS}": "starts a mention",
        f"label {ENDS}": "ends a mention",
        f"label {STARTS | ENDS}": "starts and ends one",
    }
    task: Resolver

    def decisions(self, words: Words, predicted: Words) -> Decisions:
        mentions, tree, walk, ranking = self._rank(words)
        spans, kinds = mentions.spans, mentions.to_array()["kind"].astype(np.int32)
        is_own = (tree >= 0) & (clusters_in(words).values_at(spans) < 0)
        over_none = ranking.scores[ranking.chosen] - ranking.scores[walk.bounds[:-1]]
        signals = [
            ranking.margins,
            over_none,
            spans.values,
            spans.values[tree],
            ranking.margins[tree],
        ]
        names = [f"{anaphor} after {antecedent}" for anaphor in LABELS for antecedent in LABELS]
        evidence = Evidence(
            [each.astype(float) for each in signals], names, kinds * len(LABELS) + kinds[tree]
        )
        antecedents = spans.starts[tree[is_own]], spans.ends[tree[is_own]]
        return Decisions(ChosenLinks(spans.take(is_own), antecedents), evidence.take(is_own))

    def mark(self, predicted: Words, gold: Words, places: ChosenLinks) -> tuple[Flags, Flags]:
        truth, (starts, ends) = clusters_in(gold), places.antecedents
        ours, theirs = (
            truth.values_at(places.anaphors),
            truth.values_at(SpanArray(starts, ends, starts)),
        )
        return np.full(len(ours), len(truth) > 0), (ours >= 0) & (ours == theirs)

    def record(self, predicted: Words, places: ChosenLinks, probabilities: Doubles) -> Words:
        spans = span_probabilities(places.anaphors.starts, places.anaphors.ends, probabilities)
        return predicted.with_spans({self.confidence: spans})

    def formatter(self, words: Words) -> FeatureFormatter:
        return link_formatter(Mentions(self.task.text(words), words.spans["candidates"]))

    def explain(
        self, words: Words, question: str, about: range, against: range | None
    ) -> Comparison:
        mentions, tree, walk, ranking = self._rank(words)
        spans, shown = mentions.spans, self.task.shown(mentions, tree)
        # A candidate that was left out can be asked about too, by its exact words.
        shown |= (spans.starts == about.start) & (spans.ends == about.stop)
        found = smallest_around(spans.starts[shown], spans.ends[shown], about)
        if found is None:
            raise NothingToExplainError(f"{name_span(words, about)} is in no mention.")
        anaphor, antecedents = int(np.flatnonzero(shown)[found]), walk.antecedents

        def answer(mention: int) -> Answer:
            span = range(spans.starts[mention], spans.ends[mention])
            return Answer(name_span(words, span), span) if mention >= 0 else NO_ANTECEDENT

        subject, choice, chosen = answer(anaphor), answer(tree[anaphor]), ranking.chosen[anaphor]
        competitor = ranking.runner_up(anaphor)
        if against is not None:
            first = int(walk.bounds[anaphor])  # Its first arc is to none, and stands for itself.
            offered = np.append([anaphor], antecedents[first + 1 : walk.bounds[anaphor + 1]])
            found = smallest_around(spans.starts[offered], spans.ends[offered], against)
            if found is None or first + found == chosen:
                fault = "was no candidate" if found is None else "is the choice, and no competitor"
                raise EslError(f"As an antecedent, {name_span(words, against)} {fault}.")
            competitor = first + found
        if competitor is None:
            return Comparison(choice, note="There was no other candidate.", subject=subject)
        scorer = self.task.scorers[mentions.to_array()["ranker"][anaphor]]
        runner_up = answer(antecedents[competitor])
        rows = walk.rows(np.array([chosen, competitor], dtype=np.int32))
        ours, theirs = [Part(choice.name, scorer, rows[0])], [Part(runner_up.name, scorer, rows[1])]
        reasons = compare(ours, theirs, link_formatter(mentions))
        return Comparison(choice, runner_up, reasons, subject=subject)

    def _rank(self, words: Words) -> tuple[Mentions, Ints, Walk, Ranking]:
        mentions, tree = self.task.resolve(words)
        scorers = self.task.scorers
        walk = Walk(Pairs(mentions, scorers[0].features), tree)
        bounds, antecedents = walk.bounds, walk.antecedents
        # A preset antecedent may be no candidate. The first arc then stands in.
        arcs = np.arange(len(antecedents), dtype=np.int32)
        anaphors = np.arange(len(tree)).repeat(np.diff(bounds))
        chosen, is_chosen = bounds[:-1].copy(), antecedents == tree[anaphors]
        chosen[anaphors[is_chosen]] = arcs[is_chosen]
        clusters = np.append(clusters_of(mentions, tree), np.int32(-1))[antecedents]
        return mentions, tree, walk, Ranking(walk.scores(scorers), bounds, chosen, clusters)
