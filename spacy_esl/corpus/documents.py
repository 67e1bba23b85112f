"""Documents: the runs of sentences within which mentions corefer."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, islice
from operator import attrgetter
from typing import TypeVar

from .sentence import Chunk, Mention, Sentence, SurfaceToken

Run = TypeVar("Run", Chunk, Mention, SurfaceToken)

ENTITY_HEADER = re.compile(r"#\s*global\.Entity\s*=\s*(.*)")
# The field that keeps an unusual `#begin document` line, since the scorer pairs documents by it.
TITLE_FIELD = "conll2012_title"

_COREFUD_ATTRIBUTES = ("Entity=", "Bridge=", "SplitAnte=", "Split=")
_NAME_KEYS = ("doc_key", "id", "doc_id")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:(?:[ _]id)?\s*=\s*(.*)|\s*$|\s)")


def document_name(sentence: Sentence) -> str | None:
    """The name, perhaps empty, of the document that a sentence opens. None if it opens none."""
    for comment in sentence.comments:
        if match := _NEW_DOCUMENT.match(comment):
            return match[1] or ""
    return None


def name_key(fields: Mapping[str, object]) -> str | None:
    """The key of the JSON field that names a document, in any letter case."""
    keys = [key for key, value in fields.items() if value is not None]
    return next((key for name in _NAME_KEYS for key in keys if key.lower() == name), None)


def open_document(sentence: Sentence, name: str = "") -> None:
    """Mark a sentence as a document's first, unless it is so marked."""
    if document_name(sentence) is None:
        name = " ".join(name.split())
        sentence.comments = [f"# newdoc id = {name}" if name else "# newdoc", *sentence.comments]


def group_documents(
    sentences: Iterable[Sentence], max_words: int | None = None
) -> Iterator[list[Sentence]]:
    """A document starts at a `# newdoc` comment, with each file, and when one is too long."""
    document: list[Sentence] = []
    size = 0
    for sentence in sentences:
        if document:
            is_new = sentence.file != document[0].file or document_name(sentence) is not None
            if not is_new and max_words and size + len(sentence) > max_words:
                is_new = True
                warnings.warn(
                    f"{sentence.file} has a document of over {max_words:,} words, so it is cut "
                    "into several. A `# newdoc` comment starts a document.",
                    stacklevel=2,
                )
            if is_new:
                yield document
                document, size = [], 0
        document.append(sentence)
        size += len(sentence)
    if document:
        yield document


def group_sentences(sentences: Iterable[Sentence], size: int = 1) -> Iterator[list[Sentence]]:
    """Whole documents where the annotation spans them, and otherwise runs of `size` sentences."""
    for in_document, run in groupby(sentences, attrgetter("in_document")):
        if in_document:
            yield from group_documents(run)
        else:
            while group := list(islice(run, size)):
                yield group


def by_sentence(document: Sequence[Sentence], runs: Iterable[Run]) -> list[list[Run]]:
    """The runs of words that start in each sentence, counted from its start, not the document's."""
    starts = [0, *accumulate(map(len, document))]
    placed: list[list[Run]] = [[] for _ in document]
    for run in sorted(runs):
        i = bisect_right(starts, run.start) - 1
        placed[i].append(run._replace(start=run.start - starts[i], end=run.end - starts[i]))
    return placed


def place_mentions(document: Sequence[Sentence], mentions: Iterable[Mention]) -> None:
    """Give each sentence those that start in it, of mentions counted from the document's start."""
    for sentence, own in zip(document, by_sentence(document, set(mentions)), strict=True):
        sentence.mentions, sentence.in_document = own, True


def find_clusters(document: Sequence[Sentence]) -> list[list[tuple[int, int]]]:
    """Each cluster's runs of words, counted from the document's start. Both are in text order."""
    starts = [0, *accumulate(map(len, document))]
    clusters: dict[str, list[tuple[int, int]]] = {}
    for sentence, offset in zip(document, starts, strict=False):
        for start, end, cluster in sorted(set(sentence.mentions or ())):
            if not 0 <= start < end or start >= len(sentence):
                raise sentence.error(f"the mention {start}:{end} is out of range")
            # Sentences may have been picked from a longer document.
            clusters.setdefault(cluster, []).append((offset + start, min(offset + end, starts[-1])))
    return sorted(clusters.values())


def with_clusters(
    sentences: Iterable[Sentence],
) -> list[tuple[list[Sentence], list[list[tuple[int, int]]]]]:
    """Each document's sentences and clusters, as `metrics.mentions` takes them."""
    return [(document, find_clusters(document)) for document in group_documents(sentences)]


def number_mentions(clusters: Iterable[Iterable[tuple[int, int]]]) -> list[Mention]:
    """The mentions of clusters that have no names."""
    return [
        Mention(start, end, str(number))
        for number, cluster in enumerate(clusters, 1)
        for start, end in cluster
    ]


def without_entities(sentence: Sentence) -> Sentence:
    """A copy with no trace of its file's coreference."""
    return replace(
        sentence,
        misc=[_without_corefud(misc) if "=" in misc else misc for misc in sentence.misc],
        multiwords=[
            token._replace(misc=_without_corefud(token.misc)) for token in sentence.multiwords
        ],
        comments=[text for text in sentence.comments if not ENTITY_HEADER.match(text)],
        mentions=None,
    )


def _without_corefud(misc: str) -> str:
    return "|".join(item for item in misc.split("|") if not item.startswith(_COREFUD_ATTRIBUTES))
