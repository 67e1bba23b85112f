"""Find mentions as the corpus defines them: first where one may start or end, then which spans."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..._util.arrays import Flags, Floats, Ints, Values
from ...learn import ChoiceProblem, Choices, LinearModel, Problem, Settings
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ..layout import word_rows
from ..spans import SpanArray
from ..task import Task
from ..training import cross_fit
from .candidates import CandidateSpans, edge_bins
from .features import edge_features, span_features
from .span_features import SpanRows
from .text import CorefText

STARTS, ENDS = 1, 2  # The bits of a word's label.
EDGE_RECALL = 0.99  # The share of true starts, and of true ends, that are let through.
STRICTEST_EDGE = -80  # A score bin that passes however easy the corpus was.
# Candidates for each true mention. Without singletons, it is linking that shows what is a mention.
CANDIDATES, CANDIDATES_WITH_SINGLETONS = 1.8, 1.1
LEAST_SCORES = -100, -50  # The range of the least score that makes a candidate.
DETECTOR_FOLDS = 4
EPOCHS = 5
DROPOUT = 0.15
EDGE_SHARE, SPAN_SHARE = 0.3, 0.8  # Of the budget of templates.


def find_spans(models: Mapping[str, LinearModel], text: CorefText) -> SpanArray:
    """The spans that the models "edges" and "spans" find, each valued by its score."""
    candidates, model = _candidates(models["edges"], text), models["spans"]
    scores = SpanRows(candidates, model.features).scores(model.scorer)
    least = text.facts.least_score - text.facts.greatest_bonus
    return candidates.select(_per_template(model, scores), least)


def train_detector(task: Task, text: CorefText, gold: SpanArray) -> SpanArray:
    """The spans that fold models find in words that they never saw.

    The task gains the trained models "edges" and "spans", and the facts that are their thresholds.
    """
    words = text.words
    # Runs of whole sentences. Repeats stay apart, since their mentions depend on the document.
    folds = (words.firsts.astype(np.int64) * DETECTOR_FOLDS // len(words)).astype(np.int32)
    is_original = words.is_original.repeat(words.lengths)
    choices = _edge_choices(text, gold, edge_features(words, task.extra_features))
    edges = edge_bins(_train(task, "edges", choices, folds, is_original, EDGE_SHARE))
    least_edges = [
        min(int(np.quantile(bins[places], 1 - EDGE_RECALL, method="lower")), STRICTEST_EDGE)
        for bins, places in zip(edges, (gold.starts, gold.ends - 1), strict=True)
    ]
    candidates = CandidateSpans(text, edges, least_edges)
    choices = _span_choices(candidates, gold, span_features(words, task.extra_features))
    starts = candidates.spans.starts
    scores = _train(task, "spans", choices, folds[starts], is_original[starts], SPAN_SHARE)
    found = candidates.select(scores, LEAST_SCORES[0] - text.facts.greatest_bonus)
    least_score = _least_score(found, gold, text.facts.has_singletons)
    task.update_facts(least_edges=least_edges, least_score=least_score)
    return found


def detector_problems(
    models: Mapping[str, LinearModel], text: CorefText, gold: SpanArray
) -> list[Problem]:
    """What the two models can learn from more words."""
    edges, spans = models["edges"], models["spans"]
    return [
        ChoiceProblem(edges.learner, _edge_choices(text, gold, edges.features)),
        ChoiceProblem(spans.learner, _span_choices(_candidates(edges, text), gold, spans.features)),
    ]


def _least_score(found: SpanArray, gold: SpanArray, has_singletons: bool) -> int:
    """A score that lets enough candidates through, or fewer if those hold every true one."""
    ratio = CANDIDATES_WITH_SINGLETONS if has_singletons else CANDIDATES
    best = np.sort(found.values)[::-1][: round(ratio * len(gold))]
    least_true = found.values_at(gold, 0).min(initial=0)
    return int(np.clip(max(best.min(initial=0), least_true), *LEAST_SCORES))


def _candidates(model: LinearModel, text: CorefText) -> CandidateSpans:
    scores = _scores(model, word_rows(text.words, model.features, text.attributes))
    return CandidateSpans(text, edge_bins(scores), text.facts.least_edges)


def _train(
    task: Task, name: str, choices: Choices, folds: Ints, is_original: Flags, share: float
) -> Floats:
    """Add a trained model to the task. Returns jackknifed scores, float32[n_choices, n_labels]."""
    n_labels, budget = choices.n_labels, max(round(task.settings.budget * share), 1)
    # A list written by hand names the features of links.
    templates = task.settings.templates if isinstance(task.settings.templates, str) else "efi"
    settings = Settings(templates, budget, dropout=DROPOUT, epochs=EPOCHS, seed=task.settings.seed)
    originals = np.flatnonzero(is_original).astype(np.int32)
    found = task.induce(name, lambda: choices.take(originals), settings)
    model = task.add_model(name, choices.features, found, n_labels, len(choices))
    model.settings = settings
    rows = choices.rows.take([choices.features.index(each) for each in model.features], axis=1)
    choices = replace(choices, features=model.features, rows=rows)
    can_hold_out = len(choices) >= FEWEST_TO_HOLD_OUT and folds.min() < folds.max()

    def fit_on(kept: Flags) -> LinearModel:
        blank = LinearModel.blank(model.features, model.templates, n_labels, len(rows), settings)
        return blank.fit(choices, kept if can_hold_out else None)

    # Folds are runs, so their scores join up in order.
    by_fold = cross_fit(fit_on, lambda fitted, held_out: _scores(fitted, rows[held_out]), folds)
    model.fit(choices)
    return np.concatenate(by_fold)


def _edge_choices(text: CorefText, gold: SpanArray, features: Sequence[str]) -> Choices:
    labels = np.zeros(text.n_words, dtype=np.int32)
    labels[gold.starts] |= STARTS
    labels[gold.ends - 1] |= ENDS
    rows = word_rows(text.words, features, text.attributes)
    return Choices.among_labels(features, rows, labels, 4)


def _span_choices(candidates: CandidateSpans, gold: SpanArray, features: Sequence[str]) -> Choices:
    is_mention = (gold.values_at(candidates.spans) >= 0).astype(np.int32)
    return Choices.among_labels(features, SpanRows(candidates, features).rows(), is_mention, 2)


def _scores(model: LinearModel, rows: Values) -> Floats:
    return _per_template(model, model.scorer.score(rows))


def _per_template(model: LinearModel, scores: Floats) -> Floats:
    """The scores in hundredths of the initial learning rate for each template."""
    scores *= 100 / max(len(model.templates), 1)
    return scores
