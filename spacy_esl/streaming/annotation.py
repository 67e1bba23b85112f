"""Run a pipeline over records of raw text, words or Docs, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..components.declarations import assigned, gold_tag_options, reads_documents
from ..corpus import Sentence, open_sources, to_doc
from ..corpus.formats.records import given_turns
from ..errors import CorpusError
from ..extensions import TURNS_KEY, Turn, get_speakers, set_speakers
from ..tokenizing import tokenize
from .docbin_input import PackedDoc, clear_labels, doc_fields, restore_labels
from .inputs import Reading, Record, Rejection, read_records, require_tags, sentence_records
from .passage import Passage

BATCH_WORDS = 20_000

Item = TypeVar("Item", bound=Record | Rejection)


def annotate_file(
    nlp: Language, path: str | Path, encoding: str | None = None
) -> Iterator[Passage]:
    """A passage for each record of a file or a folder. A bad record is an error."""
    reading = Reading(encoding=encoding, whole_documents=reads_documents(nlp))
    for source in open_sources(path, encoding):
        yield from _run(nlp, read_records(source, reading))


def annotate_sentences(
    nlp: Language, sentences: Iterable[Sentence], *, gold_tags: bool = False
) -> Iterator[Passage]:
    """Passages of given words. Of what the sentences hold, only their tags are read, if asked."""
    return _run(nlp, sentence_records(sentences, reads_documents(nlp)), gold_tags)


def annotate_texts(nlp: Language, texts: Iterable[str]) -> Iterator[Passage]:
    """A passage for each text."""
    return _run(nlp, (Record("", 0, text) for text in texts))


def in_batches(records: Iterable[Item], n_words: int) -> Iterator[list[Item]]:
    """Runs of records with at least so many words, but for the last."""
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += record.size
        if size >= n_words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def make_passage(nlp: Language, record: Record, gold_tags: bool) -> Passage:
    """A record's Doc, before any component has seen it."""
    content = record.content
    if isinstance(content, list):
        for sentence in content if gold_tags else ():
            require_tags(sentence)
        doc = to_doc(content, nlp.vocab, "tags" if gold_tags else "none")
        return Passage(doc, content, record.fields)
    if isinstance(content, PackedDoc):
        doc = given = content.unpack(nlp.vocab)
        if not all(span.label for span in get_speakers(given)):
            raise CorpusError(f'each span in doc.spans["{TURNS_KEY}"] needs a name as its label')
        if given.cats or given.has_annotation("ENT_IOB"):
            doc = content.unpack(nlp.vocab)  # `Doc.copy` fails on an empty span.
            clear_labels(doc)
        passage = Passage(doc, None, doc_fields(given), given=given)
    else:
        # Going straight to the tokenizer passes by `max_length`, which guards neural components.
        passage = Passage(tokenize(nlp.tokenizer, content), None, record.fields)
        set_speakers(passage.doc, _turns(passage.doc, record.fields))
    if gold_tags and not any(map(passage.doc.has_annotation, ("TAG", "POS"))):
        raise CorpusError("gold tags were asked for, but this record has none")
    return passage


def annotate_batch(nlp: Language, batch: Sequence[Passage], gold_tags: bool) -> list[Passage]:
    """The passages, annotated."""
    options = gold_tag_options(nlp) if gold_tags else {}
    docs = list(nlp.pipe((passage.doc for passage in batch), **options))
    attributes, pairs = assigned(nlp), list(zip(batch, docs, strict=True))
    for passage, doc in pairs:
        if passage.given is not None:
            restore_labels(doc, passage.given)
    return [replace(passage, doc=doc, assigned=attributes) for passage, doc in pairs]


def _turns(doc: Doc, fields: dict[str, Any]) -> Iterator[Turn]:
    """A record's speakers, by tokens in place of characters."""
    try:
        turns = given_turns(fields)
    except ValueError as error:
        raise CorpusError(str(error)) from None
    length = len(doc.text) if turns else 0
    for start, end, name in turns:
        if not 0 <= start < end <= length:
            raise CorpusError(f"[{start}, {end}] is out of range in a text of {length} characters")
        if span := doc.char_span(start, end, alignment_mode="expand"):
            yield span.start, span.end, name


def _run(
    nlp: Language, records: Iterable[Record | Rejection], gold_tags: bool = False
) -> Iterator[Passage]:
    for batch in in_batches(records, BATCH_WORDS):
        passages = []
        for record in batch:
            if isinstance(record, Rejection):
                raise CorpusError(record.error)
            passages.append(make_passage(nlp, record, gold_tags))
        yield from annotate_batch(nlp, passages, gold_tags)
