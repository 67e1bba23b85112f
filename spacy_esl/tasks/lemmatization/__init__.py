"""Lemmas, by choosing among the edit rules that apply to a word."""
