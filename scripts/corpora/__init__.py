"""Lay out the public corpora that `spacy project assets` downloads, and verify them."""
