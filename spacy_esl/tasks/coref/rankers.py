"""The models that rank a mention's arcs, one for each kind of anaphor.

See Denis and Baldridge, "Specialized Models and Ranking for Coreference Resolution".
"""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..._util.arrays import Flags, Floats, Ints
from ...learn import LinearModel, Problem, Settings, Template, shuffled_epoch
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ...learn.scorer import Scorer
from ..task import features_used
from ..training import cross_fit
from .beliefs import Beliefs
from .links import OF_PRONOUNS, Links, tree_of
from .pairs import Pairs
from .trees import link

# In the order of the mentions' field "ranker". The first is for nominals, and also for any kind of
# which the corpus has too few for a model of their own.
RANKERS = ("links", "pronoun-links", "name-links", "participant-links")
FALLBACK, PRONOUN_RANKER = RANKERS[0], RANKERS[OF_PRONOUNS]
LOOKUPS_PER_MENTION = 4  # Sizes the weight table.
N_FOLDS = 3
FOLD_EPOCHS = 3

Models = Mapping[str, LinearModel]
Templates = Mapping[str, Sequence[Template]]  # By ranker.


def scorers_of(models: Models) -> list[Scorer]:
    """One for each of `RANKERS`. They all read the same features."""
    return [models.get(name, models[FALLBACK]).scorer for name in RANKERS]


def trainable_rankers(links: Links) -> list[str]:
    """Those that have enough examples."""
    counts = np.bincount(links.records["ranker"], links.is_judged & links.is_original, len(RANKERS))
    names = [name for name, n in zip(RANKERS, counts, strict=True) if n >= FEWEST_TO_HOLD_OUT]
    return names if FALLBACK in names else [FALLBACK]


def anaphors_of(links: Links, names: Container[str]) -> dict[str, Flags]:
    """For each ranker among these names, its mentions as bool[n_mentions]."""
    numbers = np.array([k if name in names else 0 for k, name in enumerate(RANKERS)])
    own = numbers[links.records["ranker"]]
    return {name: own == k for k, name in enumerate(RANKERS) if name in names}


def blank_rankers(
    links: Links, features: Sequence[str], templates: Templates, settings: Settings
) -> dict[str, LinearModel]:
    used = features_used(features, [each for own in templates.values() for each in own])
    sizes = {name: int(own.sum()) for name, own in anaphors_of(links, templates).items()}
    return {
        name: LinearModel.blank(used, templates[name], 1, LOOKUPS_PER_MENTION * size, settings)
        for name, size in sizes.items()
    }


def ranking_problems(
    links: Links, models: Models, root_loss: float, chosen: Flags | bool = True
) -> list[Problem]:
    """What each ranker can learn from all the mentions, or from those in the mask `chosen`."""
    walk = links.walk(models[FALLBACK].features)
    return [
        links.problem(models[name], walk, root_loss, own & chosen)
        for name, own in anaphors_of(links, models).items()
    ]


class HeldOutTree(NamedTuple):
    """What fold models make of mentions that they never saw."""

    tree: Ints
    anchors: Ints
    signals: Floats
    scorers: list[Scorer]  # Those of one fold.


def jackknife_tree(
    links: Links,
    features: Sequence[str],
    templates: Templates,
    settings: Settings,
    root_loss: float,
) -> HeldOutTree:
    """The tree of fold models, or the true one if there are too few mentions to hold any out."""
    n = len(links.clusters)

    def fit_on(kept: Flags) -> list[Scorer]:
        models = blank_rankers(links, features, templates, settings)
        problems = ranking_problems(links, models, root_loss, kept)
        random = np.random.default_rng(settings.seed)
        for _ in range(FOLD_EPOCHS):
            shuffled_epoch(problems, random)
        return scorers_of(models)

    def link_fold(scorers: list[Scorer], held_out: Flags) -> HeldOutTree:
        beliefs = Beliefs(links.mentions)
        tree = link(scorers, Pairs(links.mentions, scorers[0].features), None, beliefs)
        anchors, signals = beliefs.evidence()
        return HeldOutTree(tree[held_out], anchors[held_out], signals[held_out], scorers)

    if n < FEWEST_TO_HOLD_OUT:
        tree = tree_of(links.clusters, links.mentions.documents)
        return HeldOutTree(tree, *Beliefs(links.mentions).evidence(), fit_on(np.ones(n, bool)))
    folds = (np.arange(n) * N_FOLDS // n).astype(np.int32)
    trees, anchors, signals, scorers = zip(*cross_fit(fit_on, link_fold, folds), strict=True)
    return HeldOutTree(
        np.concatenate(trees), np.concatenate(anchors), np.concatenate(signals), scorers[0]
    )
