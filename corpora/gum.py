"""The part of GUM whose licences allow commercial use."""

from collections.abc import Iterator
from pathlib import Path

from spacy_esl.corpus import Sentence, read_corpus

NON_COMMERCIAL_GENRES = {"essay", "fiction", "letter", "podcast", "whow"}


def usable_gum(path: Path) -> Iterator[Sentence]:
    """Each sentence's ID names its genre, as in GUM_news_iodine-3."""
    for sentence in read_corpus(path):
        (name,) = (line for line in sentence.comments if line.startswith("# sent_id = GUM_"))
        if name.split("_")[2] not in NON_COMMERCIAL_GENRES:
            yield sentence
