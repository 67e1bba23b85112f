"""Train a classifier of words for one role. This is where speech verbs are learned.

Its scores pick the candidates, and are features of later models, so they are put on a scale that
means the same in any corpus.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._util.arrays import Flags, Floats, Ints
from ...learn import Choices, LinearModel
from ...learn.calibration import regress
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ...learn.scorer import Scorer
from ..training import N_FOLDS, cross_fit
from .gold import UNKNOWN
from .rows import near_cues, score_bins, token_margins, token_rows
from .text import Text

# Few words play a role, so only some of the others are learned from: so many for each that does.
RANDOM_NEGATIVES, HARD_NEGATIVES = 3, 5
SAMPLED_NEGATIVES = 12  # For induction.
MAX_SAMPLE = 30_000


class TokenExamples:
    """A text's words with their labels, int32[n_words]: 1, 0 or UNKNOWN.

    With `needs_cue`, only the sentences that have a likely cue are learned from and scored.
    """

    def __init__(self, text: Text, labels: Ints, seed: int, needs_cue: bool = False) -> None:
        if needs_cue:
            labels = np.where(near_cues(text), labels, UNKNOWN).astype(np.int32)
        self.text, self.labels, self.needs_cue = text, labels, needs_cue
        self.is_known, self.is_positive = labels != UNKNOWN, labels == 1
        self.draws = np.random.default_rng(seed).random(text.n_words)

    def choices(self, features: Sequence[str], kept: Flags | slice = slice(None)) -> Choices:
        rows = token_rows(self.text, features)
        return Choices.among_labels(features, rows[kept], self.labels[kept].clip(min=0), 2)

    def sample(self, features: Sequence[str]) -> Choices:
        """The choices that templates are induced from."""
        kept = self._with_negatives(SAMPLED_NEGATIVES)
        return self.choices(features, kept & (self.draws[::-1] * kept.sum() < MAX_SAMPLE))

    def fit(self, model: LinearModel) -> tuple[Ints, list[float]]:
        """Each word's score bin by a fold model, and the slope and intercept of the log odds."""
        text, n = self.text, self.text.n_words
        choices = self.choices(model.features)

        def margins_by(scorer: Scorer) -> Floats:
            return token_margins(text, scorer, self.needs_cue)

        def fit_copy(kept: Flags, epochs: int) -> Scorer:
            settings = replace(model.settings, epochs=epochs)
            blank = LinearModel.blank(model.features, model.templates, 2, n // 4, settings)
            return blank.fit(choices, kept).scorer

        rough = margins_by(fit_copy(self._with_negatives(SAMPLED_NEGATIVES), 1))
        hardest = np.argsort(-rough, kind="stable")[: (1 + HARD_NEGATIVES) * self.is_positive.sum()]
        kept = self._with_negatives(RANDOM_NEGATIVES)
        kept[hardest] = self.is_known[hardest]
        model.fit(choices, kept)
        if n >= FEWEST_TO_HOLD_OUT:
            by_fold: list[Floats] = cross_fit(
                lambda rest: fit_copy(kept & rest, model.settings.epochs),
                lambda scorer, held_out: margins_by(scorer)[held_out],
                (np.arange(n) * N_FOLDS // n).astype(np.int32),
            )
            margins = np.concatenate(by_fold)
        else:
            margins = margins_by(model.scorer)
        inputs = np.column_stack([margins[self.is_known], np.ones(self.is_known.sum())])
        scale = regress(inputs, self.is_positive[self.is_known]).round(4).tolist()
        return score_bins(margins, scale), scale

    def _with_negatives(self, n_each: int) -> Flags:
        n_wanted = max(n_each * self.is_positive.sum(), 2 * FEWEST_TO_HOLD_OUT)
        return self.is_positive | self.is_known & (self.draws * self.text.n_words < n_wanted)
