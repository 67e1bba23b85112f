"""Writing CoNLL-U and CoNLL-X."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import TextIO

from ..documents import group_sentences, name_key
from ..sentence import Sentence
from .columns import write_block
from .corefud import with_entities, with_speakers
from .entity_labels import with_entity_labels
from .json_lines import one_line

_METADATA = re.compile(r"#\s*(sent_id|text)\s*=")


def write_conllu(sentences: Iterable[Sentence], stream: TextIO, first_id: int = 1) -> None:
    """Write sentences read from CoNLL-U as they were; give others a `sent_id` and a `text`."""
    documents = map(with_entities, group_sentences(sentences), count(1))
    marked = (with_speakers(sentence) for document in documents for sentence in document)
    for number, sentence in enumerate(map(with_entity_labels, marked), first_id):
        write_block([*_comments(sentence, number), *_conllu_rows(sentence)], stream)


def write_conllx(sentences: Iterable[Sentence], stream: TextIO) -> None:
    """Write the words alone: the format has no comments, multiword tokens or empty nodes."""
    for sentence in sentences:
        tags = zip(sentence.upos, sentence.xpos, strict=True)
        own = sentence.conllx_columns or [(upos or xpos, "", "") for upos, xpos in tags]
        coarse, projective_heads, projective_labels = zip(*own, strict=True)
        write_block(_word_rows(sentence, coarse, projective_heads, projective_labels), stream)


def _comments(sentence: Sentence, number: int) -> list[str]:
    if sentence.format == "conllu":
        return sentence.comments
    present = {match[1] for match in map(_METADATA.match, sentence.comments) if match}
    metadata = {"sent_id": number, "text": sentence.text}
    added = [f"# {key} = {value}" for key, value in metadata.items() if key not in present]
    fields = [
        f"# meta::{one_line(key)} = {one_line(value)}"
        for key, value in sentence.fields.items()
        if key != name_key(sentence.fields)
    ]
    return sentence.comments + fields + added


def _conllu_rows(sentence: Sentence) -> Iterator[str]:
    before: dict[int, list[str]] = {}
    for node in sentence.empty_nodes:
        before.setdefault(node.after, []).append(node.row)
    for start, end, form, misc, feats in sentence.multiwords:
        row = _join([f"{start + 1}-{end}", form, "", "", "", feats, "", "", "", misc])
        before.setdefault(start, []).append(row)
    for i, row in enumerate(_word_rows(sentence, sentence.upos, sentence.deps, sentence.misc)):
        yield from before.get(i, ())
        yield row
    yield from before.get(len(sentence), ())


def _word_rows(
    sentence: Sentence, fourth: Iterable[str], ninth: Iterable[str], tenth: Iterable[str]
) -> Iterator[str]:
    """The rows of either treebank format, given the three columns in which they differ."""
    ids = map(str, range(1, len(sentence) + 1))
    heads = [""] * len(sentence) if sentence.heads is None else map(str, sentence.heads)
    words = ids, sentence.forms, sentence.lemmas, fourth, sentence.xpos, sentence.feats
    return map(_join, zip(*words, heads, sentence.deprels, ninth, tenth, strict=True))


def _join(values: Iterable[str]) -> str:
    return "\t".join([value or "_" for value in values])
