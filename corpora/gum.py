"""The part of GUM whose licences allow commercial use and derived works."""

from collections.abc import Iterator
from pathlib import Path

from spacy_esl.corpus import Sentence, read_corpus

NON_COMMERCIAL_GENRES = {"essay", "fiction", "letter", "podcast", "whow"}
# The Santa Barbara Corpus is reported to allow no derived works, though GUM says CC BY.
SANTA_BARBARA = ("GUM_conversation_", "GUM_court_carpet-")


def usable_gum(path: Path) -> Iterator[Sentence]:
    """Each sentence's ID names its genre, as in GUM_news_iodine-3."""
    for sentence in read_corpus(path):
        (comment,) = (line for line in sentence.comments if line.startswith("# sent_id = GUM_"))
        name = comment.removeprefix("# sent_id = ")
        if name.split("_")[1] not in NON_COMMERCIAL_GENRES and not name.startswith(SANTA_BARBARA):
            yield sentence
