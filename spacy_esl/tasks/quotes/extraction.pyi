from collections.abc import Sequence

from ..._util.arrays import Ints, Pieces, Values
from ...quotation import Quotation
from .quoter import Quoter
from .speakers import Speakers
from .text import Text

class CandidateSet:
    speakers: Speakers
    pieces: Pieces
    pair_bounds: Ints
    pair_speakers: Ints
    def __init__(self, speakers: Speakers, pieces: Pieces, outers: Ints) -> None: ...
    def piece_rows(self, features: Sequence[str]) -> Values: ...
    def pair_rows(self, features: Sequence[str]) -> Values: ...

class Extraction:
    speakers: Speakers | None
    candidate_sets: list[CandidateSet]
    def __init__(self, quoter: Quoter, text: Text) -> None: ...
    def quotations(self, given: Sequence[Quotation]) -> list[Quotation]: ...
    def sentence_start(self, word: int) -> int: ...
