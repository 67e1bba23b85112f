from collections.abc import Sequence

from .mentions import Mentions

SIDES: tuple[str, str]

class Pairs:
    n_mentions: int
    width: int
    def __init__(self, mentions: Mentions, features: Sequence[str]) -> None: ...
