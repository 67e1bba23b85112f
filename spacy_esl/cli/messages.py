"""What commands show: progress, warnings and errors, with no control character let through."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from functools import wraps
from typing import Any

import typer
from tqdm import tqdm

from .._util.files import open_output
from .._util.terminal import EscapingStream, escape_controls
from ..errors import EslError

CLOSED_PIPE_STATUS = 141  # As a shell reports a command that SIGPIPE ended.


def say(message: str) -> None:
    """Print a line above any progress bar."""
    tqdm.write(escape_controls(message), file=sys.stderr)


def format_scores(scores: Mapping[str, float]) -> str:
    return "  ".join(f"{name} {100 * value:.2f}" for name, value in scores.items())


def with_plain_errors(
    command: Callable[..., None], *, writes_data: bool = False
) -> Callable[..., None]:
    """The command, reporting what a user can mend in one message. Any other exception is a bug.

    Control characters in its output are escaped, unless that is data for a file or a pipe.
    """

    @wraps(command)
    def run(**arguments: Any) -> None:
        try:
            with warnings.catch_warnings(), open_output(None) as stdout:
                warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
                is_verbatim = writes_data and not stdout.isatty()
                with redirect_stdout(stdout if is_verbatim else EscapingStream(stdout)):
                    command(**arguments)
            sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(CLOSED_PIPE_STATUS) from None
        except EslError as error:
            say(f"Error: {error}")
            raise typer.Exit(1) from None
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            say(f"Error: {place}{error.strerror or error}")
            raise typer.Exit(1) from None

    return run
