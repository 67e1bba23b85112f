"""Find mentions as the corpus defines them: first where one may start or end, then which spans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Floats, Ints, Values
from ..._util.parallel import in_parallel
from ...learn import ChoiceProblem, Choices, LinearModel, Problem, Settings
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ..layout import Layout, word_rows
from ..task import Task
from .features import SPAN_ROLES, edge_features, span_features
from .marks import Marks
from .spans import measure_spans, propose_spans, settle_clashes
from .text import Text, rounded

STARTS, ENDS = 1, 2  # The bits of a word's label.
EDGE_RECALL = 0.99  # The share of true starts, and of true ends, that are let through.
STRICTEST_EDGE = -80  # A level that passes however easy the corpus was.
N_FOLDS = 4
EPOCHS = 5
DROPOUT = 0.15
EDGE_SHARE, SPAN_SHARE = 0.2, 0.55  # Of the budget of templates.
# Scores are in hundredths of a first step for each template, and features see them in levels.
LEVEL = 20
LOWEST_LEVEL, HIGHEST_LEVEL = -400, 160
UNLIKELY = -150
NOUN_ALLOWANCE, VERB_ALLOWANCE = 40, -30
PRONOUN_REACH = 15  # In words, rounded down.
SPANS_AT_ONCE = 100_000  # Bounds the memory that a book takes.
ONLY_PUNCTUATION = 8  # Of the attribute "marks".


@dataclass(frozen=True)
class Detector:
    """A task's models "edges" and "spans". It finds spans, and values each by its score."""

    task: Task

    def train(self, text: Text, gold: Marks) -> Marks:
        """Train both models, and return what they find in words that they never saw."""
        task, words = self.task, text.words
        # Runs of whole sentences. Repeats stay apart, since their mentions depend on the document.
        folds = (words.firsts.astype(np.int64) * N_FOLDS // len(words)).astype(np.int32)
        choices = _edge_choices(text, gold, edge_features(words, task.user_features))
        edges = _edge_levels(self._train("edges", choices, folds, EDGE_SHARE))
        task.facts["least_edges"] = [
            min(int(np.quantile(levels[places], 1 - EDGE_RECALL, method="lower")), STRICTEST_EDGE)
            for levels, places in zip(edges, (gold.starts, gold.ends - 1), strict=True)
        ]
        spans = _Spans(text, edges, task.facts["least_edges"])
        choices = spans.choices(gold, span_features(words, task.user_features))
        return spans.settle(self._train("spans", choices, folds[spans.marks.starts], SPAN_SHARE))

    def find(self, text: Text) -> Marks:
        spans, model = self._spans(text), self.task.models["spans"]
        return spans.settle(spans.scores(model))

    def problems(self, text: Text, gold: Marks) -> list[Problem]:
        """For further training."""
        edges, spans = self.task.models["edges"], self.task.models["spans"]
        return [
            ChoiceProblem(edges.learner, _edge_choices(text, gold, edges.features)),
            ChoiceProblem(spans.learner, self._spans(text).choices(gold, spans.features)),
        ]

    def _spans(self, text: Text) -> "_Spans":
        model = self.task.models["edges"]
        edges = _edge_levels(_scores(model, _edge_rows(text, model.features)))
        return _Spans(text, edges, self.task.facts["least_edges"])

    def _train(self, name: str, choices: Choices, folds: Ints, share: float) -> Floats:
        """Train a model, and score each fold with a twin that never saw it."""
        task, n_labels = self.task, choices.n_labels
        budget = max(round(task.settings.budget * share), 1)
        # A list written by hand names the features of links.
        templates = task.settings.templates if isinstance(task.settings.templates, str) else "efi"
        settings = Settings(
            templates, budget, dropout=DROPOUT, epochs=EPOCHS, seed=task.settings.seed
        )
        found = task.induce(name, lambda: choices, settings)
        model = task.add_model(name, choices.features, found, n_labels, len(choices))
        model.settings = settings
        rows = choices.rows.take([choices.features.index(each) for each in model.features], axis=1)
        choices = replace(choices, features=model.features, rows=rows)
        scores = np.zeros((len(choices), n_labels), dtype=np.float32)
        can_hold_out = len(choices) >= FEWEST_TO_HOLD_OUT and folds.min() < folds.max()

        def run_fold(fold: int) -> None:
            held_out = folds == fold
            twin = LinearModel.blank(model.features, model.templates, n_labels, len(rows), settings)
            twin.fit(choices, ~held_out if can_hold_out else None)
            scores[held_out] = _scores(twin, rows[held_out])

        in_parallel(run_fold, range(N_FOLDS))
        model.fit(choices)
        return scores


class _Spans:
    """The spans between likely edges."""

    def __init__(self, text: Text, edges: Ints, least: Sequence[int]) -> None:
        self.text, self.edges = text, edges
        may_start, may_end = (edges >= np.array(least)[:, None]).view(np.uint8)
        starts, ends = propose_spans(
            text.sentences, may_start, may_end, text.parents, text.is_parsed
        )
        self.marks = Marks(starts, ends, np.zeros_like(starts))
        self.shapes = measure_spans(text, starts, ends)

    def choices(self, gold: Marks, features: Sequence[str]) -> Choices:
        layout, fillers, extras = self._parts(features)
        is_mention = (gold.values_at(self.marks) >= 0).astype(np.int32)
        return Choices.among_labels(features, layout.rows(fillers, extras), is_mention, 2)

    def scores(self, model: LinearModel) -> Floats:
        layout, fillers, extras = self._parts(model.features)
        scores = np.empty((len(fillers), 2), dtype=np.float32)
        for first in range(0, len(fillers), SPANS_AT_ONCE):
            some = slice(first, first + SPANS_AT_ONCE)
            rows = layout.rows(fillers[some], {name: each[some] for name, each in extras.items()})
            scores[some] = _scores(model, rows)
        return scores

    def settle(self, scores: Floats) -> Marks:
        """Those that no better one crosses, or shares a head with."""
        leads = scores[:, 1] - scores[:, 0]
        likely = leads > UNLIKELY
        marks, shapes, leads = self.marks.take(likely), self.shapes[likely], leads[likely]
        rivalries = np.arange(len(marks), dtype=np.int32)
        if self.text.is_parsed:
            # In Universal Dependencies, "A and B" and "A, the B" have the head of "A".
            is_list = self.text.words["dep"].lookup({"conj": 1, "appos": 1}, 0)
            rivalries = 2 * shapes["head"] + np.append(is_list, np.int32(0))[shapes["last_child"]]
        order = np.argsort(-leads, kind="stable").astype(np.int32)
        kept = settle_clashes(marks.starts, marks.ends, rivalries, order)
        return marks.with_values(np.floor(leads)).take(kept)

    def _parts(self, features: Sequence[str]) -> tuple[Layout, Ints, dict[str, NDArray[Any]]]:
        text, shapes, starts, ends = self.text, self.shapes, self.marks.starts, self.marks.ends
        levels = dict(zip(("starts", "ends"), self.edges.view(np.uint32), strict=True))
        layout = Layout(text.words, features, SPAN_ROLES, text.attributes | levels)
        known = {"first": starts, "last": ends - 1, "governor": text.parents[shapes["head"]]}
        fillers = np.stack([known[r] if r in known else shapes[r] for r in SPAN_ROLES], axis=1)
        extras = {"length": rounded(ends - starts), "text": shapes["text"]}
        extras |= {name: np.minimum(shapes[name], 3) for name in ("n_roots", "n_cut")}
        extras["text_before"], extras["text_after"] = text.repeats(shapes["text"], starts)
        extras["core_before"], extras["core_after"] = _core_repeats(text, shapes)
        extras["next_pronoun"], extras["pronoun_distance"] = text.next_pronouns(ends)
        for name, flags, first, last in (
            ("inner_starts", self.edges[0] >= 0, starts + 1, ends),
            ("inner_ends", self.edges[1] >= 0, starts, ends - 1),
            ("inner_marks", text.words.attribute("marks") == ONLY_PUNCTUATION, starts, ends),
        ):
            running = np.append(0, np.cumsum(flags))
            extras[name] = np.minimum(running[last] - running[first], 3)
        return layout, np.where(fillers < 0, np.int32(layout.nobody), fillers), extras


def allowances(text: Text, found: Marks) -> NDArray[Any]:
    """What to add to the scores of spans in choosing candidates, if singletons were not marked.

    Most noun phrases are then no mentions, so one that only a pronoun takes up scores like a verb.
    """
    pos = text.words["pos"].take(measure_spans(text, found.starts, found.ends)["head"])
    _, distances = text.next_pronouns(found.ends)
    is_wanted = (pos.equals("NOUN") | pos.equals("PROPN")) & (distances > 0)
    is_wanted &= distances <= PRONOUN_REACH
    return NOUN_ALLOWANCE * is_wanted + VERB_ALLOWANCE * (pos.equals("VERB") | pos.equals("AUX"))


def levels_of(scores: NDArray[Any]) -> Ints:
    return np.clip(scores // LEVEL * LEVEL, LOWEST_LEVEL, HIGHEST_LEVEL).astype(np.int32)


def _scores(model: LinearModel, rows: Values) -> Floats:
    return model.scorer.score(rows) * np.float32(100 / max(len(model.templates), 1))


def _core_repeats(text: Text, shapes: NDArray[Any]) -> tuple[Values, Values]:
    """Spans around one head share a core, and must not count as repeating each other."""
    keys = shapes["head"].astype(np.int64) << 32 | shapes["core"]
    distinct, places = np.unique(keys, return_inverse=True)
    before, after = text.repeats(distinct.astype(np.uint32), distinct >> 32)
    return before[places], after[places]


def _edge_choices(text: Text, gold: Marks, features: Sequence[str]) -> Choices:
    labels = np.zeros(len(text.words), dtype=np.int32)
    labels[gold.starts] |= STARTS
    labels[gold.ends - 1] |= ENDS
    return Choices.among_labels(features, _edge_rows(text, features), labels, 4)


def _edge_rows(text: Text, features: Sequence[str]) -> Values:
    parents = text.parents[:-1]
    offsets = np.where(parents < 0, 0, np.clip(parents - np.arange(len(parents)), -4, 4))
    return word_rows(text.words, features, text.attributes | {"parent": offsets.astype(np.uint32)})


def _edge_levels(scores: Floats) -> Ints:
    """For each word, the level of its starting a mention, and that of its ending one."""
    neither, starts, ends, both = scores.T
    starting = np.maximum(starts, both) - np.maximum(neither, ends)
    ending = np.maximum(ends, both) - np.maximum(neither, starts)
    return levels_of(np.array([starting, ending]))
