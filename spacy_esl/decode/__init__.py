"""Scores in, structure out. Nothing here knows of features or spaCy."""
