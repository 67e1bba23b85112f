from enum import IntEnum

from .rows import FeatureTable

PIECE_FEATURES: FeatureTable
SHARED_FEATURES: tuple[str, ...]

class Outer(IntEnum):
    TOP = 0
    IN_MARKED = 1
    IN_UNMARKED = 2
