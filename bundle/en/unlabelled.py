"""The English text that has no annotation."""

from functools import cache
from pathlib import Path

from spacy_esl.tasks.features.usage import Usage

from ..usage import count_usage

FILES = (
    "text-en-wikinews/wikinews.jsonl.gz",
    "text-en-wikipedia/core.jsonl.gz",
    "text-en-wikipedia/recent.jsonl.gz",
)


@cache
def word_usage(data: Path) -> Usage:
    return count_usage(data / name for name in FILES)
