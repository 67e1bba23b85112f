"""Cut input files into records: the texts, sentences or given Docs that each become one Doc."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from spacy.vocab import Vocab

from ..corpus import Sentence, Source, group_documents
from ..corpus.documents import document_name, open_document
from ..corpus.formats.csv_rows import has_header, read_rows
from ..corpus.formats.docbin import read_docbin
from ..corpus.formats.json_lines import first_object, parse_object
from ..corpus.formats.records import has_words
from ..corpus.formats.registry import CORPUS_FORMATS, check_raw_text, corpus_format, sniff_format
from ..corpus.formats.text import read_texts
from ..corpus.io.source import escape_bytes
from ..corpus.raw_text import ReadOptions, TextReader
from ..corpus.read import read_source
from ..corpus.sentence import Annotation
from ..errors import CorpusError, EslError
from ..limits import MAX_DOCUMENT_CHARACTERS, MAX_DOCUMENT_WORDS, MAX_TEXT_CHARACTERS
from .docbin_input import PackedDoc, without_analysis

# "corpus" is whichever of the corpus formats fits.
INPUT_FORMATS = ("document", "text", "lines", "csv", "tsv", "corpus", *CORPUS_FORMATS)
JSON_FORMATS = ("jsonl", "clusters", "cluster-offsets", "quotes")
UNTAGGED_FORMATS = ("document", "text", "lines", "csv", "tsv", "jsonl")
# In these, a fault spoils only its own record, and not a whole document.
RESUMABLE_FORMATS = (*UNTAGGED_FORMATS, *JSON_FORMATS, "conllu", "conllx")
CHARACTERS_PER_WORD = 5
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
        unit = "Doc" if isinstance(self.content, PackedDoc) else "line"
        place = f"{self.file}, {unit} {self.line}"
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
        if self.gold_tags and self.format in UNTAGGED_FORMATS:
            raise EslError(f"Gold tags need a corpus, and {self.format} input has none.")

    @property
    def annotation(self) -> Annotation:
        return "tags" if self.gold_tags else "none"


def read_records(source: Source, reading: Reading) -> Iterator[Record | Rejection]:
    """A file's records, good and bad. An error is raised only where nothing more can be read."""
    rejections: list[Rejection] = []
    format = _input_format(source, reading)
    if format in RESUMABLE_FORMATS:
        source.on_error = lambda error: rejections.append(Rejection(str(error), error.skipped))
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
    if format is None:
        if has_header(source, reading.text_field):
            return "csv"
        check_raw_text(source)
        return "document"
    if format.name == "jsonl" and (is_corpus or "clusters" in (first_object(source) or ())):
        return "clusters"
    return format.name


def _read_as(format: str, source: Source, reading: Reading) -> Iterable[Record]:
    if format == "docbin":
        docs = (without_analysis(doc, reading.gold_tags) for doc in read_docbin(source, Vocab()))
        return (Record(source.name, n, PackedDoc.of(doc)) for n, doc in enumerate(docs, 1))
    if format in JSON_FORMATS:
        return _objects(source, reading, prefers_words=format == "clusters")
    if format in ("csv", "tsv"):
        return (Record(source.name, *row) for row in read_rows(source, reading.text_field))
    if format in (*UNTAGGED_FORMATS, "brat"):
        limit = MAX_DOCUMENT_CHARACTERS if reading.format == "document" else MAX_TEXT_CHARACTERS
        texts = read_texts(source, format, limit)
        return (Record(source.name, line, text) for line, text in texts)
    return _sentences(source, reading, format)


def _sentences(source: Source, reading: Reading, format: str) -> Iterator[Record]:
    items = read_source(source, ReadOptions(TextReader(Vocab()), reading.annotation), format)
    sentences = (sentence for item in items for sentence in item.sentences())
    if reading.gold_tags and source.on_error:
        return sentence_records(_tagged(sentences, source), reading.whole_documents)
    return sentence_records(sentences, reading.whole_documents)


def _tagged(sentences: Iterable[Sentence], source: Source) -> Iterator[Sentence]:
    """The sentences with tags. If one without opens a document, the next good one does so."""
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


def _objects(source: Source, reading: Reading, prefers_words: bool) -> Iterator[Record]:
    for number, written in source.trimmed_lines(checked=False):
        if not written:
            continue
        try:
            source.check([(number, written)])
            fields = parse_object(written)
            has_text = isinstance(fields.get(reading.text_field), str)
            if (prefers_words or not has_text) and has_words(fields):
                records = _worded_records(source.part([(number, written)]), fields, reading)
            elif has_text:
                records = [Record(source.name, number, fields.pop(reading.text_field), fields)]
            else:
                cause = f"expected an object with a string under {reading.text_field!r}"
                raise ValueError(f"{cause}; --text-field names another key")
        except CorpusError as error:
            source.recover(error, escape_bytes(written))
        except ValueError as error:
            source.recover(source.error(number, str(error)), written)
        else:
            yield from (replace(record, written=written) for record in records)


def _worded_records(line: Source, fields: dict[str, Any], reading: Reading) -> list[Record]:
    """The records of an object that gives its words: one, unless the document is too long."""
    records = _sentences(line, replace(reading, whole_documents=True), "clusters")
    words_key = "sentences" if has_words({"sentences": fields.get("sentences")}) else "tokens"
    others = {name: value for name, value in fields.items() if name != words_key}
    if not others.keys().isdisjoint(COUNTING_WORDS):
        moved = {name: others.pop(name) for name in (*COUNTING_WORDS, INPUT_KEY) if name in others}
        others[INPUT_KEY] = moved
    return [replace(record, fields=others) for record in records]
