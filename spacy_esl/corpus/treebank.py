"""Readers for CoNLL-U and CoNLL-X."""

import re
from collections.abc import Iterator, Sequence

from spacy_esl.corpus.corefud import ENTITY, Cell, EntityReader, marks_coreference, read_speakers
from spacy_esl.corpus.documents import document_name
from spacy_esl.corpus.sentence import (
    UNIVERSAL_TAGS,
    Annotation,
    EmptyNode,
    Format,
    Sentence,
    SurfaceToken,
)
from spacy_esl.corpus.source import Line, Source
from spacy_esl.corpus.trees import find_fault
from spacy_esl.errors import CorpusError

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
N_COLUMNS = 10

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"([0-9]{1,9})\.[0-9]+")
_VALID_UPOS = UNIVERSAL_TAGS | {""}
_CONLLX_HINT = "if the file is CoNLL-X, name its format: conllx"


def split_rows(sample: Sequence[str]) -> tuple[str | None, list[list[str]]]:
    """The column separator of a file's opening lines, and their rows.

    Spaces separate columns only where no row has a tab.
    """
    lines = [line for line in sample if line and not line.startswith("#")]
    separator = "\t" if any("\t" in line for line in lines) else None
    return separator, [line.split(separator) for line in lines]


class TreebankReader:
    """Reads one file, taking its conventions from a sample of its opening lines."""

    def __init__(
        self,
        source: Source,
        sample: Sequence[str],
        format: Format,
        annotation: Annotation,
        check_trees: bool = True,
    ) -> None:
        self.source = source
        self.format = format
        self.annotation = annotation
        self.check_trees = check_trees
        self.separator, rows = split_rows(sample)
        # CoNLL-X files often leave out PHEAD and PDEPREL.
        is_short = format == "conllx" and bool(rows) and len(rows[0]) == DEPS
        self.width = DEPS if is_short else N_COLUMNS
        rows = [row for row in rows if len(row) == self.width]
        self.has_upos = format == "conllu" or {row[UPOS] for row in rows} <= UNIVERSAL_TAGS | {"_"}
        self.has_morphology = annotation != "none" and any(row[FEATS] != "_" for row in rows)
        self.has_coreference = format == "conllu" and any(map(marks_coreference, sample))

    def __iter__(self) -> Iterator[Sentence]:
        entities = EntityReader(self.source)
        document: list[Sentence] = []
        cells: list[list[Cell]] = []
        for block in self._blocks():
            try:
                sentence, own_cells = self._read_sentence(block)
            except CorpusError as error:
                self.source.recover(error)
                continue
            if not (sentence.in_document and self.annotation == "all"):
                yield sentence
                continue
            if document and document_name(sentence) is not None:
                entities.read(document, cells)
                yield from document
                document, cells = [], []
            document.append(sentence)
            cells.append(own_cells)
        if document:
            entities.read(document, cells)
            entities.warn_of_changes()
            yield from document

    def _blocks(self) -> Iterator[list[Line]]:
        carried: list[Line] = []  # Comments that a blank line parts from their sentence.
        for block in self.source.blocks():
            if all(text.startswith("#") for _, text in block):
                carried += block
            else:
                yield carried + block
                carried = []
        if carried:
            self.source.report(carried[0][0], "comments with no sentence after them")

    def _read_sentence(self, block: list[Line]) -> tuple[Sentence, list[Cell]]:
        cells: list[Cell] = []
        comments: list[str] = []
        rows: list[list[str]] = []
        numbers: list[int] = []
        multiwords: list[SurfaceToken] = []
        empty_nodes: list[EmptyNode] = []
        range_line = 0
        for number, text in block:
            if text[0] == "#":
                if rows:
                    raise self.source.error(number, "a comment in a sentence; add a blank line")
                comments.append(text)
                continue
            row = text.split(self.separator)
            if len(row) != self.width or "" in row or row[FORM].isspace():
                raise self.source.error(number, self._describe_bad_row(row))
            start = end = len(rows)
            if row[ID] == str(start + 1):
                end += 1
                rows.append(row)
                numbers.append(number)
            elif _RANGE.fullmatch(row[ID]) and self.format == "conllu":
                multiwords.append(self._read_range(row, number, len(rows), multiwords))
                range_line, end = number, multiwords[-1].end
            elif (node := _EMPTY_NODE.fullmatch(row[ID])) and int(node[1]) == len(rows):
                empty_nodes.append(EmptyNode(len(rows), "\t".join(row)))
            else:
                cause = "; add a blank line between sentences" if row[ID] == "1" else ""
                raise self.source.error(number, f"ID {row[ID]!r}, expected {len(rows) + 1}{cause}")
            if ENTITY in row[-1]:
                cells.append((number, row[-1], start, end))
        if multiwords and multiwords[-1].end > len(rows):
            raise self.source.error(range_line, "the range runs past the end of the sentence")
        if not rows:
            raise self.source.error(block[0][0], "a sentence with no words")

        columns = list(zip(*rows, strict=True))
        columns += [("_",) * len(rows)] * (N_COLUMNS - self.width)
        sentence = Sentence(
            list(columns[FORM]),
            misc=_values(columns[MISC]) if self.format == "conllu" else [],
            multiwords=multiwords,
            comments=comments,
            format=self.format,
            file=self.source.name,
            line=block[0][0],
        )
        if self.format == "conllu":
            marks = (cell[1] for cell in cells)
            self.has_coreference = self.has_coreference or any(map(marks_coreference, marks))
            sentence.in_document = self.has_coreference
            sentence.speakers = read_speakers(sentence)
        if self.annotation != "none":
            self._add_tags(sentence, columns, numbers)
        if self.annotation == "all":
            sentence.empty_nodes = empty_nodes
            self._add_syntax(sentence, columns, numbers)
        return sentence, cells

    def _describe_bad_row(self, row: list[str]) -> str:
        if len(row) != self.width:
            kind = "tab-separated " if self.separator else ""
            return f"expected {self.width} {kind}columns, found {len(row)}"
        column = next(i for i, value in enumerate(row, 1) if not value.strip())
        return f"column {column} is empty; a missing value is written _"

    def _read_range(
        self, row: list[str], number: int, n_words: int, earlier: list[SurfaceToken]
    ) -> SurfaceToken:
        first, last = map(int, row[ID].split("-"))
        if first != n_words + 1:
            cause = f"must come just before its first word, but word {n_words + 1} is next"
        elif last <= first:
            cause = "must cover two words or more"
        elif earlier and earlier[-1].end >= first:
            cause = "overlaps the one before it"
        elif {*row[LEMMA:FEATS], *row[HEAD:MISC]} != {"_"}:
            cause = "has annotation that belongs on its words"
        else:
            return SurfaceToken(n_words, last, row[FORM], *_values([row[MISC], row[FEATS]]))
        raise self.source.error(number, f"the range {row[ID]} {cause}")

    def _add_tags(
        self, sentence: Sentence, columns: list[tuple[str, ...]], numbers: list[int]
    ) -> None:
        sentence.xpos = _values(columns[XPOS])
        sentence.feats = _values(columns[FEATS])
        sentence.has_morphology = self.has_morphology = self.has_morphology or any(sentence.feats)
        tags = _values(columns[UPOS])
        if not self.has_upos:
            sentence.xpos = [fine or tag for fine, tag in zip(sentence.xpos, tags, strict=True)]
        elif _VALID_UPOS.issuperset(tags):
            sentence.upos = tags
        else:
            i = next(i for i, tag in enumerate(tags) if tag not in _VALID_UPOS)
            raise self.source.error(
                numbers[i], f"UPOS {tags[i]!r} is not a universal tag; other tags belong in XPOS"
            )

    def _add_syntax(
        self, sentence: Sentence, columns: list[tuple[str, ...]], numbers: list[int]
    ) -> None:
        sentence.lemmas = _values(columns[LEMMA])
        sentence.heads = self._read_heads(columns[HEAD], numbers)
        sentence.deprels = _values(columns[DEPREL])
        if self.format == "conllu":
            sentence.deps = _values(columns[DEPS])
        else:
            sentence.conllx_columns = list(zip(columns[UPOS], *columns[DEPS:], strict=True))

    def _read_heads(self, column: tuple[str, ...], numbers: list[int]) -> list[int] | None:
        if column.count("_") == len(column):
            return None
        for value, number in zip(column, numbers, strict=True):
            if not value.isdecimal() or len(value) > 9:
                cause = "; give every word of a sentence a head, or none" if value == "_" else ""
                raise self.source.error(number, f"HEAD {value!r} is not a word's number{cause}")
        heads = list(map(int, column))
        if not self.check_trees and all(i != head <= len(heads) for i, head in enumerate(heads, 1)):
            return heads
        if fault := find_fault(heads):
            raise self.source.error(numbers[fault[0]], fault[1])
        if self.format == "conllu" and heads.count(0) > 1:
            second = heads.index(0, heads.index(0) + 1)
            raise self.source.error(numbers[second], f"a second root in a sentence; {_CONLLX_HINT}")
        return heads


def _values(column: Sequence[str]) -> list[str]:
    return ["" if value == "_" else value for value in column]
