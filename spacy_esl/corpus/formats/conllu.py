"""Recognising and reading CoNLL-U, CoNLL-U Plus and CoNLL-X."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...limits import MAX_SENTENCE_WORDS, too_many
from ..documents import document_name
from ..io.source import Line, Source, escape_bytes
from ..raw_text import ReadOptions
from ..sentence import UNIVERSAL_TAGS, EmptyNode, Sentence, SurfaceToken
from ..trees import find_faults
from .columns import DECLARATION, QUOTED, is_spreadsheet_cell, most, split_fields
from .corefud import ENTITY, Cell, EntityReader, marks_coreference, read_speakers
from .entity_labels import IN_MISC, entities_in_misc

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
N_COLUMNS = 10
MAX_SENTENCE_LINES = 3 * MAX_SENTENCE_WORDS  # With ranges, empty nodes and comments.

_FIRST_ID = re.compile(r"1|1-\d+|0\.1")
_CONLLU_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=|#\s*new(doc|par)")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"([0-9]{1,9})\.[0-9]+")
_ID = re.compile(r"([0-9]{1,9})([-. \t])")
_GAP = re.compile(r" {2,}")
_DOCUMENT_COMMENT = re.compile(r"#\s*(newdoc|meta::|global\.)")
# Only the twelve-tag set that preceded UD has these; the rest of it looks universal.
_TWELVE_TAG_MARKS = {".", "PRT"}
_VALID_UPOS = UNIVERSAL_TAGS | {""}
_ALL_OR_NONE = "; give every word of a sentence a head, or none"
_CONLLX_HINT = "if the file is CoNLL-X, say so with --input-format conllx"
_SWAPPED = "`# text` has the words of column 3, not 2; reorder the columns, or add global.columns"
_SPREADSHEET = (
    'a cell is quoted as by a spreadsheet, which writes " as """"; '
    "save the file again with no quoting"
)


def is_treebank(source: str | Path | Source) -> bool:
    """Whether a file is meant as CoNLL-U or CoNLL-X, even if malformed, and not as raw text.

    To read standard input afterwards, pass a `Source` here and to the reader.
    """
    if not isinstance(source, Source):
        source = Source(source)
    announced = False
    for _, text in source.preview():
        if declared := DECLARATION.match(text):
            return "ID" in declared[1].upper().split()
        if text.lstrip(' \t"').startswith("#"):
            announced = announced or bool(_CONLLU_COMMENT.match(text.lstrip(' \t"')))
        elif fields := text.split():
            if announced:
                return fields[ID][0].isdecimal() or text.count("\t") >= HEAD
            return bool(_FIRST_ID.fullmatch(fields[ID].strip('"'))) and _is_word_row(text, fields)
    return False


def _is_word_row(text: str, fields: list[str]) -> bool:
    if "\t" in text:
        return text.count("\t") >= HEAD or (text.count("\t") >= UPOS and "_" in fields)
    return (len(fields) in (DEPS, N_COLUMNS) and "_" in fields) or fields.count("_") > UPOS


def is_conllx(source: Source) -> bool:
    """Whether ten-column rows have none of CoNLL-U's own marks, and something that it forbids."""
    if not is_treebank(source):
        return False
    sample = source.sample()
    rows = _split_rows(sample)
    is_announced = any(_CONLLU_COMMENT.match(text) or DECLARATION.match(text) for text in sample)
    if is_announced or not all(row[ID].isdecimal() for row in rows):
        return False
    if most([len(row) == DEPS for row in rows]):
        return True
    rows = [row for row in rows if len(row) == N_COLUMNS]
    if any(row[DEPS].isdecimal() for row in rows):
        return True
    if any(row[DEPS] != "_" or "=" in row[MISC] for row in rows):
        return False
    tags = {row[UPOS] for row in rows} - {"_"}
    if tags & _TWELVE_TAG_MARKS or most([tag not in UNIVERSAL_TAGS for tag in tags]):
        return True
    has_several_roots = sum(row[HEAD] == "0" for row in rows) > sum(row[ID] == "1" for row in rows)
    return has_several_roots and tags <= UNIVERSAL_TAGS


def _split_rows(sample: Sequence[str]) -> list[list[str]]:
    """The rows among a file's opening lines."""
    lines = [line for line in map(_unindented, sample) if line and line[0] != "#"]
    return [_split_row(line, "\t" in line) for line in lines]


def _split_row(text: str, has_tabs: bool) -> list[str]:
    """The row's values.

    Among rows with tabs, a space is part of a value. Elsewhere it is if wider gaps abound.
    """
    if has_tabs:
        row = text.split("\t")
        return [value.strip(" ") for value in row] if " " in text else row
    row = _GAP.split(text)
    return row if len(row) in (DEPS, N_COLUMNS) else split_fields(text)


def _unindented(text: str) -> str:
    return text.lstrip(" \t")


