"""Sequence labelling: one label for each word."""
