"""Training instances for pieces, speakers, joins and the edges of spans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._util.arrays import Flags, Floats, Ints, Pieces, Values
from ...learn import Choices
from ..words import bounds_of
from .candidates import candidate_pieces, inside
from .extraction import CandidateSet
from .finishing import edge_rows, join_rows
from .gold import GoldQuotations
from .pieces import Outer
from .scheduling import Target
from .speakers import Speakers


@dataclass(frozen=True)
class TrainingInstances:
    """Pieces by group, and within one by their ends. A group's pieces overlap no others."""

    piece_rows: Values  # [n_pieces, n_features]
    starts: Ints
    ends: Ints
    piece_targets: Ints
    groups: Ints  # Their bounds among the pieces.
    is_first_copy: Flags  # A piece's own row is the same for every source of clusters.
    pair_rows: Values  # [n_pairs, n_features]
    pair_bounds: Ints  # [n_pieces + 1]
    pair_targets: Ints
    pair_preferences: Ints  # How good a speaker each pair's word looks.

    def piece_choices(self, features: Sequence[str]) -> Choices:
        known = (self.piece_targets != Target.IGNORE) & self.is_first_copy
        return Choices.among_labels(features, self.piece_rows[known], self.piece_targets[known], 2)

    def pair_choices(self, features: Sequence[str]) -> Choices:
        """Each true piece's most preferred right speaker, against its wrong ones."""
        sizes, firsts = np.diff(self.pair_bounds), self.pair_bounds[:-1]
        is_right = self.pair_targets == Target.RIGHT
        preferences = np.where(is_right, self.pair_preferences, -1).astype(np.float32)
        best = best_of_runs(preferences, self.pair_bounds)
        has_right = is_right[best]
        kept = (self.pair_targets == Target.WRONG) & has_right.repeat(sizes)
        kept[best[has_right]] = True
        places = np.cumsum(kept, dtype=np.int32) - 1
        bounds = bounds_of(np.add.reduceat(kept, firsts, dtype=np.int32)[has_right])
        return Choices.among_rows(features, self.pair_rows[kept], bounds, places[best[has_right]])


class _Level(NamedTuple):
    """The candidates of the schedules at one depth."""

    pieces: Pieces
    outers: Ints
    depths: Ints
    owners: Ints  # The gold quotation that each is a piece of, or -1.
    targets: Ints


