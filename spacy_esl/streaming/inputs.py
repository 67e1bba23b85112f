"""Cut input files into records: the texts, sentences or given Docs that each become one Doc."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from spacy.vocab import Vocab

from ..corpus import Sentence, Source, group_documents
from ..corpus.formats import docbin
from ..corpus.formats.csv_rows import has_header, read_rows
from ..corpus.formats.json_lines import NOT_LINES, JsonObject, read_objects
from ..corpus.formats.records import has_words
from ..corpus.formats.registry import CORPUS_FORMATS, check_raw_text, corpus_format, sniff_format
from ..corpus.formats.text import read_texts
from ..corpus.io.source import Line
from ..corpus.raw_text import ReadOptions, TextReader
from ..corpus.read import read_source
from ..corpus.sentence import Annotation
from ..errors import CorpusError, EslError
from ..limits import MAX_DOCUMENT_CHARACTERS, MAX_DOCUMENT_WORDS, MAX_TEXT_CHARACTERS
from .docbin_input import PackedDoc, without_analysis

# "corpus" is whichever of the corpus formats fits.
INPUT_FORMATS = ("document", "text", "lines", "csv", "tsv", "corpus", *CORPUS_FORMATS)
JSON_FORMATS = ("jsonl", "clusters", "cluster-offsets", "quotes", "entities")
UNTAGGED_FORMATS = ("document", "text", "lines", "csv", "tsv", "jsonl")
# In these, a fault spoils only its own record, and not a whole document.
RESUMABLE_FORMATS = (*UNTAGGED_FORMATS, *JSON_FORMATS, "conllu", "conllx")
INPUT_KEY = "input"  # For a record's fields that would clash with the analysis, or pass for it.
COUNTING_WORDS = ("clusters", "speakers", "pos")  # Beside text, they would count characters.


@dataclass(frozen=True)
class Record:
    """What becomes one Doc."""

    file: str
    line: int
    content: str | list[Sentence] | PackedDoc
    fields: dict[str, Any] = field(default_factory=dict)  # A row's or an object's, but its text.
    written: str = ""  # As the file has it, where that is more than the text.

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return " ".join(form for sentence in self.content for form in sentence.forms)
        return self.content if isinstance(self.content, str) else self.content.text

    def rejected(self, cause: CorpusError) -> CorpusError:
        """The error with this record's place and text, as readers give theirs."""
        unit = "Doc" if isinstance(self.content, PackedDoc) else "line"
        is_placed = str(cause).startswith(self.file)
        error = cause if is_placed else CorpusError(f"{self.file}, {unit} {self.line}: {cause}")
        error.skipped = self.written or self.text
        return error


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
        if self.gold_tags and self.format in UNTAGGED_FORMATS:
            raise EslError(f"Gold tags need a corpus, and {self.format} input has none.")


def read_records(source: Source, reading: Reading) -> Iterator[Record | CorpusError]:
    """A file's records, good and bad. An error is raised only where nothing more can be read."""
    rejections: list[CorpusError] = []
    format = _input_format(source, reading)
    if format in RESUMABLE_FORMATS:
        source.on_error = rejections.append
    for record in _read_as(format, source, reading):
        yield from rejections
        rejections.clear()
        yield record
    yield from rejections


def sentence_records(sentences: Iterable[Sentence], whole_documents: bool) -> Iterator[Record]:
    """A record for each document, or else for each sentence."""
    documents = group_documents(sentences, MAX_DOCUMENT_WORDS)
    for group in documents if whole_documents else ([sentence] for sentence in sentences):
        yield Record(group[0].file, group[0].line, group)


def _input_format(source: Source, reading: Reading) -> str:
    if reading.format not in (None, "corpus"):
        return reading.format
    is_corpus = reading.format or reading.gold_tags
    format = corpus_format(source) if is_corpus else sniff_format(source)
    if format:
        return format.name
    if has_header(source, reading.text_field):
        return "csv"
    check_raw_text(source)
    return "document"


def _read_as(format: str, source: Source, reading: Reading) -> Iterable[Record]:
    if format == "docbin":
        given = docbin.read(source, ReadOptions(TextReader(Vocab())))
        docs = (without_analysis(doc, reading.gold_tags) for doc in given)
        return (Record(source.name, n, PackedDoc.of(doc)) for n, doc in enumerate(docs, 1))
    if format in JSON_FORMATS:
        return read_objects(source, partial(_from_object, source, reading))
    if format == "label-studio":
        raise source.error(source.opening()[0][0], NOT_LINES)
    if format in ("csv", "tsv"):
        return (Record(source.name, *row) for row in read_rows(source, reading.text_field))
    if format in (*UNTAGGED_FORMATS, "brat"):
        limit = MAX_DOCUMENT_CHARACTERS if reading.format == "document" else MAX_TEXT_CHARACTERS
        texts = read_texts(source, format, limit)
        return (Record(source.name, line, text) for line, text in texts)
    return _sentences(source, reading, format)


def _sentences(source: Source, reading: Reading, format: str) -> Iterator[Record]:
    annotation: Annotation = "tags" if reading.gold_tags else "none"
    options = ReadOptions(TextReader(Vocab()), annotation, needs_tags=reading.gold_tags)
    sentences = (each for item in read_source(source, options, format) for each in item.sentences())
    return sentence_records(sentences, reading.whole_documents)


def _from_object(source: Source, reading: Reading, line: Line, fields: JsonObject) -> list[Record]:
    """An object's record. One that gives its words has several if the document is too long."""
    has_text = isinstance(fields.get(reading.text_field), str)
    is_corpus = reading.format in ("corpus", "clusters") or reading.gold_tags
    prefers_words = is_corpus or (reading.format is None and "clusters" in fields)
    if (prefers_words or not has_text) and has_words(fields):
        words_key = "sentences" if has_words({"sentences": fields.get("sentences")}) else "tokens"
        del fields[words_key]
        if not fields.keys().isdisjoint(COUNTING_WORDS):
            moved = [name for name in (*COUNTING_WORDS, INPUT_KEY) if name in fields]
            fields[INPUT_KEY] = {name: fields.pop(name) for name in moved}
        whole = replace(reading, whole_documents=True)
        records = _sentences(source.part([line]), whole, "clusters")
        return [replace(record, fields=fields, written=line[1]) for record in records]
    if not has_text:
        cause = f"expected an object with a string under {reading.text_field!r}"
        raise ValueError(f"{cause}; --text-field names another key")
    return [Record(source.name, line[0], fields.pop(reading.text_field), fields, line[1])]
