"""What commands show: progress, warnings and errors, with no control character let through."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from typing import Any

import typer
from tqdm import tqdm

from .._util.files import open_output
from .._util.terminal import EscapingStream, escape_controls
from ..errors import EslError
from ..pipelines import WORD_CLUSTERS, Progress
from ..streaming import Summary

CLOSED_PIPE_STATUS = 141  # As a shell reports a command that SIGPIPE ended.


def say(message: str) -> None:
    """Print a line above any progress bar."""
    tqdm.write(escape_controls(message), file=sys.stderr)


def format_scores(scores: Mapping[str, float]) -> str:
    return "  ".join(f"{name} {100 * value:.2f}" for name, value in scores.items())


def show_summary(bar: tqdm, summary: Summary) -> None:
    """Bring a bar of tokens up to date."""
    if summary.n_outputs > 1:
        n_done = summary.n_written + summary.n_skipped + summary.n_failed
        bar.set_postfix_str(f"{n_done:,} of {summary.n_outputs:,} files", refresh=False)
    bar.update(summary.n_tokens - bar.n)


@contextmanager
def training_progress(steps: Sequence[str] = ()) -> Iterator[Progress]:
    """A function that shows each epoch's scores, over a bar if the components are known."""
    layout = "{desc} |{bar}| {n}/{total} components, {elapsed}"
    hidden = None if steps else True
    with tqdm(total=len(steps), bar_format=layout, leave=False, disable=hidden) as bar:

        def report(name: str, epoch: int, scores: dict[str, float]) -> None:
            bar.n = steps.index(name) if name in steps else 0
            bar.set_description_str(name)
            step = f"epoch {epoch:2}  {format_scores(scores)}" if epoch else "finding templates"
            say("Clustering words" if name == WORD_CLUSTERS else f"{name}  {step}".rstrip())

        yield report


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
