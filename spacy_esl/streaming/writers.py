"""The formats that annotated passages are written in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, TextIO

from spacy.tokens import Doc, DocBin, Span

from ..clusters import cluster_keys, cluster_spans
from ..corpus import Sentence, write_conll2012, write_conllu, write_conllx
from ..corpus.cluster_records import speaker_fields
from ..corpus.quote_records import quote_entries
from ..corpus.records import json_line, name_key
from ..errors import CorpusError
from ..extensions import FIELDS_KEY, HEAD_CONFIDENCE, QUOTES_KEY, TAG_CONFIDENCE, get_words
from ..quotes import get_quotes
from ..spans import CONFIDENCE, read_confidence, read_spans
from .annotation import Passage
from .docbin_input import printable_fields
from .html import render_article, write_page
from .inputs import INPUT_KEY

FILE_KEY = "input_file"


@dataclass(frozen=True)
class Format:
    """Workers `render` passages, as anything that pickles, and one process must `write` those."""

    suffix: str
    render: Callable[[Passage], Any]
    write: Callable[[Iterable[Any], TextIO], None]

    def __call__(self, passages: Iterable[Passage], stream: TextIO) -> None:
        self.write(map(self.render, passages), stream)


def _table(passage: Passage) -> str:
    """For reading: a word a row, with only the columns that hold something."""
    lines = _comments(_fields(passage), "id", "")
    for sentence in passage.sentences():
        columns = [[title, *cells] for title, cells in _columns(sentence).items() if any(cells)]
        widths = [max(map(len, column)) for column in columns]
        for row in zip(*columns, strict=True):
            cells = ((cell or "_").ljust(n) for cell, n in zip(row, widths, strict=True))
            lines.append("  ".join(cells).rstrip())
        lines.append("")
    clusters = [
        f"Cluster {number}: {', '.join(map(_quoted, mentions))}"
        for number, mentions in enumerate(cluster_spans(passage.doc), 1)
    ]
    quotations = [
        f"Said by {' '.join((quote.speaker_name or 'nobody named').split())}: "
        + " ".join(quote.text.split())
        for quote in get_quotes(passage.doc)
    ]
    notes = clusters + quotations
    return "".join(line + "\n" for line in lines + notes + [""] * bool(notes))


def _sentences(passage: Passage) -> list[Sentence]:
    sentences = passage.sentences()
    if sentences and (fields := _fields(passage)):
        comments = sentences[0].comments
        opening = [comment for comment in comments if comment.startswith("# newdoc")]
        others = [comment for comment in comments if comment not in opening]
        added = _comments(fields, "newdoc id", "meta::")
        sentences[0].comments = ([] if name_key(fields) else opening) + added + others
    return sentences


def _json(passage: Passage) -> str:
    """The record's own fields, then `Doc.to_json` with contractions' words and any clusters."""
    doc = passage.doc
    record = doc.to_json()
    for token, entry in zip(doc, record["tokens"], strict=True):
        if len(words := get_words(token)) > 1:
            entry["words"] = [word._asdict() for word in words]
        for name in (TAG_CONFIDENCE, HEAD_CONFIDENCE):
            if (chance := doc.user_data.get(("._.", name, token.idx, None))) is not None:  # type: ignore[call-overload]
                entry[name] = chance
    if (keys := cluster_keys(doc)) or passage.resolved:
        record["clusters"] = [_mentions(doc, key) for key in keys]
    if QUOTES_KEY in doc.spans:
        record["quotes"] = _quotes(doc)
    if passage.file:
        record[FILE_KEY] = passage.file.encode("utf-8", "backslashreplace").decode()
    fields = _own_fields(passage)
    speakers = {} if "speakers" in fields else speaker_fields(doc)
    return json_line(_merged(fields, record | speakers)) + "\n"


def _docbin(passage: Passage) -> bytes:
    """As bytes, since a pickled DocBin forgets that it has user data."""
    if passage.fields and passage.given is None:
        passage.doc.user_data[FIELDS_KEY] = passage.fields
    try:
        return DocBin(store_user_data=True, docs=[passage.doc]).to_bytes()
    except (OverflowError, ValueError) as error:
        raise CorpusError(f"a DocBin cannot hold its fields: {error}") from error


def _article(passage: Passage) -> str:
    fields = _fields(passage)
    title = _one_line(fields[key]) if (key := name_key(fields)) else ""
    return render_article(passage.doc, passage.sentences(), title)


def _write_text(pieces: Iterable[str], stream: TextIO) -> None:
    for piece in pieces:
        stream.write(piece)


def _write_sentences(pieces: Iterable[list[Sentence]], stream: TextIO) -> None:
    write_conllu(chain.from_iterable(pieces), stream)


def _write_documents(pieces: Iterable[list[Sentence]], stream: TextIO) -> None:
    write_conll2012(chain.from_iterable(pieces), stream)


def _write_conllx(pieces: Iterable[list[Sentence]], stream: TextIO) -> None:
    write_conllx(chain.from_iterable(pieces), stream)


def _write_conll(pieces: Iterable[list[Sentence]], stream: TextIO) -> None:
    """CoNLL-2012 if there are clusters, and otherwise CoNLL-X, as `convert` takes the name."""
    sentences = chain.from_iterable(pieces)
    if (first := next(sentences, None)) is not None:
        write = write_conllx if first.mentions is None else write_conll2012
        write(chain([first], sentences), stream)


def _write_docbins(pieces: Iterable[bytes], stream: TextIO) -> None:
    whole = DocBin(store_user_data=True)
    for piece in pieces:
        whole.merge(DocBin(store_user_data=True).from_bytes(piece))
    stream.buffer.write(whole.to_bytes())


def _columns(sentence: Sentence) -> dict[str, list[str]]:
    chunks = [""] * len(sentence)
    for start, end, label in sentence.chunks or ():
        chunks[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return {
        "ID": [str(number) for number in range(1, len(sentence) + 1)],
        "WORD": sentence.forms,
        "UPOS": sentence.upos,
        "XPOS": sentence.xpos,
        "HEAD": list(map(str, sentence.heads or ())),
        "RELATION": sentence.deprels,
        "CHUNK": chunks,
        "FEATURES": sentence.feats,
    }


def _mentions(doc: Doc, key: str) -> list[dict[str, Any]]:
    entries = list(map(_offsets, read_spans(doc, key)))
    if CONFIDENCE in doc.spans[key].attrs:
        for entry, chance in zip(entries, read_confidence(doc.spans[key]), strict=True):
            entry["link_confidence"] = chance
    return entries


def _quotes(doc: Doc) -> list[dict[str, Any]]:
    entries = quote_entries(doc)
    if CONFIDENCE in doc.spans[QUOTES_KEY].attrs:
        for entry, quote in zip(entries, get_quotes(doc), strict=True):
            entry["speaker_confidence"] = quote.speaker_confidence
    return entries


def _offsets(span: Span) -> dict[str, Any]:
    return {"start": span.start_char, "end": span.end_char, "text": span.text}


def _quoted(span: Span) -> str:
    return f"{' '.join(span.text.split())} [{span.start_char}:{span.end_char}]"


def _fields(passage: Passage) -> dict[str, Any]:
    return passage.fields if passage.given is None else printable_fields(passage.fields)


def _comments(fields: dict[str, Any], id_name: str, prefix: str) -> list[str]:
    """A line for each field, with the id first."""
    named = [(id_name, fields[key])] if (key := name_key(fields)) else []
    named += [(prefix + _one_line(name), value) for name, value in fields.items() if name != key]
    return [f"# {name} = {_one_line(value)}" for name, value in named]


def _one_line(value: object) -> str:
    is_plain = isinstance(value, str) and value and value == " ".join(value.split())
    return str(value) if is_plain else json_line(value)


def _own_fields(passage: Passage) -> dict[str, Any]:
    """A JSON record's fields, or the comments of a corpus, which hold its ids."""
    origin = [passage.origin] if isinstance(passage.origin, Sentence) else passage.origin or []
    comments = [comment for sentence in origin for comment in sentence.comments]
    return _fields(passage) or ({"comments": comments} if comments else {})


def _merged(fields: dict[str, Any], analysis: dict[str, Any]) -> dict[str, Any]:
    if fields.keys().isdisjoint(analysis):
        return fields | analysis
    clashing = {name: value for name, value in fields.items() if name in {*analysis, INPUT_KEY}}
    return fields | analysis | {INPUT_KEY: clashing}


as_table = Format(".txt", _table, _write_text)
as_conllu = Format(".conllu", _sentences, _write_sentences)
as_conll2012 = Format(".conll2012", _sentences, _write_documents)
as_conllx = Format(".conllx", _sentences, _write_conllx)
as_conll = Format(".conll", _sentences, _write_conll)
as_jsonl = Format(".jsonl", _json, _write_text)
as_docbin = Format(".spacy", _docbin, _write_docbins)
as_html = Format(".html", _article, write_page)

WRITERS = {
    "table": as_table,
    "conllu": as_conllu,
    "jsonl": as_jsonl,
    "docbin": as_docbin,
    "html": as_html,
    "conll2012": as_conll2012,
    "conllx": as_conllx,
    "conll": as_conll,
}
