"""Entities by their characters, as Prodigy, doccano, Label Studio and spaCy write them in JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TextIO

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ...extensions import FIELDS_KEY
from ...quotation import Range
from ...spans import span_entry, token_range
from ..from_docs import get_fields
from ..io.source import Source
from ..raw_text import ReadOptions, TextReader, trim_extent
from .json_lines import JsonObject, json_line, parse_object
from .quotations import Offsets

# Where a record may list its entities: in spaCy, Prodigy, and doccano or Label Studio.
KEYS = ("ents", "spans", "entities", "label", "labels")
OVERLAPPING = "of entities that overlap, only the longest is kept"

_ARRAY = re.compile(r'\s*\[\s*\{(?=.*"(?:annotations|labels)"\s*:)', re.DOTALL)
_GAP = re.compile(r"[\s,]*")


class Entity(NamedTuple):
    extent: Range
    label: str


def has_entities(record: JsonObject) -> bool:
    """Whether a record lists entities, or is a task that was shown to an annotator."""
    return _entities_key(record) is not None or "answer" in record or _is_task(record)


def read_record(record: JsonObject, texts: TextReader, warn: Callable[[str], None]) -> list[Doc]:
    """The record's Doc, or none if its annotator set it aside. Raises a ValueError with a cause."""
    if record.get("answer", "accept") != "accept":
        warn('records whose "answer" is not "accept" are left out')
        return []
    if _is_task(record):
        if (results := _task_results(record)) is None:
            warn("tasks that have no annotation are left out")
            return []
        record = {"id": record.get("id"), **record["data"], "label": results}
    text_key = "text" if "text" in record else "data"
    if not isinstance(text := record.get(text_key), str):
        raise ValueError('a record with entities needs a string "text"')
    key = _entities_key(record)
    offsets = Offsets(text)
    entities = [read_entity(each, offsets) for each in record[key]] if key else []
    if offsets.check():
        warn("an offset lies inside a word")
    doc = make_doc(texts, text, entities, warn)
    # Prodigy's tokens count the text again, and are not the Doc's.
    if fields := {k: v for k, v in record.items() if k not in (text_key, key, "tokens")}:
        doc.user_data[FIELDS_KEY] = fields
    return [doc]


def make_doc(
    texts: TextReader, text: str, entities: Sequence[Entity], warn: Callable[[str], None]
) -> Doc:
    """A Doc of the text, with these entities."""
    doc, _ = texts.make_doc(text, (extent for extent, _ in entities))
    set_entities(doc, entities, warn)
    return doc


def set_entities(doc: Doc, entities: Sequence[Entity], warn: Callable[[str], None]) -> None:
    """Set them on a Doc whose tokens are cut at their edges, and start no sentence within one."""
    text = doc.text
    spans = [
        Span(doc, *token_range(doc, *trim_extent(text, *extent)), label)
        for extent, label in dict.fromkeys(entities)
    ]
    doc.set_ents(kept := filter_spans(spans))
    if len(kept) < len(spans):
        warn(OVERLAPPING)
    for span in kept:
        for token in span[1:]:
            token.is_sent_start = False


def _entities_key(record: JsonObject) -> str | None:
    """The key of a list of spans, or else of an empty one. A list of strings classifies a text."""
    lists = [key for key in KEYS if isinstance(record.get(key), list)]
    filled = (key for key in lists if any(isinstance(each, list | dict) for each in record[key]))
    return next(filled, None) or next((key for key in lists if not record[key]), None)


def read_entity(entry: Any, offsets: Offsets) -> Entity:
    if isinstance(entry, list) and len(entry) == 3:
        *place, label = entry
    elif isinstance(entry, dict):
        place = {key.removesuffix("_offset"): value for key, value in entry.items()}  # type: ignore[assignment]
        label = entry.get("label", entry.get("labels"))
    else:
        raise ValueError(f"an entity must be [start, end, label] or an object, not {entry!r:.40}")
    if isinstance(label, list) and len(label) == 1:
        (label,) = label
    if not isinstance(label, str) or not label.strip():
        raise ValueError(f"an entity needs one label, which is a string, not {label!r:.40}")
    return Entity(offsets.read(place), " ".join(label.split()))


def _is_task(record: JsonObject) -> bool:
    return isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list)


def _task_results(task: JsonObject) -> list[Any] | None:
    """The labelled spans of a Label Studio task's last annotation, or None if it has none."""
    try:
        finished = [each for each in task["annotations"] if not each.get("was_cancelled")]
        if not finished:
            return None
        return [each["value"] for each in finished[-1]["result"] if each.get("type") == "labels"]
    except (AttributeError, KeyError, TypeError):
        raise ValueError('each of "annotations" needs a "result" list, of "value"s') from None


def is_label_studio(source: Source) -> bool:
    """Whether it is one array of tasks, as Label Studio exports by default."""
    return source.first_line().lstrip().startswith("[") and bool(
        _ARRAY.match("\n".join(source.sample()))
    )


def read_label_studio(source: Source, options: ReadOptions) -> Iterator[Doc]:
    for line, text in _array_items(source):
        with source.record([(line, text)]):
            warn = partial(source.warn, line=line)
            yield from read_record(parse_object(text), options.texts, warn)


def _array_items(source: Source) -> Iterator[tuple[int, str]]:
    """The text of each item of a JSON array, after the line that it starts on."""
    line = next(source.preview(), (1, ""))[0]
    text, decoder = source.text(), json.JSONDecoder()
    if not text.lstrip().startswith("["):
        raise source.error(line, "expected an array of Label Studio's tasks")
    counted, end = 0, text.index("[") + 1
    while not text.startswith("]", start := _GAP.match(text, end).end()):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            end = decoder.raw_decode(text, start)[1]
        except json.JSONDecodeError as error:
            place = line + text.count("\n", start, error.pos)
            raise source.error(place, f"not JSON: {error.msg}") from None
        except (ValueError, RecursionError):
            raise source.error(line, "a number is too long, or the nesting too deep") from None
        yield line, text[start:end]


def entity_fields(doc: Doc) -> JsonObject:
    """What a record that has text says of the Doc's entities, if they are annotated."""
    entries = [{**(span_entry(span) or {}), "label": span.label_} for span in doc.ents]
    return {"ents": entries} if doc.has_annotation("ENT_IOB") else {}


def write_entities(docs: Iterable[Doc], stream: TextIO) -> None:
    """Write each Doc's other fields, its `text` and any `ents`."""
    for doc in docs:
        stream.write(json_line(get_fields(doc) | {"text": doc.text} | entity_fields(doc)) + "\n")
