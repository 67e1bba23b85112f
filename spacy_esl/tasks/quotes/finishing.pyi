from collections.abc import Sequence

from ..._util.arrays import Ints, Pieces, Values
from .rows import FeatureTable
from .text import Text

JOIN_FEATURES: FeatureTable
EDGE_FEATURES: FeatureTable

def join_rows(text: Text, features: Sequence[str], records: Pieces) -> tuple[Ints, Values]: ...
def edge_rows(
    text: Text, features: Sequence[str], role: str, heads: Ints, borders: Ints
) -> tuple[Ints, Ints, Values]: ...
