"""Read word vectors: a spaCy pipeline's, or a text file of word2vec, fastText or GloVe."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import numpy as np
from spacy.util import get_package_path, is_package
from spacy.vocab import Vocab

from .._util.arrays import Floats
from ..errors import CorpusError
from ..tasks.word_clusters.vectors import MAX_WORDS, Vectors
from .io.source import Line, Source, open_sources

MAX_LINES = MAX_WORDS * 5 // 4  # Some will be other spellings of a word, with the same vector.

Rows = tuple[list[tuple[str, int]], Floats]  # Words, each with its row of the matrix.


def read_vectors(name: str | Path) -> Vectors:
    """The vectors of an installed pipeline, a pipeline's folder or a file, compressed or not.

    Words are taken to be listed from the commonest, as all those tools list them.
    """
    return Vectors(*read_rows(name))


def read_rows(name: str | Path) -> Rows:
    """As `read_vectors`, but as they are stored."""
    path = Path(name)
    if not path.exists():
        if not (str(name).isidentifier() and is_package(str(name))):
            raise CorpusError(f"{name}: there is no such file, folder or installed pipeline")
        path = get_package_path(str(name))
    if path.is_dir():
        return _pipeline_vectors(path)
    with closing(open_sources(path)) as sources:
        return _text_vectors(next(sources))


def _pipeline_vectors(folder: Path) -> Rows:
    """A saved pipeline's vectors. Only its vocab is read, so its plugins are not needed."""
    configs = [*folder.glob("config.cfg"), *folder.glob(f"{folder.name}-*/config.cfg")]
    if not configs:
        raise CorpusError(f"{folder}: this folder holds no spaCy pipeline")
    path = configs[0].with_name("vocab")
    try:
        vocab = Vocab().from_disk(path, exclude=["lookups"])
    except (OSError, ValueError, EOFError, TypeError, AttributeError) as error:
        raise CorpusError(f"{path}: cannot read the vectors: {error}") from error
    strings, vectors = vocab.strings, vocab.vectors
    if vectors.mode == "floret":
        raise CorpusError(f"{folder}: floret vectors list no words; give floret's .vec file")
    matrix = np.asarray(vectors.data)
    rows = [(strings[key], row) for key, row in vectors.key2row.items() if key in strings]
    if not rows or not matrix.size:
        raise CorpusError(f"{folder}: this pipeline has no word vectors")
    if not np.isfinite(matrix).all() or not all(0 <= row < len(matrix) for _, row in rows):
        raise CorpusError(f"{path}: the vectors are damaged")
    return rows, matrix


def _text_vectors(source: Source) -> Rows:
    """Each line has a word and its numbers. A first line may give the count and the width."""
    lines: Iterator[Line] = (line for line in source.trimmed_lines() if line[1])
    first = next(lines, None)
    if first is None:
        raise CorpusError(f"{source.name}: the file has no vectors")
    fields = _fields(first[1])
    if len(fields) == 2 and all(field.isdecimal() and len(field) < 20 for field in fields):
        n_declared, width = map(int, fields)
    else:
        n_declared, width, lines = 0, len(fields) - 1, chain([first], lines)
    if width < 2:
        raise source.error(first[0], "expected a word and its vector, or a count and a width")
    words, rows, number = [], [], first[0]
    for number, text in islice(lines, MAX_LINES):
        try:
            word, row = _parse(_fields(text), width)
        except ValueError as error:
            raise source.error(number, str(error)) from None
        words.append(word)
        rows.append(row)
    if not words or len(words) < min(n_declared, MAX_LINES):
        cause = f"the file ends after {len(words):,} of its {n_declared:,} vectors"
        raise source.error(number, cause)
    return list(zip(words, range(len(words)), strict=True)), np.stack(rows)


def _fields(text: str) -> list[str]:
    """A word may hold other kinds of whitespace than these."""
    return text.replace("\t", " ").split(" ")


def _parse(fields: list[str], width: int) -> tuple[str, Floats]:
    """A line's word, which may have spaces, and its vector. A ValueError gives the cause."""
    word = fields[:-width]
    if not word or (len(word) > 1 and _is_number(word[-1])):
        raise ValueError(f"expected a word and {width} numbers, not {len(fields) - 1}")
    try:
        with np.errstate(over="ignore"):
            row = np.array(fields[-width:], np.float32)
    except ValueError:
        bad = next(field for field in fields[-width:] if not _is_number(field))
        raise ValueError(f"{bad[:40]!r} is not a number") from None
    if not np.isfinite(row).all():
        raise ValueError("a number is not finite")
    return " ".join(word), row


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
