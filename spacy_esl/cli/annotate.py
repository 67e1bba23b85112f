"""`spacy-esl annotate`"""

import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Exit, Option

from ..annotation import BATCH_WORDS
from ..components.pretrained import bundled_languages
from ..errors import EslError
from ..records import INPUT_FORMATS, Reading
from ..rendering import WRITERS
from ..streaming import Job, Summary
from ..workers import Workers
from . import options
from .messages import say

SET_ASIDE_STATUS = 3
SUFFIXES = {format.suffix: name for name, format in WRITERS.items()}


def annotate(
    inputs: Annotated[
        list[Path] | None,
        Argument(
            metavar="[INPUT ...]",
            help="Files or folders of text, JSON Lines or CoNLL-U. By default, standard input.",
        ),
    ] = None,
    model: options.Model = "en",
    format: Annotated[
        str | None,
        Option(metavar="|".join(WRITERS), help="By default, as --output is named, or else table."),
    ] = None,
    gold_tags: options.GoldTags = False,
    output: Annotated[
        str | None,
        Option(metavar="PATH", help="A file, or FOLDER/ for a result of each input file."),
    ] = None,
    encoding: options.Encoding = None,
    input_format: Annotated[
        str | None, Option(metavar="NAME", help=f"If in doubt: {', '.join(INPUT_FORMATS)}.")
    ] = None,
    text_field: Annotated[str, Option(metavar="NAME", help="In JSON Lines.")] = "text",
    rejected: Annotated[
        Path | None,
        Option(metavar="FILE", help="For bad records. By default, the output's name + .rejected."),
    ] = None,
    workers: Annotated[int, Option(metavar="N", help="Local processes.")] = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Annotate raw text, JSON Lines, or the words of a CoNLL-U file."""
    path = None if output is None else Path(output)
    is_folder = path is not None and (path.is_dir() or str(output).endswith(("/", os.sep)))
    if is_folder and rejected:
        raise EslError("In an output folder, each file's rejected records lie beside its result.")
    if is_folder:
        format = format or _folder_format(inputs or [])
    format = format or SUFFIXES.get(path.suffix.lower() if path else "", "table")
    on_screen = path is None and sys.stdout.isatty()
    if format == "docbin" and on_screen:
        raise EslError("A DocBin is binary, so it needs --output.")
    reading = replace(
        Reading(input_format, encoding, text_field, gold_tags),
        plain_text="document" if format == "html" else "text",
        # Programs rely on a record for each sentence, whatever components the bundle gains.
        splits_treebanks=model in bundled_languages()
        and format in ("jsonl", "docbin")
        and input_format is None,
    )
    with tqdm(
        unit=" tokens", unit_scale=True, leave=False, disable=on_screen or None, delay=1
    ) as bar:
        job = Job(
            model,
            format,
            reading,
            Workers(workers, scheduler),
            batch_words=1 if not inputs and sys.stdin.isatty() else BATCH_WORDS,
            report=lambda error: say(f"Set aside: {error}"),
            progress=partial(_show, bar),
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


def _folder_format(inputs: list[Path]) -> str:
    return "conllu" if all(".conllu" in path.name.lower() for path in inputs) else "jsonl"


def _show(bar: tqdm, summary: Summary) -> None:
    if summary.n_outputs > 1:
        n_done = summary.n_written + summary.n_skipped + summary.n_failed
        bar.set_postfix_str(f"{n_done:,} of {summary.n_outputs:,} files", refresh=False)
    bar.update(summary.n_tokens - bar.n)
