"""A target for each reader. What one accepts must also become Docs, and survive being written."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_esl import corpus
from spacy_esl.corpus.checks import check_corpora
from spacy_esl.corpus.documents import find_clusters, group_sentences
from spacy_esl.corpus.formats.records import write_quotes
from spacy_esl.corpus.raw_text import ReadOptions, TextReader
from spacy_esl.corpus.read import read_source
from spacy_esl.errors import CorpusError
from spacy_esl.streaming.inputs import Reading, read_records
from tests.corpus.samples import BRAT_NOTES, BRAT_TEXT, LOOSE_SAMPLES, SAMPLES

_FOLDER = TemporaryDirectory(prefix="spacy-esl-fuzz-")
_TEXTS = TextReader(Vocab())
_WRITERS: dict[Any, Any] = {
    "conllu": corpus.write_conllu,
    "conll2012": corpus.write_conll2012,
    "clusters": corpus.write_cluster_words,
}


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: list[bytes]


def save(data: bytes, name: str = "corpus") -> Path:
    path = Path(_FOLDER.name, name)
    path.write_bytes(data)
    return path


def read(path: Path, format: Any, annotation: Any = "all", on_error: Any = None) -> None:
    with suppress(CorpusError):
        for source in corpus.open_sources(path, on_error=on_error):
            items = list(read_source(source, ReadOptions(_TEXTS, annotation), format))
            docs = [item.content for item in items if isinstance(item.content, Doc)]
            corpus.write_cluster_offsets(docs, io.StringIO())
            write_quotes(docs, io.StringIO())
            use([each for item in items for each in item.sentences()], is_sound=on_error is None)


def use(sentences: Sequence[corpus.Sentence], is_sound: bool) -> None:
    for group in group_sentences(sentences, 3):
        corpus.from_doc(corpus.to_doc(group, _TEXTS.vocab))
    corpus.write_conllx(sentences, io.StringIO())
    with suppress(CorpusError):  # A DocBin's chunks may overlap.
        corpus.write_chunks(sentences, io.StringIO())
    for format, write in _WRITERS.items():
        write(sentences, stream := io.StringIO())
        # CoNLL-U is stricter than the rest about tags and trees, so only its words are compared.
        annotation: Any = "none" if format == "conllu" else "all"
        source = corpus.Source(save(stream.getvalue().encode(), "written"))
        try:
            items = read_source(source, ReadOptions(_TEXTS, annotation), format)
            again = [each for item in items for each in item.sentences()]
        except CorpusError as error:
            assert not is_sound, f"what was written as {format} cannot be read: {error}"
        else:
            assert list(map(len, again)) == list(map(len, sentences)), format
            assert annotation == "none" or edges(again) == edges(sentences), format


def edges(sentences: Sequence[corpus.Sentence]) -> list[Any]:
    """Where each cluster's mentions start and end. Brackets may pair the two otherwise."""
    return [
        sorted([sorted(set(side)) for side in zip(*cluster, strict=True)] for cluster in clusters)
        for clusters in map(find_clusters, corpus.group_documents(sentences))
    ]


def read_as(formats: Sequence[str], data: bytes) -> None:
    """The input's length chooses the options, so that a seed is just a file."""
    rest, choice = divmod(len(data), len(formats))
    on_error = [None, lambda error: None, lambda error: None][rest % 3]
    read(save(data), formats[choice], "none" if rest % 7 == 0 else "all", on_error)


def read_anything(data: bytes) -> None:
    """Compression, encoding and detection, by way of `spacy-esl check`."""
    check_corpora([save(data, "corpus.zip" if data.startswith(b"PK") else "corpus")])


def read_brat(data: bytes) -> None:
    """A form feed parts the text from its annotations."""
    text, _, notes = data.partition(b"\f")
    save(notes, "pair.ann")
    read(save(text, "pair.txt"), "brat", on_error=[None, lambda error: None][len(data) % 2])


def read_docbin(data: bytes) -> None:
    """Most inputs are compressed here, so that changes reach past zlib's checksum."""
    read(save(data if data.startswith(b"x") else zlib.compress(data)), "docbin")


def read_for_annotation(data: bytes) -> None:
    format = [None, None, "jsonl", "lines", "document"][len(data) % 5]
    with suppress(CorpusError):
        list(read_records(corpus.Source(save(data)), Reading(format, whole_documents=True)))


def _samples(*prefixes: str) -> list[bytes]:
    """Each with several lengths, to meet each choice of options."""
    texts = [text for name, text in (SAMPLES | LOOSE_SAMPLES).items() if name.startswith(prefixes)]
    return [text.encode() + b"\n" * extra for text in texts for extra in range(3)]


def _packed() -> list[bytes]:
    text = SAMPLES["underscore"]
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("folder/corpus", text)
    encoded = [text.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")]
    compressed = [module.compress(text.encode()) for module in (gzip, bz2, lzma)]
    return [archive.getvalue(), *encoded, *compressed]


def _docbins() -> list[bytes]:
    files = [
        DocBin(store_user_data=True, docs=corpus.read_docs(save(data), Vocab())).to_bytes()
        for data in _samples("conllu", "corefud", "columns", "quotes")[::3]
    ]
    return [files[0], *map(zlib.decompress, files)]


READERS = {
    "input": Target(read_anything, _samples("") + _packed()),
    "treebank": Target(
        partial(read_as, ["conllu", "conllu", "conllx"]), _samples("conllu", "corefud", "conllx")
    ),
    "conll2012": Target(partial(read_as, ["conll2012"]), _samples("conll2012")),
    "clusters": Target(partial(read_as, ["clusters"]), _samples("cluster")),
    "tagged": Target(partial(read_as, ["underscore", "slash"]), _samples("underscore", "slash")),
    "columns": Target(partial(read_as, ["columns", "tags"]), _samples("columns", "tags")),
    "quotes": Target(partial(read_as, ["quotes"]), _samples("quotes")),
    "brat": Target(read_brat, [f"{BRAT_TEXT}\f{BRAT_NOTES}R1\tSpeaker A:T1 B:T3".encode()]),
    "docbin": Target(read_docbin, _docbins()),
    "records": Target(read_for_annotation, _samples("cluster", "corefud", "tags")),
}
