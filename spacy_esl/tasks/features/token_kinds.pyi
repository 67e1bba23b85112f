from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..column import Column

class TokenKind(IntEnum):
    SMALL = 0
    CAPITALISED = 1
    CAPITALS = 2
    UNCASED = 3
    NUMBER = 4
    DOTTED = 5
    FULL_STOP = 6
    EXCLAMATION = 7
    ELLIPSIS = 8
    COMMA = 9
    COLON = 10
    OPENING = 11
    CLOSING = 12
    QUOTE = 13
    DASH = 14
    EMOJI = 15
    SYMBOL = 16

def token_kinds(forms: Column) -> NDArray[np.uint8]: ...