class LabelledCandidates:
    """A corpus's candidates: at the top, and at each depth inside the true pieces.

    `gold_clusters` judge the speakers. Each of `sources` gives the features a set of clusters. All
    are as `cluster_numbers` returns them.
    """

    def __init__(self, gold: GoldQuotations, gold_clusters: Ints, sources: Sequence[Ints]) -> None:
        self.gold, self.gold_clusters = gold, gold_clusters
        levels = self._levels(gold.judged(candidate_pieces(gold.text)))
        columns = map(np.concatenate, zip(*levels, strict=True))
        self.pieces, self.outers, self.depths, self.owners, self.targets = columns
        self.candidate_sets = [
            CandidateSet(Speakers(gold.text, clusters), self.pieces, self.outers)
            for clusters in sources
        ]
        self.pair_bounds = self.candidate_sets[0].pair_bounds
        self.pair_speakers = self.candidate_sets[0].pair_speakers
        self.pair_pieces = np.arange(len(self.pieces)).repeat(np.diff(self.pair_bounds))

    def instances(
        self, piece_features: Sequence[str], pair_features: Sequence[str]
    ) -> TrainingInstances:
        """Each group of overlapping candidates, once for each source of clusters.

        The copies lie side by side, so that folds keep them together.
        """
        n_sources, n_pieces = len(self.candidate_sets), len(self.pieces)
        pieces = np.tile(np.arange(n_pieces), n_sources)
        sources = np.arange(n_sources).repeat(n_pieces)
        groups = self._groups()[pieces] * n_sources + sources
        order = np.lexsort((self.pieces["end"][pieces], groups))
        pieces, sources = pieces[order], sources[order]
        sizes = np.diff(self.pair_bounds)[pieces]
        bounds = bounds_of(sizes)
        pairs = np.arange(bounds[-1]) + (self.pair_bounds[pieces] - bounds[:-1]).repeat(sizes)
        pair_rows = np.stack([each.pair_rows(pair_features) for each in self.candidate_sets])
        return TrainingInstances(
            piece_rows=self.candidate_sets[0].piece_rows(piece_features)[pieces],
            starts=self.pieces["start"][pieces],
            ends=self.pieces["end"][pieces],
            piece_targets=self.targets[pieces],
            groups=bounds_of(np.bincount(groups)),
            is_first_copy=sources == 0,
            pair_rows=pair_rows[sources.repeat(sizes), pairs],
            pair_bounds=bounds,
            pair_targets=self._pair_targets()[pairs],
            pair_preferences=self._pair_preferences()[pairs],
        )

    def join_choices(self, features: Sequence[str]) -> Choices:
        """For each true piece at the top that is near the one before, whether it goes on."""
        is_top = (self.owners >= 0) & (self.outers == Outer.TOP)
        seconds, rows = join_rows(self.gold.text, features, self.pieces[is_top])
        owners = self.owners[is_top]
        is_joined = owners[seconds] == owners[seconds - 1]
        return Choices.among_labels(features, rows, is_joined.astype(np.int32), 2)

    def _levels(self, candidates: Pieces) -> Iterator[_Level]:
        gold, found = self.gold, self.gold.found_among(candidates)
        numbers = np.arange(len(candidates), dtype=np.int32)
        outers = np.full(len(numbers), Outer.TOP, dtype=np.int32)
        # A piece whose outer one is no candidate can only be found at the top.
        is_nested = (gold.outers >= 0) & (found[gold.outers] >= 0)
        is_here, depth = ~is_nested, 0
        while depth == 0 or len(numbers):
            owners = np.full(len(candidates), -1, dtype=np.int32)
            targets = np.full(len(candidates), Target.WRONG, dtype=np.int32)
            targets[found[found >= 0]] = Target.IGNORE
            is_here &= np.isin(found, numbers)
            is_here[is_here] = _apart(candidates[found[is_here]])
            owners[found[is_here]] = gold.numbers[is_here]
            targets[found[is_here]] = Target.RIGHT
            depths = np.full(len(numbers), depth, dtype=np.int32)
            yield _Level(candidates[numbers], outers, depths, owners[numbers], targets[numbers])
            if (gold.outers < 0).all():
                break
            numbers, outers = inside(gold.text, candidates, candidates[found[is_here]])
            is_here, depth = is_nested & is_here[gold.outers], depth + 1

    def _groups(self) -> Ints:
        """For each piece, the number of its run of overlapping pieces at one depth."""
        offsets = self.depths.astype(np.int64) << 32
        reaches = np.append([0], np.maximum.accumulate(offsets + self.pieces["end"]))[:-1]
        return np.cumsum(offsets + self.pieces["start"] >= reaches, dtype=np.int32) - 1

    def _pair_targets(self) -> Ints:
        """A speaker in a tag must be that very one. Any mention will do for one further off."""
        gold, clusters, words = self.gold, self.gold_clusters, self.pair_speakers
        if not gold.quotations:
            return np.full(len(words), Target.IGNORE, dtype=np.int32)

        def in_any_pair(flags: Flags) -> Flags:
            return np.logical_or.reduceat(flags, self.pair_bounds[:-1])[self.pair_pieces]

        owners = self.owners[self.pair_pieces]
        (starts, ends), heads = gold.speakers[:, owners], gold.speaker_heads[owners]
        is_exact = np.where(words < 0, starts == ends, (words >= starts) & (words < ends))
        corefers = (words >= 0) & (heads >= 0) & (clusters[words] >= 0)
        corefers &= clusters[words] == clusters[heads]
        must_be_exact = in_any_pair(is_exact) & gold.is_tagged[owners]
        is_right = (owners >= 0) & (is_exact | corefers & ~must_be_exact)
        cases = [is_right, corefers | ~in_any_pair(is_right)]
        return np.select(cases, [Target.RIGHT, Target.IGNORE], Target.WRONG).astype(np.int32)

    def _pair_preferences(self) -> Ints:
        """Each pair's rating, int32[n_pairs]: higher for a near speaker and for a likely one."""
        starts = self.pieces["start"][self.pair_pieces]
        words = np.where(self.pair_speakers >= 0, self.pair_speakers, starts)
        bonuses = np.where(self.gold.text.speakers.flags()[words], 100, 0)
        return (10_000 - np.abs(words - starts) + bonuses).clip(min=0).astype(np.int32)


def edge_choices(gold: GoldQuotations, role: str, features: Sequence[str]) -> Choices:
    """The first and last word of each gold cue or speaker: the furthest candidates within it."""
    spans = gold.cues if role == "cue" else gold.speakers
    heads = gold.cue_heads if role == "cue" else gold.speaker_heads
    kept = (heads >= 0) & (spans[0] < spans[1])
    borders = np.append(gold.starts, gold.ends)
    bounds, words, rows = edge_rows(gold.text, features, role, heads[kept], borders)
    starts, ends = spans[:, kept].repeat(np.diff(bounds[::2]), axis=1)
    is_within = (words >= starts) & (words < ends)
    rights = best_of_runs(is_within.astype(np.float32), bounds)
    return Choices.among_rows(features, rows, bounds, rights)


def best_of_runs(scores: Floats, bounds: Ints) -> Ints:
    """The place of the highest score in each run, int32[len(bounds) - 1]. Of equals, the last."""
    highest = np.maximum.reduceat(scores, bounds[:-1]).repeat(np.diff(bounds))
    places = np.where(scores == highest, np.arange(len(scores), dtype=np.int32), 0)
    return np.maximum.reduceat(places, bounds[:-1])


def _apart(pieces: Pieces) -> Flags:
    """Which pieces overlap no earlier one."""
    return pieces["start"] >= np.append([0], np.maximum.accumulate(pieces["end"]))[:-1]
