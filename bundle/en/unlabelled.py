"""What the splitter and the tagger learn from text that has no annotation."""

import gzip
import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path

from spacy_esl.tasks.features.usage import Usage
from spacy_esl.tasks.folding import folded
from spacy_esl.tasks.words import Column, Words, bounds_of

# JSON Lines, each with an article's `text`, which has a paragraph a line.
FILES = (
    "text-en-wikinews/wikinews.jsonl.gz",
    "text-en-wikipedia/core.jsonl.gz",
    "text-en-wikipedia/recent.jsonl.gz",
)
# Every last full stop is parted from its word, so that no tokenizer's list decides the counts.
TOKEN = re.compile(r"\w+(?:[.'’]\w+)*|\.{2,}|\S")
PARAGRAPHS_PER_BATCH = 20_000


@cache
def word_usage(data: Path) -> Usage:
    paragraphs = chain.from_iterable(_paragraphs(data / name) for name in FILES)
    batches = iter(lambda: list(islice(paragraphs, PARAGRAPHS_PER_BATCH)), [])
    return Usage.count(map(_as_words, batches))


def _paragraphs(path: Path) -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            yield from filter(None, map(TOKEN.findall, json.loads(line)["text"].splitlines()))


def _as_words(paragraphs: list[list[str]]) -> Words:
    forms = Column.of(chain.from_iterable(paragraphs))
    return folded(Words(bounds_of(list(map(len, paragraphs))), {"form": forms}))
