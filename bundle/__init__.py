"""The recipes of the shipped pipelines, each under its pipeline's name."""
