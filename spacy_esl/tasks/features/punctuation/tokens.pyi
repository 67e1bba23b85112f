from enum import IntEnum

from ...._util.arrays import Flags, Ints
from ...words import Words

MARKS: list[str]

class TokenKind(IntEnum):
    LOWERCASE = 0
    CAPITALIZED = 1
    NUMBER = 2
    STOP = 3
    QUESTION_OR_EXCLAMATION = 4
    ELLIPSIS = 5
    COMMA = 6
    COLON = 7
    SEMICOLON = 8
    DASH = 9
    OTHER = 10
    MARK = 11
    OPENING = 12
    CLOSING = 13
    NOTHING = 14

class PositionIndex:
    def ranks(self) -> Ints: ...
    def flags(self) -> Flags: ...

class Punctuation:
    n_words: int
    document_bounds: list[int]
    alphanumerics: PositionIndex
    stops: PositionIndex
    paragraphs: PositionIndex
    def __init__(self, words: Words, reads_breaks: bool = True) -> None: ...
