"""CoNLL-2012: the layout of OntoNotes, and the looser ones that other corpora call by its name."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple, TextIO

from ..documents import TITLE_FIELD, document_name, group_documents, open_document, place_mentions
from ..io.source import Line, Source, trim, without_nul
from ..raw_text import ReadOptions
from ..sentence import Annotation, Sentence
from ..unbroken import split_unbroken
from .brackets import Bracket, match_brackets, write_brackets
from .columns import split_columns

_BEGIN = re.compile(r"\s*#\s*begin document\b\s*(.*)", re.IGNORECASE)
_END = re.compile(r"\s*#\s*end document\b", re.IGNORECASE)
_TITLE = re.compile(r"\((.*)\)[\s;]*(?:part\s+(\d+))?")
_PART = re.compile(r"(.*)#(\d{1,9})")  # How a part is named, once read.
_BRACKET = re.compile(r"(\(?)((?:[^\W\d]\w{0,20})?\d{1,18})(\)?)")
_LAST_CELL = re.compile(r"[-_]|\(\d[\d()|]*")
_TITLE_COMMENT = f"# meta::{TITLE_FIELD} = "  # The field, as CoNLL-U has it.
_MISSING = ("", "-", "_", "*")

NAME, PART, NUMBER, WORD, TAG, PARSE = range(6)
SPEAKER = 9
_ESCAPES = {
    "/.": ".", "/?": "?", "/-": "-", "-LRB-": "(", "-RRB-": ")",
    "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
}  # fmt: skip


class _WordRow(NamedTuple):
    line: int
    number: int
    form: str
    tag: str
    speaker: str
    coreference: str
    width: int  # Without the last column, if that is empty and could have been trimmed.


def is_conll2012(source: Source) -> bool:
    for _, text in source.preview():
        if _BEGIN.match(text):
            return True
        if text and not text.startswith("#"):
            row = split_columns(text)
            is_first = _is_full_row(row) and row[NUMBER] == "0" and not row[NAME].isdecimal()
            return is_first and bool(_LAST_CELL.fullmatch(row[-1]))
    return False


def _is_full_row(row: Sequence[str]) -> bool:
    """Whether a row starts with a document's name, a part's number and a word's."""
    return len(row) > TAG and row[PART].isdecimal() and row[NUMBER].isdecimal()


def read(source: Source, options: ReadOptions) -> Iterator[Sentence]:
    """Each part is a document. Parse bits, senses, entities and arguments are not read."""
    annotation = options.annotation
    for name, title, lines in _documents(source):
        blocks = _read_rows(source, lines)
        if not blocks:
            continue
        document = [_make_sentence(source, rows, annotation) for rows in blocks]
        open_document(document[0], name)
        if title and trim(title) != _usual_title(name)[2]:
            document[0].fields = {TITLE_FIELD: title}
        if annotation == "all":
            rows = (row for block in blocks for row in block)
            place_mentions(document, match_brackets(source, _brackets(source, rows)))
        is_full = _is_full_row(split_columns(next(text for _, text in lines if text)))
        if len(document) == 1 and not is_full:
            document = split_unbroken(document[0], source, [row.line for row in blocks[0]])
        yield from document


def _documents(source: Source) -> Iterator[tuple[str, str, list[Line]]]:
    """Each document's name, `#begin` line and rows. Without that line, the rows give the name."""
    name, title, begun = "", "", 0
    lines: list[Line] = []
    for number, written in source.lines():
        text = trim(written)
        begin = _BEGIN.match(text)
        if begin or _END.match(text):
            yield name, title, lines
            name, begun = (_name(begin[1]), number) if begin else ("", 0)
            title, lines = written.strip("\r\n").lstrip() if begin else "", []
        elif not text.startswith("#") or _is_full_row(split_columns(text)):
            if not begun and _is_full_row(row := split_columns(text)):
                own = f"{row[NAME]}#{row[PART]}"
                if own != name:
                    yield name, title, lines
                    name, lines = own, []
            lines.append((number, text))
    if begun:
        source.report(begun, "this document has no `#end document` line; is the file cut short?")
    yield name, title, lines


def _name(title: str) -> str:
    if match := _TITLE.fullmatch(title):
        return f"{match[1]}#{match[2]}" if match[2] else match[1]
    return title


def _usual_title(name: str) -> tuple[str, str, str]:
    """A document's name without its part, the part, and the `#begin` line as OntoNotes has it."""
    name = "_".join(name.split())
    name, part = match.groups() if (match := _PART.fullmatch(name)) else (name, "000")
    return name, part, f"#begin document ({name}); part {part}"