def _in_standard_columns(source: Source, lines: Iterable[Line]) -> Iterator[Line]:
    """CoNLL-U Plus as CoNLL-U. Columns that it adds become attributes in MISC."""
    names: list[str] = []
    for number, line in lines:
        text = _unindented(line)
        if text.startswith("#") and (declared := DECLARATION.match(text)):
            names = declared[1].upper().split()
            if not {"ID", "FORM"} <= set(names) or len(set(names)) < len(names):
                raise source.error(number, "global.columns needs ID and FORM, and no name twice")
            if tuple(names) != COLUMNS:
                continue
            names = []
        elif names and text and (text[0] != "#" or (names[0] != "ID" and "\t" in text)):
            row = text.split("\t") if "\t" in text else split_fields(text)
            if len(row) != len(names):
                raise source.error(number, f"{len(row)} columns, but {len(names)} are declared")
            cells = dict(zip(names, row, strict=True))
            *standard, misc = (cells.pop(name, "_") for name in COLUMNS)
            added = [f"{name}={value}" for name, value in cells.items() if value != "_"]
            text = "\t".join([*standard, "|".join(added if misc == "_" else [misc, *added]) or "_"])
        yield number, text


class TreebankReader:
    """Reads one file, taking its conventions from a sample of its opening lines."""

    def __init__(self, source: Source, options: ReadOptions, format: str) -> None:
        self.source = source
        self.format = format
        self.annotation = annotation = options.annotation
        self.check_trees, self.needs_tags = options.check_trees, options.needs_tags
        source.skip_blank_lines()
        sample = [text for _, text in _in_standard_columns(source, source.preview())]
        rows = _split_rows(sample)
        # CoNLL-X files often leave out PHEAD and PDEPREL.
        is_short = format == "conllx" and bool(rows) and len(rows[0]) == DEPS
        self.width = DEPS if is_short else N_COLUMNS
        rows = [row for row in rows if len(row) == self.width]
        self.has_upos = format == "conllu" or {row[UPOS] for row in rows} <= UNIVERSAL_TAGS | {"_"}
        self.has_morphology = annotation != "none" and any(row[FEATS] != "_" for row in rows)
        self.has_coreference = format == "conllu" and any(map(marks_coreference, sample))
        self.has_entities = format == "conllu" and any(IN_MISC.search(row[MISC]) for row in rows)
        self.has_forms_of_text = False  # Until then, FORM and LEMMA may have changed places.

    def __iter__(self) -> Iterator[Sentence]:
        entities = EntityReader(self.source)
        document: list[Sentence] = []
        cells: list[list[Cell]] = []
        for sentence, own_cells in self._good_sentences():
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

    def _good_sentences(self) -> Iterator[tuple[Sentence, list[Cell]]]:
        """A bad sentence that opens a document leaves that to the next, or two would merge."""
        carried: list[str] = []
        for block in self._blocks():
            own = [escape_bytes(text) for _, text in block if _DOCUMENT_COMMENT.match(text)]
            if carried and any(text.lstrip("# \t").startswith("newdoc") for text in own):
                carried = [text for text in carried if "global." in text and text not in own]
            earlier, carried = carried, carried + own
            with self.source.record(block):
                self.source.check(block)
                if line := _find_spreadsheet_quotes(block):
                    raise self.source.error(line, _SPREADSHEET)
                sentence, cells = self._read_sentence(block)
                sentence.comments[:0], carried = earlier, []
                yield sentence, cells

    def _blocks(self) -> Iterator[list[Line]]:
        """Each sentence's lines. The IDs decide where blank lines are missing or spare."""
        block: list[Line] = []
        comments: list[Line] = []  # Since the last row.
        is_parted = False  # From the last row, by a comment or a blank line.
        for number, text in _in_standard_columns(self.source, self.source.trimmed_lines(False)):
            if len(block) + len(comments) > MAX_SENTENCE_LINES:
                raise self.source.error(number, too_many("lines in a sentence", MAX_SENTENCE_LINES))
            if not text or text[0] == "#":
                if text:
                    comments.append((number, text))
                is_parted = True
                continue
            if block and _starts_sentence(text, block[-1][1], is_parted):
                yield block
                block = []
            block += [*comments, (number, text)]
            comments, is_parted = [], False
        if block:
            yield block
        if comments:
            self.source.report(comments[0][0], "comments with no sentence after them")

    def _read_sentence(self, block: list[Line]) -> tuple[Sentence, list[Cell]]:
        cells: list[Cell] = []
        comments: list[str] = []
        rows: list[list[str]] = []
        numbers: list[int] = []
        multiwords: list[SurfaceToken] = []
        empty_nodes: list[EmptyNode] = []
        range_line = 0
        has_tabs = any("\t" in text for _, text in block if text[0] != "#")
        for number, text in block:
            if text[0] == "#":
                if rows:
                    raise self.source.error(number, "a comment in a sentence")
                comments.append(text)
                continue
            row = _split_row(text, has_tabs)
            if len(row) != self.width or "" in row or row[FORM].isspace():
                raise self.source.error(number, self._describe_bad_row(row, has_tabs))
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
                raise self.source.error(number, f"ID {row[ID]!r}, expected {len(rows) + 1}")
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
        if cause := sentence.excess():  # Here, so that it is set aside like any other bad one.
            raise sentence.error(cause)
        if comments and not self.has_forms_of_text:
            texts = {"".join(text.partition("# text =")[2].split()) for text in comments}
            forms, lemmas = "".join(sentence.text.split()), "".join(columns[LEMMA])
            if forms != lemmas and lemmas in texts:
                raise sentence.error(_SWAPPED)
            self.has_forms_of_text = forms != lemmas and forms in texts
        if self.format == "conllu":
            marks = (cell[1] for cell in cells)
            self.has_coreference = self.has_coreference or any(map(marks_coreference, marks))
            sentence.in_document = self.has_coreference
            sentence.speakers = read_speakers(sentence)
        if self.annotation != "none":
            self._add_tags(sentence, columns, numbers)
        if self.needs_tags:
            sentence.require_tags()
        if self.annotation == "all":
            sentence.empty_nodes = empty_nodes
            self._add_syntax(sentence, columns, numbers)
        return sentence, cells

    def _describe_bad_row(self, row: list[str], has_tabs: bool) -> str:
        if len(row) != self.width:
            kind = "tab-separated columns" if has_tabs else "columns"
            cause = f"expected {self.width} {kind}, found {len(row)}"
            if has_tabs and len(row) < self.width <= len(" ".join(row).split()):
                return f"{cause}; the sentence has tabs, so a space could be part of a word"
            if not has_tabs and len(row) > self.width:
                return f"{cause}; a word with a space needs tabs between the columns"
            return cause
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
            for tag, number in zip(tags, numbers, strict=True):
                if tag not in _VALID_UPOS:
                    cause = f"UPOS {tag!r} is not a universal tag; other tags belong in XPOS"
                    self.source.report(number, cause)

    def _add_syntax(
        self, sentence: Sentence, columns: list[tuple[str, ...]], numbers: list[int]
    ) -> None:
        sentence.lemmas = _values(columns[LEMMA])
        sentence.heads = self._read_heads(columns[HEAD], sentence.forms, numbers)
        sentence.deprels = _values(columns[DEPREL])
        if self.format == "conllu":
            sentence.deps = _values(columns[DEPS])
            self.has_entities = self.has_entities or bool(IN_MISC.search("|".join(sentence.misc)))
            sentence.entities = entities_in_misc(sentence.misc) if self.has_entities else None
        else:
            sentence.conllx_columns = list(zip(columns[UPOS], *columns[DEPS:], strict=True))

    def _read_heads(
        self, column: tuple[str, ...], forms: list[str], numbers: list[int]
    ) -> list[int] | None:
        if column.count("_") == len(column):
            return None
        faults = [
            (i, f"HEAD {value!r} is not a word's number{_ALL_OR_NONE if value == '_' else ''}")
            for i, value in enumerate(column)
            if not value.isdecimal() or len(value) > 9
        ]
        heads = [] if faults else list(map(int, column))
        is_sound = all(i != head <= len(heads) for i, head in enumerate(heads, 1))
        if self.check_trees or not is_sound:
            faults += find_faults(heads, forms)
        if self.check_trees and self.format == "conllu" and heads.count(0) > 1:
            second = heads.index(0, heads.index(0) + 1)
            faults.append((second, f"a second root in a sentence; {_CONLLX_HINT}"))
        for i, cause in faults:
            self.source.report(numbers[i], cause)
        return None if faults else heads


def _find_spreadsheet_quotes(block: list[Line]) -> int | None:
    """The first line with a cell in quotes that cannot be the treebank's own."""
    for number, text in block:
        if '"' not in text or text[0] == "#":
            continue
        for column, cell in enumerate(text.split("\t")):
            if column not in (FORM, LEMMA, XPOS) and QUOTED.fullmatch(cell):
                return number
            # A word may be in quotes, but then the sentence's text has it so too.
            if is_spreadsheet_cell(cell) and not any(c[0] == "#" and cell in c for _, c in block):
                return number
    return None


def _values(column: Sequence[str]) -> list[str]:
    return ["" if value == "_" else value for value in column]


def _starts_sentence(text: str, last_row: str, is_parted: bool) -> bool:
    if not is_parted and text[0] not in "01":
        return False
    before, own = _ID.match(last_row), _ID.match(text)
    if not before or not own:
        return is_parted
    # The numbers of the word that is due, and of the word that this row is or comes before.
    due = int(before[1]) if before[2] == "-" else int(before[1]) + 1
    found = int(own[1]) + 1 if own[2] == "." else int(own[1])
    return found != due and (is_parted or found == 1)
