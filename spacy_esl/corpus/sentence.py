"""The record that every reader yields and every writer and metric takes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..errors import CorpusError

Annotation = Literal["all", "tags", "none"]
Format = Literal[
    "conllu", "conllx", "underscore", "slash", "tags", "columns", "conll2012", "clusters", "docbin",
    "quotes", "brat",
]  # fmt: skip

UNIVERSAL_TAGS = frozenset({
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
})  # fmt: skip
NO_SPACE = "SpaceAfter=No"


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
        return has_space_after(self.misc)


class EmptyNode(NamedTuple):
    """A row of the enhanced graph, as written, that follows this many words."""

    after: int
    row: str


@dataclass(slots=True)
class Sentence:
    """A sentence as columns, with an entry for each syntactic word.

    A missing value is the empty string, never `_`; a column left out is filled with those.
    Heads count from 1, with 0 for the root. `heads`, `chunks` and `mentions` are None when not
    annotated, and `speakers` is empty.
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
    format: Format | None = field(default=None, compare=False)
    file: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    mentions: list[Mention] | None = None
    speakers: list[str] = field(default_factory=list)
    # Whether the corpus annotates whole documents, which a Doc must then not cut.
    in_document: bool = field(default=False, compare=False)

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
        return "".join(token.form + " " * token.space_after for token in self.tokens()).rstrip(" ")

    @property
    def location(self) -> str:
        """Where to find this sentence, for messages."""
        if self.file:
            return f"{self.file}, line {self.line}" if self.line else self.file
        return f"sentence {' '.join(self.forms[:6])!r}"

    def error(self, cause: str) -> CorpusError:
        return CorpusError(f"{self.location}: {cause}")


def has_space_after(misc: str) -> bool:
    return NO_SPACE not in misc or NO_SPACE not in misc.split("|")
