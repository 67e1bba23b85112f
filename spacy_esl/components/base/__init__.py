"""What all components share: reading and writing Docs, training data and saved state."""
