"""The formats that annotated passages are written in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TextIO

from spacy.tokens import DocBin, Span, Token

from .._util.terminal import escape_controls
from ..clusters import cluster_spans, get_link_confidence, resolve_pronouns
from ..corpus import Sentence
from ..corpus.documents import document_name, name_key, open_document
from ..corpus.formats.docbin import docbin_bytes
from ..corpus.formats.json_lines import json_line, one_line
from ..corpus.formats.quotations import quote_entries
from ..corpus.formats.records import speaker_fields
from ..corpus.formats.registry import FORMATS
from ..extensions import QUOTES_KEY, TOKEN_CONFIDENCES, stored_words
from ..quotes import get_quotes
from .html import render_article, write_page
from .inputs import INPUT_KEY
from .passage import CLUSTERS, Passage, jsonable
from .quote_rows import QuoteRows, quote_rows, write_rows

FILE_KEY = "input_file"


@dataclass(frozen=True)
class Writer:
    """Workers `render` passages, as anything that pickles, and one process must `write` those."""

    render: Callable[[Passage], Any]
    write: Callable[[Iterable[Any], TextIO], None]

    def __call__(self, passages: Iterable[Passage], stream: TextIO) -> None:
        self.write(map(self.render, passages), stream)


def _table(passage: Passage) -> str:
    """Text to read: the fields, a row for each word, and then any clusters and quotations."""
    fields = _merged(_fields(passage), _file_field(passage))
    lines = [f"# {one_line(key)} = {one_line(value)}" for key, value in fields.items()]
    for sentence, tokens in passage.aligned_sentences():
        columns = [
            [title.upper(), *(escape_controls(cell) or "_" for cell in cells)]
            for title, cells in (_columns(sentence) | passage.extra_columns(tokens)).items()
            if any(cells)
        ]
        widths = [max(map(len, column)) for column in columns]
        rows = zip(*columns, strict=True)
        lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] + [""]
    notes = [
        f"Cluster {number}: " + ", ".join(f"{m} [{m.start_char}:{m.end_char}]" for m in mentions)
        for number, mentions in enumerate(cluster_spans(passage.doc), 1)
    ]
    for quote in get_quotes(passage.doc):
        notes.append(f"Said by {quote.speaker_name or 'nobody named'}: {quote.text}")
    if notes:
        lines += [" ".join(note.split()) for note in notes] + [""]
    return escape_controls("".join(line + "\n" for line in lines))


def _sentences(passage: Passage) -> list[Sentence]:
    """The sentences, with paragraphs, the record's fields, and any extra columns in MISC."""
    sentences: list[Sentence] = []
    for sentence, tokens in passage.aligned_sentences():
        for name, cells in passage.extra_columns(tokens).items():
            set_value = partial(_with_attribute, name[0].upper() + name[1:])
            sentence.misc = list(map(set_value, cells, sentence.misc))
        if sentences and _follows_blank_line(tokens[0]):
            sentence.comments = ["# newpar", *sentence.comments]
        sentences.append(sentence)
    if sentences and (fields := _fields(passage)):
        first = sentences[0]
        first.fields = fields
        if key := name_key(fields):
            first.comments = [each for each in first.comments if not each.startswith("# newdoc")]
            open_document(first, one_line(fields[key]))
    return sentences


def _json(passage: Passage) -> str:
    """A line with the record's own fields, `Doc.to_json`, and what that leaves out."""
    doc, names = passage.doc, passage.extensions("token")
    record = doc.to_json()
    for token, entry in zip(doc, record["tokens"], strict=True):
        if len(words := stored_words(token) or ()) > 1:
            entry["words"] = [word._asdict() for word in words]
        values = {name: token._.get(name) for name in names}
        for name in TOKEN_CONFIDENCES:  # Faster than `token._`.
            values[name] = doc.user_data.get(("._.", name, token.idx, None))  # type: ignore[call-overload]
        for name, value in values.items():
            if value is not None:
                entry[f"_.{name}" if name in entry else name] = jsonable(value)
    if (clusters := cluster_spans(doc)) or CLUSTERS in passage.assigned:
        record["clusters"] = list(map(_mention_entries, clusters))
        record["resolved_text"], replacements = resolve_pronouns(doc)
        record["replacements"] = [jsonable(each._asdict()) for each in replacements]
    if QUOTES_KEY in doc.spans:
        record["quotes"] = quote_entries(doc)
    comments = [comment for sentence in passage.origin or () for comment in sentence.comments]
    fields = _fields(passage) or ({"comments": comments} if comments else {})
    speakers = {} if "speakers" in fields else speaker_fields(doc)
    return json_line(_merged(fields, record | _file_field(passage) | speakers)) + "\n"


