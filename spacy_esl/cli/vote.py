"""`spacy-esl vote`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..corpus import read_corpus, write_conllu, write_conllx
from ..corpus.io.outputs import open_result
from ..decode.voting import METHODS
from ..errors import EslError
from ..pipelines import voting
from . import options
from .messages import say


def vote(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="CoNLL-U or CoNLL-X. Ties go to the earlier file."),
    ],
    method: Annotated[str, Option(metavar="NAME", help=", ".join(METHODS))] = "chu-liu-edmonds",
    weights: Annotated[
        str | None, Option(metavar="NUMBERS", help="One for each file, with commas between.")
    ] = None,
    raw: Annotated[
        bool, Option("--raw", help="With the majority method, keep results that are not trees.")
    ] = False,
    output: Annotated[Path | None, Option(metavar="FILE", help="Not standard output.")] = None,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
) -> None:
    """Combine parses of the same words, from any parsers, in the first file's format."""
    if len(files) < 2:
        raise EslError("A vote needs two files or more.")
    if raw and method != "majority":
        raise EslError("--raw needs --method majority: the other methods always give trees.")
    parses = {
        f"{path} (file {number})": read_corpus(
            path, format=input_format, encoding=encoding, check_trees=False
        )
        for number, path in enumerate(files, 1)
    }
    number = n_broken = 0
    with open_result(output, files) as stream:
        results = voting.vote(parses, method, _parse_weights(weights), repair=not raw)
        for number, (sentence, broken) in enumerate(results, 1):
            n_broken += broken
            if sentence.format == "conllx":
                write_conllx([sentence], stream)
            else:
                write_conllu([sentence], stream, number)
    say(
        f"The majority was not a tree in {n_broken:,} of {number:,} sentences "
        f"({n_broken / number:.1%}). Those were {'kept as they are' if raw else 'repaired'}."
    )


def _parse_weights(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(weight) for weight in text.split(",")]
    except ValueError:
        raise EslError(f"--weights takes numbers, as in 2,1,1.5, not {text!r}.") from None
