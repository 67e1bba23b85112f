"""`spacy-esl convert`"""

from itertools import chain
from pathlib import Path
from typing import Annotated

from spacy.tokens import DocBin
from spacy.vocab import Vocab
from tqdm import tqdm
from typer import Argument, Option

from .. import corpus as corpora
from ..errors import EslError
from ..files import open_output
from . import options
from .messages import say

TEXT_WRITERS = {
    "conllu": corpora.write_conllu,
    "conllx": corpora.write_conllx,
    "chunks": corpora.write_chunks,
    "conll2012": corpora.write_conll2012,
    "clusters": corpora.write_cluster_words,
}
FORMATS = ["docbin", *TEXT_WRITERS, "cluster-offsets"]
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
        str | None, Option(metavar="|".join(FORMATS), help="By default, as OUTPUT is named.")
    ] = None,
    n_sentences: Annotated[int, Option(metavar="N", help="In each Doc of a DocBin.")] = 10,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    lang: options.TextLang = "xx",
) -> None:
    """Convert a corpus, for instance to a DocBin for spacy train."""
    if output.is_dir():
        output /= f"{corpus.stem}.{'spacy' if format in (None, 'docbin') else format}"
    is_named, format = bool(format), format or SUFFIXES.get(output.suffix.lower())
    if format not in FORMATS:
        raise EslError(
            f"Give --format as one of {', '.join(FORMATS)}, "
            f"or end the output's name in one of {', '.join(SUFFIXES)}."
        )
    with open_output(output) as stream:
        if format in TEXT_WRITERS:
            sentences = corpora.read_corpus(
                corpus, format=input_format, encoding=encoding, lang=lang
            )
            first = next(sentences)
            if first.mentions is not None and output.suffix.lower() == ".conll" and not is_named:
                format = "conll2012"  # The name fits both, and only this has room for clusters.
            TEXT_WRITERS[format](chain([first], sentences), stream)
        else:
            docs = corpora.read_docs(
                corpus,
                Vocab(),
                n_sentences=n_sentences,
                format=input_format,
                encoding=encoding,
                lang=lang,
            )
            counted = tqdm(docs, unit=" Docs", leave=False, disable=None)
            if format == "docbin":
                stream.buffer.write(DocBin(store_user_data=True, docs=counted).to_bytes())
            else:
                corpora.write_cluster_offsets(counted, stream)
    if str(output) != "-":
        say(f"Saved to {output}")
