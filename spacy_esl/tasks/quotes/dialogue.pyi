from enum import IntEnum

class Gap(IntEnum):
    INTERRUPTION = 0
    SAME_PARAGRAPH = 1
    TAG = 2
    NARRATION = 3
    NEW_TURN = 4
    NEW_SCENE = 5
