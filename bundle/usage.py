"""What the splitter and the tagger learn from text that has no annotation."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from spacy_esl.tasks.features.usage import Usage
from spacy_esl.tasks.folding import folded
from spacy_esl.tasks.words import Column, Words, bounds_of

# Every last full stop is parted from its word, so that no tokenizer's list decides the counts.
TOKEN = re.compile(r"\w+(?:[.'’]\w+)*|\.{2,}|\S")
PARAGRAPHS_PER_BATCH = 20_000


def count_usage(paths: Iterable[Path]) -> Usage:
    """The usage of words in gzipped JSON Lines, each with an article's `text`."""
    paragraphs = (TOKEN.findall(text) for path in paths for text in read_paragraphs(path))
    batches = iter(lambda: list(islice(paragraphs, PARAGRAPHS_PER_BATCH)), [])
    return Usage.count(map(_as_words, batches))


def read_paragraphs(path: Path) -> Iterator[str]:
    """The lines of each article's `text`, other than blank ones."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            yield from filter(str.strip, json.loads(line)["text"].splitlines())


def _as_words(paragraphs: list[list[str]]) -> Words:
    forms = Column.of(chain.from_iterable(paragraphs))
    return folded(Words(bounds_of(list(map(len, paragraphs))), {"form": forms}))
