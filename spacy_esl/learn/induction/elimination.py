"""Backward elimination: drop the templates that held-out choices need least.

The test is how much the softmax loss would rise without a template, if the others could be
rescaled to make up for it. That is Hassibi and Stork's "Optimal Brain Surgeon", applied to whole
templates: of two that say the same, one goes cheaply and the other then stays.
"""

from collections.abc import Collection

import numpy as np

from ..._util.arrays import Doubles
from ..templates import Template
from .cross_validation import HardExamples, softmax_loss

NEWTON_STEPS = 2
BLOCK = 1000  # Choices at a time, which bounds the memory for their margins in double precision.
RIDGE = 30.0  # Holds each template's scale near the one that training gave it.


def eliminate(hard: HardExamples, size: int, fixed: Collection[Template] = ()) -> list[Template]:
    """The `size` templates that are left after elimination, apart from the `fixed` ones."""
    kept = np.array([template not in fixed for template in hard.templates])
    scales, hessian = _fit_scales(hard)
    inverse = np.linalg.inv(hessian)
    margins = np.abs(hard.margins).sum(axis=(0, 1))  # For ties, as when no choice was close.
    for _ in range(kept.sum() - size):
        spread = np.sqrt(np.where(kept, inverse.diagonal(), 1))
        # Signed, so that a template which does harm goes first. Rounded, so that ties stay ties.
        worth = np.where(kept, np.round(scales / spread, 6), np.inf)
        weakest = int(np.lexsort((margins, worth))[0])
        column = inverse[:, weakest] / inverse[weakest, weakest]
        scales -= scales[weakest] * column
        inverse -= np.outer(column, inverse[weakest])
        kept[weakest] = False
    return [template for template, keep in zip(hard.templates, kept, strict=True) if keep]


def _fit_scales(hard: HardExamples) -> tuple[Doubles, Doubles]:
    """The scales that minimise the loss, (templates,), and its Hessian there."""
    n_templates = hard.margins.shape[2]
    scales = np.ones(n_templates)
    for _ in range(NEWTON_STEPS):
        descent, hessian = -RIDGE * (scales - 1), RIDGE * np.eye(n_templates)
        for start in range(0, len(hard.margins), BLOCK):
            block = slice(start, start + BLOCK)
            margins = hard.margins[block].astype(np.float64) * hard.scale
            probabilities, _ = softmax_loss(margins @ scales, hard.present[block])
            expected = np.einsum("cr,crt->ct", probabilities, margins)
            weighted = (margins * np.sqrt(probabilities)[..., None]).reshape(-1, n_templates)
            hessian += weighted.T @ weighted - expected.T @ expected
            descent += expected.sum(axis=0)
        scales += np.linalg.solve(hessian, descent)
    return scales, hessian
