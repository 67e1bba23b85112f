"""Reading a corpus in any format, as Sentences or as Docs."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import get_args

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_esl.corpus.detect import detect_format, take_sample
from spacy_esl.corpus.from_docs import from_doc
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
) -> Iterator[Sentence]:
    """Stream the sentences of a file, a folder, or standard input for `-`.

    A treebank's columns beyond `annotation` are neither read nor checked. `format` overrides
    detection. `chunk_column` indexes the labels in a file with several, such as CoNLL-2003.
    Without `check_trees`, heads may have cycles and several roots, as some parsers' output does.
    """
    check_annotation(annotation)
    if format is not None and format not in get_args(Format):
        raise EslError(f"unknown format {format!r}; choose from {', '.join(get_args(Format))}")
    is_empty = True
    for source in open_sources(path, encoding):
        for sentence in _read_source(source, annotation, format, chunk_column, check_trees):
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
) -> Iterator[Doc]:
    """Stream a corpus as Docs of up to `n_sentences`. A `.spacy` file's Docs keep their extent."""
    if n_sentences < 1:
        raise EslError(f"a Doc needs at least one sentence, not {n_sentences}")
    is_empty = True
    for source in open_sources(path, encoding):
        if _is_docbin(source):
            docs = _read_docbin(source, vocab)
            if annotation != "all":
                docs = (to_doc(from_doc(doc), vocab, annotation) for doc in docs)
        else:
            sentences = _read_source(source, annotation, format, chunk_column)
            docs = (to_doc(group, vocab, annotation) for group in _groups(sentences, n_sentences))
        for doc in docs:
            is_empty = False
            yield doc
    if is_empty:
        raise _empty_corpus(path)


def _read_source(
    source: Source,
    annotation: Annotation,
    format: Format | None,
    chunk_column: int,
    check_trees: bool = True,
) -> Iterator[Sentence]:
    if _is_docbin(source):
        return (sentence for doc in _read_docbin(source, Vocab()) for sentence in from_doc(doc))
    if not any(text for _, text in source.preview()):
        return iter(())
    sample = take_sample(source)
    format = format or detect_format(source, sample)
    if format in ("conllu", "conllx"):
        return iter(TreebankReader(source, sample, format, annotation, check_trees))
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


def _groups(sentences: Iterable[Sentence], size: int) -> Iterator[list[Sentence]]:
    remaining = iter(sentences)
    while group := list(islice(remaining, size)):
        yield group


def _empty_corpus(path: str | Path | Source) -> CorpusError:
    name = path.name if isinstance(path, Source) else Source(path).name
    return CorpusError(f"{name}: the corpus is empty")
