"""Parts, basic features and losses for each task, over arrays of words. No spaCy here."""
