"""Cut input files into records: the texts, sentences or given Docs that each become one Doc."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from spacy.vocab import Vocab

from ..corpus import (
    Sentence,
    Source,
    group_documents,
    is_treebank,
    read_corpus,
)
from ..corpus.documents import document_name, open_document
from ..corpus.formats import registry
from ..corpus.formats.brat import is_brat
from ..corpus.formats.docbin import read_docbin
from ..corpus.formats.json_lines import first_object, parse_object
from ..corpus.formats.records import has_words
from ..corpus.io.source import Line
from ..corpus.sentence import Annotation
from ..errors import CorpusError, EslError
from ..limits import MAX_DOCUMENT_CHARACTERS, MAX_DOCUMENT_WORDS, MAX_TEXT_CHARACTERS
from .csv_input import CSV_FORMATS, has_header, read_rows
from .docbin_input import PackedDoc, without_analysis

CORPUS_FORMATS = ("corpus", *registry.CORPUS_FORMATS)  # The first is whichever of the others fits.
INPUT_FORMATS = ("text", "lines", "document", "csv", "tsv", *CORPUS_FORMATS)
CHARACTERS_PER_WORD = 5
INPUT_KEY = "input"  # For a record's fields that would clash with the analysis, or pass for it.
COUNTING_WORDS = ("clusters", "speakers", "pos")  # Beside text, they would count characters.

_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)]*\s*$")


@dataclass(frozen=True)
class Record:
    file: str
    line: int
    content: str | list[Sentence] | PackedDoc
    fields: dict[str, Any] = field(default_factory=dict)  # A JSON object's, beside its text.
    written: str = ""  # As the file has it, where that is more than the text.

    @property
    def size(self) -> int:
        """About how many words it has, counting other fields as if they were text."""
        if isinstance(self.content, list):
            return sum(map(len, self.content))
        return 1 + len(self.written or self.text) // CHARACTERS_PER_WORD

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return " ".join(sentence.text for sentence in self.content)
        return self.content if isinstance(self.content, str) else self.content.text

    def rejected(self, error: EslError) -> "Rejection":
        place = (
            f"{self.file}, {'Doc' if isinstance(self.content, PackedDoc) else 'line'} {self.line}"
        )
        cause = str(error) if str(error).startswith(self.file) else f"{place}: {error}"
        return Rejection(cause, self.written or self.text)


@dataclass(frozen=True)
class Rejection:
    """A record that cannot be annotated."""

    error: str  # With the file and line.
    record: str

    @property
    def size(self) -> int:
        return 1 + len(self.record) // CHARACTERS_PER_WORD


@dataclass(frozen=True)
class Reading:
    """How to read the input. With no `format`, each file's is detected."""

    format: str | None = None
    encoding: str | None = None
    text_field: str = "text"
    gold_tags: bool = False
    whole_documents: bool = False  # Of a corpus, for coreference. Otherwise, single sentences.

    def __post_init__(self) -> None:
        if self.format not in (None, *INPUT_FORMATS):
            raise EslError(
                f"The input format must be one of {', '.join(INPUT_FORMATS)}, not {self.format!r}."
            )
        if self.gold_tags and self.format not in {None, *CORPUS_FORMATS} - {"jsonl"}:
            raise EslError(f"Gold tags need a corpus, and {self.format} input has none.")

    @property
    def annotation(self) -> Annotation:
        return "tags" if self.gold_tags else "none"


def read_records(source: Source, reading: Reading) -> Iterator[Record | Rejection]:
    """Stream a file. An error is raised only where nothing after it can be read."""
    faults: deque[CorpusError] = deque()

    def rejections() -> Iterator[Rejection]:
        while faults:
            fault = faults.popleft()
            yield Rejection(str(fault), fault.skipped)

    source.on_error = faults.append
    format = reading.format or ("corpus" if reading.gold_tags else _detect(source, reading))
    if format == "corpus":
        format = _corpus_format(source)
    if not _can_skip_faults(source, format):
        source.on_error = None
        if faults:
            raise faults[0]
    record = None
    try:
        for record in _read_as(format, source, reading):
            yield from rejections()
            yield record
    except CorpusError:
        if record is None and faults:  # That is why the file seems empty.
            raise faults[0] from None
        raise
    yield from rejections()


def sentence_records(sentences: Iterable[Sentence], whole_documents: bool) -> Iterator[Record]:
    documents = group_documents(sentences, MAX_DOCUMENT_WORDS)
    for group in documents if whole_documents else ([sentence] for sentence in sentences):
        yield Record(group[0].file, group[0].line, group)


def _detect(source: Source, reading: Reading) -> str:
    if format := registry.sniff_format(source):
        first = (first_object(source) or {}) if format.name == "jsonl" else {}
        has_only_text = isinstance(first.get(reading.text_field), str) and "clusters" not in first
        return "clusters" if has_words(first) and not has_only_text else format.name
    if source.suffix[1:] in CSV_FORMATS or has_header(source, reading.text_field):
        return "csv"
    registry.check_raw_text(source)
    return "document"


def _corpus_format(source: Source) -> str:
    """Name those that are read here. The others are for `read_corpus` to tell apart."""
    if source.suffix == ".spacy":
        return "docbin"
    if is_brat(source):
        return "brat"
    return "clusters" if first_object(source) else "corpus"


def _can_skip_faults(source: Source, format: str) -> bool:
    """Whether a fault spoils only its own record, and not a whole document."""
    if format == "corpus":
        return is_treebank(source)
    return format in ("lines", "csv", "tsv", "jsonl", "clusters", "quotes", "conllu", "conllx")


