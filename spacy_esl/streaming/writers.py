"""The formats that annotated passages are written in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, TextIO

from spacy.tokens import Doc, DocBin, Span

from .._util.terminal import escape_controls
from ..clusters import cluster_keys, cluster_spans
from ..corpus import Sentence, write_conll2012, write_conllu, write_conllx
from ..corpus.documents import document_name
from ..corpus.formats.json_lines import json_line, name_key
from ..corpus.formats.quotations import quote_entries
from ..corpus.formats.records import speaker_fields
from ..errors import CorpusError
from ..extensions import FIELDS_KEY, HEAD_CONFIDENCE, QUOTES_KEY, TAG_CONFIDENCE, get_words
from ..quotes import get_quotes
from ..spans import CONFIDENCE, read_confidence, read_spans
from .annotation import Passage
from .csv_output import QuoteRows, quote_rows, write_rows
from .custom import extension_names, jsonable, one_line, word_columns
from .html import render_article, write_page
from .inputs import INPUT_KEY

FILE_KEY = "input_file"
TOKEN_KEYS = ("id", "start", "end", "tag", "pos", "morph", "lemma", "dep", "head")


@dataclass(frozen=True)
class Writer:
    """Workers `render` passages, as anything that pickles, and one process must `write` those."""

    suffix: str
    render: Callable[[Passage], Any]
    write: Callable[[Iterable[Any], TextIO], None]

    def __call__(self, passages: Iterable[Passage], stream: TextIO) -> None:
        self.write(map(self.render, passages), stream)


def _table(passage: Passage) -> str:
    """For reading: a word a row, with only the columns that hold something."""
    lines = _comments(_fields(passage), "id", "")
    for sentence, custom in _with_custom_columns(passage):
        cells = _columns(sentence) | {name.upper(): each for name, each in custom.items()}
        columns = [
            [title, *map(escape_controls, each)] for title, each in cells.items() if any(each)
        ]
        widths = [max(map(len, column)) for column in columns]
        for row in zip(*columns, strict=True):
            padded = ((cell or "_").ljust(n) for cell, n in zip(row, widths, strict=True))
            lines.append("  ".join(padded).rstrip())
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
    if clusters or quotations:
        lines += [*clusters, *quotations, ""]
    return escape_controls("".join(line + "\n" for line in lines))


def _sentences(passage: Passage) -> list[Sentence]:
    """The sentences, with custom annotation in MISC and the record's fields as comments."""
    sentences = []
    for sentence, custom in _with_custom_columns(passage):
        for name, cells in custom.items():
            key = name[0].upper() + name[1:]
            pairs = zip(sentence.misc, cells, strict=True)
            sentence.misc = [_with_attribute(misc, key, cell) for misc, cell in pairs]
        sentences.append(sentence)
    if sentences and (fields := _fields(passage)):
        comments = sentences[0].comments
        opening = [comment for comment in comments if comment.startswith("# newdoc")]
        others = [comment for comment in comments if comment not in opening]
        added = _comments(fields, "newdoc id", "meta::")
        sentences[0].comments = ([] if _id_key(fields) else opening) + added + others
    return sentences


def _json(passage: Passage) -> str:
    """The record's own fields, then `Doc.to_json` with contractions' words and any clusters."""
    doc = passage.doc
    record, names = doc.to_json(), extension_names(passage.assigned, "token")
    for token, entry in zip(doc, record["tokens"], strict=True):
        if len(words := get_words(token)) > 1:
            entry["words"] = [word._asdict() for word in words]
        for name in (TAG_CONFIDENCE, HEAD_CONFIDENCE):
            if (chance := doc.user_data.get(("._.", name, token.idx, None))) is not None:  # type: ignore[call-overload]
                entry[name] = chance
        for name in names:
            if (value := token._.get(name)) is not None:
                entry[f"_.{name}" if name in TOKEN_KEYS else name] = jsonable(value)
    if (keys := cluster_keys(doc)) or passage.resolved:
        record["clusters"] = [_mentions(doc, key) for key in keys]
    if QUOTES_KEY in doc.spans:
        record["quotes"] = _quotes(doc)
    record |= _file_field(passage)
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
    title = one_line(fields[key]) if (key := _id_key(fields)) else ""
    return render_article(passage.doc, passage.sentences(), title)


def _quote_rows(passage: Passage) -> QuoteRows:
    fields = _fields(passage)
    if isinstance(passage.origin, list) and (name := document_name(passage.origin[0])):
        fields = fields or {"id": name}
    return quote_rows(passage.doc, fields | _file_field(passage))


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


def _with_custom_columns(passage: Passage) -> Iterator[tuple[Sentence, dict[str, list[str]]]]:
    columns = word_columns(passage.doc, passage.assigned)
    unread = {name: iter(cells) for name, cells in columns.items()}
    for sentence in passage.sentences():
        yield sentence, {name: list(islice(cells, len(sentence))) for name, cells in unread.items()}


def _with_attribute(misc: str, key: str, value: str) -> str:
    """MISC with this value in place of any that the input had."""
    items = [item for item in misc.split("|") if item and not item.startswith(f"{key}=")]
    if value:
        items.append(f"{key}=" + value.replace("|", r"\p"))
    return "|".join(items)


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


def _mentions(doc: Doc, key: str) -> list[dict[str, Any]]:
    entries = list(map(jsonable, read_spans(doc, key)))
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


def _quoted(span: Span) -> str:
    return f"{' '.join(span.text.split())} [{span.start_char}:{span.end_char}]"


def _fields(passage: Passage) -> dict[str, Any]:
    """The record's own, and then the Doc's extensions that components assign."""
    fields = passage.fields if passage.given is None else jsonable(passage.fields)
    names = extension_names(passage.assigned, "doc")
    return _merged(fields, {name: jsonable(passage.doc._.get(name)) for name in names})


def _file_field(passage: Passage) -> dict[str, str]:
    name = passage.file.encode("utf-8", "backslashreplace").decode()
    return {FILE_KEY: name} if name else {}


def _id_key(fields: dict[str, Any]) -> str | None:
    """The field that names the record, in any letter case, as a spreadsheet's header may be."""
    keys = {key.lower(): key for key in fields}
    name = name_key({lower: fields[key] for lower, key in keys.items()})
    return keys[name] if name else None


def _comments(fields: dict[str, Any], id_name: str, prefix: str) -> list[str]:
    """A line for each field, with the id first."""
    named = [(id_name, fields[key])] if (key := _id_key(fields)) else []
    named += [(prefix + one_line(name), value) for name, value in fields.items() if name != key]
    return [f"# {name} = {one_line(value)}" for name, value in named]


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


as_table = Writer(".txt", _table, _write_text)
as_conllu = Writer(".conllu", _sentences, _write_sentences)
as_conll2012 = Writer(".conll2012", _sentences, _write_documents)
as_conllx = Writer(".conllx", _sentences, _write_conllx)
as_conll = Writer(".conll", _sentences, _write_conll)
as_jsonl = Writer(".jsonl", _json, _write_text)
as_docbin = Writer(".spacy", _docbin, _write_docbins)
as_html = Writer(".html", _article, write_page)

WRITERS = {
    "table": as_table,
    "conllu": as_conllu,
    "jsonl": as_jsonl,
    "csv": Writer(".csv", _quote_rows, partial(write_rows, delimiter=",")),
    "tsv": Writer(".tsv", _quote_rows, partial(write_rows, delimiter="\t")),
    "docbin": as_docbin,
    "html": as_html,
    "conll2012": as_conll2012,
    "conllx": as_conllx,
    "conll": as_conll,
}
