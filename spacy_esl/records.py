"""Cut input files into records: the texts, or given sentences, that each become one Doc."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, get_args

from .corpus import Sentence, Source, gives_words, group_documents, is_treebank, read_corpus
from .corpus.records import first_record, parse_record
from .corpus.sentence import Format
from .errors import CorpusError, EslError
from .limits import MAX_DOCUMENT_CHARACTERS, MAX_DOCUMENT_WORDS, MAX_PARAGRAPH_CHARACTERS, too_many

CORPUS_FORMATS = ("corpus", *get_args(Format))  # The first is whichever of the others fits.
INPUT_FORMATS = ("text", "lines", "document", "jsonl", *CORPUS_FORMATS)
JSONL_SUFFIXES = (".jsonl", ".ndjson")
CHARACTERS_PER_WORD = 5


@dataclass(frozen=True)
class Record:
    file: str
    line: int
    content: str | list[Sentence]
    fields: dict[str, Any] = field(default_factory=dict)  # A JSON object's, beside its text.
    written: str = ""  # As the file has it, where that is more than the text.

    @property
    def size(self) -> int:
        """About how many words it has, counting other fields as if they were text."""
        if isinstance(self.content, str):
            return 1 + len(self.written or self.content) // CHARACTERS_PER_WORD
        return sum(map(len, self.content))

    def rejected(self, error: EslError) -> "Rejection":
        place = f"{self.file}, line {self.line}"
        cause = str(error) if str(error).startswith(self.file) else f"{place}: {error}"
        content = self.content
        text = content if isinstance(content, str) else " ".join(each.text for each in content)
        return Rejection(cause, self.written or text)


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
    splits_treebanks: bool = False  # Into sentences even so, as DocBins are too.
    plain_text: str = "text"  # The format for a file that is detected to be raw text.

    def __post_init__(self) -> None:
        if self.format not in (None, *INPUT_FORMATS):
            raise EslError(
                f"The input format must be one of {', '.join(INPUT_FORMATS)}, not {self.format!r}."
            )
        if self.gold_tags and self.format not in (None, *CORPUS_FORMATS):
            raise EslError(f"Gold tags need a corpus, and {self.format} input has none.")


def read_records(source: Source, reading: Reading) -> Iterator[Record | Rejection]:
    """Stream a file. An error is raised only where nothing after it can be read."""
    faults: deque[CorpusError] = deque()

    def rejections() -> Iterator[Rejection]:
        while faults:
            fault = faults.popleft()
            yield Rejection(str(fault), fault.skipped)

    source.on_error = faults.append
    format = reading.format or ("corpus" if reading.gold_tags else _detect(source, reading))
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
    if source.suffix == ".spacy":
        return "corpus"
    first = first_record(source) or {}
    if isinstance(first.get(reading.text_field), str) and "clusters" not in first:
        return "jsonl"
    if gives_words(source):
        return "corpus"
    # Even a broken object, so that a bad first record does not make the others pass for text.
    is_json = first or next((text for _, text in source.preview() if text), "").startswith('{"')
    return "jsonl" if is_json or source.suffix in JSONL_SUFFIXES else reading.plain_text


def _can_skip_faults(source: Source, format: str) -> bool:
    """Whether a fault spoils only its own record, and not a whole document."""
    if format == "corpus":
        return source.suffix != ".spacy" and is_treebank(source)
    return format in ("text", "lines", "jsonl", "conllu", "conllx")


def _read_as(format: str, source: Source, reading: Reading) -> Iterable[Record | Rejection]:
    if format in CORPUS_FORMATS:
        return _sentences(source, reading)
    if format == "jsonl":
        return _objects(source, reading.text_field)
    if format == "lines":
        return (Record(source.name, number, line.rstrip()) for number, line in source.lines())
    return [_document(source)] if format == "document" else _paragraphs(source)


def _sentences(source: Source, reading: Reading) -> Iterator[Record | Rejection]:
    format: Any = None if reading.format == "corpus" else reading.format
    is_split = reading.splits_treebanks and (source.suffix == ".spacy" or is_treebank(source))
    sentences = read_corpus(
        source, annotation="tags" if reading.gold_tags else "none", format=format
    )
    return sentence_records(sentences, reading.whole_documents and not is_split)


def _objects(source: Source, text_field: str) -> Iterator[Record | Rejection]:
    for number, line in source.lines():
        if written := line.strip():
            try:
                fields = parse_record(written)
                if not isinstance(fields.get(text_field), str):
                    raise ValueError(f"expected an object with a string under {text_field!r}")
            except ValueError as error:
                yield Rejection(str(source.error(number, str(error))), written)
            else:
                yield Record(source.name, number, fields.pop(text_field), fields, written)


def _document(source: Source) -> Record:
    lines, size = [], 0
    for number, line in source.lines():
        lines.append(line)
        if (size := size + len(line)) > MAX_DOCUMENT_CHARACTERS:
            cause = too_many("characters in a document", MAX_DOCUMENT_CHARACTERS)
            raise source.error(number, cause)
    return Record(source.name, 1, "".join(lines))


def _paragraphs(source: Source) -> Iterator[Record]:
    lines: list[str] = []
    first = size = 0
    for number, line in source.lines():
        is_blank = not line.strip()
        if lines and (is_blank or size + len(line) > MAX_PARAGRAPH_CHARACTERS):
            if not is_blank:
                warnings.warn(
                    f"{source.name} has over {MAX_PARAGRAPH_CHARACTERS:,} characters with no "
                    "blank line, so they are cut into several Docs at the ends of lines.",
                    stacklevel=2,
                )
            yield Record(source.name, first, "".join(lines).rstrip())
            lines, size = [], 0
        if not is_blank:
            first = first if lines else number
            lines.append(line)
            size += len(line)
    if lines:
        yield Record(source.name, first, "".join(lines).rstrip())
