"""Pieces that compete for a place in one schedule, and their pairs, as rows of features."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..._util.arrays import Ints, Values
from .dialogue import Cast
from .marks import Origin, Pieces
from .pairs import NO_VALUE, Pairs, Speakers
from .pieces import Setting
from .text import Features

# The feature "outer": what the pieces of a schedule lie inside.
TOP, IN_MARKED, IN_UNMARKED = range(3)


class Contest:
    def __init__(self, speakers: Speakers, pieces: Pieces, outers: Ints) -> None:
        self.text, self.pieces, self.outers = speakers.text, pieces, outers
        self.setting = Setting(self.text, pieces)
        self.pairs = Pairs(speakers, self.setting)

    @cached_property
    def shared_features(self) -> Features:
        return self.setting.shared_features() | {"outer": self.outers}

    @cached_property
    def piece_features(self) -> Features:
        return self.shared_features | self.setting.own_features()

    def pair_features(self, cast: Cast) -> tuple[Features, Features]:
        """Those of the piece alone, and those that depend on the speaker."""
        return self.pairs.piece_features(self.shared_features), self.pairs.speaker_features(cast)

    def piece_rows(self, features: Sequence[str]) -> Values:
        roles = {"first": self.pieces.starts, "last": self.pieces.ends - 1}
        return self.text.rows(features, roles, self.piece_features)

    def pair_rows(self, features: Sequence[str], cast: Cast) -> Values:
        of_piece, of_speaker = self.pair_features(cast)
        rows = self.text.rows(features, {"speaker": self.pairs.words}, of_piece | of_speaker)
        blanked = [k for k, name in enumerate(features) if name not in of_piece]
        rows[self.pairs.bounds[1:, None] - 1, blanked] = NO_VALUE
        return rows


def inside(candidates: Pieces, outers: Pieces) -> tuple[Ints, Ints]:
    """The marked candidates within these pieces, which do not overlap, and what each is inside."""
    if not len(outers.starts):
        return np.zeros((2, 0), dtype=np.int32)  # type: ignore[return-value]
    around = (np.searchsorted(outers.starts, candidates.starts, "right") - 1).clip(min=0)
    starts, ends, origins, _ = outers.take(around)
    has_marks = origins != Origin.LEARNED
    is_inside = (candidates.starts >= starts + has_marks) & (candidates.ends <= ends)
    is_inside &= (candidates.ends < ends) | (origins > Origin.MISMATCHED)
    is_inside &= candidates.ends - candidates.starts < ends - starts
    numbers = np.flatnonzero(is_inside & (candidates.origins <= Origin.MISMATCHED))
    return numbers.astype(np.int32), np.where(has_marks, IN_MARKED, IN_UNMARKED)[numbers]
