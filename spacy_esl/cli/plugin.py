"""The `spacy_cli` entry point, which makes `python -m spacy esl` work."""

import spacy.cli

from . import app

spacy.cli.app.add_typer(app, name="esl")