def _read_as(format: str, source: Source, reading: Reading) -> Iterable[Record | Rejection]:
    if format == "docbin":
        return _docs(source, reading)
    if format in ("jsonl", "clusters", "cluster-offsets", "quotes"):
        return _objects(source, reading, prefers_words=format == "clusters")
    if format in CSV_FORMATS:
        return _rows(source, reading.text_field)
    if format == "brat":
        return _texts(source, _brat_text(source).lines(), MAX_DOCUMENT_CHARACTERS)
    if format in CORPUS_FORMATS:
        return _sentences(source, reading, None if format == "corpus" else format)
    if format == "lines":
        return (Record(source.name, number, line.rstrip()) for number, line in source.lines())
    if format == "text":
        return _paragraphs(source)
    limit = MAX_DOCUMENT_CHARACTERS if reading.format else MAX_TEXT_CHARACTERS
    return _texts(source, source.lines(), limit)


def _sentences(source: Source, reading: Reading, format: Any) -> Iterator[Record]:
    sentences = read_corpus(source, annotation=reading.annotation, format=format)
    if reading.gold_tags and source.on_error:
        sentences = _tagged(sentences, source)
    return sentence_records(sentences, reading.whole_documents)


def _tagged(sentences: Iterable[Sentence], source: Source) -> Iterator[Sentence]:
    """Those with tags. If one without opens a document, the next good one does so instead."""
    name = None
    for sentence in sentences:
        name = name if document_name(sentence) is None else document_name(sentence)
        try:
            require_tags(sentence)
        except CorpusError as error:
            source.recover(error, sentence.text)
            continue
        if name is not None:
            open_document(sentence, name)
            name = None
        yield sentence


def require_tags(sentence: Sentence) -> None:
    if not any(sentence.upos + sentence.xpos):
        raise sentence.error("gold tags were asked for, but this sentence has none")


def _docs(source: Source, reading: Reading) -> Iterator[Record]:
    for number, doc in enumerate(read_docbin(source, Vocab()), 1):
        yield Record(source.name, number, PackedDoc.of(without_analysis(doc, reading.gold_tags)))


def _rows(source: Source, text_field: str) -> Iterator[Record]:
    for row in read_rows(source, text_field):
        yield Record(source.name, row.line, row.text, row.fields, row.written)


def _objects(source: Source, reading: Reading, prefers_words: bool) -> Iterator[Record | Rejection]:
    for number, line in source.lines():
        if not (written := line.strip()):
            continue
        try:
            fields = parse_object(written)
            has_text = isinstance(fields.get(reading.text_field), str)
            if (prefers_words or not has_text) and has_words(fields):
                records = _worded_records(source.part([(number, line)]), fields, reading)
            elif has_text:
                records = [Record(source.name, number, fields.pop(reading.text_field), fields)]
            else:
                raise ValueError(f"expected an object with a string under {reading.text_field!r}")
        except CorpusError as error:
            yield Rejection(str(error), written)
        except ValueError as error:
            yield Rejection(str(source.error(number, str(error))), written)
        else:
            yield from (replace(record, written=written) for record in records)


def _worded_records(line: Source, fields: dict[str, Any], reading: Reading) -> list[Record]:
    """Those of an object that gives its words: one, unless the document is too long."""
    sentences = read_corpus(line, annotation=reading.annotation, format="clusters")
    words_key = "sentences" if has_words({"sentences": fields.get("sentences")}) else "tokens"
    others = {name: value for name, value in fields.items() if name != words_key}
    if not others.keys().isdisjoint(COUNTING_WORDS):
        moved = {name: others.pop(name) for name in (*COUNTING_WORDS, INPUT_KEY) if name in others}
        others[INPUT_KEY] = moved
    return [replace(record, fields=others) for record in sentence_records(sentences, True)]


def _brat_text(source: Source) -> Source:
    if text := source.brat_partner() if source.suffix == ".ann" else source:
        return text
    raise CorpusError(f"{source.name}: there is no .txt file of the same name to annotate")


def _paragraphs(source: Source) -> Iterator[Record]:
    for _, lines in groupby(source.lines(), lambda line: line[1].isspace()):
        for record in _texts(source, lines, MAX_TEXT_CHARACTERS):
            yield replace(record, content=record.text.rstrip())


def _texts(source: Source, lines: Iterable[Line], limit: int) -> Iterator[Record]:
    """The text exactly as it is written, in pieces if it has over `limit` characters."""
    for piece in _pieces(source, lines, limit):
        if (text := "".join(line for _, line in piece)).strip():
            yield Record(source.name, piece[0][0], text)


def _pieces(source: Source, lines: Iterable[Line], limit: int) -> Iterator[list[Line]]:
    piece: list[Line] = []
    size = 0
    for number, line in lines:
        while piece and size + len(line) > limit:
            source.warn(f"a text of over {limit:,} characters is cut into several Docs", number)
            end = _best_cut([text for _, text in piece])
            yield piece[:end]
            piece = piece[end:]
            size = sum(len(text) for _, text in piece)
        piece.append((number, line))
        size += len(line)
    yield piece


def _best_cut(lines: list[str]) -> int:
    """How many lines to take: up to the last blank one, or else the last that ends a sentence."""
    for ends_piece in str.isspace, _SENTENCE_END.search:
        for end in range(len(lines), 0, -1):
            if ends_piece(lines[end - 1]):
                return end
    return len(lines)
