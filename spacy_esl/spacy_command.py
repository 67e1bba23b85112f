"""The `spacy_cli` entry point, which makes `python -m spacy esl` work.

Every spaCy command imports this, so ours load only when asked for.
"""

import spacy.cli
from typer import Context


@spacy.cli.app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)
def esl(context: Context) -> None:
    """Train and run the fast linear components of spacy-esl."""
    from .cli import main

    main(context.args, context.command_path)
