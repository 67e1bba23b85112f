"""`spacy-esl convert`"""

from pathlib import Path
from typing import Annotated

from spacy.tokens import DocBin
from spacy.vocab import Vocab
from tqdm import tqdm
from typer import Argument, Option

from ..corpus import read_corpus, read_docs, write_chunks, write_conllu, write_conllx
from ..errors import EslError
from ..files import open_output
from . import options
from .messages import say

TEXT_WRITERS = {"conllu": write_conllu, "conllx": write_conllx, "chunks": write_chunks}
FORMATS = ["docbin", *TEXT_WRITERS]
SUFFIXES = {".spacy": "docbin", ".conllu": "conllu", ".conllx": "conllx", ".conll": "conllx"}


def convert(
    corpus: Annotated[Path, Argument(metavar="INPUT", help="A corpus in any format that is read.")],
    output: Annotated[
        Path, Argument(metavar="OUTPUT", help="A file, a folder, or - for standard output.")
    ],
    format: Annotated[
        str | None, Option(metavar="|".join(FORMATS), help="By default, as OUTPUT is named.")
    ] = None,
    n_sentences: Annotated[int, Option(metavar="N", help="In each Doc of a DocBin.")] = 10,
    encoding: options.Encoding = None,
) -> None:
    """Convert a corpus, for instance to a DocBin for spacy train."""
    if output.is_dir():
        output /= f"{corpus.stem}.{'spacy' if format in (None, 'docbin') else format}"
    format = format or SUFFIXES.get(output.suffix)
    if format not in FORMATS:
        raise EslError(
            f"Give --format as one of {', '.join(FORMATS)}, "
            f"or end the output's name in one of {', '.join(SUFFIXES)}."
        )
    with open_output(output) as stream:
        if format in TEXT_WRITERS:
            TEXT_WRITERS[format](read_corpus(corpus, encoding=encoding), stream)
        else:
            docs = read_docs(corpus, Vocab(), n_sentences=n_sentences, encoding=encoding)
            counted = tqdm(docs, unit=" Docs", leave=False, disable=None)
            stream.buffer.write(DocBin(store_user_data=True, docs=counted).to_bytes())
    if str(output) != "-":
        say(f"Saved to {output}")
