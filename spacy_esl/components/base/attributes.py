"""The columns of words that are attributes of spaCy's tokens."""

from typing import NamedTuple

from spacy import attrs

from ...tasks.words import NO_FEATURES, UNLABELLED

ORTH, SPACY, SENT_START, HEAD = map(int, (attrs.ORTH, attrs.SPACY, attrs.SENT_START, attrs.HEAD))


class Attribute(NamedTuple):
    id: int
    # What a whitespace token is given. None means its own text, for values that are no labels.
    of_whitespace: str | None


# Each is also a field of `extensions.Word`, so the words of a multiword token have them too.
ATTRIBUTES = {
    "tag": Attribute(int(attrs.TAG), "_SP"),
    "pos": Attribute(int(attrs.POS), "SPACE"),
    "morph": Attribute(int(attrs.MORPH), NO_FEATURES),
    "lemma": Attribute(int(attrs.LEMMA), None),
    "dep": Attribute(int(attrs.DEP), UNLABELLED),
}