def _read_rows(source: Source, lines: Sequence[Line]) -> list[list[_WordRow]]:
    """A document's rows, by sentence. Words may be numbered within sentences or throughout."""
    blocks: list[list[_WordRow]] = []
    last, first_number, is_full = None, 0, False
    # With a blank line after every row, only the numbers can say where sentences start.
    numbers = [number for number, text in lines if text]
    is_double_spaced = all(b - a > 1 for a, b in pairwise(numbers))
    after_blank = True
    for line, text in lines:
        if not text:
            after_blank = not is_double_spaced
            continue
        fields = split_columns(text)
        is_full = is_full if blocks else _is_full_row(fields)
        row = _read_row(line, fields, is_full)
        if isinstance(row, str):
            source.report(line, row)
            last = None
            continue
        first_number = first_number if blocks else min(row.number, 1)
        restarts = row.number == first_number
        if last and not restarts and row.number != last.number + 1:
            source.report(line, f"word number {row.number}, expected {last.number + 1}")
        # Where sentences number their own words, a blank line among them means nothing.
        if not blocks or restarts or (after_blank and not is_full):
            blocks.append([])
        elif last and abs(row.width - last.width) > (1 if "\t" in text else 0):
            source.report(line, f"expected {last.width} columns, found {row.width}")
        blocks[-1].append(row)
        last, after_blank = row, False
    return blocks


def _read_row(line: int, fields: list[str], is_full: bool) -> _WordRow | str:
    """A row, or what is wrong with it."""
    tag = speaker = ""
    if is_full:
        if len(fields) <= WORD or not fields[NUMBER].isdecimal():
            return "expected a document's name, a part's number, a word's number and a word"
        if fields[TAG:SPEAKER] == ["na"] * (SPEAKER - TAG):
            # The layout of the MMC corpus, where a speaker's name may be several fields.
            speaker = " ".join(fields[SPEAKER:-4])
            fields = [*fields[:TAG], *["-"] * (SPEAKER - TAG), speaker, *fields[-4:]]
        number, form, rest = fields[NUMBER], fields[WORD], fields[TAG:]
        tag = rest[0] if len(rest) > 1 else ""
        speaker = fields[SPEAKER] if len(fields) > SPEAKER + 1 else ""
        if len(fields) > PARSE + 1 and "*" in fields[PARSE]:
            form = _plain_form(form)
    else:
        start = 0 if fields[0].isdecimal() else 1  # There may be a name before the number.
        if len(fields) < start + 2 or not fields[start].isdecimal():
            return "expected a word's number, a word and its coreference brackets"
        number, form, *rest = fields[start:]
    if not form.strip() or len(number) > 9:
        return "the word is empty" if not form.strip() else f"{number[:20]} is not a word's number"
    tag, speaker = ("" if value in _MISSING else value for value in (tag, speaker))
    return _WordRow(line, int(number), form, tag, speaker, rest[-1] if rest else "", len(fields))


def _plain_form(form: str) -> str:
    """Undo OntoNotes' escapes. Its Arabic has `word#lemma#unvocalized#vocalized`."""
    if form.count("#") >= 3 and not form.startswith("#"):
        form = form.partition("#")[0]
    return _ESCAPES.get(form, form)


def _make_sentence(source: Source, rows: Sequence[_WordRow], annotation: Annotation) -> Sentence:
    speakers = [row.speaker for row in rows]
    return Sentence(
        [row.form for row in rows],
        xpos=[] if annotation == "none" else [row.tag for row in rows],
        speakers=speakers if any(speakers) else [],
        in_document=True,
        format="conll2012",
        file=source.name,
        line=rows[0].line,
    )


def _brackets(source: Source, rows: Iterable[_WordRow]) -> Iterator[Bracket]:
    for i, row in enumerate(rows):
        if row.coreference in _MISSING:
            continue
        found = _BRACKET.findall(row.coreference)
        is_whole = "".join(map("".join, found)) == row.coreference.replace("|", "")
        if not is_whole or not all(opens or closes for opens, _, closes in found):
            cause = "is not coreference brackets such as (1, 1) or (1)|(2"
            source.report(row.line, f"the last column, {row.coreference[:40]!r}, {cause}")
            continue
        for opens, cluster, closes in found:
            if opens:
                yield Bracket(row.line, cluster, i, True)
            if closes:
                yield Bracket(row.line, cluster, i + 1, False)


def _kept_title(first: Sentence) -> str:
    """The `#begin` line that a document was read with, if that was unusual."""
    title = first.fields.get(TITLE_FIELD)
    for comment in first.comments:
        if comment.startswith(_TITLE_COMMENT):
            title = comment.removeprefix(_TITLE_COMMENT)
            with suppress(ValueError):  # It is JSON only if its whitespace needs that.
                title = json.loads(title)
    return title if isinstance(title, str) and _BEGIN.fullmatch(title) else ""


def write_conll2012(sentences: Iterable[Sentence], stream: TextIO) -> None:
    """Write words, tags, speakers and clusters in twelve columns, for the official scorer."""
    for number, document in enumerate(group_documents(sentences), 1):
        name, part, title = _usual_title(document_name(document[0]) or f"document_{number}")
        title = _kept_title(document[0]) or title
        stream.write(without_nul(title) + "\n")
        cells = iter(write_brackets(document, str, may_touch=False))
        for sentence in document:
            for i, form in enumerate(sentence.forms):
                tag = sentence.xpos[i] or sentence.upos[i]
                speaker = sentence.speakers[i] if sentence.speakers else ""
                row = [name, str(int(part)), str(i), form, tag, "", "", "", "", speaker, "*"]
                row.append("|".join(next(cells)))
                line = "\t".join(" ".join(value.split()) or "-" for value in row)
                stream.write(without_nul(line) + "\n")
            stream.write("\n")
        stream.write("#end document\n")
