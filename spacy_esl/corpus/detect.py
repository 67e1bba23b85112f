"""Telling a corpus's format from its opening lines."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import CorpusError
from .cluster_records import has_words, is_cluster_record
from .conll2012 import BEGIN, NUMBER, is_full_row
from .quote_records import is_quote_record
from .records import first_record, parse_record
from .sentence import UNIVERSAL_TAGS, Format
from .source import Source
from .tagged import (
    CHUNK_LABEL,
    TAG_SEPARATORS,
    split_columns,
    split_fields,
    table_rows,
)
from .treebank import DEPS, HEAD, ID, MISC, N_COLUMNS, UPOS, split_rows

_FIRST_ID = re.compile(r"1|1-\d+|0\.1")
_CONLLU_COMMENT = re.compile(r"#\s*(sent_id|text|global\.columns)\s*=|#\s*new(doc|par)")
_LAST_CELL = re.compile(r"[-_]|\(\d[\d()|]*")
_JSON = re.compile(r'\s*(\[\s*)?(\{\s*("|$)|$)')
_TREE = re.compile(r"\s*\((\s*\(|[^\s()/_]+ [^()]*[()])")
# Only the twelve-tag set that preceded UD has these; the rest of it looks universal.
_TWELVE_TAG_MARKS = {".", "PRT"}


def is_treebank(source: str | Path | Source) -> bool:
    """Whether a file is meant as CoNLL-U or CoNLL-X, even if malformed, and not as raw text.

    To read standard input afterwards, pass a `Source` here and to the reader.
    """
    if not isinstance(source, Source):
        source = Source(source)
    announced = False
    for _, text in source.preview():
        if text.lstrip().startswith("#"):
            announced = announced or bool(_CONLLU_COMMENT.match(text.lstrip()))
        elif fields := text.split():
            if announced:
                return fields[ID][0].isdecimal() or text.count("\t") >= HEAD
            return bool(_FIRST_ID.fullmatch(fields[ID])) and _is_word_row(text, fields)
    return False


def gives_words(source: Source) -> bool:
    """Whether a file is a corpus to annotate word for word, and not raw text."""
    if record := first_record(source):
        return has_words(record)
    return is_treebank(source) or _is_conll2012(source)


def _is_conll2012(source: Source) -> bool:
    for _, text in source.preview():
        if BEGIN.match(text):
            return True
        if text and not text.startswith("#"):
            row = split_columns(text)
            is_first = is_full_row(row) and row[NUMBER] == "0" and not row[ID].isdecimal()
            return is_first and bool(_LAST_CELL.fullmatch(row[-1]))
    return False


def _is_word_row(text: str, fields: list[str]) -> bool:
    if "\t" in text:
        return text.count("\t") >= HEAD or (text.count("\t") >= UPOS and "_" in fields)
    return (len(fields) in (DEPS, N_COLUMNS) and "_" in fields) or fields.count("_") > UPOS


def detect_format(source: Source, sample: Sequence[str]) -> Format:
    """The format that most of the sample has, so that its reader can name the lines that do not."""
    if _is_conll2012(source):
        return "conll2012"
    if (record := first_record(source)) and is_quote_record(record):
        return "quotes"
    if record and is_cluster_record(record):
        return "clusters"
    if is_treebank(source):
        return "conllx" if _is_conllx(sample) else "conllu"
    number, text = next(line for line in source.preview() if line[1])
    if _JSON.match(text):
        raise source.error(number, _describe_json(text))
    if _most([bool(_TREE.match(line)) for line in sample if line and line[0] != "#"]):
        raise source.error(number, "these are bracketed trees, which are not read")
    rows = table_rows(sample)
    if _most([len(row) > 1 and bool(CHUNK_LABEL.fullmatch(row[-1])) for row in rows]):
        return "columns"
    items = [item for line in sample for item in split_fields(line)]
    fits = {
        format: [separator in item[1:-1] for item in items]
        for format, separator in TAG_SEPARATORS.items()
    }
    candidates = [format for format in fits if _most(fits[format])]
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise CorpusError(
            f"{source.name}: ambiguous, since {items[0]!r} and the rest could be word_TAG or "
            "word/tag; name the format with --input-format: underscore or slash"
        )
    if _most([len(row) == 2 for row in rows]):
        return "tags"
    raise source.error(
        number,
        f"{text[:40]!r} does not begin CoNLL-U, CoNLL-X, CoNLL-2012, JSON Lines with clusters "
        "or quotes, word_TAG or word/tag lines, or columns that end in a tag or a chunk label; "
        "--input-format names the format, and its reader then says what does not fit",
    )


def _describe_json(text: str) -> str:
    try:
        parse_record(text)
    except ValueError as error:
        return f"{error}; JSON Lines has one whole object on each line"
    return 'the object has no "clusters", nor any other annotation that is read'


def _is_conllx(sample: Sequence[str]) -> bool:
    """Whether ten-column rows have none of CoNLL-U's own marks, and something that it forbids."""
    rows = split_rows(sample)
    if any(map(_CONLLU_COMMENT.match, sample)) or not all(row[ID].isdecimal() for row in rows):
        return False
    if _most([len(row) == DEPS for row in rows]):
        return True
    rows = [row for row in rows if len(row) == N_COLUMNS]
    if any(row[DEPS].isdecimal() for row in rows):
        return True
    if any(row[DEPS] != "_" or "=" in row[MISC] for row in rows):
        return False
    tags = {row[UPOS] for row in rows} - {"_"}
    if tags & _TWELVE_TAG_MARKS or _most([tag not in UNIVERSAL_TAGS for tag in tags]):
        return True
    has_several_roots = sum(row[HEAD] == "0" for row in rows) > sum(row[ID] == "1" for row in rows)
    return has_several_roots and tags <= UNIVERSAL_TAGS


def _most(votes: Sequence[bool]) -> bool:
    return 2 * sum(votes) > len(votes)
