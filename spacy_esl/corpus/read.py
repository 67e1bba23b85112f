"""Reading a corpus in any format, as Sentences or as Docs."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import CorpusError, EslError
from ..extensions import get_corpus, has_multiwords, is_from_text, keep_only_speakers, set_corpus
from .documents import group_sentences, open_document
from .formats.registry import corpus_format
from .from_docs import from_doc, get_fields
from .io.source import OnError, Source, open_sources
from .raw_text import ReadOptions, TextReader
from .sentence import Annotation, Sentence
from .to_docs import check_annotation, to_doc


class Item(NamedTuple):
    """A piece of a corpus: a Sentence if its file gives words, and a Doc if it gives text."""

    content: Sentence | Doc
    file: str
    number: int

    def sentences(self, keep_whitespace: bool = False) -> list[Sentence]:
        if isinstance(self.content, Sentence):
            return [self.content]
        sentences = from_doc(self.content, keep_whitespace=keep_whitespace)
        for sentence in sentences:
            sentence.file = f"{self.file}, Doc {self.number}"
        if sentences:
            sentences[0].fields = get_fields(self.content)
            # Names agree only within their own text. A Doc of a treebank's words is not a text.
            if sentences[0].entities is not None and not has_multiwords(self.content):
                open_document(sentences[0])
        return sentences


def read_corpus(
    path: str | Path | Source,
    *,
    annotation: Annotation = "all",
    format: str | None = None,
    encoding: str | None = None,
    chunk_column: int = -1,
    check_trees: bool = True,
    lang: str | None = None,
    on_error: OnError | None = None,
) -> Iterator[Sentence]:
    """Stream the sentences of a file, a folder, or standard input for `-`.

    A treebank's columns beyond `annotation` are neither read nor checked. `format` overrides
    detection. `chunk_column` indexes the labels in a file with several, such as CoNLL-2003.
    Without `check_trees`, heads may have cycles and several roots, as some parsers' output does.
    `lang` chooses the tokenizer for a corpus that gives text and no words. With `on_error`, each
    fault that reading can go on from is passed to it, and the faulty part is left out.
    """
    options = ReadOptions(TextReader(Vocab(), lang), annotation, chunk_column, check_trees)
    for item in read_items(path, options, format, encoding, on_error):
        yield from item.sentences()


def read_docs(
    path: str | Path | Source,
    vocab: Vocab,
    *,
    annotation: Annotation = "all",
    n_sentences: int = 1,
    format: str | None = None,
    encoding: str | None = None,
    chunk_column: int = -1,
    lang: str | None = None,
) -> Iterator[Doc]:
    """Stream a corpus as Docs of up to `n_sentences`.

    With coreference or quotations, each Doc is a whole document. A DocBin's keep their extent.
    """
    options = ReadOptions(TextReader(vocab, lang), annotation, chunk_column)
    return as_docs(read_items(path, options, format, encoding), vocab, n_sentences, annotation)


def read_items(
    path: str | Path | Source,
    options: ReadOptions,
    format: str | None,
    encoding: str | None,
    on_error: OnError | None = None,
) -> Iterator[Item]:
    """Stream a corpus in the form that its files give, for Sentences and Docs from one pass."""
    is_empty = True
    for source in open_sources(path, encoding, on_error):
        for item in read_source(source, options, format):
            is_empty = is_empty and isinstance(item.content, Doc) and not item.content.text.strip()
            yield item
    if is_empty:
        name = path.name if isinstance(path, Source) else Source(path).name
        raise CorpusError(f"{name}: the corpus is empty")


def read_source(source: Source, options: ReadOptions, format: str | None) -> Iterator[Item]:
    """Stream one file, which may be empty."""
    check_annotation(options.annotation)
    if (found := corpus_format(source, format)) and found.read:
        for number, content in enumerate(found.read(source, options), 1):
            if isinstance(content, Sentence) and (cause := content.excess()):
                source.report(content.line, cause)
            else:
                yield Item(content, source.name, number)


def as_docs(
    items: Iterable[Item],
    vocab: Vocab,
    n_sentences: int,
    annotation: Annotation = "all",
    keep_whitespace: bool = False,
) -> Iterator[Doc]:
    """The items' Docs, and Docs of their Sentences, none of which spans two files."""
    if n_sentences < 1:
        raise EslError(f"a Doc needs at least one sentence, not {n_sentences}")
    for (kind, _), run in groupby(items, lambda item: (type(item.content), item.file)):
        contents: Iterator[Any] = (item.content for item in run)
        if kind is Sentence:
            groups = group_sentences(contents, n_sentences)
            docs = (to_doc(g, vocab, annotation, keep_whitespace=keep_whitespace) for g in groups)
        else:
            docs = (_with_only(annotation, doc, vocab) for doc in contents)
        yield from _as_one_corpus(docs)


def _with_only(annotation: Annotation, doc: Doc, vocab: Vocab) -> Doc:
    if annotation == "all":
        return doc
    if is_from_text(doc) and not (doc.has_annotation("TAG") or doc.has_annotation("DEP")):
        return keep_only_speakers(doc)
    return to_doc(from_doc(doc), vocab, annotation)


def _as_one_corpus(docs: Iterable[Doc]) -> Iterator[Doc]:
    """A file's Docs. Those with entities share a number, since files may mark different types."""
    number = 0
    for doc in docs:
        if len(doc) and doc.has_annotation("ENT_IOB") and not get_corpus(doc):
            number = number or crc32(doc.to_array("ORTH").tobytes())
            set_corpus(doc, number)
        yield doc
