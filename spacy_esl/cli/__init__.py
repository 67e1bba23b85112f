"""The `spacy-esl` commands. Each has a file, and is a thin layer over the Python API."""

import os
from collections.abc import Callable

import typer

from .annotate import annotate
from .calibrate import calibrate
from .check import check
from .code import import_code
from .convert import convert
from .crossval import crossval
from .distill import distill
from .evaluate import evaluate
from .explain import explain
from .messages import with_plain_errors
from .templates import templates
from .train import train
from .vote import vote

INTERRUPTED_STATUS = 130
COMMANDS: list[Callable[..., None]] = [train, annotate, evaluate, check, convert, vote, crossval]
COMMANDS += [distill, templates, explain, calibrate]

app = typer.Typer(
    help="Train and run fast linear taggers, chunkers, parsers, coreference and quotations.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(with_plain_errors(import_code))
for command in COMMANDS:
    wrapped = with_plain_errors(command, writes_data=command in (annotate, convert, vote))
    app.command(no_args_is_help=command is not annotate)(wrapped)


def main(arguments: list[str] | None = None, name: str = "spacy-esl") -> None:
    try:
        app(arguments, prog_name=name)
    except SystemExit as exit:
        if exit.code == INTERRUPTED_STATUS:
            os._exit(INTERRUPTED_STATUS)  # Drafts are gone. Freeing a large run would take seconds.
        raise
