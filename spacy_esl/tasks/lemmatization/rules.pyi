from collections.abc import Sequence

from ..._util.arrays import Ints
from ..features.lexicon import Lexicon
from .edits import Change, Edit

class Rules:
    def __init__(
        self, edits: Sequence[Edit], inner_changes: Sequence[Change], lexicon: Lexicon
    ) -> None: ...
    def with_counts(self, counts: Ints) -> Rules: ...
