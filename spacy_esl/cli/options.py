"""Options that several commands share."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..corpus.formats.registry import CORPUS_FORMATS
from ..errors import EslError
from ..streaming.inputs import INPUT_FORMATS

Model = Annotated[str, Option(metavar="DIR", help="A pipeline's folder, name or language.")]
Output = Annotated[Path, Option(metavar="DIR", help="Where to save the pipeline.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The input's, if it is not UTF-8.")]
InputFormat = Annotated[
    Any, Option(metavar="NAME", parser=str, help=f"If in doubt: {', '.join(CORPUS_FORMATS)}.")
]
TextLang = Annotated[str, Option(metavar="CODE", help="To tokenize a corpus that gives only text.")]
Lang = Annotated[str, Option(metavar="CODE", help="spaCy's code for the language; xx suits any.")]
Components = Annotated[
    str, Option(metavar="NAMES", help="Factories' names without esl_, with commas between.")
]
Preset = Annotated[str, Option(metavar="NAME", help="accurate or fast.")]
Algorithm = Annotated[str | None, Option(metavar="NAME", help="Overrides the preset's parser.")]
Top = Annotated[int, Option(metavar="N", min=0, help="How many to show, or 0 for all.")]
GoldTags = Annotated[bool, Option("--gold-tags", help="Use the corpus's own tags as input.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Vectors = Annotated[
    str | None,
    Option(
        metavar="PIPELINE_OR_FILE",
        help="For word clusters: a spaCy pipeline, or a word2vec or fastText text file.",
    ),
]
Unlabelled = Annotated[
    Path | None, Option(metavar="TEXT", help="For word clusters, if there are no vectors.")
]
TextFormat = Annotated[
    str | None, Option(metavar="NAME", help=f"If in doubt: {', '.join(INPUT_FORMATS)}.")
]
TextField = Annotated[str, Option(metavar="NAME", help="The column or key with the text.")]
NWorkers = Annotated[int, Option(metavar="N", help="Local processes.")]
Dev = Annotated[Path | None, Option(metavar="FILE", help="To stop on. Otherwise some is held out.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Such as parser.templates=basic. May be repeated."),
]


def parse_components(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def parse_settings(assignments: Iterable[str] | None, algorithm: str | None) -> dict[str, Any]:
    """A value is JSON if it reads as JSON, and otherwise a string."""
    settings: dict[str, Any] = {} if algorithm is None else {"parser.algorithm": algorithm}
    for assignment in assignments or ():
        key, equals, text = assignment.partition("=")
        if not equals:
            raise EslError(f"--set takes KEY=VALUE, as in parser.templates=basic, not {key!r}.")
        try:
            settings[key] = json.loads(text.lower() if text in ("True", "False") else text)
        except ValueError:
            settings[key] = text
    return settings
