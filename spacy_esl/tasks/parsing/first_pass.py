"""A cheap first-order parser whose job is to rule out most heads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...arrays import Ints
from ...learn import Choices, LinearModel, Settings
from ...learn.table import E_
from ..layout import in_role, window
from ..task import Task, features_used
from ..words import Words
from .arcs import CLASS_LIMIT
from .candidates import Candidates
from .features import Scene, batch_heads, between_features
from .pruning import Spans, prune

SETTINGS = Settings(budget=int(E_("FPB", 16)), epochs=4, margin=E_("FPM", 0.5), dropout=0)
# No open-class words: a model that cannot learn its corpus by heart prunes it as it will new text.
WORD_FEATURES = [*window("pos", 0, -1, 1), *window("word", 0, -1, 1, -2)]
MAX_WORDS = 200_000  # More would not change so small a model.
LONGEST_ARC = 100
RIVALS_SHOWN = 6
OUTLIERS = E_("OUTL", 0.002)  # The share of each kind of arc that may be ruled out by its length.
MODEL = "first-pass"


def train_first_pass(task: Task, scene: Scene, gold: Words) -> None:
    """Give a parser its first-pass model, fully trained."""
    assert gold.heads is not None
    task.facts["longest"] = _longest_arcs(scene, gold.heads).ravel().tolist()
    random = np.random.default_rng(task.settings.seed)
    sample = random.random(gold.n_sentences) < MAX_WORDS / len(gold)
    scene, heads = (
        Scene(scene.words.select(sample), scene.grammar),
        gold.heads[gold.index_of(sample)],
    )
    first_arc, allowed = _spans(task, scene).arcs()
    candidates = Candidates(scene.words.bounds, first_arc, allowed, np.zeros_like(allowed))
    word_features = [*WORD_FEATURES, *(["morph"] if scene.grammar["inflections"] else [])]
    features = [
        *in_role("head", word_features),
        *in_role("dep", word_features),
        *("direction", "distance", *between_features(scene.grammar)),
    ]

    def choices(features: Sequence[str], n_rivals: int) -> Choices:
        shown = random.random(len(allowed)) * np.diff(first_arc)[candidates.deps] < n_rivals
        arcs, bounds, right = candidates.as_choices(heads, shown)
        rows = scene.arc_rows(features).rows(candidates.batch_heads[arcs], candidates.deps[arcs])
        return Choices.among_rows(features, rows, bounds, right)

    settings = SETTINGS.updated({"seed": task.settings.seed})
    templates = task.induce(MODEL, lambda: choices(features, RIVALS_SHOWN), settings)
    used = features_used(features, templates)
    model = LinearModel.blank(used, templates, 1, len(heads), settings)
    task.models[MODEL] = model.fit(choices(used, 2 * LONGEST_ARC))


def first_pass(task: Task, scene: Scene) -> tuple[Candidates, Ints]:
    """The likely heads of each word, and the first pass's own tree."""
    scorer = task.models[MODEL].scorer
    reach = task.facts["reach"] * SETTINGS.margin * len(scorer.templates)
    rows, spans = scene.arc_rows(scorer.features), _spans(task, scene)
    *arcs, tree = prune(scorer, rows, spans, task.facts["n_heads"], reach)
    return Candidates(scene.words.bounds, *arcs), tree


def _spans(task: Task, scene: Scene) -> Spans:
    longest = np.array(task.facts["longest"], dtype=np.int32).reshape(CLASS_LIMIT, 2, CLASS_LIMIT)
    return Spans(longest, scene.context, scene.words.bounds)


def _longest_arcs(scene: Scene, heads: Ints) -> Any:
    """How long an arc gets, for each class of dependent, direction and class of head."""
    deps = np.flatnonzero(heads > 0)
    parents = batch_heads(scene.words, heads)[deps]
    counts = np.zeros((CLASS_LIMIT, 2, CLASS_LIMIT, LONGEST_ARC + 1), dtype=np.int32)
    lengths = np.minimum(np.abs(deps - parents), LONGEST_ARC)
    sides = (parents < deps).astype(int)
    np.add.at(counts, (scene.classes[deps], sides, scene.classes[parents], lengths), 1)
    at_least = counts[..., ::-1].cumsum(axis=3)[..., ::-1]
    longest = (at_least[..., 1:] > OUTLIERS * at_least[..., :1]).sum(axis=3)
    return longest + 1 + longest // 8  # New text has longer ones.
