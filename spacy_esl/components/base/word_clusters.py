"""Make the word clusters of a pipeline that is about to be trained."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.training import Example

from ...errors import CorpusError, EslError
from ...tasks.word_clusters.table import WordClusters

if TYPE_CHECKING:
    from ...tasks.word_clusters.vectors import Labelled, Vectors
    from ..pipe import EslPipe


def load_vectors(
    nlp: Language, vectors: "str | Path | Vectors | None", unlabelled: str | Path | None
) -> "Vectors":
    """The vectors that are given or named, or else those of the text as `nlp` tokenizes it."""
    # These import much of SciPy, which would slow the start of every command.
    from ...corpus.unlabelled import read_unlabelled
    from ...corpus.vectors import read_vectors
    from ...tasks.word_clusters.cooccurrence import count_vectors

    if vectors is not None and unlabelled is None:
        return read_vectors(vectors) if isinstance(vectors, str | Path) else vectors
    if vectors is None and unlabelled is not None:
        return count_vectors(read_unlabelled(unlabelled, nlp))
    raise EslError("Word clusters come from vectors or from unlabelled text: give just one.")


def make_word_clusters(
    vectors: "Vectors", components: Sequence["EslPipe"], examples: Sequence[Example]
) -> WordClusters:
    """One table for these components, with the predicted labels that any of them wants."""
    targets: dict[str, Labelled] = {}
    for component in components:
        gold = component.references(examples, ()).gold
        for name, labels in component.vector_targets(gold).items():
            targets.setdefault(name, (gold["form"], labels))
    table = vectors.table(targets)
    if not table.codes(gold["form"])[table.names[0]].any():
        raise CorpusError("No word of the corpus has a vector. Are they for another language?")
    return table
