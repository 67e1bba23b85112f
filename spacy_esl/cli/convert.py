"""`spacy-esl convert`"""

import warnings
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, TextIO

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from tqdm import tqdm
from typer import Argument, Option

from .. import corpus as corpora
from ..corpus.quote_records import write_quote_records
from ..corpus.read import holds_quotations
from ..errors import EslError
from ..files import open_output
from . import options
from .messages import say


def _write_docbin(docs: Iterable[Doc], stream: TextIO) -> None:
    stream.buffer.write(DocBin(store_user_data=True, docs=docs).to_bytes())


DOC_WRITERS = {
    "docbin": _write_docbin,
    "quotes": write_quote_records,
    "cluster-offsets": corpora.write_cluster_offsets,
}
TEXT_WRITERS = {
    "conllu": corpora.write_conllu,
    "conllx": corpora.write_conllx,
    "chunks": corpora.write_chunks,
    "conll2012": corpora.write_conll2012,
    "clusters": corpora.write_cluster_words,
}
FORMATS = [*DOC_WRITERS, *TEXT_WRITERS]
SUFFIXES = {
    ".spacy": "docbin",
    ".conllu": "conllu",
    ".conllx": "conllx",
    ".conll": "conllx",
    ".conll2012": "conll2012",
    ".jsonl": "clusters",
    ".jsonlines": "clusters",
}


def convert(
    corpus: Annotated[Path, Argument(metavar="INPUT", help="A corpus in any format that is read.")],
    output: Annotated[
        Path, Argument(metavar="OUTPUT", help="A file, a folder, or - for standard output.")
    ],
    format: Annotated[
        str | None,
        Option(metavar="NAME", help=f"{', '.join(FORMATS)}. By default, as OUTPUT is named."),
    ] = None,
    n_sentences: Annotated[int, Option(metavar="N", help="In each Doc of a DocBin.")] = 10,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    lang: options.TextLang = "xx",
) -> None:
    """Convert a corpus, for instance to a DocBin for spacy train."""
    if output.is_dir():
        output /= f"{corpus.stem}.{'spacy' if format in (None, 'docbin') else format}"
    suffix = "" if format else output.suffix.lower()
    format = format or SUFFIXES.get(suffix)
    if format not in FORMATS:
        raise EslError(
            f"Give --format as one of {', '.join(FORMATS)}, "
            f"or end the output's name in one of {', '.join(SUFFIXES)}."
        )
    source = corpora.Source(corpus, encoding) if str(corpus) == "-" else corpus
    if format not in ("docbin", "quotes") and holds_quotations(source, input_format, encoding):
        if SUFFIXES.get(suffix) == "clusters":
            format = "quotes"
        else:
            warnings.warn(f"The format {format} has no room for the quotations.", stacklevel=1)
    reading: dict[str, Any] = {"format": input_format, "encoding": encoding, "lang": lang}
    with open_output(output) as stream:
        if format in DOC_WRITERS:
            docs = corpora.read_docs(source, Vocab(), n_sentences=n_sentences, **reading)
            DOC_WRITERS[format](tqdm(docs, unit=" Docs", leave=False, disable=None), stream)
        else:
            sentences = corpora.read_corpus(source, **reading)
            first = next(sentences)
            if first.mentions is not None and suffix == ".conll":
                format = "conll2012"
            elif first.mentions is not None and format in ("conllx", "chunks"):
                warnings.warn(f"The format {format} has no room for clusters.", stacklevel=1)
            TEXT_WRITERS[format](chain([first], sentences), stream)
    if str(output) != "-":
        say(f"Saved to {output}")
