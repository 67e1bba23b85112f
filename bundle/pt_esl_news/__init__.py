"""The recipe of the Portuguese pipeline."""
