"""Punctuation, paragraphs and quotation marks, for coreference and quotations."""
