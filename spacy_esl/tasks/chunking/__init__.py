"""Labelled chunks that do not overlap: phrases, or named entities."""
