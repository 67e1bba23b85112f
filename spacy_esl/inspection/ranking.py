"""What links and speakers share: each decision is about a span, and picks one row of several."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._util.arrays import Doubles, Floats, Ints
from ..errors import EslError
from ..tasks.spans import SpanArray
from ..tasks.words import Words

LONGEST_NAME = 5  # Words.


class NothingToExplainError(EslError):
    """The words are in no mention, or in no quotation."""


@dataclass(frozen=True)
class Ranking:
    """Decision i is among the rows from bounds[i] up to bounds[i + 1], and picked `chosen[i]`.

    Rows with the same `outcome`, such as two mentions of one entity, are no competitors.
    """

    scores: Floats
    bounds: Ints
    chosen: Ints
    outcomes: Ints

    @cached_property
    def _competitor_scores(self) -> Doubles:
        is_same = self.outcomes == self.outcomes[self.chosen].repeat(np.diff(self.bounds))
        return np.where(is_same, -np.inf, self.scores.astype(float))

    @property
    def margins(self) -> Doubles:
        competitors: Doubles = np.maximum.reduceat(self._competitor_scores, self.bounds[:-1])
        return self.scores[self.chosen].astype(float) - competitors

    def runner_up(self, decision: int) -> int | None:
        rows = range(*self.bounds[decision : decision + 2])
        best = max(rows, key=self._competitor_scores.__getitem__)
        return best if np.isfinite(self._competitor_scores[best]) else None


def smallest_around(starts: Ints, ends: Ints, about: range) -> int | None:
    """The number of the shortest of these spans that holds those words."""
    around = np.flatnonzero((starts <= about.start) & (ends >= about.stop))
    return int(around[(ends - starts)[around].argmin()]) if len(around) else None


def span_probabilities(starts: Ints, ends: Ints, probabilities: Doubles) -> SpanArray:
    """The spans in order, each valued by its probability to three places."""
    spans = SpanArray.of(starts, ends, np.arange(len(starts)))
    return SpanArray(spans.starts, spans.ends, probabilities[spans.values].round(3))


def name_span(words: Words, span: range) -> str:
    """The span's text and its first word's number, since one text may be used many times."""
    forms = words["form"].take(slice(span.start, span.stop)).to_list()
    forms = forms if len(forms) <= LONGEST_NAME else [*forms[: LONGEST_NAME - 2], "…", forms[-1]]
    return f"{' '.join(forms)}[{span.start + 1}]"
