from enum import IntEnum

class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2
    REDUCE = 3
    NO_ARC = 4
    SWAP = 5
    SWITCH = 6

class Slot(IntEnum):
    LEFT_WORD = 0
    RIGHT_WORD = 1
    BELOW_1 = 2
    BELOW_2 = 3
    NEXT_1 = 4
    NEXT_2 = 5
    NEXT_3 = 6
    EXTRA_1 = 7
    EXTRA_2 = 8

class System:
    @property
    def moves(self) -> int: ...
    @property
    def has_dynamic_oracle(self) -> bool: ...
