"""Run the trained models over a text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..._util.arrays import Flags, Floats, Ints
from ...decode.intervals import best_schedule
from ...learn import LinearModel
from ...quotation import DIRECT, MIXED, Quotation, Range, in_order
from .contest import IN_MARKED, TOP, Contest, inside
from .dialogue import Cast, cluster_numbers
from .finishing import Edges, Joins, best_of_runs
from .marks import Origin, Pieces
from .page import Places
from .pairs import Speakers
from .pieces import candidate_pieces
from .text import Text

# In margins. A perceptron aims at accuracy, and F1 is better served by a lower threshold.
LEAN = 0.3
DEEPEST = 3  # Schedules, one inside another.


class Attributed(NamedTuple):
    """Pieces with the main words of their cues and speakers, or -1, and their pairs' scores."""

    pieces: Pieces
    cues: Ints
    speakers: Ints
    scores: Floats

    def take(self, kept: Flags) -> "Attributed":
        pieces = self.pieces.take(kept)
        return Attributed(pieces, self.cues[kept], self.speakers[kept], self.scores[kept])


class Extraction:
    def __init__(
        self, models: Mapping[str, LinearModel], facts: Mapping[str, Any], text: Text
    ) -> None:
        self.models, self.facts, self.text = models, facts, text
        self.speakers = Speakers(text)
        words = text.words if facts["uses_clusters"] else text.words.without(["entity"])
        self.cast = Cast(text, self.speakers.dialogue, cluster_numbers(words))
        self.contests: list[Contest] = []  # Those held so far, for explanations.

    def quotations(self, given: Sequence[Quotation]) -> list[Quotation]:
        """Those given, with any missing speaker or cue, and all others that are clear of them."""
        candidates = candidate_pieces(self.text)
        found = []
        if given:
            parts = np.array([part for quotation in given for part in quotation.parts], np.int32)
            found = self._completed(given, _like(candidates, *parts.T))
            steps = [np.bincount(edges, minlength=self.text.n + 1) for edges in parts.T]
            taken = Places(np.cumsum(steps[0] - steps[1])[:-1] > 0)
            candidates = candidates.take(taken.count(candidates.starts, candidates.ends) == 0)
        for chosen in self._schedules(candidates):
            found += self._assembled(chosen, np.flatnonzero(~self._is_joined(chosen.pieces)))
        return sorted(found, key=in_order)

    def _schedules(self, candidates: Pieces) -> Iterator[Attributed]:
        pieces, outers = candidates, np.full(len(candidates.starts), TOP, dtype=np.int32)
        for _ in range(DEEPEST if self.facts["nests"] else 1):
            if not len(outers):
                return
            contest, scorer = Contest(self.speakers, pieces, outers), self.models["pieces"].scorer
            best = self._attributed(contest)
            no, yes = scorer.score(contest.piece_rows(scorer.features)).T
            lean = LEAN * self.models["pieces"].settings.margin * len(scorer.templates)
            weights = best.scores + yes - no + lean * (outers != IN_MARKED)
            chosen = best.take(best_schedule(pieces.starts, pieces.ends, weights))
            if not len(chosen.scores):
                return
            yield chosen
            numbers, outers = inside(candidates, chosen.pieces)
            pieces = candidates.take(numbers)

    def _attributed(self, contest: Contest) -> Attributed:
        self.contests.append(contest)
        scorer, pairs = self.models["pairs"].scorer, contest.pairs
        scores = scorer.score(contest.pair_rows(scorer.features, self.cast))[:, 0]
        best = best_of_runs(scores, pairs.bounds)
        is_nobody = pairs.is_nobody[best]
        has_cue = (pairs.of_speaker(self.speakers.has_cue)[best] > 0) & ~is_nobody
        cues = contest.setting.cues(pairs.of_speaker(self.speakers.cues)[best], has_cue)
        speakers = np.where(is_nobody, -1, pairs.words[best])
        return Attributed(contest.pieces, cues, speakers, scores[best])

    def _is_joined(self, pieces: Pieces) -> Flags:
        is_joined = np.zeros(len(pieces.starts), dtype=bool)
        if "joins" in self.models and len(is_joined) > 1:
            joins, scorer = Joins(self.text, pieces), self.models["joins"].scorer
            scores = scorer.score(joins.rows(scorer.features))
            is_joined[joins.seconds] = scores[:, 1] > scores[:, 0]
        return is_joined

    def _assembled(self, chosen: Attributed, firsts: np.ndarray) -> list[Quotation]:
        """A quotation for each run of pieces. It takes the speaker of the surest."""
        pieces, bounds = chosen.pieces, np.append(firsts, len(chosen.scores)).astype(np.int32)
        surest = best_of_runs(chosen.scores, bounds)
        cues = np.where(
            chosen.cues[surest] >= 0, chosen.cues[surest], np.maximum.reduceat(chosen.cues, firsts)
        )
        parts = list(zip(pieces.starts.tolist(), pieces.ends.tolist(), strict=True))
        return list(
            map(
                Quotation,
                [tuple(parts[first:last]) for first, last in pairwise(bounds.tolist())],
                self._types(pieces, firsts),
                self._spans("cue", cues, pieces),
                self._spans("speaker", chosen.speakers[surest], pieces),
            )
        )

    def _types(self, pieces: Pieces, firsts: np.ndarray) -> list[str]:
        has_closing = self.text.closings.count(pieces.starts, pieces.ends) > 0
        is_unclosed = (self.text.marks[pieces.starts] > 0) & ~has_closing
        is_marked = (pieces.origins != Origin.LEARNED) | is_unclosed
        has_marks = is_marked | has_closing
        is_direct = np.logical_and.reduceat(is_marked, firsts)
        is_direct |= np.isin(pieces.origins[firsts], (Origin.DASH, Origin.DASH_CUT))
        cases = [is_direct, np.logical_or.reduceat(has_marks, firsts)]
        return np.select(cases, [DIRECT, MIXED], self.facts["unmarked"]).tolist()

    def _spans(self, role: str, heads: Ints, pieces: Pieces) -> list[Range | None]:
        spans, is_found = np.stack([heads, heads + 1]), heads >= 0
        if (model := self.models.get(f"{role}-edges")) and is_found.any():
            edges = Edges(self.text, role, heads[is_found], np.append(pieces.starts, pieces.ends))
            spans[:, is_found] = edges.best(model.scorer.score(edges.rows(model.features))[:, 0])
        return [(start, end) if start >= 0 else None for start, end in spans.T.tolist()]

    def _completed(self, given: Sequence[Quotation], pieces: Pieces) -> list[Quotation]:
        outers = np.full(len(pieces.starts), TOP, dtype=np.int32)
        firsts = np.cumsum([0] + [len(quotation.parts) for quotation in given[:-1]])
        ours = self._assembled(self._attributed(Contest(self.speakers, pieces, outers)), firsts)
        return [
            theirs._replace(cue=theirs.cue or own.cue, speaker=theirs.speaker or own.speaker)
            for theirs, own in zip(given, ours, strict=True)
        ]


def _like(candidates: Pieces, starts: Ints, ends: Ints) -> Pieces:
    """Pieces over these words, with the origins that they have among the candidates."""
    pieces = Pieces.of(starts, ends, Origin.LEARNED)
    known = Pieces.union([candidates, pieces])
    return known.take(np.searchsorted(known.keys(), pieces.keys()))
