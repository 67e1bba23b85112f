"""Run a pipeline over records of raw text, words or Docs, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..components.declarations import assigned, assigns, gold_tag_options, reads_documents
from ..components.pipe import EslPipe
from ..corpus import Sentence, open_sources, to_doc
from ..corpus.formats.quotations import Offsets
from ..corpus.formats.records import given_turns
from ..errors import CorpusError
from ..extensions import FIELDS_KEY, TURNS_KEY, Turn, get_speakers, set_speakers
from ..spans import token_range
from ..tokenizing import tokenize
from .docbin_input import PackedDoc, doc_fields
from .inputs import Reading, Record, read_records, sentence_records
from .passage import Passage, jsonable

BATCH_WORDS = 20_000
CHARACTERS_PER_WORD = 5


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


def in_batches(
    records: Iterable[Record | CorpusError], n_words: int
) -> Iterator[list[Record | CorpusError]]:
    """Runs of records with about so many words, but for the last. Other fields count as text."""
    batch, size = [], 0
    for each in records:
        batch.append(each)
        text = each.skipped if isinstance(each, CorpusError) else each.written or each.text
        size += 1 + len(text) // CHARACTERS_PER_WORD
        if size >= n_words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def make_passage(nlp: Language, record: Record, gold_tags: bool) -> Passage:
    """A record's Doc, before any component has seen it."""
    content, origin, fields = record.content, None, record.fields
    if isinstance(content, list):
        for sentence in content if gold_tags else ():
            sentence.require_tags()
        doc, origin = to_doc(content, nlp.vocab, "tags" if gold_tags else "none"), content
    elif isinstance(content, PackedDoc):
        doc = content.unpack(nlp.vocab)
        if not all(span.label for span in get_speakers(doc)):
            raise CorpusError(f'each span in doc.spans["{TURNS_KEY}"] needs a name as its label')
        # Given labels would guide a component that predicts them, or mix with its own.
        # Our recogniser only adds to them, as it does after an entity ruler.
        if any(_replaces_entities(nlp, name) for name in nlp.pipe_names):
            doc.set_ents([], default="missing")
        if "doc.cats" in assigned(nlp):
            doc.cats = {}
        fields = jsonable(doc_fields(doc))
    else:
        # Going straight to the tokenizer passes by `max_length`, which guards neural components.
        doc = tokenize(nlp.tokenizer, content)
        set_speakers(doc, _turns(doc, content, fields))
    if gold_tags and not any(map(doc.has_annotation, ("TAG", "POS"))):
        raise CorpusError("gold tags were asked for, but this record has none")
    if record.fields:
        doc.user_data[FIELDS_KEY] = record.fields
    return Passage(doc, origin, fields)


def annotate_batch(nlp: Language, batch: Sequence[Passage], gold_tags: bool) -> list[Passage]:
    """The passages, annotated."""
    options = gold_tag_options(nlp) if gold_tags else {}
    docs, attributes = nlp.pipe((passage.doc for passage in batch), **options), assigned(nlp)
    return [replace(p, doc=doc, assigned=attributes) for p, doc in zip(batch, docs, strict=True)]


def _turns(doc: Doc, text: str, fields: dict[str, Any]) -> list[Turn]:
    """A record's speakers, by tokens in place of characters."""
    offsets = Offsets(text)
    try:
        turns = given_turns(fields, offsets)
        offsets.check()
    except ValueError as error:
        raise CorpusError(str(error)) from None
    runs = [(*token_range(doc, start, end), name) for start, end, name in turns]
    return [(start, end, name) for start, end, name in runs if start < end]


def _run(
    nlp: Language, records: Iterable[Record | CorpusError], gold_tags: bool = False
) -> Iterator[Passage]:
    for batch in in_batches(records, BATCH_WORDS):
        passages = []
        for record in batch:
            if isinstance(record, CorpusError):
                raise record
            passages.append(make_passage(nlp, record, gold_tags))
        yield from annotate_batch(nlp, passages, gold_tags)


def _replaces_entities(nlp: Language, name: str) -> bool:
    component = nlp.get_pipe(name)
    keeps = isinstance(component, EslPipe) and not component.overwrite
    return "doc.ents" in assigns(nlp, name) and not keeps
