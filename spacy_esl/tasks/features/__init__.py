"""Basic features that several tasks share."""
