"""The recipe of the Indonesian pipeline."""
