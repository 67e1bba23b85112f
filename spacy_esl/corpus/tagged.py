"""Readers for `word_TAG` and `word/tag` lines, and for columns of words, tags and chunk labels."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from statistics import mode
from typing import NamedTuple

from ..limits import MAX_SENTENCE_WORDS, too_many
from .sentence import Chunk, Format, Sentence
from .source import Source
from .swapped import SWAPPED, look_swapped
from .unbroken import UNBROKEN, StopRule

CHUNK_LABEL = re.compile(r"O|[BILUES](-\S+)?")
DOCUMENT_START = "-DOCSTART-"
TAG_SEPARATORS: dict[Format, str] = {"underscore": "_", "slash": "/"}
LONGEST_USUAL_SENTENCE = 500  # If blank lines are further apart on average, they part documents.
FEWEST_DOUBLE_SPACED = 5  # So many sentences, all of one word, are a file with spare blank lines.

# Other spaces, such as the no-break one, may be part of a word.
_FIELD = re.compile(r"[^ \t\r\n]+")
_QUOTED = re.compile(r'"([^"]|"")+"')  # As spreadsheets save a cell.
_NOT_A_ROW = re.compile(r"#\s[\w.: ]+=\s|#\s*new(doc|par)\b")
_TITLES = re.compile(r"(word|token|form)s?\s+([ux]?pos|tag|label|chunk|ner)s?(\s|$)", re.IGNORECASE)


class _Word(NamedTuple):
    line: int
    form: str
    tag: str
    label: str = ""


def split_fields(line: str) -> list[str]:
    return _FIELD.findall(line)


def split_columns(line: str) -> list[str]:
    """A row's columns. With tabs between them, a word may contain spaces."""
    if "\t" not in line:
        return split_fields(line)
    values = [value.strip(" ") for value in line.split("\t")]
    if line[0] == '"' and (values[0] == '""""' or all(map(_QUOTED.fullmatch, values))):
        return [
            value[1:-1].replace('""', '"') if _QUOTED.fullmatch(value) else value
            for value in values
        ]
    return values


def table_rows(sample: Sequence[str]) -> list[list[str]]:
    """The rows of a file in columns, without its comments and titles."""
    lines = [text for text in sample if text and not _NOT_A_ROW.match(text)]
    return list(map(split_columns, lines[1:] if lines and _TITLES.match(lines[0]) else lines))


def read_tagged_lines(source: Source, sample: Sequence[str], format: Format) -> Iterator[Sentence]:
    """A sentence a line or, when no line has two tagged words, a word a line."""
    separator = TAG_SEPARATORS[format]

    def read(line: int, items: Iterable[str]) -> Iterator[_Word]:
        for item in items:
            form, found, tag = item.rpartition(separator)
            if found and tag and not form:
                source.warn("a tag with no word is left out, here and anywhere after", line)
            elif form.strip() and tag and " " not in tag:
                yield _Word(line, form, "" if tag == "_" else tag)
            else:
                source.report(line, f"expected word{separator}TAG, found {item[:60]!r}")

    def items(text: str, is_one_word: bool) -> list[str]:
        """Words may contain spaces where tabs or lines part them."""
        fields = split_fields(text)
        if len(fields) > 1 and not all(separator in field for field in fields):
            if "\t" in text.strip():
                return [item for item in split_columns(text) if item]
            if is_one_word and not any(separator in field for field in fields[:-1]):
                return [" ".join(fields)]
        return fields

    fields = (field for text in sample for field in split_fields(text))
    _warn_if_swapped(source, (field.rsplit(separator, 1) for field in fields))
    lines = source.trimmed_lines()
    is_tagged = [[separator in field for field in split_fields(text)] for text in sample if text]
    if any(any(row[:-1]) for row in is_tagged) or all(len(row) > 1 for row in is_tagged):
        groups: Iterable[list[_Word]] = (list(read(n, items(text, False))) for n, text in lines)
    else:
        words = (w for n, text in lines for w in (read(n, items(text, True)) if text else [None]))
        groups = _sentences(source, sample, words)
    return (_make_sentence(source, group, format) for group in groups if group)


