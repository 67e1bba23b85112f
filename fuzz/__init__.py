"""Coverage-guided fuzzing of the readers and the model loader. Run `python -m fuzz --help`."""
