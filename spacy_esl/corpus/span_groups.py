"""Where a Doc keeps what belongs to a whole document: its name, origin and speakers."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

from ..spans import read_spans, write_spans

SPEAKERS_KEY = "speakers"
_NAME_KEY = ("._.", "esl_document", None, None)
_FROM_TEXT_KEY = ("._.", "esl_from_text", None, None)

Turn = tuple[int, int, str]  # A start, an end, and who speaks between them.


def get_name(doc: Doc) -> str | None:
    """The name, perhaps empty, of the document that a Doc was read as. Otherwise None."""
    name = doc.user_data.get(_NAME_KEY)  # type: ignore[call-overload]
    return name if isinstance(name, str) else None


def set_name(doc: Doc, name: str) -> None:
    doc.user_data[_NAME_KEY] = name  # type: ignore[index]


def is_from_text(doc: Doc) -> bool:
    """Whether its corpus gave only text, so that its tokens and sentences were made by rule."""
    return _FROM_TEXT_KEY in doc.user_data


def set_from_text(doc: Doc) -> None:
    doc.user_data[_FROM_TEXT_KEY] = True  # type: ignore[index]


def get_speakers(doc: Doc) -> list[Span]:
    return read_spans(doc, SPEAKERS_KEY)


def set_speakers(doc: Doc, turns: Iterable[Turn]) -> None:
    if spans := [Span(doc, start, end, name) for start, end, name in turns if name]:
        write_spans(doc, SPEAKERS_KEY, spans)


def keep_only_speakers(doc: Doc) -> Doc:
    for key in doc.spans.keys() - {SPEAKERS_KEY}:
        del doc.spans[key]
    return doc
