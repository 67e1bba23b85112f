"""Train one spotter, and put its scores on a scale that means the same in any corpus."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._util.arrays import Flags, Floats, Ints, Values
from ..._util.parallel import in_parallel
from ...learn import Choices, LinearModel
from ...learn.calibration import regress
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ...learn.scorer import Scorer
from ..layout import word_rows
from .answers import UNKNOWN
from .text import EVEN, N_LEVELS, Text

N_FOLDS = 5
# Few words play a role, so only some of the others are learned from: so many for each that does.
RANDOM_NEGATIVES, HARD_NEGATIVES = 3, 5
SAMPLED_NEGATIVES = 12  # For induction.
MAX_SAMPLE = 30_000


class SpottingLesson:
    def __init__(self, text: Text, labels: Ints, seed: int) -> None:
        self.text, self.labels = text, labels
        self.known, self.plays = labels != UNKNOWN, labels == 1
        self.draws = np.random.default_rng(seed).random(text.n)

    def choices(self, features: Sequence[str], kept: Flags | slice = slice(None)) -> Choices:
        rows = word_rows(self.text.documents, features, self.text.attributes)
        return Choices.among_labels(features, rows[kept], self.labels[kept].clip(min=0), 2)

    def sample(self, features: Sequence[str]) -> Choices:
        kept = self._with_negatives(SAMPLED_NEGATIVES)
        return self.choices(features, kept & (self.draws[::-1] * kept.sum() < MAX_SAMPLE))

    def teach(self, model: LinearModel) -> tuple[Ints, list[float]]:
        """Returns each word's level, by a twin that never saw its fold, and the scale."""
        choices, n = self.choices(model.features), self.text.n

        def twin(kept: Flags, epochs: int) -> Scorer:
            settings = replace(model.settings, epochs=epochs)
            blank = LinearModel.blank(model.features, model.templates, 2, n // 4, settings)
            return blank.fit(choices, kept).scorer

        rough = leads(twin(self._with_negatives(SAMPLED_NEGATIVES), 1), choices.rows)
        hardest = np.argsort(-rough, kind="stable")[: (1 + HARD_NEGATIVES) * self.plays.sum()]
        kept = self._with_negatives(RANDOM_NEGATIVES)
        kept[hardest] = self.known[hardest]
        scores = leads(model.fit(choices, kept).scorer, choices.rows)
        if n >= FEWEST_TO_HOLD_OUT:
            folds = np.arange(n) * N_FOLDS // n

            def held_out(fold: int) -> Floats:
                scorer = twin(kept & (folds != fold), model.settings.epochs)
                return leads(scorer, choices.rows[folds == fold])

            scores = np.concatenate(in_parallel(held_out, range(N_FOLDS)))
        inputs = np.column_stack([scores[self.known], np.ones(self.known.sum())])
        scale = regress(inputs, self.plays[self.known]).round(4).tolist()
        return as_levels(scores, scale), scale

    def _with_negatives(self, n_each: int) -> Flags:
        n_wanted = max(n_each * self.plays.sum(), 2 * FEWEST_TO_HOLD_OUT)
        return self.plays | self.known & (self.draws * self.text.n < n_wanted)


def leads(scorer: Scorer, rows: Values) -> Floats:
    """How far "yes" is ahead, for each template."""
    no, yes = scorer.score(rows).T
    return (yes - no) / np.float32(len(scorer.templates))


def as_levels(scores: Floats, scale: Sequence[float]) -> Ints:
    slope, intercept = scale
    levels = scores * np.float32(2 * slope) + np.float32(2 * intercept + EVEN)
    return levels.clip(0, N_LEVELS - 1).astype(np.int32)
