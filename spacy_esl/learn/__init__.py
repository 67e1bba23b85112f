"""The engine: one inducer, one scorer, one learner. It knows no task and no spaCy."""
