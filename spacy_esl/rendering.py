"""The formats that annotated passages are written in."""

import json
from collections.abc import Callable, Iterable
from typing import TextIO

from spacy.tokens import DocBin

from .annotation import Passage
from .corpus import Sentence, write_conllu
from .extensions import get_words


def as_table(passages: Iterable[Passage], stream: TextIO) -> None:
    """For reading: a word a row, with only the columns that hold something."""
    for passage in passages:
        for sentence in passage.sentences():
            columns = [[title, *cells] for title, cells in _columns(sentence).items() if any(cells)]
            widths = [max(map(len, column)) for column in columns]
            for row in zip(*columns, strict=True):
                cells = ((cell or "_").ljust(n) for cell, n in zip(row, widths, strict=True))
                stream.write("  ".join(cells).rstrip() + "\n")
            stream.write("\n")


def as_conllu(passages: Iterable[Passage], stream: TextIO) -> None:
    write_conllu((sentence for passage in passages for sentence in passage.sentences()), stream)


def as_jsonl(passages: Iterable[Passage], stream: TextIO) -> None:
    """`Doc.to_json` on each line. A contracted token also has its "words"."""
    for passage in passages:
        record = passage.doc.to_json()
        for token, entry in zip(passage.doc, record["tokens"], strict=True):
            if len(words := get_words(token)) > 1:
                entry["words"] = [word._asdict() for word in words]
        stream.write(json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n")


def as_docbin(passages: Iterable[Passage], stream: TextIO) -> None:
    docs = (passage.doc for passage in passages)
    stream.buffer.write(DocBin(store_user_data=True, docs=docs).to_bytes())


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


# JSON allows these unescaped, but `str.splitlines` would break a record at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}

WRITERS: dict[str, Callable[[Iterable[Passage], TextIO], None]] = {
    "table": as_table,
    "conllu": as_conllu,
    "jsonl": as_jsonl,
    "docbin": as_docbin,
}
