"""Corpora in JSON Lines: a document a line, with clusters, quotes or entities.

Each record is read for what it has, whatever the others have. Its other fields are kept.
"""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from itertools import accumulate
from typing import Any, TextIO, TypeGuard

from spacy.tokens import Doc, Span

from ...clusters import cluster_spans
from ...extensions import (
    DIRECT_ONLY,
    FIELDS_KEY,
    QUOTES_KEY,
    Turn,
    get_name,
    get_speakers,
    set_name,
)
from ...quotation import Range
from ...spans import span_entry
from ..documents import (
    document_name,
    find_clusters,
    group_documents,
    name_key,
    number_mentions,
    open_document,
    place_mentions,
)
from ..from_docs import get_fields
from ..io.source import Line, Source
from ..layers import marks_clusters
from ..raw_text import ReadOptions, TextReader
from ..sentence import Sentence
from ..unbroken import split_unbroken
from . import entities
from .json_lines import JsonObject, json_line, read_objects
from .quotations import Offsets, cuts_word, make_doc, quote_entries, read_quotation

_ANNOTATION_KEYS = ("clusters", "quotes", "speakers", DIRECT_ONLY)
_QUOTATION_KEYS = ("parts", "start", "end", "type", "cue", "speaker")
# For people to read.
_DERIVED_KEYS = ("id", "text", "speaker_name", "speaker_confidence", "name_confidence")
_SYNONYMS = {"quotations": "quotes", "source": "speaker", "speaker_name": "speaker"}
_LIKENESS = 0.8  # Of a mistyped key to the right one.
TURN_SHAPE = 'with "text", each of "speakers" must be [start, end, name]'


def has_words(record: JsonObject) -> bool:
    """Whether a record gives its words, in sentences or all together."""
    sentences, tokens = record.get("sentences"), record.get("tokens")
    if _is_list(sentences, list):
        return any(words and isinstance(words[0], str) for words in sentences)
    return "clusters" in record and _is_list(tokens, str)


def read(source: Source, options: ReadOptions) -> Iterator[Sentence | Doc]:
    """Sentences for a record that has words, and a Doc for one that has text."""
    have_quotes: set[bool] = set()
    is_annotated = options.annotation == "all"

    def read_record(line: Line, record: JsonObject) -> Sequence[Sentence | Doc]:
        is_other = has_words(record) or bool(record.keys() & {"clusters", "quotes"})
        if not is_other and entities.has_entities(record):
            return entities.read_record(record, options.texts, partial(source.warn, line=line[0]))
        name = str(record[key]) if (key := name_key(record)) else ""
        gives_words = has_words(record) and not {"text", "quotes"} <= record.keys()
        if is_annotated:
            lists = [key for key, value in record.items() if isinstance(value, list | bool)]
            _check_spelling(lists, [key for key in _ANNOTATION_KEYS if key not in record])
        else:
            record = _without(record, ["quotes"]) | {"clusters": []}
        have_quotes.add("quotes" in record)
        if len(have_quotes) > 1:
            source.warn('only some records have "quotes"; for one with none, write []', line[0])
        if gives_words and "quotes" not in record:
            document = _read_words(record, source, line[0], is_annotated)
            open_document(document[0], name)
            return document
        set_name(doc := _read_text(record, options.texts, source, line[0]), name)
        return [doc]

    return read_objects(source, read_record)


def _read_text(record: JsonObject, texts: TextReader, source: Source, line: int) -> Doc:
    text, has_quotes = record.get("text"), "quotes" in record
    if has_quotes and not (isinstance(text, str) and isinstance(record["quotes"], list)):
        raise ValueError('a record needs a string "text" and a list "quotes"')
    if not isinstance(text, str):
        raise ValueError(
            'expected "clusters", "quotes" or "ents", with "text" or with "sentences" of words'
        )
    if not has_quotes and record.get("clusters") is None:
        raise ValueError(
            'there are no "clusters", "quotes" or "ents"; for a document with none, write []'
        )
    direct_only = record.get(DIRECT_ONLY)
    if not isinstance(direct_only, bool | None):
        raise ValueError(f'"{DIRECT_ONLY}" must be true or false')
    offsets = Offsets(text)
    turns = given_turns(record, offsets)
    if record.get("speakers") and not turns:
        source.warn(f'"speakers" is not read: {TURN_SHAPE}', line)
    clusters = record.get("clusters") or []
    if not _is_list(clusters, list):
        raise ValueError('"clusters" must be lists of spans')
    mentions = [list(map(offsets.read, cluster)) for cluster in clusters]
    quotations = (
        [read_quotation(each, offsets) for each in record["quotes"]] if has_quotes else None
    )
    for entry in record.get("quotes", ()):
        given = [key for key, value in entry.items() if value]
        _check_spelling(given, [key for key in ("type", "cue", "speaker") if key not in entry])
        for key in _without(entry, _QUOTATION_KEYS + _DERIVED_KEYS):
            source.warn(f'a quotation\'s "{key:.40}" is not read', line)
    has_entities = isinstance(record.get("ents"), list)
    named = [entities.read_entity(each, offsets) for each in record["ents"]] if has_entities else []
    if offsets.check():
        source.warn("an offset lies inside a word", line)
    cuts = [each.extent for each in named]
    doc = make_doc(
        texts, text, quotations, mentions, turns=turns, direct_only=bool(direct_only), cuts=cuts
    )
    taken = ["text", "clusters", "quotes", DIRECT_ONLY, *(["speakers"] if turns else [])]
    if has_entities:
        entities.set_entities(doc, named, partial(source.warn, line=line))
        taken.append("ents")
    if fields := _without(record, taken):
        doc.user_data[FIELDS_KEY] = fields
    return doc


