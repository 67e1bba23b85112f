"""A cheap first-order parser whose job is to rule out most heads."""

from collections.abc import Sequence

import numpy as np

from ...._util.arrays import Ints, Values
from ...._util.parallel import in_parallel
from ....learn import Choices, LinearModel, Settings
from ...layout import in_role, window
from ...task import Task, features_used, templates_within
from ...words import Words
from ..arcs import CLASS_LIMIT
from ..features import Scene, batch_heads, between_features
from .candidates import Candidates
from .pruning import Spans, prune

SETTINGS = Settings(budget=16, epochs=4, margin=0.5, dropout=0)
WORD_FEATURES = [*window("pos", 0, -1, 1), *window("word", 0, -1, 1, -2)]
MAX_WORDS = 200_000  # More would not change so small a model.
LONGEST_ARC = 100
RIVALS_SHOWN = 6
OUTLIERS = 0.002  # The share of each kind of arc that may be ruled out by its length.
N_FOLDS = 4
FEWEST_SENTENCES = 50  # Different ones. With fewer, a twin knows nothing of its fold.
MODEL = "first-pass"


def train_first_pass(task: Task, scene: Scene, gold: Words) -> list[LinearModel]:
    """Give a parser its first-pass model, fully trained.

    Returns a twin for each fold that was trained without it. With those, the second pass learns
    from the kind of candidates that new text will have.
    """
    assert gold.heads is not None
    allow_lengths(task, scene, gold)
    random = np.random.default_rng(task.settings.seed)
    sample = random.random(gold.n_sentences) < MAX_WORDS / len(gold)
    scene = Scene(scene.words.select(sample), scene.grammar)
    heads = gold.heads[gold.index_of(sample)]
    first_arc, allowed = allowed_spans(task, scene).arcs()
    candidates = Candidates(scene.words.bounds, first_arc, allowed, np.zeros_like(allowed))
    word_features = [*WORD_FEATURES, *(["morph"] if scene.grammar["inflections"] else [])]
    features = [
        *in_role("head", word_features),
        *in_role("dep", word_features),
        *("direction", "distance", *between_features(scene.grammar)),
    ]

    def choices(features: Sequence[str], n_rivals: int) -> tuple[Choices, Ints]:
        """Each word's gold head against about so many others, and which words those are."""
        shown = random.random(len(allowed)) * np.diff(first_arc)[candidates.deps] < n_rivals
        arcs, bounds, right = candidates.as_choices(heads, shown)
        rows = scene.arc_rows(features).rows(candidates.batch_heads[arcs], candidates.deps[arcs])
        return Choices.among_rows(features, rows, bounds, right), candidates.deps[arcs[right]]

    settings = SETTINGS.updated({"seed": task.settings.seed})
    templates = task.induce(MODEL, lambda: choices(features, RIVALS_SHOWN)[0], settings)
    templates = templates_within(features, templates)
    used = features_used(features, templates)
    lessons, words = choices(used, 2 * LONGEST_ARC)
    folds = np.repeat(_folds(scene.words), scene.words.lengths)[words]

    def fit_without(fold: int) -> LinearModel:
        model = LinearModel.blank(used, templates, 1, len(heads), settings)
        return model.fit(lessons, folds != fold)

    n_twins = N_FOLDS if len(np.unique(_hashes(scene.words))) >= FEWEST_SENTENCES else 0
    task.models[MODEL], *twins = in_parallel(fit_without, range(-1, n_twins))
    return twins


def first_pass(
    task: Task, scene: Scene, twins: Sequence[LinearModel] = ()
) -> tuple[Candidates, Ints]:
    """The likely heads of each word, and the first pass's own tree."""
    scorers = [model.scorer for model in twins or [task.models[MODEL]]]
    scorer_ids = _folds(scene.words) if twins else np.zeros_like(scene.words.lengths)
    reach = task.facts["reach"] * SETTINGS.margin * max(len(scorers[0].templates), 1)
    rows, spans = scene.arc_rows(scorers[0].features), allowed_spans(task, scene)
    *arcs, tree = prune(scorers, scorer_ids, rows, spans, task.facts["n_heads"], reach)
    return Candidates(scene.words.bounds, *arcs), tree


def _folds(words: Words) -> Ints:
    """By a sentence's words, so that it has the same fold in any batch."""
    return (_hashes(words) % N_FOLDS).astype(np.int32)


def _hashes(words: Words) -> Values:
    return np.add.reduceat(words.attribute("form"), words.bounds[:-1], dtype=np.uint32)


def allow_lengths(task: Task, scene: Scene, gold: Words) -> None:
    """Let arcs be as long as these are, as well as any that were allowed before."""
    assert gold.heads is not None
    longest = _longest_arcs(scene, gold.heads).ravel()
    task.facts["longest"] = np.maximum(longest, task.facts.get("longest", 0)).tolist()


def allowed_spans(task: Task, scene: Scene) -> Spans:
    longest = np.array(task.facts["longest"], dtype=np.int32).reshape(CLASS_LIMIT, 2, CLASS_LIMIT)
    return Spans(longest, scene.context, scene.words.bounds)


def _longest_arcs(scene: Scene, heads: Ints) -> Ints:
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
