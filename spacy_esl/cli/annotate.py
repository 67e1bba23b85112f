"""`spacy-esl annotate`"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Option

from .. import annotation
from ..errors import EslError
from ..files import open_output
from ..rendering import WRITERS
from ..saving import load_pipeline
from . import options

SUFFIXES = {".conllu": "conllu", ".jsonl": "jsonl", ".spacy": "docbin"}


def annotate(
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="[INPUT ...]", help="Raw text or CoNLL-U. By default, standard input."),
    ] = None,
    model: options.Model = "en",
    format: Annotated[
        str | None,
        Option(metavar="|".join(WRITERS), help="By default, as --output is named, or else table."),
    ] = None,
    gold_tags: options.GoldTags = False,
    output: Annotated[
        Path | None, Option(metavar="PATH", help="By default, standard output.")
    ] = None,
    encoding: options.Encoding = None,
) -> None:
    """Annotate raw text, or the words of a CoNLL-U file."""
    format = format or SUFFIXES.get(output.suffix if output else "", "table")
    if format not in WRITERS:
        raise EslError(f"--format must be one of {', '.join(WRITERS)}, not {format!r}.")
    on_screen = output is None and sys.stdout.isatty()
    if format == "docbin" and on_screen:
        raise EslError("A DocBin is binary, so it needs --output.")
    for path in inputs or ():
        if str(path) != "-":
            path.stat()  # So that a missing last file does not waste the work on the others.
    nlp = load_pipeline(model)
    is_typed = not inputs and sys.stdin.isatty()
    passages = annotation.annotate(
        nlp,
        inputs or ["-"],
        gold_tags=gold_tags,
        encoding=encoding,
        batch_words=1 if is_typed else annotation.BATCH_WORDS,
    )
    with open_output(output) as stream:
        WRITERS[format](passages if on_screen else _counted(passages), stream)


def _counted(passages: Iterable[annotation.Passage]) -> Iterator[annotation.Passage]:
    with tqdm(unit=" tokens", unit_scale=True, leave=False, disable=None, delay=1) as bar:
        for passage in passages:
            bar.update(len(passage.doc))
            yield passage
