"""The one inducer: Entropy-Guided Feature Induction.

See Fernandes and Milidiú, "Entropy-Guided Feature Induction for Structure Learning".
"""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ..arrays import Ints, Values
from .choices import Choices
from .scorer import ARITY_LIMIT, TEMPLATE_LIMIT
from .settings import Settings
from .table import E_
from .templates import (
    Template,
    basic_templates,
    make_template,
    quadratic_templates,
    written_templates,
)
from .thinning import thin
from .tree import grow_tree

MAX_CHOICES = int(E_("MAXC", 120_000))  # Induction looks at no more, so that its time is bounded.
MAX_TREE_ROWS = 150_000
CHANCE = 0
SHARE = 0.4
CONF = 0
SHORTER = 0
N_TREES = int(E_("NTREES", 12))
DEPTH = int(E_("DEPTH", 5))
MIN_CASES = int(E_("MINC", 10))
COMMON_VALUES = 200
POOL_PER_TEMPLATE = int(E_("POOL", 6))
PRUNING_CONFIDENCE = 0.25


def find_templates(
    choices: Choices,
    settings: Settings,
    *,
    beside: Sequence[Template] = (),
    among: Collection[str] | None = None,
    needing: Collection[str] | None = None,
) -> list[Template]:
    """The templates that the settings ask for.

    A second kind of part is induced `beside` the templates of the first, which it should add
    to and not repeat. Its own are drawn from the features in `among`, and each has one of those
    in `needing`.
    """

    def fits(template: Template) -> bool:
        return needing is None or any(name in needing for name in template)

    if not isinstance(settings.templates, str):
        return list(filter(fits, written_templates(settings.templates, choices.features)))
    columns = [k for k, name in enumerate(choices.features) if among is None or name in among]
    features = [choices.features[column] for column in columns]
    if settings.templates == "basic":
        return list(filter(fits, basic_templates(features)))
    if settings.templates == "quadratic":
        return list(filter(fits, quadratic_templates(features)))

    random = np.random.default_rng(settings.seed)
    open_choices = np.flatnonzero(choices.n_options() > 1).astype(np.int32)
    choices = choices.take(_sample(open_choices, MAX_CHOICES, random))
    if settings.templates == "efi-plain":
        paths = plain_templates(choices.rows[:, columns], choices.classes(), features)
        return list(filter(fits, paths or basic_templates(features)))[:TEMPLATE_LIMIT]
    picks = _sample(np.arange(len(choices.rows), dtype=np.int32), MAX_TREE_ROWS, random)
    rows, classes = choices.rows[np.ix_(picks, columns)], choices.classes()[picks]
    ranked = filter(fits, _pool(rows, classes, features, random))
    pool = list(ranked)[: POOL_PER_TEMPLATE * settings.budget + len(features)]
    return thin(choices, pool, settings, beside)


def plain_templates(rows: Values, classes: Ints, features: Sequence[str]) -> list[Template]:
    """The paper's procedure: one pruned tree with C4.5's defaults, and every path from its root."""
    codes = _encode(rows, n_kept=len(rows))
    return list(_paths(codes, classes, features, 2, ARITY_LIMIT, PRUNING_CONFIDENCE))


def _pool(
    rows: Values, classes: Ints, features: Sequence[str], random: np.random.Generator
) -> list[Template]:
    """Single features, then the paths of several trees by their summed gain.

    One tree has its root feature in every path, so the others each see a random part of them.
    """
    codes = _encode(rows, COMMON_VALUES)
    varying = np.flatnonzero(codes.max(axis=1, initial=0))
    gains: Counter[Template] = Counter()
    for tree in range(N_TREES):
        share = SHARE
        shown = varying if tree == 0 else varying[random.random(len(varying)) < share]
        names = [features[column] for column in shown]
        gains.update(_paths(codes[shown], classes, names, MIN_CASES, DEPTH, CONF))
    if SHORTER:
        for template, gain in list(gains.items()):
            for name in template if len(template) > 2 else ():
                gains[tuple(each for each in template if each != name)] += SHORTER * gain
    singles = basic_templates([features[column] for column in varying] or features[:1])
    return list(dict.fromkeys(singles + [template for template, _ in gains.most_common()]))


def _paths(
    codes: Ints,
    classes: Ints,
    features: Sequence[str],
    min_cases: int,
    depth: int,
    confidence: float,
) -> Counter[Template]:
    """Each path from a tree's root, stripped of values, with the gain at its ends."""
    paths: list[Template] = []
    gains: Counter[Template] = Counter()
    nodes = grow_tree(codes, classes, min_cases=min_cases, max_depth=depth, confidence=confidence)
    for node in nodes:
        above = paths[node["parent"]] if node["parent"] >= 0 else ()
        paths.append(make_template([*above, features[node["feature"]]]))
        gains[paths[-1]] += round(max(node["gain"] - CHANCE * (node["n_branches"] - 1), 0))
    return gains


def _encode(rows: Values, n_kept: int) -> Ints:
    """Number each feature's values, commonest first, merging all but the first `n_kept`.

    A feature with a value for every word would otherwise win by splitting cases into ones.
    """
    codes = np.empty(rows.shape[::-1], dtype=np.int32)
    for column, values in enumerate(rows.T):
        _, numbers, counts = np.unique(values, return_inverse=True, return_counts=True)
        ranks = np.argsort(np.argsort(-counts, kind="stable"))
        codes[column] = np.minimum(ranks, n_kept)[numbers]
    return codes


def _sample(items: Ints, size: int, random: np.random.Generator) -> Ints:
    """At most `size` of the items, in their order."""
    return items if len(items) <= size else np.sort(random.permutation(items)[:size])
