from .rows import FeatureTable

PAIR_FEATURES: FeatureTable
