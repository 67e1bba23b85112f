"""Fast linear components for spaCy, by Entropy-Guided Structure Learning."""
