"""The public corpora: their table, their readers, and how each is laid out from its downloads."""
