"""Cross-validate a set of templates, and keep the choices that they find hard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..._util.arrays import Doubles, Flags, Floats, Ints
from ..._util.parallel import in_parallel
from ..choices import Choices
from ..choosing import find_competitors
from ..model import LinearModel
from ..scorer import Scorer
from ..settings import Settings
from ..templates import Template

EPOCHS = 2
N_COMPETITORS = 3
N_BLOCKS = 60  # Neighbouring choices share words, so they are held out together.
N_FOLDS = 3
LEAST_ERROR = 0.02  # A choice is hard if its competitors are this probable. Most are not.
MIN_HARD = 50  # Even where all are won, elimination must see which templates won them.
MAX_HARD = 40_000


@dataclass(frozen=True)
class HardExamples:
    """The held-out choices that a model got wrong or nearly so.

    Each has its options: the right one, and then its `N_COMPETITORS` best competitors.
    """

    templates: Sequence[Template]
    rows: Ints  # (choices, options), with -1 for a missing competitor.
    labels: Ints  # (choices, options)
    blocks: Ints  # (choices,)
    margins: Floats  # (choices, competitors, templates): how far the right option is ahead.
    scale: float  # Turns summed margins into log odds.

    @property
    def present(self) -> Flags:
        """Which competitors exist: (choices, competitors)."""
        return self.rows[:, 1:] >= 0

    def log_odds(self) -> Floats:
        """Each option's log odds against the right one, float32[n_choices, n_options]."""
        odds = np.where(self.present, -self.scale * self.margins.sum(axis=2), -np.inf)
        return np.pad(odds, ((0, 0), (1, 0))).astype(np.float32)


def find_hard_examples(
    choices: Choices, templates: Sequence[Template], settings: Settings
) -> HardExamples:
    """The hard examples of a quickly trained model, by cross-validation."""
    blocks = (np.arange(len(choices)) * N_BLOCKS // len(choices)).astype(np.int32)
    quick = replace(settings, epochs=EPOCHS)
    rows, labels = np.empty((2, len(choices), N_COMPETITORS + 1), dtype=np.int32)
    rows[:, 0], labels[:, 0] = choices.right_rows, choices.right_labels
    totals = np.empty((len(choices), N_COMPETITORS))

    def run_fold(fold: int) -> Scorer:
        held_out = blocks % N_FOLDS == fold
        model = LinearModel.blank(
            choices.features, templates, choices.n_labels, len(choices) // 2, quick
        )
        scorer = model.fit(choices, ~held_out).scorer
        numbers = np.flatnonzero(held_out).astype(np.int32)
        competitors = find_competitors(scorer, choices, numbers, N_COMPETITORS)
        rows[held_out, 1:], labels[held_out, 1:], totals[held_out] = competitors
        return scorer

    scorers = in_parallel(run_fold, range(N_FOLDS))
    present = (rows[:, 1:] >= 0) & np.isfinite(totals)
    rows[:, 1:][~present], totals[~present] = -1, 0
    scales = np.geomspace(0.003, 1, 20)
    scale = min(scales, key=lambda s: softmax_loss(s * totals[::4], present[::4])[1])
    errors = softmax_loss(scale * totals, present)[0].sum(axis=1)
    hardest = np.argsort(-errors, kind="stable")[:MIN_HARD]
    hard = np.union1d(np.flatnonzero(errors > LEAST_ERROR), hardest)
    if len(hard) > MAX_HARD:
        hard = hard[np.arange(MAX_HARD) * len(hard) // MAX_HARD]
    rows, labels, blocks = rows[hard], labels[hard], blocks[hard]
    margins = np.empty((len(hard), N_COMPETITORS, len(templates)), dtype=np.float32)
    for fold, scorer in enumerate(scorers):
        own = blocks % N_FOLDS == fold
        parts = scorer.contributions(choices.rows[rows[own].ravel()], labels[own].ravel())
        parts = parts.reshape(-1, N_COMPETITORS + 1, len(templates))
        margins[own] = parts[:, :1] - parts[:, 1:]
    return HardExamples(scorers[0].templates, rows, labels, blocks, margins, float(scale))


def softmax_loss(margins: Doubles, present: Flags) -> tuple[Doubles, float]:
    """Each competitor's probability, shaped (choices, competitors), and the summed log loss."""
    weights = np.exp(np.minimum(-margins, 50)) * present
    totals = 1 + weights.sum(axis=1, keepdims=True)
    return weights / totals, float(np.log(totals).sum())
