"""Writing a corpus in any format."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import TextIO

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..extensions import QUOTES_KEY, is_from_text
from .formats.registry import FORMATS, Format
from .layers import LAYERS, layers_of
from .read import Item, as_docs
from .sentence import Sentence

WRITTEN_FORMATS = [name for name, format in FORMATS.items() if format.write] + ["conll", "jsonl"]

_UPOS_FOR_XPOS = ("chunks", "conll2012")  # Their one column of tags takes either.


def write_corpus(items: Iterator[Item], format: Format, stream: TextIO, n_sentences: int) -> None:
    """Write with Docs of `n_sentences`, and warn of the layers that the format has no room for."""
    if format.name == "conll":
        first = next(items)
        has_clusters = any(each.mentions is not None for each in first.sentences())
        format = FORMATS["conll2012" if has_clusters else "conllx"]
        items = chain([first], items)
    lost: dict[str, set[str]] = {}
    for name, run in groupby(
        items, _record_format if format.name == "jsonl" else lambda _: format.name
    ):
        chosen = FORMATS[name]
        assert chosen.write is not None
        noted = _noting_losses(run, chosen, lost.setdefault(name, set()))
        if chosen.writes_docs:
            chosen.write(as_docs(noted, Vocab(), n_sentences, keep_whitespace=True), stream)
        else:
            chosen.write((each for item in noted for each in item.sentences(True)), stream)
    for name, layers in lost.items():
        if names := ", ".join(layer for layer in LAYERS if layer in layers):
            warnings.warn(f"The format {name} has no room for the {names}.", stacklevel=1)


def _record_format(item: Item) -> str:
    if _has_only_entities(item.content):
        return "entities"
    if isinstance(item.content, Doc) and QUOTES_KEY in item.content.spans:
        return "quotes"
    if isinstance(item.content, Doc) and is_from_text(item.content):
        return "cluster-offsets"
    return "clusters"


def _has_only_entities(content: Sentence | Doc) -> bool:
    """Whether it is annotated for entities, and has neither clusters nor quotations."""
    if isinstance(content, Sentence):
        return content.entities is not None and content.mentions is None
    return content.has_annotation("ENT_IOB") and not layers_of(content) & {"clusters", "quotations"}


def _noting_losses(items: Iterable[Item], format: Format, lost: set[str]) -> Iterator[Item]:
    for item in items:
        layers = layers_of(item.content)
        if format.name in _UPOS_FOR_XPOS and "XPOS tags" not in layers:
            layers.discard("UPOS tags")
        if format.name == "chunks" and "chunks" not in layers:
            layers.discard("entities")  # They take the column of chunks.
        lost |= layers.difference(format.layers)
        yield item
