"""The credit for what a shipped pipeline learned from, as meta.json and a notice give it."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import fill
from typing import Any

import srsly

SOURCES = srsly.read_yaml(Path(__file__).with_name("sources.yml"))
LICENCES = Path(__file__).with_name("licences")  # Those that ask for a copy of themselves.
LICENCE = "CC BY-SA 4.0"
LICENCE_URL = "https://creativecommons.org/licenses/by-sa/4.0/"


def cite(uses: Mapping[str, str]) -> list[dict[str, str]]:
    """meta.json's `sources`, given what each key of sources.yml was used for."""
    if unknown := sorted(uses.keys() - SOURCES.keys()):
        raise ValueError(f"bundle/sources.yml gives no licence for {', '.join(unknown)}.")
    uses = dict(uses)
    for key in list(uses):
        for text in SOURCES[key].get("includes", ()):
            uses.setdefault(text, "Text for a model to label")
    return [
        {field: value for field, value in SOURCES[key].items() if field != "includes"}
        | {"use": use}
        for key, use in uses.items()
    ]


def notice(meta: Mapping[str, Any]) -> str:
    """Plain text with a pipeline's licence, and each source's credit and terms."""
    opening = (
        f"The pipeline {meta['lang']}_{meta['name']} holds weights and word lists derived from the "
        f"sources below. It is offered without warranty under {meta['license']}, {LICENCE_URL}. "
        "The code of spacy-esl is under the MIT licence."
    )
    paragraphs = [_wrap(opening), *map(_entry, meta["sources"])]
    for path in sorted(LICENCES.glob("*.txt")):
        if any(path.stem in source["license"] for source in meta["sources"]):
            paragraphs += "-" * 100, path.read_text("utf-8").rstrip()
    return "\n\n".join(paragraphs) + "\n"


def _entry(source: Mapping[str, str]) -> str:
    lines = [
        source.get("url", ""),
        f"By: {source['author']}.",
        f"Used for: {source['use']}.",
        f"Licence: {source['license']}. {source['terms']}",
    ]
    return "\n".join([source["name"], *(_wrap(line, "    ") for line in lines if line)])


def _wrap(text: str, indent: str = "") -> str:
    return fill(text, 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