def read_columns(
    source: Source, sample: Sequence[str], format: Format, chunk_column: int = -1
) -> Iterator[Sentence]:
    """A word a line, and then its tag or, in "columns", its chunk labels after any tag."""
    has_chunks = format == "columns"
    rows = [row for row in table_rows(sample) if row[0] != DOCUMENT_START]
    width = max(mode(list(map(len, rows)) or [2]), 2) if has_chunks else 2
    if not 0 < abs(chunk_column) < width:
        raise source.error(1, f"no chunk column {chunk_column} in {width} columns")
    has_tags = not has_chunks or chunk_column % width > 1
    if has_tags:
        _warn_if_swapped(source, rows)

    def words() -> Iterator[_Word | None]:
        is_first = True
        for line, text in source.trimmed_lines():
            if not text:
                yield None
            elif text.startswith(DOCUMENT_START):
                yield from (None, _Word(line, DOCUMENT_START, ""), None)
            elif not (text[0] == "#" and _NOT_A_ROW.match(text)):
                row = split_columns(text)
                if is_first and _TITLES.match(text):
                    source.warn("read as the columns' titles", line)
                elif cause := _describe_bad_row(
                    row, width, row[chunk_column % width :][:has_chunks]
                ):
                    source.report(line, cause)
                else:
                    tag = row[1] if has_tags and row[1] != "_" else ""
                    yield _Word(line, row[0], tag, row[chunk_column] if has_chunks else "")
                is_first = False

    comments: list[str] = []
    for group in _sentences(source, sample, words()):
        if len(group) == 1 and group[0].form == DOCUMENT_START:
            comments = ["# newdoc"]
            continue
        sentence = _make_sentence(source, group, format)
        sentence.comments, comments = comments, []
        if has_chunks:
            sentence.chunks = decode_chunks([word.label for word in group])
        yield sentence


def _warn_if_swapped(source: Source, rows: Iterable[Sequence[str]]) -> None:
    if look_swapped(row for row in rows if len(row) > 1):
        source.warn(SWAPPED, next(source.preview())[0])


def _sentences(
    source: Source, sample: Sequence[str], words: Iterable[_Word | None]
) -> Iterator[list[_Word]]:
    """Group words that have a line each. None is a blank line."""
    sizes = [len(list(run)) for is_filled, run in groupby(sample, bool) if is_filled]
    is_double_spaced = len(sizes) > FEWEST_DOUBLE_SPACED and max(sizes) == 1
    is_unbroken = len(sizes) == 1 or sum(sizes) > LONGEST_USUAL_SENTENCE * len(sizes)
    rule = StopRule() if is_unbroken or (is_double_spaced and not _has_wide_gap(sample)) else None
    group: list[_Word] = []
    n_blank = 0
    for word in words:
        if word is None:
            n_blank += 1
            continue
        is_marked = n_blank > is_double_spaced
        if rule and rule.starts(word.form) and not is_marked:
            source.warn(UNBROKEN)
            is_marked = True
        if group and is_marked:
            yield group
            group = []
        if len(group) == MAX_SENTENCE_WORDS:
            raise source.error(word.line, too_many("words in a sentence", MAX_SENTENCE_WORDS))
        group.append(word)
        n_blank = 0
    if group:
        yield group


def _has_wide_gap(sample: Sequence[str]) -> bool:
    return "\n\n\n" in "\n".join(sample).strip()


def _make_sentence(source: Source, words: Sequence[_Word], format: Format) -> Sentence:
    lines, forms, tags, _ = zip(*words, strict=True)
    return Sentence(list(forms), xpos=list(tags), format=format, file=source.name, line=lines[0])


def _describe_bad_row(row: list[str], width: int, labels: list[str]) -> str | None:
    if len(row) != width:
        hint = "; a word with a space needs tabs between the columns" * (len(row) > width)
        return f"expected {width} columns, found {len(row)}{hint}"
    if "" in row or row[0].isspace():
        return "a column is empty"
    if labels and not CHUNK_LABEL.fullmatch(labels[0]):
        return f"{labels[0]!r} is not a chunk label such as B-NP, I-NP or O"
    return None


def decode_chunks(labels: Sequence[str]) -> list[Chunk]:
    """The chunks of IOB1, IOB2, BILUO or IOBES labels.

    As in conlleval, a label that cannot continue the chunk before it starts a new one.
    """
    chunks: list[Chunk] = []
    open_kind = None
    for i, label in enumerate(labels):
        position, kind = label[0], label[2:] or "CHUNK"
        if position in "ILE" and kind == open_kind:
            chunks[-1] = Chunk(chunks[-1].start, i + 1, kind)
        elif position != "O":
            chunks.append(Chunk(i, i + 1, kind))
        open_kind = kind if position in "BI" else None
    return chunks
