from enum import IntEnum

from ...._util.arrays import Ints
from .tokens import Punctuation

class Origin(IntEnum):
    PAIRED = 0
    MISMATCHED = 1
    UNCLOSED = 2
    UNOPENED = 3
    DASHED = 4
    DASHED_CUT = 5
    LEARNED = 6

def marked_spans(text: Punctuation) -> tuple[Ints, Ints]: ...
def quoted_spans(text: Punctuation) -> Ints: ...
