"""Try a set of templates on choices that its model has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..._util.arrays import Doubles, Flags, Floats, Ints
from ..._util.parallel import in_parallel
from ..choices import Choices
from ..choosing import find_rivals
from ..model import LinearModel
from ..scorer import Scorer
from ..settings import Settings
from ..templates import Template

EPOCHS = 2
N_RIVALS = 3
N_BLOCKS = 60  # Neighbouring choices share words, so they are held out together.
N_FOLDS = 3
DOUBT = 0.02  # A choice whose rivals are less likely than this says nothing, and most are.
MIN_DOUBTFUL = 50  # Even where all are won, thinning must see which templates won them.
MAX_DOUBTFUL = 40_000


@dataclass(frozen=True)
class Trial:
    """The choices that a model left in doubt. Each has the right option first, then its rivals."""

    templates: Sequence[Template]
    rows: Ints  # By choice and option. -1 for a rival that is not there.
    labels: Ints
    blocks: Ints
    leads: Floats  # By choice, rival and template: how far it puts the right option ahead.
    scale: float  # Turns summed leads into log odds.

    @property
    def present(self) -> Flags:
        return self.rows[:, 1:] >= 0

    def log_odds(self) -> Floats:
        odds = np.where(self.present, -self.scale * self.leads.sum(axis=2), -np.inf)
        return np.pad(odds, ((0, 0), (1, 0))).astype(np.float32)


def run_trial(choices: Choices, templates: Sequence[Template], settings: Settings) -> Trial:
    """Cross-validate a quickly trained model."""
    blocks = (np.arange(len(choices)) * N_BLOCKS // len(choices)).astype(np.int32)
    quick = replace(settings, epochs=EPOCHS)
    rows, labels = np.empty((2, len(choices), N_RIVALS + 1), dtype=np.int32)
    rows[:, 0], labels[:, 0] = choices.right_rows, choices.right_labels
    totals = np.empty((len(choices), N_RIVALS))

    def run_fold(fold: int) -> Scorer:
        held_out = blocks % N_FOLDS == fold
        model = LinearModel.blank(
            choices.features, templates, choices.n_labels, len(choices) // 2, quick
        )
        scorer = model.fit(choices, ~held_out).scorer
        numbers = np.flatnonzero(held_out).astype(np.int32)
        rivals = find_rivals(scorer, choices, numbers, N_RIVALS)
        rows[held_out, 1:], labels[held_out, 1:], totals[held_out] = rivals
        return scorer

    scorers = in_parallel(run_fold, range(N_FOLDS))
    present = (rows[:, 1:] >= 0) & np.isfinite(totals)
    rows[:, 1:][~present], totals[~present] = -1, 0
    scales = np.geomspace(0.003, 1, 20)
    scale = min(scales, key=lambda s: rivals_odds(s * totals[::4], present[::4])[1])
    doubts = rivals_odds(scale * totals, present)[0].sum(axis=1)
    least = np.argsort(-doubts, kind="stable")[:MIN_DOUBTFUL]
    doubtful = np.union1d(np.flatnonzero(doubts > DOUBT), least)
    if len(doubtful) > MAX_DOUBTFUL:
        doubtful = doubtful[np.arange(MAX_DOUBTFUL) * len(doubtful) // MAX_DOUBTFUL]
    rows, labels, blocks = rows[doubtful], labels[doubtful], blocks[doubtful]
    leads = np.empty((len(doubtful), N_RIVALS, len(templates)), dtype=np.float32)
    for fold, scorer in enumerate(scorers):
        own = blocks % N_FOLDS == fold
        parts = scorer.contributions(choices.rows[rows[own].ravel()], labels[own].ravel())
        parts = parts.reshape(-1, N_RIVALS + 1, len(templates))
        leads[own] = parts[:, :1] - parts[:, 1:]
    return Trial(scorers[0].templates, rows, labels, blocks, leads, float(scale))


def rivals_odds(leads: Doubles, present: Flags) -> tuple[Doubles, float]:
    """Each rival's softmax probability, and the summed loss."""
    weights = np.exp(np.minimum(-leads, 50)) * present
    totals = 1 + weights.sum(axis=1, keepdims=True)
    return weights / totals, float(np.log(totals).sum())
