"""Where a Doc keeps what spaCy has no attribute for: the keys, and the records of multiword tokens.

A Doc made from raw text holds surface tokens ("das"), and `token._.words` gives their words
("de", "as"). A Doc made from a treebank holds the words, and remembers the surface forms.
Both records are plain token data in `doc.user_data`, which spaCy saves, copies and joins.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from .errors import EslError
from .spans import anchor_spans, read_spans, stored_spans, token_range, write_spans

FACTORY_PREFIX = "esl_"

# Keys of `doc.spans`.
CHUNKS_KEY = "chunks"
CLUSTER_PREFIX = "coref_clusters_"  # Followed by the cluster's number, from 1.
QUOTES_KEY = "quotes"
QUOTE_CUES_KEY = "quote_cues"
QUOTE_SPEAKERS_KEY = "quote_speakers"
QUOTE_KEYS = QUOTES_KEY, QUOTE_CUES_KEY, QUOTE_SPEAKERS_KEY
TURNS_KEY = "speakers"  # The turns of a conversation, each labelled with who speaks.
LINKS_KEY = "esl_links"  # See `resolving.certainty`.
ORIGINS_KEY = "esl_origins"  # See `mark_origin`.

# In the attrs of the group of quotations, for training: only outermost direct ones are marked.
DIRECT_ONLY = "direct_only"

# Names of token data in `doc.user_data`.
WORDS_KEY = "esl_words"
_MULTIWORDS = "esl_multiwords"  # On a text's first token, so that `Doc.from_docs` moves it along.
TAG_CONFIDENCE = "tag_confidence"
LEMMA_CONFIDENCE = "lemma_confidence"
HEAD_CONFIDENCE = "head_confidence"
ENT_CONFIDENCE = "ent_confidence"
TOKEN_CONFIDENCES = TAG_CONFIDENCE, LEMMA_CONFIDENCE, HEAD_CONFIDENCE, ENT_CONFIDENCE

# Keys of `doc.user_data`.
FIELDS_KEY = "fields"  # The other fields of the record that the text came from.
MULTIWORDS_KEY = ("._.", _MULTIWORDS, 0, None)
_NAME_KEY = ("._.", "esl_document", None, None)
_FROM_TEXT_KEY = ("._.", "esl_from_text", None, None)
_PARTIAL_KEY = ("._.", "esl_partial_clusters", None, None)
_CORPUS_KEY = ("._.", "esl_corpus", None, None)

Turn = tuple[int, int, str]  # A start, an end, and who speaks between them.


class Word(NamedTuple):
    """A syntactic word. Missing annotation is the empty string."""

    text: str
    tag: str
    pos: str
    morph: str
    dep: str
    head_offset: int  # From this word's token to its head's token. A root heads itself.
    head_part: int  # Which of that token's words is the head.
    lemma: str = ""


class Multiword(NamedTuple):
    """The surface form of the words `doc[start:end]`."""

    start: int
    end: int
    text: str


def words_key(character_offset: int) -> tuple[str, str, int, None]:
    """Where a token's words are stored. spaCy moves keys of this shape along with the token."""
    return ("._.", WORDS_KEY, character_offset, None)


def stored_keys(doc: Doc, name: str = WORDS_KEY) -> list[Any]:
    """The keys of `doc.user_data` that hold token data of this name."""
    return [key for key in doc.user_data if type(key) is tuple and key[1:2] == (name,)]


def stored_words(token: Token) -> list[Word] | None:
    """The words recorded for a token, with their heads among the Doc's present tokens."""
    record = _record(token)
    if record is None:
        return None
    words = []
    for part, fields in enumerate(record):
        word = Word(*fields[:-1])
        head, distance, head_part = token, word.head_offset, word.head_part
        if distance:
            head = _token_at(token.doc, token.idx + distance) or token.head
            if head.idx != token.idx + distance or _record(head) is None:
                head_part = part if head == token else 0
        words.append(word._replace(head_offset=head.i - token.i, head_part=head_part))
    return words


def _record(token: Token) -> list[Any] | None:
    """Each word's fields, with `head_offset` in characters, and then the token's length.

    Characters stay put when a Doc is retokenized. A token that was itself merged or split has
    another length, and so no record. The lemma may be left out.
    """
    record = token.doc.user_data.get(words_key(token.idx))  # type: ignore[call-overload]
    return record if record and record[0][-1] == len(token) else None


def _token_at(doc: Doc, character: int) -> Token | None:
    if not 0 <= character < doc[-1].idx + len(doc[-1]):
        return None  # The Doc was cut from a longer one.
    span = doc.char_span(character, character + 1, alignment_mode="expand")
    return span[0] if span else None


def get_words(token: Token) -> list[Word]:
    """A contraction's words, or any other token as a list of one."""
    if stored := stored_words(token):
        return stored
    word = Word(
        text=token.text,
        tag=token.tag_,
        pos=token.pos_,
        morph=str(token.morph),
        dep=token.dep_,
        head_offset=token.head.i - token.i,
        head_part=0,
        lemma=token.lemma_,
    )
    return [word]


def has_multiwords(doc: Doc) -> bool:
    """Whether the Doc's tokens are already words, as `set_multiwords` declares."""
    return MULTIWORDS_KEY in doc.user_data or bool(stored_keys(doc, _MULTIWORDS))


