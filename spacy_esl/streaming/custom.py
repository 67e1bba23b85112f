"""Annotation that no format has a place for: entities, and whatever a user's components assign."""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..corpus.formats.json_lines import json_line
from ..extensions import get_words

ENTITY_COLUMN = "NER"
_WRITTEN_APART = ("token._.words", "doc._.coref_clusters", "doc._.quotes")


def extension_names(assigned: Iterable[str], owner: str) -> list[str]:
    """The extensions of "token" or "doc", among what components declare that they assign."""
    prefix = f"{owner}._."
    names = (name for name in dict.fromkeys(assigned) if name not in _WRITTEN_APART)
    return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]


def word_columns(doc: Doc, assigned: Iterable[str]) -> dict[str, list[str]]:
    """The entities' IOB labels and each token extension, with a cell for each syntactic word."""
    names = extension_names(assigned, "token")
    columns: dict[str, list[str]] = {name: [] for name in names}
    if doc.ents:
        columns[ENTITY_COLUMN] = []
    for token in doc if columns else ():
        if token.text.isspace():
            continue
        n_others = len(get_words(token)) - 1
        for name in names:
            value = token._.get(name)
            columns[name] += ["" if value is None else one_line(value)] * (1 + n_others)
        if ENTITY_COLUMN in columns:
            labels = [f"{iob}-{token.ent_type_}" for iob in token.ent_iob_ + "I" * n_others]
            columns[ENTITY_COLUMN] += labels if token.ent_type else [""] * (1 + n_others)
    return columns


def jsonable(value: Any) -> Any:
    """The value in JSON's types. Tokens and spans become offsets, and bytes become Base64."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, dict):
        return {str(jsonable(key)): jsonable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(jsonable, value))
    if isinstance(value, Token):
        return jsonable(value.doc[value.i : value.i + 1])
    if isinstance(value, Span):
        return {"start": value.start_char, "end": value.end_char, "text": value.text}
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return jsonable(value.tolist()) if hasattr(value, "tolist") else str(value)


def one_line(value: object) -> str:
    """Plain text as it is, and anything else as JSON."""
    if isinstance(value, Token | Span):
        return " ".join(value.text.split())
    is_plain = isinstance(value, str) and value and value == " ".join(value.split())
    return str(value) if is_plain else json_line(jsonable(value))
