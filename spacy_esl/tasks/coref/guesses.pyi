from collections.abc import Mapping

from ..._util.arrays import Values

class Guesses:
    def __init__(self, words_by_class: Mapping[tuple[int, int, int], Values]) -> None: ...
