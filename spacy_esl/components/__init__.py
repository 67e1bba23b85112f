"""spaCy pipes: from Docs to arrays of words, and back."""
