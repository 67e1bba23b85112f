from ..._util.arrays import Ints, Pieces, Values
from ..features.punctuation.tokens import PositionIndex, Punctuation
from ..words import Words

ROLES: tuple[str, ...]
BUCKET_STARTS: tuple[int, ...]
COMBINED_RADIX: int

class Text(Punctuation):
    words: Words
    has_tags: bool
    has_trees: bool
    has_boundaries: bool
    depths: list[int]
    parents: list[int]
    closings: PositionIndex
    commas: PositionIndex
    sentence_ends: PositionIndex
    speakers: PositionIndex
    marked_pieces: Pieces
    likely_pieces: Pieces
    def __init__(self, words: Words) -> None: ...
    def ending(self, end: int) -> int: ...
    def set_bins(self, role: str, bins: Ints, never: Values | None = None) -> None: ...