def _docbin(passage: Passage) -> bytes:
    """A DocBin of one Doc, as bytes, since a pickled DocBin forgets that it has user data."""
    return docbin_bytes([passage.doc])


def _article(passage: Passage) -> str:
    fields = _fields(passage)
    title = one_line(fields[key]) if (key := name_key(fields)) else ""
    return render_article(passage.doc, passage.sentences(), title)


def _quote_rows(passage: Passage) -> QuoteRows:
    name = document_name(passage.origin[0]) if passage.origin else None
    fields = _fields(passage) or ({"id": name} if name else {})
    return quote_rows(passage.doc, fields | _file_field(passage))


def _write_text(texts: Iterable[str], stream: TextIO) -> None:
    for text in texts:
        stream.write(text)


def _write_sentences(format: str, groups: Iterable[list[Sentence]], stream: TextIO) -> None:
    sentences = chain.from_iterable(groups)
    if (first := next(sentences, None)) is not None:
        if format == "conll":
            format = "conllx" if first.mentions is None else "conll2012"
        write: Any = FORMATS[format].write
        write(chain([first], sentences), stream)


def _write_docbins(docbins: Iterable[bytes], stream: TextIO) -> None:
    whole = DocBin(store_user_data=True)
    for data in docbins:
        whole.merge(DocBin(store_user_data=True).from_bytes(data))
    stream.buffer.write(whole.to_bytes())


def _columns(sentence: Sentence) -> dict[str, list[str]]:
    chunks = [""] * len(sentence)
    for start, end, label in sentence.chunks or ():
        chunks[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return {
        "ID": [str(number) for number in range(1, len(sentence) + 1)],
        "WORD": sentence.forms,
        "LEMMA": sentence.lemmas,
        "UPOS": sentence.upos,
        "XPOS": sentence.xpos,
        "HEAD": list(map(str, sentence.heads or ())),
        "RELATION": sentence.deprels,
        "CHUNK": chunks,
        "FEATURES": sentence.feats,
    }


def _with_attribute(key: str, value: str, misc: str) -> str:
    """MISC with this value in place of any that the input had."""
    items = [item for item in misc.split("|") if item and not item.startswith(f"{key}=")]
    return "|".join([*items, f"{key}=" + value.replace("|", r"\p")] if value else items)


def _follows_blank_line(token: Token) -> bool:
    before = token.nbor(-1).text if token.i else ""
    return before.count("\n") > 1 or before.count("\r") > 1


def _mention_entries(mentions: list[Span]) -> list[dict[str, Any]]:
    entries, probabilities = jsonable(mentions), list(map(get_link_confidence, mentions))
    if any(probability is not None for probability in probabilities):
        for entry, probability in zip(entries, probabilities, strict=True):
            entry["link_confidence"] = probability
    return entries


def _fields(passage: Passage) -> dict[str, Any]:
    """The record's own fields, and then the Doc's extensions that components assign."""
    names = passage.extensions("doc")
    return _merged(passage.fields, {name: jsonable(passage.doc._.get(name)) for name in names})


def _file_field(passage: Passage) -> dict[str, str]:
    name = passage.file.encode("utf-8", "backslashreplace").decode()
    return {FILE_KEY: name} if name else {}


def _merged(fields: dict[str, Any], analysis: dict[str, Any]) -> dict[str, Any]:
    """Both, with any field whose name the analysis takes moved under "input"."""
    if fields.keys().isdisjoint(analysis):
        return fields | analysis
    clashing = {name: value for name, value in fields.items() if name in {*analysis, INPUT_KEY}}
    return fields | analysis | {INPUT_KEY: clashing}


as_jsonl = Writer(_json, _write_text)
as_html = Writer(_article, write_page)
# By their names in the registry of formats.
WRITERS = {
    "table": Writer(_table, _write_text),
    "jsonl": as_jsonl,
    "csv": Writer(_quote_rows, partial(write_rows, delimiter=",")),
    "tsv": Writer(_quote_rows, partial(write_rows, delimiter="\t")),
    "docbin": Writer(_docbin, _write_docbins),
    "html": as_html,
} | {
    name: Writer(_sentences, partial(_write_sentences, name))
    for name in ("conllu", "conll2012", "conllx", "conll")
}
