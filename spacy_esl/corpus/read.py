"""Reading a corpus in any format, as Sentences or as Docs."""

import zlib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_esl.corpus.cluster_records import read_cluster_records
from spacy_esl.corpus.conll2012 import read_conll2012
from spacy_esl.corpus.detect import detect_format, take_sample
from spacy_esl.corpus.documents import group_sentences
from spacy_esl.corpus.from_docs import from_doc
from spacy_esl.corpus.raw_text import TextReader
from spacy_esl.corpus.sentence import Annotation, Format, Sentence
from spacy_esl.corpus.source import Source, open_sources
from spacy_esl.corpus.tagged import read_columns, read_tagged_lines
from spacy_esl.corpus.to_docs import check_annotation, to_doc
from spacy_esl.corpus.treebank import TreebankReader
from spacy_esl.errors import CorpusError, EslError


def read_corpus(
    path: str | Path | Source,
    *,
    annotation: Annotation = "all",
    format: Format | None = None,
    encoding: str | None = None,
    chunk_column: int = -1,
    check_trees: bool = True,
    lang: str | None = None,
) -> Iterator[Sentence]:
    """Stream the sentences of a file, a folder, or standard input for `-`.

    A treebank's columns beyond `annotation` are neither read nor checked. `format` overrides
    detection. `chunk_column` indexes the labels in a file with several, such as CoNLL-2003.
    Without `check_trees`, heads may have cycles and several roots, as some parsers' output does.
    `lang` chooses the tokenizer for a corpus that gives text and no words.
    """
    check_annotation(annotation)
    if format is not None and format not in get_args(Format):
        raise EslError(f"unknown format {format!r}; choose from {', '.join(get_args(Format))}")
    is_empty = True
    texts = TextReader(Vocab(), lang)
    for source in open_sources(path, encoding):
        items = _read_source(source, texts, annotation, format, chunk_column, check_trees)
        for number, item in enumerate(items, 1):
            for sentence in from_doc(item) if isinstance(item, Doc) else [item]:
                sentence.file = sentence.file or f"{source.name}, Doc {number}"
                is_empty = False
                yield sentence
    if is_empty:
        raise _empty_corpus(path)


def read_docs(
    path: str | Path | Source,
    vocab: Vocab,
    *,
    annotation: Annotation = "all",
    n_sentences: int = 1,
    format: Format | None = None,
    encoding: str | None = None,
    chunk_column: int = -1,
    lang: str | None = None,
) -> Iterator[Doc]:
    """Stream a corpus as Docs of up to `n_sentences`.

    With coreference or quotations, each Doc is a whole document. A DocBin's keep their extent.
    """
    if n_sentences < 1:
        raise EslError(f"a Doc needs at least one sentence, not {n_sentences}")
    is_empty = True
    texts = TextReader(vocab, lang)
    for source in open_sources(path, encoding):
        items: Iterator[Any] = _read_source(source, texts, annotation, format, chunk_column)
        for kind, run in groupby(items, type):
            is_empty = False
            if kind is Sentence:
                groups = group_sentences(run, n_sentences)
                yield from (to_doc(group, vocab, annotation) for group in groups)
            elif _is_docbin(source) and annotation != "all":
                yield from (to_doc(from_doc(doc), vocab, annotation) for doc in run)
            else:
                yield from run
    if is_empty:
        raise _empty_corpus(path)


def _read_source(
    source: Source,
    texts: TextReader,
    annotation: Annotation,
    format: Format | None,
    chunk_column: int,
    check_trees: bool = True,
) -> Iterator[Sentence | Doc]:
    """A file's content: Sentences if it gives words, and Docs if it gives text."""
    if _is_docbin(source):
        return _read_docbin(source, texts.vocab)
    if not any(text for _, text in source.preview()):
        return iter(())
    sample = take_sample(source)
    format = format or detect_format(source, sample)
    if format in ("conllu", "conllx"):
        return iter(TreebankReader(source, sample, format, annotation, check_trees))
    if format == "conll2012":
        return read_conll2012(source, annotation)
    if format == "clusters":
        return read_cluster_records(source, texts, annotation)
    if format == "columns":
        return read_columns(source, chunk_column)
    return read_tagged_lines(source, sample, format)


def _is_docbin(source: Source) -> bool:
    return source.name.lower().endswith(".spacy")


def _read_docbin(source: Source, vocab: Vocab) -> Iterator[Doc]:
    try:
        yield from DocBin(store_user_data=True).from_disk(source.name).get_docs(vocab)
    except OSError as error:
        raise CorpusError(f"{source.name}: {error.strerror}") from error
    except (ValueError, KeyError, IndexError, TypeError, zlib.error) as error:
        raise CorpusError(f"{source.name}: damaged, or not a DocBin file") from error


def _empty_corpus(path: str | Path | Source) -> CorpusError:
    name = path.name if isinstance(path, Source) else Source(path).name
    return CorpusError(f"{name}: the corpus is empty")
