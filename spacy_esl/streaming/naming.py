"""The format that an output's name, or its inputs' names, ask for."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from ..corpus import Source
from .inputs import JSONL_SUFFIXES
from .outputs import input_files
from .writers import WRITERS

FORMATS = {
    **{format.suffix: name for name, format in WRITERS.items()},
    **dict.fromkeys((*JSONL_SUFFIXES, ".json"), "jsonl"),
    ".htm": "html",
}
NONCOMMITTAL_SUFFIXES = ("", ".txt", ".out", ".log")
UNWRITTEN_ARCHIVES = (".zip", ".zst", ".7z", ".tar", ".tgz", ".lz4")


def file_format(path: Path | None, chosen: str | None) -> str:
    """The chosen format, or else the name's. A warning says if the name will mislead."""
    suffix = Source(path).suffix if path else ""
    named = FORMATS.get(suffix)
    format = chosen or named or "table"
    if suffix in UNWRITTEN_ARCHIVES:
        remark = f"only .gz, .bz2 and .xz are compressed, so it is plain {format}"
    elif suffix in NONCOMMITTAL_SUFFIXES or format not in WRITERS:
        return format
    elif not chosen and not named:
        remark = f"no format goes by {suffix}, so it is a table; --format chooses another"
    elif not chosen and suffix == ".json":
        remark = "it is JSON Lines, an object on each line, and not one JSON value"
    elif named and named != format and not (named == "conll" and format.startswith(named)):
        remark = f"it is {format}, as --format says, despite its name"
    else:
        return format
    warnings.warn(f"{path}: {remark}.", stacklevel=1)
    return format


def folder_format(inputs: Iterable[str | Path], folder: Path) -> str:
    files = input_files(inputs, folder)
    return "conllu" if all(".conllu" in file.name.lower() for file, _ in files) else "jsonl"
