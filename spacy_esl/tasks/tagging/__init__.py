"""Part-of-speech and morphological tagging."""
