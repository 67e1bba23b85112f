"""An annotated record, and its annotation in the forms that writers need."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..corpus import Sentence, copy_predictions, from_doc
from ..corpus.formats.json_lines import one_line
from ..extensions import stored_words
from ..spans import span_entry

CLUSTERS = "doc._.coref_clusters"
ENTITY_COLUMN = "NER"
_WRITTEN_APART = (CLUSTERS, "doc._.quotes", "token._.words")


@dataclass(frozen=True)
class Passage:
    """A Doc, with the corpus's sentences that it was made from if it was not raw text."""

    doc: Doc
    origin: Sequence[Sentence] | None = None
    fields: dict[str, Any] = field(default_factory=dict)  # Its record's id and the like.
    assigned: Sequence[str] = ()  # As the pipeline's components declare it, in spaCy's names.
    file: str = ""  # Only if the output is to name it.

    def sentences(self) -> list[Sentence]:
        if self.origin:
            return copy_predictions(self.doc, self.origin, resolved=CLUSTERS in self.assigned)
        return from_doc(self.doc, resolved=CLUSTERS in self.assigned)

    def aligned_sentences(self) -> Iterator[tuple[Sentence, list[Token]]]:
        """Each sentence, and the token of each of its words. A contraction's words share one."""
        words = (token for token in self.doc if not token.is_space)
        tokens = (token for token in words for _ in range(len(stored_words(token) or ()) or 1))
        return ((each, list(islice(tokens, len(each)))) for each in self.sentences())

    def extensions(self, owner: str) -> list[str]:
        """The names of the extensions of "token" or "doc" that no format has a place for."""
        prefix = f"{owner}._."
        names = (name for name in self.assigned if name not in _WRITTEN_APART)
        return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]

    def extra_columns(self, tokens: list[Token]) -> dict[str, list[str]]:
        """A cell for each word: of each token extension, and of any entities as IOB labels."""
        names = self.extensions("token")
        columns = {name: [_cell(token._.get(name)) for token in tokens] for name in names}
        if any(token.ent_iob for token in tokens):
            columns[ENTITY_COLUMN] = list(map(_entity_label, tokens, [None, *tokens]))
        return columns


def jsonable(value: Any) -> Any:
    """The value in JSON's types. Tokens and spans become offsets, and bytes become Base64."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, dict):
        return {str(jsonable(key)): jsonable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(jsonable, value))
    if isinstance(value, Token | Span):
        return span_entry(value if isinstance(value, Span) else value.doc[value.i : value.i + 1])
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return jsonable(value.tolist()) if hasattr(value, "tolist") else str(value)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return one_line(value.text if isinstance(value, Token | Span) else jsonable(value))


def _entity_label(token: Token, previous: Token | None) -> str:
    iob = "I" if token is previous else token.ent_iob_
    return f"{iob}-{token.ent_type_}" if token.ent_type else ""
