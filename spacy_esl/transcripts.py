"""Find the turns of a transcript, whose lines read `Name: utterance`."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from spacy.attrs import ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc

from .extensions import TURNS_KEY, set_speakers
from .naming.lexicon import lexicon_of
from .quotation import DIRECT, Quotation, Range
from .spans import token_range

SHORTEST, LONGEST_LABEL = 6, 12  # Tokens.
LEAST_SHARE = 0.5  # Of the text, that lies in turns.
_COLONS = get_string_id(":"), get_string_id("):")  # A tokenizer may take this for a face.
_TIME = r"[\[(]?\d\d?:\d\d(?::\d\d)?[\])]?"
_LINE = re.compile(
    rf"^[ \t]*(?:{_TIME}[ \t]+)?(?P<name>[^\W\d_][\w.'’-]*(?: [\w.'’-]+){{0,3}})"
    rf"(?: ?(?:{_TIME}|\([^()\n]{{1,30}}\)))?:[ \t]+(?=\S)",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(r"""[.?!…—-]["”’')]?$""")


class Line(NamedTuple):
    """A turn, in tokens."""

    name: Range
    utterance: Range


def mark_turns(docs: Iterable[Doc]) -> None:
    """Give each transcript that has no speakers yet its `doc.spans["speakers"]`."""
    for doc in docs:
        if len(doc) >= SHORTEST and TURNS_KEY not in doc.spans.data and (lines := find_lines(doc)):
            turns = [(a, end, doc[a:b].text) for (a, b), (_, end) in lines]
            set_speakers(doc, turns)


def find_lines(doc: Doc) -> list[Line]:
    """The turns, or none if the Doc is no transcript. A turn runs up to the next name."""
    if not _has_two_labels(doc):
        return []
    text, fields = doc.text, lexicon_of(doc.lang_).fields
    labels = [each for each in _LINE.finditer(text) if _is_name(each["name"])]
    ends = [each.start() for each in labels[1:]] + [len(text)]
    said = [
        (label, text[label.end() : end].rstrip())
        for label, end in zip(labels, ends, strict=False)
        if label["name"].lower().rstrip("0123456789 ") not in fields
    ]
    if said and _is_headline(*said[0], labels):
        del said[0]
    if not _is_conversation(doc, said, len(text)):
        return []
    lines = [
        Line(
            token_range(doc, *label.span("name")),
            token_range(doc, label.end(), label.end() + len(utterance)),
        )
        for label, utterance in said
    ]
    return [line for line in lines if line.name[1] <= line.utterance[0]]


def with_turns(
    quotations: Iterable[Quotation], lines: Sequence[Line], kept: Collection[tuple[Range, ...]]
) -> list[Quotation]:
    """A quotation for each turn, and those that a turn reports or whose parts are to be `kept`."""
    starts = [line.name[0] for line in lines]

    def is_reported(quotation: Quotation) -> bool:
        spans = [*quotation.parts, *filter(None, (quotation.cue, quotation.speaker))]
        first, last = min(spans)[0], max(end for _, end in spans)
        number = bisect_left(starts, last) - 1
        if number < 0 or lines[number].utterance[1] <= first:
            return True
        return lines[number].utterance[0] <= first and quotation.speaker is not None

    turns = [Quotation((line.utterance,), DIRECT, None, line.name) for line in lines]
    others = [each for each in quotations if each.parts in kept or is_reported(each)]
    return others + [each for each in turns if each.parts not in kept]


def _has_two_labels(doc: Doc) -> bool:
    """A quick test that spares most Docs the making of their text."""
    forms = doc.to_array(ORTH).tolist()
    if sum(map(forms.count, _COLONS)) < 2:
        return False
    colons = [i for i, form in enumerate(forms) if form in _COLONS]
    strings = doc.vocab.strings

    def ends_label(i: int) -> bool:
        return i < LONGEST_LABEL or any("\n" in strings[f] for f in forms[i - LONGEST_LABEL : i])

    return sum(map(ends_label, colons)) >= 2


def _is_name(label: str) -> bool:
    words = label.split()
    return not words[0][0].islower() and not words[-1][0].islower()


def _is_headline(label: re.Match[str], utterance: str, labels: Sequence[re.Match[str]]) -> bool:
    """Whether a label opens the text, never comes again, and has paragraphs under it."""
    is_alone = sum(each["name"] == label["name"] for each in labels) == 1
    return is_alone and label.start() == 0 and "\n\n" in utterance


def _is_conversation(doc: Doc, said: Sequence[tuple[re.Match[str], str]], length: int) -> bool:
    """Whether these are people who take turns, and not the headings of a list or a form."""
    lexicon, names = lexicon_of(doc.lang_), [label["name"] for label, _ in said]
    if len(set(names)) < 2:
        return False
    first_lines = [utterance.partition("\n\n")[0] for _, utterance in said]
    if sum(map(len, first_lines + names)) < LEAST_SHARE * length:
        return False
    personal = lexicon.narrator | lexicon.participants

    def is_talk(line: str) -> bool:
        return "?" in line or not personal.isdisjoint(re.findall(r"\w+", line.lower()))

    def is_someone(name: str) -> bool:
        words = name.split()
        return lexicon.is_person(words[0].title()) or lexicon.is_title(words[0].lower().rstrip("."))

    signs = [
        2 * len(set(names)) <= len(names) + 1,
        2 * sum(bool(_SENTENCE_END.search(line)) for line in first_lines) >= len(names),
        3 * sum(map(is_talk, first_lines)) >= len(names),
        any(map(is_someone, names)),
    ]
    return sum(signs) >= (2 if signs[0] or signs[3] else 3) or all(map(is_talk, first_lines))
