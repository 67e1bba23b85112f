"""Coreference: find the mentions, then hang each from an earlier one or from the root."""
