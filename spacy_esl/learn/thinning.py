"""Cut a pool of templates down to a budget, by what each does for held-out choices.

Each round trains on most of the choices and asks of the rest how much the softmax loss would
rise without each template, if the others could be rescaled to make up for it. That is Hassibi
and Stork's "Optimal Brain Surgeon", applied to whole templates: of two that say the same, one
goes cheaply and the other then stays.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats
from .choices import Choices
from .choosing import find_rivals
from .model import LinearModel
from .scorer import Scorer
from .settings import Settings
from .table import E_
from .templates import Template

KEPT_PER_ROUND = E_("KEPT", 0.6)
EPOCHS = int(E_("TEP", 2))
N_RIVALS = 3
N_BLOCKS = 30  # Neighbouring choices share words, so they are held out together.
N_FOLDS = 3
NEWTON_STEPS = 3
RIDGE = E_("RIDGE", 1.0)


def thin(
    choices: Choices, pool: Sequence[Template], settings: Settings, fixed: Sequence[Template] = ()
) -> list[Template]:
    """The best `settings.budget` of the pool, when used together with the `fixed` templates."""
    kept = [template for template in pool if template not in fixed]
    if len(choices) < N_BLOCKS:
        return kept[: settings.budget]
    folds = np.arange(len(choices)) * N_BLOCKS // len(choices) % N_FOLDS
    numbers = np.arange(len(choices), dtype=np.int32)
    quick = replace(settings, epochs=EPOCHS)
    n_rounds = 0
    while len(kept) > settings.budget:
        held_out = folds == n_rounds % N_FOLDS
        model = LinearModel.blank(
            choices.features, [*fixed, *kept], choices.n_labels, len(choices) // 2, quick
        )
        scorer = model.fit(choices, ~held_out).scorer
        leads, present = _leads(scorer, choices.take(numbers[held_out]))
        removable = np.array([template not in fixed for template in scorer.templates])
        n_dropped = len(kept) - max(int(len(kept) * KEPT_PER_ROUND), settings.budget)
        dropped = {scorer.templates[t] for t in _cheapest(leads, present, removable, n_dropped)}
        kept = [template for template in kept if template not in dropped]
        n_rounds += 1
    return kept


def _leads(scorer: Scorer, choices: Choices) -> tuple[Floats, Flags]:
    """How far each template puts the right option ahead: by choice, rival and template."""
    rows, labels = find_rivals(scorer, choices, N_RIVALS)
    right = scorer.contributions(choices.rows[choices.right_rows], choices.right_labels)
    leads = np.empty((len(choices), N_RIVALS, right.shape[1]), dtype=np.float32)
    for place in range(N_RIVALS):
        wrong = scorer.contributions(choices.rows[rows[:, place]], labels[:, place])
        np.subtract(right, wrong, out=leads[:, place])
    return leads, rows >= 0


def _cheapest(leads: Floats, present: Flags, removable: Flags, count: int) -> list[int]:
    """Remove templates one at a time, always the one that the loss misses least."""
    scales, hessian = _fit_scales(leads, present)
    inverse = np.linalg.inv(hessian)
    removable = removable.copy()
    removed = []
    for _ in range(count):
        spread = np.sqrt(np.where(removable, inverse.diagonal(), 1))
        # Signed, so that a template which does harm goes first. Rounded, so that ties stay ties.
        worth = np.where(removable, np.round(scales / spread, 6), np.inf)
        template = int(worth.argmin())
        column = inverse[:, template] / inverse[template, template]
        scales -= scales[template] * column
        inverse -= np.outer(column, inverse[template])
        removable[template] = False
        removed.append(template)
    return removed


def _fit_scales(leads: Floats, present: Flags) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The scale for each template that minimises the loss, and the loss's curvature there."""
    n_templates = leads.shape[2]
    totals = leads.sum(axis=2, dtype=np.float64)
    common = min(
        np.geomspace(0.003, 1, 24), key=lambda scale: _rivals_odds(scale * totals, present)[1]
    )
    # Choices that are won by far say nothing, and most are.
    close = _rivals_odds(common * totals, present)[0].sum(axis=1) > 0.01
    close_leads, present = leads[close].astype(np.float64), present[close]
    flat = close_leads.reshape(-1, n_templates)
    scales = np.full(n_templates, common)
    stiffness = RIDGE / common**2
    for _ in range(NEWTON_STEPS):
        odds, _ = _rivals_odds((flat @ scales).reshape(present.shape), present)
        expected = np.einsum("cr,crt->ct", odds, close_leads)
        weighted = flat * np.sqrt(odds.reshape(-1, 1))
        hessian = weighted.T @ weighted - expected.T @ expected + stiffness * np.eye(n_templates)
        scales += np.linalg.solve(hessian, expected.sum(axis=0) - stiffness * (scales - common))
    return scales, hessian


def _rivals_odds(leads: NDArray[np.float64], present: Flags) -> tuple[NDArray[np.float64], float]:
    """Each rival's softmax probability, and the summed loss."""
    weights = np.exp(np.minimum(-leads, 50)) * present
    totals = 1 + weights.sum(axis=1, keepdims=True)
    return weights / totals, float(np.log(totals).sum())
