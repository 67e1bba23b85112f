RELATIONS: tuple[str, ...]
CLUSTER_FEATURES: tuple[str, ...]
MEANINGS: dict[str, tuple[str, ...]]
