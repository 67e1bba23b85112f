"""Have a teacher label some text, in files that a later run does not label again."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from ..corpus import open_sources
from ..corpus.formats.docbin import docbin_bytes
from ..corpus.formats.json_lines import json_line
from ..errors import CorpusError
from ..extensions import stored_keys
from ..pipelines.saving import pipeline_digest
from ..streaming import Job
from ..streaming.annotation import in_batches
from ..streaming.inputs import Reading, Record, read_records
from ..streaming.passage import Passage
from ..streaming.writers import WRITERS

WORDS_PER_FILE = 20_000  # The most work that an interruption loses, for each worker.
WORDS_PER_BATCH = 2_000
LONGEST_PARAGRAPH = 5_000  # Characters. A neural teacher's memory grows with a text's length.
NAME_LENGTH = 12  # Of a digest in the name of a file or a folder.

_SENTENCE_END = r"[.!?…。！？][\"'”’)]*"
_LAST_LINE = re.compile(rf"({_SENTENCE_END}) ?\n")
_CUTS = [re.compile(pattern) for pattern in (rf"{_SENTENCE_END}\s", r"\n", " ")]  # The best first.


def label(job: Job, text: Path, reading: Reading, folder: Path) -> list[Path]:
    """The DocBins, in `folder`, of the text as the job's pipeline labels it.

    Each is named for its teacher and its text, so that no other run's labels are ever replaced.
    """
    folder = folder / pipeline_digest(job.model)[:NAME_LENGTH]
    writer = replace(WRITERS["docbin"], render=_render)
    job = replace(
        job, format="docbin", writer=writer, reading=Reading("jsonl"), batch_words=WORDS_PER_BATCH
    )
    with TemporaryDirectory() as temporary:
        files = list(_write_files(_distinct_paragraphs(text, reading), Path(temporary)))
        if not files:
            raise CorpusError(f"{text}: there is no text to label")
        summary = job.to_folder(files, folder)
    if summary.n_failed:
        raise CorpusError(f"The teacher could not label {summary.n_failed:,} parts of {text}.")
    return [folder / file.with_suffix(".spacy").name for file in files]


def paragraphs(text: str) -> Iterator[str]:
    """The pieces that a teacher is given, with single spaces, and wrapped lines joined again.

    A piece ends at a blank line, and at a line that ends a sentence.
    """
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    for piece in _LAST_LINE.sub(r"\1\n\n", lines).split("\n\n"):
        piece = re.sub(r"\n(.)", _line_break, piece.strip())
        while len(piece) > LONGEST_PARAGRAPH:
            end = _best_cut(piece[:LONGEST_PARAGRAPH])
            yield piece[:end].rstrip()
            piece = piece[end:]
        if piece:
            yield piece


def _line_break(found: re.Match[str]) -> str:
    return f" {found[1]}" if found[1].islower() else found[0]


def _best_cut(text: str) -> int:
    for pattern in _CUTS:
        if ends := [found.end() for found in pattern.finditer(text)]:
            return ends[-1]
    return len(text)


def _distinct_paragraphs(text: Path, reading: Reading) -> Iterator[Record]:
    seen = set()
    for source in open_sources(text, reading.encoding):
        for record in read_records(source, reading):
            if isinstance(record, CorpusError):
                raise record
            for paragraph in paragraphs(_text_of(record)):
                if (key := sha256(paragraph.encode()).digest()) not in seen:
                    seen.add(key)
                    yield Record(record.file, record.line, paragraph)


def _text_of(record: Record) -> str:
    """A corpus gives its raw text, since the student is to have the teacher's tokens."""
    if isinstance(record.content, list):
        return " ".join(sentence.text for sentence in record.content)
    return record.text


def _write_files(records: Iterable[Record], folder: Path) -> Iterator[Path]:
    for number, batch in enumerate(in_batches(records, WORDS_PER_FILE)):
        texts = (each.text for each in batch if isinstance(each, Record))
        data = "".join(json_line({"text": text}) + "\n" for text in texts).encode()
        file = folder / f"{number:05}-{sha256(data).hexdigest()[:NAME_LENGTH]}.jsonl"
        file.write_bytes(data)
        yield file


def _render(passage: Passage) -> bytes:
    """Of the user data, only contractions' words are kept. A transformer's tensors lie there."""
    doc = passage.doc
    doc.user_data = {key: doc.user_data[key] for key in stored_keys(doc)}
    return docbin_bytes([doc])
