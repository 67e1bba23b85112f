"""Find the templates that held-out choices would miss least.

The test is how much the softmax loss would rise without a template, if the others could be
rescaled to make up for it. That is Hassibi and Stork's "Optimal Brain Surgeon", applied to whole
templates: of two that say the same, one goes cheaply and the other then stays.
"""

from collections.abc import Collection

import numpy as np

from ..._util.arrays import Doubles
from ..templates import Template
from .cross_validation import Trial, rivals_odds

NEWTON_STEPS = 2
RIDGE = 30.0  # Holds each template's scale near the one that training gave it.


def thin(trial: Trial, size: int, fixed: Collection[Template] = ()) -> list[Template]:
    """The best `size` of the trial's templates, apart from the `fixed` ones."""
    kept = np.array([template not in fixed for template in trial.templates])
    scales, hessian = _fit_scales(trial)
    inverse = np.linalg.inv(hessian)
    leads = np.abs(trial.leads).sum(axis=(0, 1))  # For ties, as when no choice was close.
    for _ in range(kept.sum() - size):
        spread = np.sqrt(np.where(kept, inverse.diagonal(), 1))
        # Signed, so that a template which does harm goes first. Rounded, so that ties stay ties.
        worth = np.where(kept, np.round(scales / spread, 6), np.inf)
        weakest = int(np.lexsort((leads, worth))[0])
        column = inverse[:, weakest] / inverse[weakest, weakest]
        scales -= scales[weakest] * column
        inverse -= np.outer(column, inverse[weakest])
        kept[weakest] = False
    return [template for template, keep in zip(trial.templates, kept, strict=True) if keep]


def _fit_scales(trial: Trial) -> tuple[Doubles, Doubles]:
    """The scale for each template that minimises the loss, and the loss's curvature there."""
    leads = trial.leads.astype(np.float64) * trial.scale
    n_templates = leads.shape[2]
    flat = leads.reshape(-1, n_templates)
    scales = np.ones(n_templates)
    for _ in range(NEWTON_STEPS):
        odds, _ = rivals_odds(leads @ scales, trial.present)
        expected = np.einsum("cr,crt->ct", odds, leads)
        weighted = flat * np.sqrt(odds.reshape(-1, 1))
        hessian = weighted.T @ weighted - expected.T @ expected + RIDGE * np.eye(n_templates)
        scales += np.linalg.solve(hessian, expected.sum(axis=0) - RIDGE * (scales - 1))
    return scales, hessian
