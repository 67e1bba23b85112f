"""Sentence splitting and multiword tokens."""
