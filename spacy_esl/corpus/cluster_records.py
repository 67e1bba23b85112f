"""Coreference as JSON Lines: a document a line, with clusters over its words or its text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, TextIO, TypeGuard
from unicodedata import combining

from spacy.tokens import Doc

from spacy_esl.clusters import cluster_spans, set_clusters
from spacy_esl.corpus.documents import (
    document_name,
    find_clusters,
    group_documents,
    number_mentions,
    open_document,
    place_mentions,
)
from spacy_esl.corpus.raw_text import TextReader
from spacy_esl.corpus.records import Record, read_records, write_record
from spacy_esl.corpus.sentence import Annotation, Sentence
from spacy_esl.corpus.source import Source
from spacy_esl.corpus.span_groups import get_name, get_speakers, set_name, set_speakers
from spacy_esl.corpus.unbroken import split_unbroken

_NAME_KEYS = ("doc_key", "doc_id", "id")


def has_words(record: Record) -> bool:
    """Whether a record gives its words, in sentences or all together."""
    sentences, tokens = record.get("sentences"), record.get("tokens")
    if _is_list(sentences, list):
        return any(words and isinstance(words[0], str) for words in sentences)
    return "clusters" in record and _is_list(tokens, str)


def is_cluster_record(record: Record) -> bool:
    return has_words(record) or "clusters" in record


def read_cluster_records(
    source: Source, texts: TextReader, annotation: Annotation
) -> Iterator[Sentence | Doc]:
    """Sentences for a record that has words, and a Doc for one that has only text."""
    for line, record in read_records(source):
        name = next((str(record[key]) for key in _NAME_KEYS if key in record), "")
        if annotation != "all":
            record = record | {"clusters": []}
        try:
            if has_words(record):
                document = _read_words(record, source, line, annotation == "all")
                open_document(document[0], name)
                yield from document
            else:
                doc = _read_text(record, texts)
                set_name(doc, name)
                edges = (
                    edge for cluster in record["clusters"] for pair in cluster for edge in pair
                )
                if any(_cuts_word(record["text"][max(i - 1, 0) : i + 1]) for i in edges):
                    source.warn("an offset lies inside a word; do they count characters?", line)
                yield doc
        except ValueError as error:
            source.report(line, str(error))


def _read_words(record: Record, source: Source, line: int, with_clusters: bool) -> list[Sentence]:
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
        clusters = _clusters(record, "a first and a last word")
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


def _read_text(record: Record, texts: TextReader) -> Doc:
    if not isinstance(record.get("text"), str):
        raise ValueError('expected "sentences", as lists of words, or "text"')
    clusters = _clusters(record, "a start and an end character")
    turns = record.get("speakers") or []
    if not _is_list(turns, list) or any(list(map(type, t)) != [int, int, str] for t in turns):
        raise ValueError('with "text", each of "speakers" must be [start, end, name]')
    extents = [mention for cluster in clusters for mention in cluster]
    doc, runs = texts.make_doc(record["text"], extents + [(start, end) for start, end, _ in turns])
    set_clusters(doc, ([runs[mention] for mention in cluster] for cluster in clusters))
    set_speakers(doc, [(*runs[start, end], name) for start, end, name in turns])
    return doc


def _cuts_word(pair: str) -> bool:
    """Whether the two characters around an offset are small letters, or the second an accent."""
    return len(pair) == 2 and (all(map(str.islower, pair)) or combining(pair[1]) > 0)


def _clusters(record: Record, meaning: str) -> list[list[tuple[int, int]]]:
    clusters = record.get("clusters")
    if clusters is None:
        raise ValueError('there are no "clusters"; for a document with none, write []')
    if not _is_list(clusters, list) or not all(
        _is_list(mention, int) and len(mention) == 2 for cluster in clusters for mention in cluster
    ):
        raise ValueError(f'"clusters" must be lists of mentions, each a list of {meaning}')
    return [[(start, end) for start, end in cluster] for cluster in clusters]


def _is_list(value: object, kind: type) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and all(type(item) is kind for item in value)


def write_cluster_words(sentences: Iterable[Sentence], stream: TextIO) -> None:
    """Write each document's `sentences`, `speakers` and `clusters` of first and last words."""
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
        if turns := get_speakers(doc):
            record["speakers"] = [[span.start_char, span.end_char, span.label_] for span in turns]
        write_record(record, stream)
