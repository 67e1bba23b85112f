"""Coreference as JSON Lines: a document a line, with clusters over its words or its text."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, TextIO, TypeGuard

from spacy.tokens import Doc

from ..clusters import cluster_spans
from ..extensions import Turn, get_name, get_speakers
from ..quotation import Range
from .documents import (
    document_name,
    find_clusters,
    group_documents,
    number_mentions,
    place_mentions,
)
from .offsets import Offsets
from .records import Record, write_record
from .sentence import Sentence
from .source import Source
from .unbroken import split_unbroken

TURN_SHAPE = 'with "text", each of "speakers" must be [start, end, name]'


def has_words(record: Record) -> bool:
    """Whether a record gives its words, in sentences or all together."""
    sentences, tokens = record.get("sentences"), record.get("tokens")
    if _is_list(sentences, list):
        return any(words and isinstance(words[0], str) for words in sentences)
    return "clusters" in record and _is_list(tokens, str)


def is_cluster_record(record: Record) -> bool:
    return has_words(record) or "clusters" in record


def read_words(record: Record, source: Source, line: int, with_clusters: bool) -> list[Sentence]:
    if "subtoken_map" in record:
        raise ValueError('"subtoken_map" shows that these are word pieces; give whole words')
    is_unbroken = not _is_list(record.get("sentences"), list)
    forms = [record["tokens"]] if is_unbroken else record["sentences"]
    if not any(forms) or not all(_is_list(words, str) for words in forms):
        raise ValueError('"sentences" must be lists of words')
    if not all(word.strip() for words in forms for word in words):
        raise ValueError("a word is empty")
    tags, speakers = (_by_word(record, key, forms) for key in ("pos", "speakers"))
    document = [
        Sentence(
            [" ".join(word.split()) for word in words],
            xpos=own_tags,
            speakers=own_speakers if any(own_speakers) else [],
            in_document=True,
            format="clusters",
            file=source.name,
            line=line,
        )
        for words, own_tags, own_speakers in zip(forms, tags, speakers, strict=True)
        if words
    ]
    if with_clusters:
        n_words = sum(map(len, forms))
        clusters = _word_clusters(record)
        for first, last in (mention for cluster in clusters for mention in cluster):
            if not 0 <= first <= last < n_words:
                raise ValueError(f"[{first}, {last}] is out of range among {n_words} words")
        runs = [[(first, last + 1) for first, last in cluster] for cluster in clusters]
        place_mentions(document, number_mentions(runs))
    if is_unbroken:
        return split_unbroken(document[0], source, [line] * len(document[0]))
    return document


def _by_word(record: Record, key: str, forms: Sequence[list[str]]) -> list[list[str]]:
    """An optional field that has a value for each word, or for each sentence."""
    values, lengths = record.get(key), list(map(len, forms))
    if not values:
        return [[] for _ in forms]
    if _is_list(values, str) and len(values) == sum(lengths):
        ends = accumulate(lengths)
        values = [values[end - length : end] for end, length in zip(ends, lengths, strict=True)]
    elif _is_list(values, str) and len(values) == len(forms):
        values = [[value] * length for value, length in zip(values, lengths, strict=True)]
    is_nested = _is_list(values, list) and all(_is_list(row, str) for row in values)
    if not is_nested or list(map(len, values)) != lengths:
        raise ValueError(f'"{key}" must have a string for each word, as "sentences" does')
    return [
        ["" if each in ("-", "_") else " ".join(each.split()) for each in row] for row in values
    ]


def read_mentions(record: Record, offsets: Offsets) -> list[list[Range]]:
    """The clusters of a record that has text."""
    clusters = record.get("clusters") or []
    if not _is_list(clusters, list):
        raise ValueError('"clusters" must be lists of spans')
    return [list(map(offsets.read, cluster)) for cluster in clusters]


def read_turns(record: Record, offsets: Offsets) -> list[Turn]:
    """The speakers of a record that has text."""
    return [(*offsets.read([start, end]), name) for start, end, name in given_turns(record)]


def given_turns(record: Record) -> list[Turn]:
    """As it has them. If no entry is shaped like a turn, the field is the user's own."""
    entries = record["speakers"] if isinstance(record.get("speakers"), list) else []
    turns = [e for e in entries if isinstance(e, list) and list(map(type, e)) == [int, int, str]]
    if 0 < len(turns) < len(entries):
        raise ValueError(TURN_SHAPE)
    return [(start, end, name) for start, end, name in turns]


def _word_clusters(record: Record) -> list[list[Range]]:
    clusters = record.get("clusters")
    if clusters is None:
        raise ValueError('there are no "clusters"; for a document with none, write []')
    if not _is_list(clusters, list) or not all(
        _is_list(mention, int) and len(mention) == 2 for cluster in clusters for mention in cluster
    ):
        raise ValueError(
            '"clusters" must be lists of mentions, each a list of a first and a last word'
        )
    return [[(start, end) for start, end in cluster] for cluster in clusters]


def _is_list(value: object, kind: type) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and all(type(item) is kind for item in value)


def write_cluster_words(sentences: Iterable[Sentence], stream: TextIO) -> None:
    """Write each document's `sentences`, `speakers`, any `pos`, and `clusters` of words."""
    for number, document in enumerate(group_documents(sentences), 1):
        record = {
            "doc_key": document_name(document[0]) or f"document_{number}",
            "sentences": [sentence.forms for sentence in document],
            "speakers": [
                [name or "-" for name in sentence.speakers or [""] * len(sentence)]
                for sentence in document
            ],
            "clusters": [
                [[start, end - 1] for start, end in cluster] for cluster in find_clusters(document)
            ],
        }
        if any(any(sentence.xpos) for sentence in document):
            record["pos"] = [[tag or "_" for tag in sentence.xpos] for sentence in document]
        write_record(record, stream)


def write_cluster_offsets(docs: Iterable[Doc], stream: TextIO) -> None:
    """Write each Doc's `text`, and its `clusters` and `speakers` by start and end character."""
    for number, doc in enumerate(docs, 1):
        record: Record = {
            "doc_key": get_name(doc) or f"document_{number}",
            "text": doc.text,
            "clusters": [
                [[span.start_char, span.end_char] for span in cluster]
                for cluster in cluster_spans(doc)
            ],
        }
        write_record(record | speaker_fields(doc), stream)


def speaker_fields(doc: Doc) -> Record:
    """What a record that has text says of the Doc's speakers, if there are any."""
    turns = [[span.start_char, span.end_char, span.label_] for span in get_speakers(doc)]
    return {"speakers": turns} if turns else {}
