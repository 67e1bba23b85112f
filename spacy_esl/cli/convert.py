"""`spacy-esl convert`"""

from pathlib import Path
from typing import Annotated

from spacy.vocab import Vocab
from tqdm import tqdm
from typer import Argument, Option

from ..corpus.formats.registry import output_format
from ..corpus.io.outputs import open_result
from ..corpus.raw_text import ReadOptions, TextReader
from ..corpus.read import read_items
from ..corpus.write import WRITTEN_FORMATS, write_corpus
from . import options
from .messages import say


def convert(
    corpus: Annotated[Path, Argument(metavar="INPUT", help="A corpus in any format that is read.")],
    output: Annotated[
        Path, Argument(metavar="OUTPUT", help="A file, a folder, or - for standard output.")
    ],
    format: Annotated[
        str | None,
        Option(
            metavar="NAME", help=f"{', '.join(WRITTEN_FORMATS)}. By default, as OUTPUT is named."
        ),
    ] = None,
    n_sentences: Annotated[int, Option(metavar="N", help="In each Doc of a DocBin.")] = 10,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    lang: options.TextLang = "xx",
) -> None:
    """Convert a corpus, for instance to a DocBin for spacy train."""
    if output.is_dir():
        output /= f"{corpus.stem}.{'spacy' if format in (None, 'docbin') else format}"
    chosen = output_format(output, format, WRITTEN_FORMATS)
    items = read_items(corpus, ReadOptions(TextReader(Vocab(), lang)), input_format, encoding)
    with open_result(output, [corpus]) as stream:
        write_corpus(iter(tqdm(items, leave=False, disable=None)), chosen, stream, n_sentences)
    if str(output) != "-":
        say(f"Saved to {output}")
