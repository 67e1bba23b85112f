"""The one table of formats, and the choice among them for an input or an output."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from spacy.tokens import Doc

from ...errors import CorpusError, EslError
from ..io.compression import format_suffix
from ..io.source import Source
from ..raw_text import ReadOptions
from ..sentence import Sentence
from . import (
    brat,
    columns,
    conll2012,
    conllu,
    conllu_writer,
    csv_rows,
    docbin,
    entities,
    entity_labels,
    json_lines,
    records,
)


class Format(NamedTuple):
    """What commands know of a format. Without `read` or `write`, it does not hold a corpus."""

    name: str
    suffixes: tuple[str, ...] = ()  # The ends of output names that choose it.
    sniff: Callable[[Source], bool] | None = None  # It leaves the source unread.
    read: Callable[[Source, ReadOptions], Iterable[Sentence | Doc]] | None = None
    write: Callable[[Iterable[Any], TextIO], None] | None = None
    layers: Collection[str] = ()  # Those of `corpus.layers` that it has room for.
    writes_docs: bool = False  # Otherwise, Sentences.


_WORDS = {"word and sentence boundaries", "XPOS tags"}
_TREEBANK = _WORDS | {"trees", "UPOS tags", "morphology", "lemmas"}
_CLUSTERS = {"clusters", "speakers"}
_TEXT = _CLUSTERS | {"spacing", "line breaks", "record fields"}
_OFFSETS = _TEXT | {"entities"}
_ENTITIES = {"entities", "spacing", "line breaks", "record fields"}
_SPANS = {"quotations", "chunks", "entities", "other spans"}
_DOC = _TREEBANK | _TEXT | _SPANS | {"multiword tokens", "categories"}
_CONLLU = (
    _TREEBANK
    | _TEXT
    | {"multiword tokens", "enhanced graphs", "comments", "MISC attributes", "entities"}
)

# In the order of sniffing.
_FORMATS = [
    Format("docbin", (".spacy",), docbin.is_docbin, docbin.read, docbin.write, _DOC, True),
    Format("brat", (), brat.is_brat, brat.read),
    Format(
        "conll2012",
        (".conll2012",),
        conll2012.is_conll2012,
        conll2012.read,
        conll2012.write_conll2012,
        _WORDS | _CLUSTERS,
    ),
    Format("universal-ner", (), entity_labels.is_universal_ner, entity_labels.read_universal_ner),
    Format(
        "conllx",
        (".conllx",),
        conllu.is_conllx,
        partial(conllu.TreebankReader, format="conllx"),
        conllu_writer.write_conllx,
        _TREEBANK,
    ),
    Format(
        "conllu",
        (".conllu",),
        conllu.is_treebank,
        partial(conllu.TreebankReader, format="conllu"),
        conllu_writer.write_conllu,
        _CONLLU,
    ),
    Format("conll", (".conll",)),  # Written as conll2012 if there are clusters, or else conllx.
    Format("label-studio", (), entities.is_label_studio, entities.read_label_studio),
    # Written as whichever of the next four suits each document.
    Format("jsonl", json_lines.SUFFIXES, json_lines.is_json_lines, records.read),
    Format(
        "clusters",
        read=records.read,
        write=records.write_cluster_words,
        layers=_WORDS | _CLUSTERS | {"record fields"},
    ),
    Format(
        "cluster-offsets", (), None, records.read, records.write_cluster_offsets, _OFFSETS, True
    ),
    Format("quotes", (), None, records.read, records.write_quotes, _OFFSETS | {"quotations"}, True),
    Format("entities", (), None, records.read, entities.write_entities, _ENTITIES, True),
    Format("columns", (), columns.has_labels, partial(columns.read_columns, format="columns")),
    Format("chunks", write=columns.write_chunks, layers=_WORDS | {"chunks"}),
    *(
        Format(name, (), partial(columns.has_joined, name), partial(columns.read_joined, name))
        for name in columns.SEPARATORS
    ),
    Format("tags", (), columns.has_tags, partial(columns.read_columns, format="tags")),
    Format("csv", (".csv",), csv_rows.is_table),
    Format("tsv", (".tsv",)),  # Read as "csv" is, with whichever delimiter its header has.
    Format("table", (".txt",)),
    Format("html", (".html", ".htm")),
]
FORMATS = {format.name: format for format in _FORMATS}
CORPUS_FORMATS = [format.name for format in _FORMATS if format.read]

_TAGGED = ("columns", *columns.SEPARATORS, "tags")  # Some prose has the shape of each of these.
_NONCOMMITTAL_SUFFIXES = ("", ".txt", ".out", ".log")
_TREE = re.compile(r"\s*\((\s*\(|[^\s()/_]+ [^()]*[()])")


def sniff_format(source: Source) -> Format | None:
    """The format of an input, if it is one that raw text could not pass for."""
    return _sniff(source, [name for name in FORMATS if name not in _TAGGED])


def check_raw_text(source: Source) -> None:
    """Refuse an input that no format claims, if it is something other than prose."""
    opening = source.opening()
    otherwise = "--input-format document if it is raw text"
    if json_lines.is_json(opening):
        raise source.error(opening[0][0], f"{json_lines.NOT_LINES}; give {otherwise}")
    rows = [text.strip() for text in source.sample() if text and text[0] != "#"]
    if columns.most(row.count("\t") >= conllu.DEPREL for row in rows):
        remedy = f"give --input-format conllu or tsv if so, or {otherwise}"
        raise source.error(opening[0][0], f"this looks like a table; {remedy}")
    format = _sniff(source.part(opening), _TAGGED) if opening else None
    if format and columns.has_plausible_tags([text for _, text in opening], format.name):
        remedy = f"give --input-format {format.name} if so, or {otherwise}"
        raise source.error(opening[0][0], f"this looks like tagged words; {remedy}")


def corpus_format(source: Source, name: str | None = None) -> Format | None:
    """The named format, or the one that most of the opening lines have. None for an empty file."""
    if name is not None:
        return _named(name, CORPUS_FORMATS)
    if format := _sniff(source, ["docbin", "brat"]):  # These go by the file's name.
        return format
    if not source.skip_blank_lines():
        return None
    number, text = next(source.preview())
    if format := _sniff(source, [name for name in CORPUS_FORMATS if name not in _TAGGED]):
        return format
    source.check(source.preview())
    if json_lines.is_json(source.opening()):
        raise source.error(number, json_lines.NOT_LINES)
    if columns.most(_TREE.match(line) for line in source.sample() if line and line[0] != "#"):
        raise source.error(number, "these are bracketed trees, which are not read")
    format = _sniff(source, _TAGGED)
    if format is FORMATS["underscore"] and _sniff(source, ["slash"]):
        raise CorpusError(
            f"{source.name}: ambiguous, since {text.split()[0]!r} and the rest could be word_TAG "
            "or word/tag; name the format with --input-format: underscore or slash"
        )
    if format:
        return format
    raise source.error(
        number,
        f"{text[:40]!r} does not begin CoNLL-U, CoNLL-X, CoNLL-2012, JSON Lines with clusters, "
        "quotes or entities, word_TAG or word/tag lines, or columns that end in a tag or a label; "
        "--input-format names the format, and its reader then says what does not fit",
    )


def output_format(
    path: Path | None, name: str | None, choices: Collection[str], default: str | None = None
) -> Format:
    """The named format, or else the one among the choices that the output's suffix asks for."""
    if name is not None:
        return _named(name, choices)
    by_suffix = {suffix: FORMATS[each] for each in choices for suffix in FORMATS[each].suffixes}
    suffix = format_suffix(path or "")
    if suffix in by_suffix:
        return by_suffix[suffix]
    if default and suffix in _NONCOMMITTAL_SUFFIXES:
        return FORMATS[default]
    raise EslError(
        f"Give --format as one of {', '.join(choices)}, "
        f"or end the output's name in one of {', '.join(by_suffix)}."
    )


def _named(name: str, choices: Collection[str]) -> Format:
    if name not in choices:
        raise EslError(f"The format must be one of {', '.join(choices)}, not {name!r}.")
    return FORMATS[name]


def _sniff(source: Source, names: Iterable[str]) -> Format | None:
    formats = (FORMATS[name] for name in names)
    return next((format for format in formats if format.sniff and format.sniff(source)), None)
