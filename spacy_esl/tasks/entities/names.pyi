from ..._util.arrays import Flags, Floats, Ints, Values
from ..features.summaries import KeyIndex

def prefix_keys(hashes: Values, bounds: Ints) -> Values: ...
def find_listed(index: KeyIndex, lists: Values, hashes: Values, bounds: Ints) -> Values: ...
def consistent_labels(
    hashes: Values,
    bounds: Ints,
    is_first: Flags | None,
    labels: Ints,
    margins: Floats,
    shortens: Flags,
    to_retype: float,
    to_add: float,
) -> tuple[Ints, Floats]: ...
