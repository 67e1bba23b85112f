"""Word clusters: a few categorical codes for each word, from vectors or from unlabelled text."""
