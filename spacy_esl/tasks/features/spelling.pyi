from collections.abc import Sequence

from ..._util.arrays import Values

SPELLING: tuple[str, ...]

def hash_strings(strings: Sequence[str]) -> Values: ...
def spell(forms: Sequence[str], lowered: Sequence[str]) -> Values: ...
