from ..._util.arrays import Values

RELATIONS: tuple[str, ...]
CLUSTER_FEATURES: tuple[str, ...]
ROUND_NUMBERS: Values
MEANINGS: dict[str, tuple[str, ...]]
