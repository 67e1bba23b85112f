"""Where a Doc keeps what spaCy has no attribute for: the keys, and the records of multiword tokens.

A Doc made from raw text holds surface tokens ("das"), and `token._.words` gives their words
("de", "as"). A Doc made from a treebank holds the words, and remembers the surface forms.
Both records are plain data in `doc.user_data`, so they survive DocBin and pickle.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from .errors import EslError
from .spans import read_spans, token_range, write_spans

FACTORY_PREFIX = "esl_"

# Keys of `doc.spans`.
CHUNKS_KEY = "chunks"
CLUSTER_PREFIX = "coref_clusters_"  # Followed by the cluster's number, from 1.
QUOTES_KEY = "quotes"
QUOTE_CUES_KEY = "quote_cues"
QUOTE_SPEAKERS_KEY = "quote_speakers"
TURNS_KEY = "speakers"  # The turns of a conversation, each labelled with who speaks.

# In the attrs of the group of quotations, for training: only outermost direct ones are marked.
DIRECT_ONLY = "direct_only"

# Names of token data in `doc.user_data`.
WORDS_KEY = "esl_words"
TAG_CONFIDENCE = "tag_confidence"
HEAD_CONFIDENCE = "head_confidence"

# Keys of `doc.user_data`.
FIELDS_KEY = "fields"  # The other fields of the record that the text came from.
MULTIWORDS_KEY = ("._.", "esl_multiwords", None, None)
_NAME_KEY = ("._.", "esl_document", None, None)
_FROM_TEXT_KEY = ("._.", "esl_from_text", None, None)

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


def stored_keys(doc: Doc) -> list[Any]:
    return [key for key in doc.user_data if type(key) is tuple and key[1:2] == (WORDS_KEY,)]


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


def get_multiwords(doc: Doc) -> list[Multiword] | None:
    """The surface forms of a Doc whose tokens are already words, or None for any other Doc."""
    stored = doc.user_data.get(MULTIWORDS_KEY)  # type: ignore[call-overload]
    if stored is None:
        return None
    return [multiword for fields in stored if (multiword := _present_multiword(doc, *fields))]


def _present_multiword(
    doc: Doc, start: int, end: int, text: str, *characters: int
) -> Multiword | None:
    """None if retokenizing has merged its words into one, or with a neighbour.

    Docs saved by earlier releases have no character offsets.
    """
    if end <= len(doc) and characters in ((), _characters(doc, start, end)):
        return Multiword(start, end, text)
    if characters:
        start, end = token_range(doc, *characters)
        if end - start > 1 and characters == _characters(doc, start, end):
            return Multiword(start, end, text)
    return None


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
    doc.user_data[MULTIWORDS_KEY] = stored  # type: ignore[index]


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
    return read_spans(doc, TURNS_KEY)


def set_speakers(doc: Doc, turns: Iterable[Turn]) -> None:
    if spans := [Span(doc, start, end, name) for start, end, name in turns if name]:
        write_spans(doc, TURNS_KEY, spans)


def keep_only_speakers(doc: Doc) -> Doc:
    for key in doc.spans.keys() - {TURNS_KEY}:
        del doc.spans[key]
    return doc


def share_extension(name: str, getter: Callable[[Doc], Any]) -> None:
    """Register a Doc getter under a name that another package may use for what it stores."""
    key: Any = "._.", name, None, None

    def get(doc: Doc) -> Any:
        return doc.user_data[key] if key in doc.user_data else getter(doc)

    Doc.set_extension(name, getter=get, force=True)


Token.set_extension("words", getter=get_words, force=True)
Token.set_extension(TAG_CONFIDENCE, default=None, force=True)
Token.set_extension(HEAD_CONFIDENCE, default=None, force=True)
