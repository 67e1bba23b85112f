"""`spacy-esl annotate`"""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Context, Exit, Option

from ..corpus.formats.registry import output_format
from ..errors import EslError
from ..streaming import Job
from ..streaming.annotation import BATCH_WORDS
from ..streaming.inputs import Reading
from ..streaming.outputs import folder_format
from ..streaming.writers import WRITERS
from ..workers import Workers
from . import options
from .messages import say, show_summary

SET_ASIDE_STATUS = 3


def annotate(
    context: Context,
    inputs: Annotated[
        list[Path] | None,
        Argument(
            metavar="[INPUT ...]",
            help="Files or folders of text, CSV, JSON Lines or CoNLL-U, or else standard input.",
        ),
    ] = None,
    model: options.Model = "en",
    format: Annotated[
        str | None,
        Option(metavar="NAME", help=f"{', '.join(WRITERS)}. By default, as --output is named."),
    ] = None,
    gold_tags: options.GoldTags = False,
    output: Annotated[
        str | None,
        Option(metavar="PATH", help="A file, or FOLDER/ for a result of each input file."),
    ] = None,
    encoding: options.Encoding = None,
    input_format: options.TextFormat = None,
    text_field: options.TextField = "text",
    rejected: Annotated[
        Path | None,
        Option(metavar="FILE", help="For bad records. By default, the output's name + .rejected."),
    ] = None,
    workers: options.NWorkers = 1,
    scheduler: options.Scheduler = None,
    disable: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Components to skip, such as coref,quotes.")
    ] = None,
) -> None:
    """Annotate text, the rows of CSV or JSON Lines, or the words of a CoNLL-U file."""
    path = None if output is None else Path(output)
    is_folder = path is not None and (path.is_dir() or str(output).endswith(("/", os.sep)))
    if is_folder and rejected:
        raise EslError("In an output folder, each file's rejected records lie beside its result.")
    if path and is_folder:
        format = format or folder_format(inputs or ["-"], path)
    else:
        format = output_format(path, format, WRITERS, default="table").name
    on_screen = output in (None, "-") and sys.stdout.isatty()
    if format == "docbin" and on_screen:
        raise EslError("A DocBin is binary, so it needs --output.")
    is_typed = not inputs and sys.stdin.isatty()
    if is_typed and not gold_tags:  # Answer each paragraph without waiting for the end.
        input_format = input_format or "text"
    code = [Path(each) for each in context.find_root().params["code"] or ()]
    with tqdm(
        unit=" tokens", unit_scale=True, leave=False, disable=on_screen or None, delay=1
    ) as bar:
        job = Job(
            model,
            format,
            Reading(input_format, encoding, text_field, gold_tags),
            Workers(workers, scheduler, code),
            batch_words=1 if is_typed else BATCH_WORDS,
            report=lambda error: say(f"Set aside: {error}"),
            progress=partial(show_summary, bar),
            disable=[name for names in disable or () for name in names.replace(",", " ").split()],
        )
        if path and is_folder:
            summary = job.to_folder(inputs or ["-"], path)
        else:
            summary = job.to_file(inputs or ["-"], path, rejected)
    if is_folder:
        say(f"Files written: {summary.n_written:,}. Skipped as finished: {summary.n_skipped:,}.")
    if summary.n_rejected:
        say(f"Records set aside: {summary.n_rejected:,}.")
    if summary.n_failed:
        raise EslError(f"{summary.n_failed:,} of {summary.n_outputs:,} files could not be read.")
    if summary.n_rejected:
        raise Exit(SET_ASIDE_STATUS)
