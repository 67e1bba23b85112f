"""Fill a budget of templates, in rounds of forward selection and backward elimination.

Summed gain is a poor guide to a few good templates: one tree repeats its root feature in every
path, and says nothing of what the others have covered. So each round grows many small trees on
the hard examples of the model so far, adds the paths that help most on held-out choices, and drops
the templates that are then needed least.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from ..._util.interrupts import check_interrupt
from ..choices import Choices
from ..settings import Settings
from ..templates import Template, basic_templates
from .cross_validation import HardExamples, find_hard_examples
from .elimination import eliminate
from .paths import encode, tree_paths
from .residuals import Residuals

N_ROUNDS = 3
ADDED = 0.6  # Each round, as a share of the budget.
PROPOSALS = 16  # Each round, for each template in the budget.
FEATURES_PER_TREE = 6
SEEDED = 0.5  # The share of trees that see just a kept template's features and one more.
PATHS_PER_TREE = 4
DEPTH = 4  # A seeded tree may go one deeper.
MIN_CASES = 5
CHOICES_PER_TREE = 5000
COMMON_VALUES = 200
PRIOR = 8.0  # Curvature that a conjunction needs before its weight is half trusted.


def search_templates(
    choices: Choices,
    features: Sequence[str],
    settings: Settings,
    fixed: Sequence[Template],
    fits: Callable[[Template], bool],
) -> list[Template]:
    """Up to `settings.budget` templates over these features, to go with the `fixed` ones."""
    random = np.random.default_rng(settings.seed)
    kept = list(filter(fits, basic_templates(features)))
    for number in range(N_ROUNDS):
        hard = find_hard_examples(choices, [*fixed, *kept], settings)
        kept = eliminate(hard, settings.budget if number else max(settings.budget // 2, 1), fixed)
        proposals = _propose(choices, hard, features, kept, PROPOSALS * settings.budget, random)
        new = [t for t in proposals if fits(t) and t not in hard.templates]
        kept += _most_helpful(choices, hard, new, int(ADDED * settings.budget) + 1)
    for size in ((len(kept) + settings.budget) // 2, settings.budget):
        if len(kept) > size:
            kept = eliminate(find_hard_examples(choices, [*fixed, *kept], settings), size, fixed)
    return kept


def _propose(
    choices: Choices,
    hard: HardExamples,
    features: Sequence[str],
    kept: Sequence[Template],
    count: int,
    random: np.random.Generator,
) -> list[Template]:
    """The best paths of small trees, each also without any one of its features."""
    sample = hard.rows[random.permutation(len(hard.rows))[:CHOICES_PER_TREE], :2]
    rows = np.unique(sample[sample >= 0])
    columns = [choices.features.index(name) for name in features]
    codes = encode(choices.rows[rows][:, columns], COMMON_VALUES)
    classes = choices.classes()[rows]
    uses = Counter(name for template in kept for name in template)
    priors = np.array([1 + uses[name] for name in features]) / (len(features) + uses.total())
    proposals: dict[Template, None] = {}
    # A few hard examples give the same paths again and again, and would never reach `count`.
    for _ in range(min(count, len(hard.rows)) // 2):
        check_interrupt()
        size = min(FEATURES_PER_TREE, len(features))
        shown, depth = random.choice(len(features), size, replace=False, p=priors).tolist(), DEPTH
        if kept and random.random() < SEEDED:
            seed = [features.index(name) for name in kept[int(random.integers(len(kept)))]]
            shown, depth = list(dict.fromkeys(seed + shown))[: len(seed) + 1], DEPTH + 1
        names = [features[column] for column in shown]
        # Unpruned: held-out choices judge these paths, and better than a tree's own estimate.
        paths = tree_paths(codes[shown], classes, names, MIN_CASES, depth, confidence=0)
        for path, _ in paths.most_common(PATHS_PER_TREE):
            proposals[path] = None
            proposals |= dict.fromkeys(combinations(path, max(len(path) - 1, 1)))
        if len(proposals) >= count:
            break
    return list(proposals)


def _most_helpful(
    choices: Choices, hard: HardExamples, proposals: Sequence[Template], count: int
) -> list[Template]:
    """Up to `count` proposals, by greedy selection. Gains only fall, so few are rated twice."""
    values = np.ascontiguousarray(choices.rows[hard.rows.ravel()].T)
    labels = hard.labels.ravel().astype(np.uint32)
    residuals = Residuals(values, labels, hard.log_odds(), hard.blocks % 2, PRIOR)
    column_of = {name: column for column, name in enumerate(choices.features)}

    def rated(template: Template) -> tuple[float, Template, int]:
        check_interrupt()
        gain = residuals.gain([column_of[name] for name in template])
        return -round(gain, 2), template, len(taken)

    taken: list[Template] = []
    queue = sorted(map(rated, proposals))
    while queue and queue[0][0] < 0 and len(taken) < count:
        _, template, n_taken_then = heapq.heappop(queue)
        if n_taken_then < len(taken):
            heapq.heappush(queue, rated(template))
        else:
            residuals.accept([column_of[name] for name in template])
            taken.append(template)
    return taken
