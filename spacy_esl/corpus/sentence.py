"""The record that every reader yields and every writer and metric takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from ..errors import CorpusError
from ..limits import MAX_SENTENCE_WORDS, MAX_TOKEN_CHARACTERS, too_many

Annotation = Literal["all", "tags", "none"]

UNIVERSAL_TAGS = frozenset({
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
})  # fmt: skip
NO_SPACE = "SpaceAfter=No"
SPACES_AFTER = "SpacesAfter="

_SPACE_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
_ESCAPED_SPACE = re.compile(r"\\[trn]|\\u[0-9a-fA-F]{4}")


class Chunk(NamedTuple):
    """A label on the words `forms[start:end]`."""

    start: int
    end: int
    label: str


class Mention(NamedTuple):
    """The words `forms[start:end]`, which may run on into later sentences.

    The cluster's name holds within one document.
    """

    start: int
    end: int
    cluster: str


class SurfaceToken(NamedTuple):
    """How the words `forms[start:end]` are written in the text."""

    start: int
    end: int
    form: str
    misc: str = ""
    feats: str = ""

    @property
    def space_after(self) -> bool:
        return bool(whitespace_after(self.misc, is_exact=False))


class EmptyNode(NamedTuple):
    """A row of the enhanced graph, as written, that follows this many words."""

    after: int
    row: str


@dataclass(slots=True)
class Sentence:
    """A sentence as columns, with an entry for each syntactic word.

    A missing value is the empty string, never `_`; a column left out is filled with those.
    Heads count from 1, with 0 for the root. `heads`, `chunks`, `entities` and `mentions` are None
    when not annotated, and `speakers` is empty.
    """

    forms: list[str]
    lemmas: list[str] = field(default_factory=list)
    upos: list[str] = field(default_factory=list)
    xpos: list[str] = field(default_factory=list)
    feats: list[str] = field(default_factory=list)
    heads: list[int] | None = None
    deprels: list[str] = field(default_factory=list)
    deps: list[str] = field(default_factory=list)
    misc: list[str] = field(default_factory=list)
    chunks: list[Chunk] | None = None
    multiwords: list[SurfaceToken] = field(default_factory=list)
    empty_nodes: list[EmptyNode] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)  # Whole lines, with their `#`.
    # CPOSTAG, PHEAD and PDEPREL as written, for which CoNLL-U has no place.
    conllx_columns: list[tuple[str, str, str]] = field(default_factory=list)
    # Whether the corpus marks morphology, so that empty `feats` mean "none" and not "unknown".
    has_morphology: bool = field(default=False, compare=False)
    format: str | None = field(default=None, compare=False)
    file: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    mentions: list[Mention] | None = None
    speakers: list[str] = field(default_factory=list)
    # Whether the corpus annotates whole documents, which a Doc must then not cut.
    in_document: bool = field(default=False, compare=False)
    # Whether the corpus gave only text, so that a rule made the words and sentences.
    from_text: bool = field(default=False, compare=False)
    # On a document's first sentence, the other fields of its JSON record.
    fields: dict[str, Any] = field(default_factory=dict, compare=False)
    # A column of entities is also read as `chunks`, for a chunker that is asked to learn it.
    entities: list[Chunk] | None = None

    def __post_init__(self) -> None:
        length = len(self.forms)
        for name in ("lemmas", "upos", "xpos", "feats", "deprels", "deps", "misc"):
            column = getattr(self, name)
            if not column:
                setattr(self, name, [""] * length)
            elif len(column) != length:
                raise self.error(f"{len(column)} {name} for {length} words")
        if self.heads is not None and len(self.heads) != length:
            raise self.error(f"{len(self.heads)} heads for {length} words")
        if self.speakers and len(self.speakers) != length:
            raise self.error(f"{len(self.speakers)} speakers for {length} words")
        self.in_document = self.in_document or self.mentions is not None
        self.has_morphology = self.has_morphology or any(self.feats)

    def __len__(self) -> int:
        return len(self.forms)

    def tokens(self) -> Iterator[SurfaceToken]:
        """The multiword tokens, and each word outside them, in order."""
        multiwords = {token.start: token for token in self.multiwords}
        i = 0
        while i < len(self.forms):
            token = multiwords.get(i) or SurfaceToken(i, i + 1, self.forms[i], self.misc[i])
            yield token
            i = token.end

    @property
    def text(self) -> str:
        """The surface tokens, spaced as `SpaceAfter` says."""
        spaced = (each.form + whitespace_after(each.misc, is_exact=False) for each in self.tokens())
        return "".join(spaced).rstrip(" ")

    @property
    def phrases(self) -> list[Chunk] | None:
        """The chunks, unless they only repeat the entities."""
        return None if self.chunks == self.entities else self.chunks

    @property
    def location(self) -> str:
        """Where to find this sentence, for messages."""
        if self.file:
            return f"{self.file}, line {self.line}" if self.line else self.file
        return f"sentence {' '.join(self.forms[:6])!r}"

    def excess(self) -> str | None:
        """The limit on size that it passes, if any."""
        if len(self) > MAX_SENTENCE_WORDS:
            return too_many("words in a sentence", MAX_SENTENCE_WORDS)
        if max(map(len, self.forms)) > MAX_TOKEN_CHARACTERS:
            return too_many("characters in a word", MAX_TOKEN_CHARACTERS)
        return None

    def require_tags(self) -> None:
        if not any(self.upos + self.xpos):
            raise self.error("gold tags were asked for, but this sentence has none")

    def error(self, cause: str) -> CorpusError:
        return CorpusError(f"{self.location}: {cause}")


def get_attribute(misc: str, key: str) -> str:
    """The value in MISC of a key such as `Entity=`, or the empty string."""
    return next((item[len(key) :] for item in misc.split("|") if item.startswith(key)), "")


def add_attribute(misc: str, key: str, value: str) -> str:
    return "|".join(filter(None, [key + value, misc])) if value else misc


def escape_spaces(spaces: str) -> str:
    """Whitespace as a value of `SpacesAfter`."""
    return "".join(_SPACE_ESCAPES.get(each, f"\\u{ord(each):04X}") for each in spaces)


def whitespace_after(misc: str, is_exact: bool = True) -> str:
    """The whitespace after a token. Unless it `is_exact`, that is one space or none."""
    if is_exact and SPACES_AFTER in misc:
        value = get_attribute(misc, SPACES_AFTER).replace(r"\s", " ")
        spaces = _ESCAPED_SPACE.sub(lambda found: found[0].encode().decode("unicode_escape"), value)
        if spaces.isspace():
            return spaces
    return "" if NO_SPACE in misc and NO_SPACE in misc.split("|") else " "


@lru_cache(maxsize=1 << 16)
def normalize_features(feats: str) -> str:
    """`Name=Value` pairs in CoNLL-U's order, which unlike spaCy's ignores case.

    A bare value, as CoNLL-X has them, becomes `Value=Yes`.
    """
    values: dict[str, set[str]] = {}
    for feature in feats.split("|"):
        name, _, value = feature.partition("=")
        if name not in ("", "_"):
            values.setdefault(name, set()).update((value.replace("=", ":") or "Yes").split(","))
    pairs = [f"{name}={','.join(sorted(values[name], key=_ignoring_case))}" for name in values]
    return "|".join(sorted(pairs, key=_ignoring_case))


def _ignoring_case(text: str) -> tuple[str, str]:
    return text.lower(), text
