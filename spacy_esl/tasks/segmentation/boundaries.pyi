from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

from ..._util.arrays import Ints, Values
from ...learn.scorer import Scorer

FEATURES: tuple[str, ...]

class Gap(IntEnum):
    OPEN = 0
    SPLIT = 1
    JOIN = 2

class Observation(IntEnum):
    TOKEN = 0
    CAPITALISED = 1
    UNCAPITALISED = 2
    LISTED = 3
    AS_USUAL = 4
    EXCEPTION = 5

class Bits(IntEnum):
    COUNT_BITS = 7
    IS_CAPITALISED = 8
    IS_UNCAPITALISED = 16
    IS_LISTED = 32
    HAS_EXCEPTIONS = 64

class BoundaryFinder:
    scorer: Scorer | None
    def __init__(
        self, keys: Values, entries: NDArray[Any], joins_spaces: bool, scorer: Scorer | None = None
    ) -> None: ...
    def find_cuts(self, text: str, presets: bytes | None = None) -> bytearray: ...
    def examples(
        self, text: str, cuts: NDArray[Any], presets: bytes | None = None
    ) -> tuple[Values, Ints]: ...

def observe(
    text: str, cuts: NDArray[Any], known: BoundaryFinder | None = None
) -> tuple[Values, Ints]: ...
def joined_strings(text: str) -> list[tuple[int, str]]: ...
def cut_text(text: str, cuts: bytearray) -> tuple[list[str], list[bool]]: ...
