from collections.abc import Sequence

from ...layout import Layout
from ..features import ParserFeatures

MOVE_ROLES: tuple[str, ...]
LABEL_ROLES: tuple[str, ...]

class StateRows:
    layout: Layout
    def __init__(
        self, words: ParserFeatures, features: Sequence[str], roles: Sequence[str]
    ) -> None: ...