def get_multiwords(doc: Doc) -> list[Multiword] | None:
    """The surface forms of a Doc whose tokens are already words, or None for any other Doc.

    One is left out once retokenizing has merged its words into one, or with a neighbour.
    """
    if not (keys := stored_keys(doc, _MULTIWORDS)):
        return None
    multiwords = set()
    for key in keys:
        offset = key[2] or 0
        for start, end, text, *characters in doc.user_data[key]:
            if characters:
                place = characters[0] + offset, characters[1] + offset
                if end > len(doc) or place != _characters(doc, start, end):
                    start, end = token_range(doc, *place)
                    if end - start < 2 or place != _characters(doc, start, end):
                        continue
            if end <= len(doc):
                multiwords.add(Multiword(start, end, text))
    return sorted(multiwords)


def _characters(doc: Doc, start: int, end: int) -> tuple[int, int]:
    last = doc[end - 1]
    return doc[start].idx, last.idx + len(last)


def set_multiwords(doc: Doc, multiwords: Iterable[Multiword] = ()) -> None:
    """Declare that the Doc's tokens are words, so that no component splits them again."""
    stored = []
    for start, end, text in multiwords:
        if not 0 <= start < end <= len(doc):
            raise EslError(f"The words of {text!r}, {start} to {end}, are not in the Doc.")
        stored.append((start, end, text, *_characters(doc, start, end)))
    for key in stored_keys(doc, _MULTIWORDS):
        del doc.user_data[key]
    doc.user_data[MULTIWORDS_KEY] = stored  # type: ignore[index]


def mark_origin(doc: Doc, layer: str, first: Span | None) -> None:
    """Record the first span of a layer of annotation, such as the quotations, or that it has none.

    `Doc.from_docs` joins groups of the same name, and so the first cluster of each Doc with every
    other's. It joins these records too, which then say where each Doc's annotation begins.
    """
    origins = []
    if ORIGINS_KEY in doc.spans.data:
        origins = [span for span in read_spans(doc, ORIGINS_KEY) if span.label_ != layer]
        del doc.spans[ORIGINS_KEY]
    if first is not None:
        origins.append(Span(doc, first.start, first.end, layer))
    if origins:
        write_spans(doc, ORIGINS_KEY, origins)


def origin_finder(doc: Doc, layer: str) -> Callable[[int], int]:
    """A function from a character offset to the number of the joined Doc that it came from."""
    label, origins = doc.vocab.strings[layer], stored_spans(doc.spans.data.get(ORIGINS_KEY))
    starts = sorted(span.start_char for span in origins if span.label == label)[1:]
    return lambda character: bisect_right(starts, character)


def anchor_own_spans(doc: Doc) -> None:
    """`anchor_spans` for the groups that this package writes."""
    own = CHUNKS_KEY, CLUSTER_PREFIX, LINKS_KEY, *QUOTE_KEYS, ORIGINS_KEY
    anchor_spans(doc, [key for key in doc.spans if str(key).rstrip("0123456789") in own])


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


def has_partial_clusters(doc: Doc) -> bool:
    """Whether, for training, its clusters are right but other mentions may be unmarked."""
    return _PARTIAL_KEY in doc.user_data


def set_partial_clusters(doc: Doc) -> None:
    doc.user_data[_PARTIAL_KEY] = True  # type: ignore[index]


def get_corpus(doc: Doc) -> int:
    """A number that the Docs with entities from one file share. It is 0 for any other Doc."""
    number = doc.user_data.get(_CORPUS_KEY)  # type: ignore[call-overload]
    return number if isinstance(number, int) else 0


def set_corpus(doc: Doc, number: int) -> None:
    doc.user_data[_CORPUS_KEY] = number  # type: ignore[index]


def get_speakers(doc: Doc) -> list[Span]:
    return read_spans(doc, TURNS_KEY)


def set_speakers(doc: Doc, turns: Iterable[Turn]) -> None:
    if spans := [Span(doc, start, end, name) for start, end, name in turns if name]:
        write_spans(doc, TURNS_KEY, spans)


def keep_only_speakers(doc: Doc) -> Doc:
    for key in doc.spans.keys() - {TURNS_KEY}:
        del doc.spans[key]
    if doc.has_annotation("ENT_IOB"):
        doc.set_ents([], default="missing")
    return doc


def _span_confidence(span: Span) -> float | None:
    """That of the entity that the span starts in, if any."""
    return span[0]._.get(ENT_CONFIDENCE) if len(span) else None


def share_extension(name: str, getter: Callable[[Doc], Any]) -> None:
    """Register a Doc getter under a name that another package may use for what it stores."""
    key: Any = "._.", name, None, None

    def get(doc: Doc) -> Any:
        return doc.user_data[key] if key in doc.user_data else getter(doc)

    Doc.set_extension(name, getter=get, force=True)


Span.set_extension(ENT_CONFIDENCE, getter=_span_confidence, force=True)
Token.set_extension("words", getter=get_words, force=True)
for _name in WORDS_KEY, _MULTIWORDS:  # For `Doc.to_json(underscore=...)` and `from_json`.
    Token.set_extension(_name, default=None, force=True)
for _name in TOKEN_CONFIDENCES:
    Token.set_extension(_name, default=None, force=True)