def _check_spelling(keys: Iterable[str], missing: Sequence[str]) -> None:
    """Refuse a key that resembles a missing one, since its annotation would be lost."""
    for key in keys:
        spelling = _SYNONYMS.get(key.lower(), key.lower())
        for meant in get_close_matches(spelling, missing, 1, _LIKENESS):
            remedy = f'If not, add "{meant}" with an empty value'
            raise ValueError(f'"{key:.40}" is not read; should it be "{meant}"? {remedy}')


def _without(record: JsonObject, keys: Sequence[str]) -> JsonObject:
    return {key: value for key, value in record.items() if key not in keys}


def _read_words(
    record: JsonObject, source: Source, line: int, with_clusters: bool
) -> list[Sentence]:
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
        taken = ["tokens" if is_unbroken else "sentences", "clusters", "speakers", "pos"]
        document[0].fields = _without(record, taken)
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


def _by_word(record: JsonObject, key: str, forms: Sequence[list[str]]) -> list[list[str]]:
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


def given_turns(record: JsonObject, offsets: Offsets) -> list[Turn]:
    """A record's "speakers", or none if no entry is shaped like a turn."""
    entries = record["speakers"] if isinstance(record.get("speakers"), list) else []
    turns = [e for e in entries if isinstance(e, list) and list(map(type, e)) == [int, int, str]]
    if 0 < len(turns) < len(entries):
        raise ValueError(TURN_SHAPE)
    return [(*offsets.read([start, end]), name) for start, end, name in turns]


def _word_clusters(record: JsonObject) -> list[list[Range]]:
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
        record: JsonObject = {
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
        name = document_name(document[0]) or f"document_{number}"
        _write({"doc_key": name}, record, document[0].fields, stream)


def write_cluster_offsets(docs: Iterable[Doc], stream: TextIO) -> None:
    """Write each Doc's `text`, and its `clusters` and `speakers` by start and end character."""
    for number, doc in enumerate(docs, 1):
        entry = partial(_mention_entry, doc.text)
        record = {"text": doc.text, "clusters": [list(map(entry, c)) for c in cluster_spans(doc)]}
        record |= entities.entity_fields(doc)
        name = get_name(doc) or f"document_{number}"
        _write({"doc_key": name}, record | speaker_fields(doc), get_fields(doc), stream)


def _mention_entry(text: str, span: Span) -> object:
    """A pair of offsets. Part of a word needs its text too, or it would look miscounted."""
    offsets = span.start_char, span.end_char
    return span_entry(span) if cuts_word(text, offsets) else offsets


def write_quotes(docs: Iterable[Doc], stream: TextIO) -> None:
    """Write each Doc's `text`, and those of `quotes`, `clusters` and `speakers` that it marks."""
    for doc in docs:
        record: JsonObject = {"text": doc.text}
        if QUOTES_KEY in doc.spans:  # An empty list would say that the text has no quotations.
            record["quotes"] = quote_entries(doc)
            if doc.spans[QUOTES_KEY].attrs.get(DIRECT_ONLY):
                record[DIRECT_ONLY] = True
        if marks_clusters(doc):
            record["clusters"] = [list(map(span_entry, cluster)) for cluster in cluster_spans(doc)]
        if doc.ents:
            record |= entities.entity_fields(doc)
        _write({"id": get_name(doc) or ""}, record | speaker_fields(doc), get_fields(doc), stream)


def _write(name: JsonObject, record: JsonObject, fields: JsonObject, stream: TextIO) -> None:
    """Write a record after its other fields, and under a name unless those have one."""
    own = ({} if name_key(fields) else name) | _without(fields, list(record))
    stream.write(json_line(own | record) + "\n")


def speaker_fields(doc: Doc) -> JsonObject:
    """What a record that has text says of the Doc's speakers, if there are any."""
    turns = [[span.start_char, span.end_char, span.label_] for span in get_speakers(doc)]
    return {"speakers": turns} if turns else {}
