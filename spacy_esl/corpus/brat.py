"""Quotations in brat's standoff format: a text file, with an .ann file of the same name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple
from unicodedata import normalize

from spacy.tokens import Doc

from ..errors import CorpusError
from ..extensions import set_name
from ..quotation import TYPES, Quotation, Range
from .quote_records import make_doc
from .raw_text import TextReader
from .source import Source

# What a type, a relation or an event's argument may be called, in any case.
ROLES = (
    dict.fromkeys(("quote", "quotation", "content", *TYPES), "parts")
    | dict.fromkeys(("speaker", "source"), "speaker")
    | {"cue": "cue"}
)
_TEXT_BOUND = re.compile(r"\s*(T\S*)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s+(.*))?")
_LINK = re.compile(r"\s*([ER]\S*(?=\t)|[ER]\d+)\s+(.+)")
_ATTRIBUTE = re.compile(r"\s*[AM]\S*\s+\S+ (\S+) (\S+)")
_SKIPPED = re.compile(r"\s*([#*NAM]\d*\s.*)?")


class Mention(NamedTuple):
    label: str
    spans: list[Range]


def is_brat(source: Source) -> bool:
    return source.suffix == ".ann" or (source.suffix == ".txt" and bool(source.sibling(".ann")))


def read_brat(source: Source, texts: TextReader) -> Iterator[Doc]:
    """The document of which this is either file."""
    is_notes = source.suffix == ".ann"
    if not (other := source.sibling(".txt" if is_notes else ".ann")):
        raise CorpusError(f"{source.name}: brat needs a .txt and an .ann file of the same name")
    text_file, notes = (other, source) if is_notes else (source, other)
    text = _as_annotated(text_file.text(), notes)
    try:
        doc = make_doc(texts, text, read_standoff(notes, text))
    except CorpusError:
        raise
    except ValueError as error:
        notes.recover(CorpusError(f"{notes.name}: {error}"))
    else:
        set_name(doc, PurePath(source.name).stem)
        yield doc


def _as_annotated(text: str, notes: Source) -> str:
    """The text, or its form that fits the offsets if line endings or accents have been changed."""
    unix = text.replace("\r\n", "\n")
    versions = [text, unix, unix.replace("\n", "\r\n"), normalize("NFC", unix)]
    found = filter(None, (_TEXT_BOUND.fullmatch(content) for _, content in notes.preview()))
    quoted = [(int(each[3].split()[0]), normalize("NFC", each[4][:8])) for each in found if each[4]]
    return max(versions, key=lambda each: sum(each.startswith(words, i) for i, words in quoted))


def read_standoff(notes: Source, text: str) -> list[Quotation]:
    """The quotations in an .ann file: each event with content, and each other quoted span."""
    mentions: dict[str, Mention] = {}
    links: list[tuple[int, str, list[list[str]]]] = []
    types: dict[str, str] = {}
    misplaced = []
    for line, content in notes.trimmed_lines():
        if found := _TEXT_BOUND.fullmatch(content):
            spans = [(int(a), int(b)) for a, b in map(str.split, found[3].split(";"))]
            if not all(start < end <= len(text) for start, end in spans):
                notes.report(line, f"{found[3]} is out of range in {len(text)} characters")
                continue
            mentions[found[1]] = Mention(found[2].lower(), spans)
            there = "".join("".join(text[start:end].split()) for start, end in spans)
            misplaced += [line] * (not there.startswith("".join((found[4] or "").split())))
        elif found := _LINK.fullmatch(content):
            links.append((line, found[1], [field.split(":") for field in found[2].split()]))
        elif (found := _ATTRIBUTE.fullmatch(content)) and found[2].lower() in TYPES:
            types[found[1]] = found[2].lower()
        elif re.match(r"\s*T\d+\s", content):
            notes.report(line, "expected an id, then a type with its offsets, then the text")
        elif not _SKIPPED.fullmatch(content):
            notes.warn("lines that are not brat annotations were skipped")
    if 2 * len(misplaced) > len(mentions):
        notes.report(misplaced[0], "the offsets do not fit the text. Were line endings changed?")
    elif misplaced:
        notes.warn(f"line {misplaced[0]} quotes other text than its offsets give; they were used")

    members = _members(notes, mentions, links)
    quotations = []
    for key, roles in members.items():
        parts = sorted({span for name in roles["parts"] for span in mentions[name].spans})
        labels = [types.get(key), *(types.get(n, mentions[n].label) for n in roles["parts"])]
        cue, speaker = (
            mentions[roles[role][0]].spans[0] if roles[role] else None
            for role in ("cue", "speaker")
        )
        if parts := _united(parts, text):
            type_ = next((label for label in labels if label in TYPES), "")
            quotations.append(Quotation(tuple(parts), type_, cue, speaker))
    return quotations


def _members(
    notes: Source, mentions: dict[str, Mention], links: list[tuple[int, str, list[list[str]]]]
) -> dict[str, dict[str, list[str]]]:
    """For each quotation, the ids of the spans in each role."""
    members: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for line, key, fields in links:
        arguments = [field for field in fields if len(field) == 2 and field[1][:1] == "T"]
        if unknown := [name for _, name in arguments if name not in mentions]:
            notes.report(line, f"there is no span {unknown[0]}")
        elif key[0] == "E":
            for role, name in arguments:
                members[key][_role(role) or _role(mentions[name].label)].append(name)
        else:
            names = sorted(
                (n for _, n in arguments), key=lambda n: _role(mentions[n].label) != "parts"
            )
            if len(names) == 2 and _role(mentions[names[0]].label) == "parts":
                role = _role(fields[0][0]) or _role(mentions[names[1]].label)
                members[names[0]]["parts"] += [names[0]]
                members[names[0]][role].append(names[1])
    used = {name for roles in members.values() for name in roles["parts"]}
    for name, mention in mentions.items():
        if _role(mention.label) == "parts" and name not in used:
            members[name]["parts"].append(name)
    return members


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
