"""Contests with their right answers, laid out for induction and for learning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..._util.arrays import Flags, Ints, Values
from ...learn import Choices
from ..words import bounds_of
from .answers import Answers
from .contest import TOP, Contest, inside
from .dialogue import Cast
from .marks import Pieces
from .pairs import Speakers
from .scheduling import Verdict


@dataclass(frozen=True)
class Drill:
    """Pieces by group, and within one by their ends. A group's pieces overlap no others."""

    piece_rows: Values
    starts: Ints
    ends: Ints
    piece_verdicts: Ints
    groups: Ints
    pair_rows: Values
    pair_bounds: Ints
    pair_verdicts: Ints
    is_first_view: Flags  # A piece's own row is the same for every cast.

    def piece_choices(self, features: Sequence[str]) -> Choices:
        known = self.piece_verdicts != Verdict.HARMLESS
        known &= self.is_first_view
        return Choices.among_labels(features, self.piece_rows[known], self.piece_verdicts[known], 2)

    def pair_choices(self, features: Sequence[str], preferences: Ints) -> Choices:
        """Each true piece's most preferred right speaker, against its wrong ones."""
        sizes, firsts = np.diff(self.pair_bounds), self.pair_bounds[:-1]
        is_right = self.pair_verdicts == Verdict.RIGHT
        ranked = (preferences.astype(np.int64) << 32) + np.arange(len(is_right))
        best = np.maximum.reduceat(np.where(is_right, ranked, -1), firsts)
        is_open, rights = best >= 0, best[best >= 0] & 0xFFFFFFFF
        kept = (self.pair_verdicts == Verdict.WRONG) & is_open.repeat(sizes)
        kept[rights] = True
        places = np.cumsum(kept, dtype=np.int32) - 1
        bounds = bounds_of(np.add.reduceat(kept, firsts, dtype=np.int32)[is_open])
        return Choices.among_rows(features, self.pair_rows[kept], bounds, places[rights])


class Rehearsal:
    """All the contests of a corpus: the top one, and one for each depth inside the true pieces."""

    def __init__(
        self, speakers: Speakers, candidates: Pieces, answers: Answers, clusters: Ints
    ) -> None:
        self.answers, self.clusters = answers, clusters
        self.found = answers.found_among(candidates)
        columns = map(np.concatenate, zip(*self._levels(candidates), strict=True))
        numbers, outers, depths, self.owners, self.verdicts = columns
        self.contest = Contest(speakers, candidates.take(numbers), outers)
        pieces = self.contest.pieces
        offsets = depths.astype(np.int64) << 32
        reach = np.maximum.accumulate(offsets + pieces.ends)
        self.group_of = np.cumsum(offsets + pieces.starts >= np.append(0, reach)[:-1]) - 1

    def _levels(self, candidates: Pieces) -> Iterator[tuple[Ints, ...]]:
        answers, found = self.answers, self.found
        numbers = np.arange(len(candidates.starts), dtype=np.int32)
        outers = np.full(len(numbers), TOP)
        # A piece whose outer one is no candidate can only be found at the top.
        is_nested = (answers.outers >= 0) & (found[answers.outers] >= 0)
        is_here, depth = ~is_nested, 0
        while depth == 0 or len(numbers):
            owners = np.full(len(candidates.starts), -1, dtype=np.int32)
            verdicts = np.full(len(owners), Verdict.WRONG, dtype=np.int32)
            verdicts[found[found >= 0]] = Verdict.HARMLESS
            is_here &= np.isin(found, numbers)
            is_here[is_here] = _apart(candidates.take(found[is_here]))
            owners[found[is_here]] = answers.numbers[is_here]
            verdicts[found[is_here]] = Verdict.RIGHT
            yield numbers, outers, np.full(len(numbers), depth), owners[numbers], verdicts[numbers]
            if (answers.outers < 0).all():
                break
            numbers, outers = inside(candidates, candidates.take(found[is_here]))
            is_here, depth = is_nested & is_here[answers.outers], depth + 1

    def pair_verdicts(self) -> Ints:
        """A speaker in a tag must be that very one. Any mention will do for one further off."""
        answers, pairs, clusters = self.answers, self.contest.pairs, self.clusters
        owners, words = self.owners[pairs.pieces], pairs.words
        if not answers.quotations:
            return np.full(len(words), Verdict.HARMLESS, dtype=np.int32)
        starts, ends = answers.speakers[:, owners]
        is_exact = np.where(pairs.is_nobody, starts == ends, (words >= starts) & (words < ends))
        heads = answers.speaker_heads[owners]
        is_same = ~pairs.is_nobody & (heads >= 0) & (clusters[words] >= 0)
        is_same &= clusters[words] == clusters[heads]
        has_exact = np.logical_or.reduceat(is_exact, pairs.bounds[:-1])[pairs.pieces]
        is_right = (owners >= 0) & (is_exact | is_same & ~(has_exact & answers.is_tagged[owners]))
        is_open = np.logical_or.reduceat(is_right, pairs.bounds[:-1])[pairs.pieces]
        cases = [is_right, is_same | ~is_open]
        return np.select(cases, [Verdict.RIGHT, Verdict.HARMLESS], Verdict.WRONG).astype(np.int32)

    def drill(
        self, piece_features: Sequence[str], pair_features: Sequence[str], casts: Sequence[Cast]
    ) -> tuple[Drill, Ints]:
        """Each group once for each cast, side by side so that folds keep them together.

        Also returns how good a speaker each pair's word looks.
        """
        contest, pairs, n_casts = self.contest, self.contest.pairs, len(casts)
        n_pieces, n_pairs = len(self.owners), len(pairs.words)
        pieces, views = np.tile(np.arange(n_pieces), n_casts), np.arange(n_casts).repeat(n_pieces)
        groups = self.group_of[pieces] * n_casts + views
        order = np.lexsort((contest.pieces.ends[pieces], groups))
        pieces, views = pieces[order], views[order]
        sizes = np.diff(pairs.bounds)[pieces]
        bounds = bounds_of(sizes)
        own = np.arange(bounds[-1]) + (pairs.bounds[pieces] - bounds[:-1]).repeat(sizes)
        pair_rows = np.concatenate([contest.pair_rows(pair_features, cast) for cast in casts])
        drill = Drill(
            contest.piece_rows(piece_features)[pieces],
            *(contest.pieces.starts[pieces], contest.pieces.ends[pieces], self.verdicts[pieces]),
            bounds_of(np.bincount(groups)),
            *(pair_rows[own + views.repeat(sizes) * n_pairs], bounds, self.pair_verdicts()[own]),
            views == 0,
        )
        distances = np.abs(pairs.words - contest.pieces.starts[pairs.pieces])
        is_spotted = contest.text.fair["speaker"].flags[pairs.words]
        return drill, (10_000 - distances + 100 * is_spotted).clip(min=0)[own]


def _apart(pieces: Pieces) -> Flags:
    """All but those that overlap an earlier one."""
    return pieces.starts >= np.append(0, np.maximum.accumulate(pieces.ends))[:-1]
