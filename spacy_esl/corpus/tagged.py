"""Readers for `word_TAG` and `word/tag` lines, and for CoNLL-2000 and CoNLL-2003 columns."""

import re
from collections.abc import Iterator, Sequence

from spacy_esl.corpus.sentence import Chunk, Format, Sentence
from spacy_esl.corpus.source import Line, Source

CHUNK_LABEL = re.compile(r"O|[BILUES](-\S+)?")
DOCUMENT_START = "-DOCSTART-"
TAG_SEPARATORS: dict[Format, str] = {"underscore": "_", "slash": "/"}

# Other spaces, such as the no-break one, may be part of a word.
_FIELD = re.compile(r"[^ \t\r\n]+")


def split_fields(line: str) -> list[str]:
    return _FIELD.findall(line)


def split_columns(line: str) -> list[str]:
    """A row's columns. With tabs between them, a word may contain spaces."""
    return [value.strip(" ") for value in line.split("\t")] if "\t" in line else split_fields(line)


def read_tagged_lines(source: Source, sample: Sequence[str], format: Format) -> Iterator[Sentence]:
    """A sentence a line or, when no line has two words, a word a line."""
    if any(len(split_fields(line)) > 1 for line in sample):
        blocks: Iterator[list[Line]] = ([line] for line in source.lines())
    elif len(lines := "\n".join(sample).strip().split("\n")) > 1 and all(lines):
        raise source.error(1, "a word a line and no sentence breaks; part sentences by blank lines")
    else:
        blocks = source.blocks()
    separator = TAG_SEPARATORS[format]
    for block in blocks:
        forms, tags = [], []
        for number, text in block:
            for item in split_fields(text):
                form, _, tag = item.rpartition(separator)
                if not form.strip() or not tag:
                    raise source.error(number, f"expected word{separator}TAG, found {item!r}")
                forms.append(form)
                tags.append("" if tag == "_" else tag)
        if forms:
            yield Sentence(forms, xpos=tags, format=format, file=source.name, line=block[0][0])


def read_columns(source: Source, chunk_column: int = -1) -> Iterator[Sentence]:
    """A word a line: its form, its tag if there are three columns or more, and chunk labels."""
    width = 0
    comments: list[str] = []
    for block in source.blocks():
        if block[0][1].startswith(DOCUMENT_START):
            comments = ["# newdoc"]
            del block[0]
        if not block:
            continue
        rows = [split_columns(text) for _, text in block]
        width = width or max(len(rows[0]), 2)
        if not 0 < abs(chunk_column) < width:
            raise source.error(block[0][0], f"no chunk column {chunk_column} in {width} columns")
        for (number, _), row in zip(block, rows, strict=True):
            if cause := _describe_bad_row(row, width, chunk_column):
                raise source.error(number, cause)
        has_tags = chunk_column % width > 1
        yield Sentence(
            [row[0] for row in rows],
            xpos=["" if row[1] == "_" else row[1] for row in rows] if has_tags else [],
            chunks=decode_chunks([row[chunk_column] for row in rows]),
            comments=comments,
            format="columns",
            file=source.name,
            line=block[0][0],
        )
        comments = []


def _describe_bad_row(row: list[str], width: int, chunk_column: int) -> str | None:
    if row[0] == DOCUMENT_START:
        return f"{DOCUMENT_START} in a sentence; add a blank line before it"
    if len(row) != width:
        return f"expected {width} columns, found {len(row)}"
    if "" in row or row[0].isspace():
        return "a column is empty"
    if not CHUNK_LABEL.fullmatch(row[chunk_column]):
        return f"{row[chunk_column]!r} is not a chunk label such as B-NP, I-NP or O"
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
