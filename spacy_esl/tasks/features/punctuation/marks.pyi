from enum import IntEnum

import numpy as np

from ...._util.arrays import Pieces
from .tokens import Punctuation

PIECE: np.dtype[np.void]

class Origin(IntEnum):
    PAIRED = 0
    MISMATCHED = 1
    UNCLOSED = 2
    UNOPENED = 3
    DASHED = 4
    DASHED_CUT = 5
    LEARNED = 6

def marked_pieces(text: Punctuation) -> tuple[Pieces, Pieces]: ...
