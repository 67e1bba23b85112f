"""`spacy-esl convert`"""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Annotated, Any, TextIO

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from tqdm import tqdm
from typer import Argument, Option

from .. import corpus as corpora
from .._util.files import open_output
from ..corpus.layers import LAYERS, left_behind
from ..corpus.quote_records import write_quote_records
from ..corpus.read import Item, read_items
from ..errors import EslError
from ..extensions import QUOTES_KEY, is_from_text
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
    reading: dict[str, Any] = {"format": input_format, "encoding": encoding, "lang": lang}
    lost: dict[str, set[str]] = defaultdict(set)
    with open_output(output) as stream:
        if format in DOC_WRITERS:
            docs = corpora.read_docs(corpus, Vocab(), n_sentences=n_sentences, **reading)
            lost[format] = _write_docs(docs, format, stream)
        else:
            items = read_items(corpus, Vocab(), **reading)
            for chosen, run in _by_format(items, format, suffix):
                if chosen in DOC_WRITERS:
                    docs = (item.content for item in run if isinstance(item.content, Doc))
                    lost[chosen] |= _write_docs(docs, chosen, stream)
                else:
                    lost[chosen] |= _write_sentences(run, chosen, stream)
    for chosen, layers in lost.items():
        if names := ", ".join(layer for layer in LAYERS if layer in layers):
            warnings.warn(f"The format {chosen} has no room for the {names}.", stacklevel=1)
    if str(output) != "-":
        say(f"Saved to {output}")


def _by_format(
    items: Iterator[Item], format: str, suffix: str
) -> Iterable[tuple[str, Iterable[Item]]]:
    """Where the output's name fits several formats, the content chooses among them."""
    if SUFFIXES.get(suffix) == "clusters":
        return groupby(items, _record_format)
    first = next(items)
    if suffix == ".conll" and any(each.mentions is not None for each in first.sentences()):
        format = "conll2012"
    return [(format, chain([first], items))]


def _record_format(item: Item) -> str:
    if isinstance(item.content, Doc) and QUOTES_KEY in item.content.spans:
        return "quotes"
    if isinstance(item.content, Doc) and is_from_text(item.content):
        return "cluster-offsets"
    return "clusters"


def _write_docs(docs: Iterable[Doc], format: str, stream: TextIO) -> set[str]:
    """Returns the layers that were left behind."""
    lost: set[str] = set()

    def noted() -> Iterator[Doc]:
        for doc in tqdm(docs, unit=" Docs", leave=False, disable=None):
            lost.update(left_behind(doc, format))
            yield doc

    DOC_WRITERS[format](noted(), stream)
    return lost


def _write_sentences(items: Iterable[Item], format: str, stream: TextIO) -> set[str]:
    """Returns the layers that were left behind."""
    lost: set[str] = set()

    def noted() -> Iterator[corpora.Sentence]:
        for item in items:
            lost.update(left_behind(item.content, format))
            yield from item.sentences()

    TEXT_WRITERS[format](noted(), stream)
    return lost
