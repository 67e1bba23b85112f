"""Quotations or entities in brat's standoff format: a text file, and an .ann file beside it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple
from unicodedata import normalize

from spacy.tokens import Doc

from ...errors import CorpusError
from ...extensions import set_name
from ...quotation import TYPES, Quotation, Range
from ..io.source import Source
from ..raw_text import ReadOptions
from . import entities
from .quotations import make_doc

# What a type, a relation or an event's argument may be called, in any case.
ROLES = (
    dict.fromkeys(("quote", "quotation", "content", *TYPES), "parts")
    | dict.fromkeys(("speaker", "source"), "speaker")
    | {"cue": "cue"}
)
_BYTE_ORDER_MARK = "\ufeff"  # brat counts it as a character.
_TEXT_BOUND = re.compile(r"\s*(T\S*)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s+(.*))?")
_LINK = re.compile(r"\s*([ER]\S*(?=\t)|[ER]\d+)\s+(.+)")
_ATTRIBUTE = re.compile(r"\s*[AM]\S*\s+\S+ (\S+) (\S+)")
_SKIPPED = re.compile(r"\s*([#*NAM]\d*\s.*)?")


class _TextBound(NamedTuple):
    label: str
    spans: list[Range]


def is_brat(source: Source) -> bool:
    return source.suffix == ".ann" or source.brat_partner() is not None


def read(source: Source, options: ReadOptions) -> Iterator[Doc]:
    """The document of which this is either file."""
    is_notes = source.suffix == ".ann"
    if not (other := source.brat_partner()):
        raise CorpusError(f"{source.name}: brat needs a .txt and an .ann file of the same name")
    text_file, notes = (other, source) if is_notes else (source, other)
    text = _as_annotated(text_file.text(), notes)
    try:
        quotations, named = read_standoff(notes, text)
        if text.startswith(_BYTE_ORDER_MARK):
            text = text[1:]
            quotations = [each.mapped(lambda a, b: (max(a - 1, 0), b - 1)) for each in quotations]
            named = [entities.Entity((max(a - 1, 0), b - 1), label) for (a, b), label in named]
        if named:
            doc = entities.make_doc(options.texts, text, named, notes.warn)
        else:
            doc = make_doc(options.texts, text, quotations)
            set_name(doc, PurePath(source.name).stem)
            if not quotations:  # A file that marks nothing may be of either kind of corpus.
                doc.set_ents([])
    except CorpusError:
        raise
    except ValueError as error:
        notes.recover(CorpusError(f"{notes.name}: {error}"))
    else:
        yield doc


def _as_annotated(text: str, notes: Source) -> str:
    """The text, or its form that fits the offsets if line endings or the like have changed."""
    unix = text.replace("\r\n", "\n")
    versions = [text, unix, unix.replace("\n", "\r\n"), normalize("NFC", unix)]
    versions = [mark + version for version in versions for mark in ("", _BYTE_ORDER_MARK)]
    found = filter(None, (_TEXT_BOUND.fullmatch(content) for _, content in notes.preview()))
    quoted = [(int(each[3].split()[0]), normalize("NFC", each[4][:8])) for each in found if each[4]]
    return max(versions, key=lambda each: sum(each.startswith(words, i) for i, words in quoted))


def read_standoff(notes: Source, text: str) -> tuple[list[Quotation], list[entities.Entity]]:
    """The quotations in an .ann file: each event with content, and each other quoted span.

    In a file with none, the spans are entities.
    """
    bounds: dict[str, _TextBound] = {}
    links: list[tuple[int, str, list[list[str]]]] = []
    types: dict[str, str] = {}
    misplaced = []
    for line, content in notes.trimmed_lines():
        if found := _TEXT_BOUND.fullmatch(content):
            spans = [(int(a), int(b)) for a, b in map(str.split, found[3].split(";"))]
            if not all(start < end <= len(text) for start, end in spans):
                notes.report(line, f"{found[3]} is out of range in {len(text)} characters")
                continue
            bounds[found[1]] = _TextBound(found[2], spans)
            there = "".join("".join(text[start:end].split()) for start, end in spans)
            quoted = "".join((found[4] or "").split()).lstrip(_BYTE_ORDER_MARK)
            if not there.lstrip(_BYTE_ORDER_MARK).startswith(quoted):
                misplaced.append(line)
        elif found := _LINK.fullmatch(content):
            links.append((line, found[1], [field.split(":") for field in found[2].split()]))
        elif (found := _ATTRIBUTE.fullmatch(content)) and found[2].lower() in TYPES:
            types[found[1]] = found[2].lower()
        elif re.match(r"\s*[TER]\d+(\s|$)", content):
            notes.report(line, "expected an id, then a type with its offsets or its arguments")
        elif not _SKIPPED.fullmatch(content):
            notes.warn("lines that are not brat annotations were skipped")
    if misplaced:
        notes.report(misplaced[0], "the offsets do not fit the text. Were line endings changed?")

    members = _members(notes, bounds, links)
    quotations = []
    for key, roles in members.items():
        parts = sorted({span for name in roles["parts"] for span in bounds[name].spans})
        labels = [types.get(key), *(types.get(n, bounds[n].label.lower()) for n in roles["parts"])]
        cue, speaker = (
            bounds[roles[role][0]].spans[0] if roles[role] else None for role in ("cue", "speaker")
        )
        if parts := _united(parts, text):
            type_ = next((label for label in labels if label in TYPES), "")
            quotations.append(Quotation(tuple(parts), type_, cue, speaker))
    if quotations:
        return quotations, []
    triggers = {fields[0][-1] for _, key, fields in links if key[0] == "E"}
    named = [bound for key, bound in bounds.items() if key not in triggers]
    return [], list(_entities(notes, named, text))


def _entities(notes: Source, bounds: list[_TextBound], text: str) -> Iterator[entities.Entity]:
    """brat cuts a span at a line break, so pieces with only whitespace between them are one."""
    for label, spans in bounds:
        spans = sorted(spans)
        if any(text[end:start].strip() for (_, end), (start, _) in pairwise(spans)):
            notes.warn("entities with a gap in them are left out")
        else:
            yield entities.Entity((spans[0][0], spans[-1][1]), label)


def _members(
    notes: Source, bounds: dict[str, _TextBound], links: list[tuple[int, str, list[list[str]]]]
) -> dict[str, dict[str, list[str]]]:
    """For each quotation, the ids of the spans in each role."""
    members: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    # An argument that is an event stands for the event's trigger.
    triggers = {key: fields[0][-1] for _, key, fields in links if key[0] == "E"}
    owners: dict[str, str] = {}  # For an event or a quoted span, the key of its quotation.
    # Events come before relations, and those of spans alone before those of other events.
    for line, key, fields in sorted(links, key=lambda link: (link[1][0], _has_event(link[2]))):
        given = [field for field in fields if len(field) == 2 and field[1][:1] in ("T", "E")]
        if unknown := [name for _, name in given if triggers.get(name, name) not in bounds]:
            notes.report(line, f"there is no span {unknown[0]}")
            continue
        roles = {
            name: "parts" if name in owners else _role(bounds[triggers.get(name, name)].label)
            for _, name in given
        }
        if key[0] == "E":
            arguments = [(_role(role) or roles[name], name) for role, name in given]
            events = (name for role, name in arguments if role == "parts" and name[0] == "E")
            key = next((owners[name] for name in events if name in owners), key)
        elif len(given) == 2 and "parts" in roles.values():
            quote, other = sorted((name for _, name in given), key=lambda n: roles[n] != "parts")
            arguments = [("parts", quote), (_role(fields[0][0]) or roles[other], other)]
            key = owners.get(quote, quote)
        else:
            continue
        for role, name in arguments:
            if not (role == "parts" and owners.get(name) == key):
                members[key][role].append(triggers.get(name, name))
        if parts := members[key]["parts"]:
            owners |= dict.fromkeys([key, *parts], key)
    used = {name for roles in members.values() for name in roles["parts"]}
    for name, bound in bounds.items():
        if _role(bound.label) == "parts" and name not in used:
            members[name]["parts"].append(name)
    return members


def _has_event(fields: list[list[str]]) -> bool:
    return any(len(field) == 2 and field[1].startswith("E") for field in fields)


def _role(name: str) -> str:
    return ROLES.get(name.lower().rstrip("0123456789"), "")


def _united(spans: list[Range], text: str) -> list[Range]:
    """Sorted spans less blank ones, with those that overlap made one."""
    united: list[Range] = []
    for start, end in spans:
        if united and start < united[-1][1]:
            united[-1] = united[-1][0], max(end, united[-1][1])
        elif text[start:end].strip():
            united.append((start, end))
    return united
