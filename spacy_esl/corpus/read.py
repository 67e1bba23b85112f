"""Reading a corpus in any format, as Sentences or as Docs."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, get_args

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import CorpusError, EslError
from ..extensions import keep_only_speakers
from ..limits import MAX_SENTENCE_WORDS, MAX_TOKEN_CHARACTERS, too_many
from .brat import is_brat, read_brat
from .conll2012 import read_conll2012
from .detect import detect_format
from .docbin import read_docbin
from .documents import group_sentences
from .from_docs import from_doc
from .json_lines import read_json_lines
from .raw_text import TextReader
from .sentence import Annotation, Format, Sentence
from .source import OnError, Source, open_sources
from .tagged import read_columns, read_tagged_lines
from .to_docs import check_annotation, to_doc
from .treebank import TreebankReader


class Item(NamedTuple):
    """A piece of a corpus in the form that its file gives, which loses nothing."""

    content: Sentence | Doc
    file: str
    number: int

    def sentences(self) -> list[Sentence]:
        sentences = from_doc(self.content) if isinstance(self.content, Doc) else [self.content]
        for sentence in sentences:
            sentence.file = sentence.file or f"{self.file}, Doc {self.number}"
        return sentences


def read_corpus(
    path: str | Path | Source,
    *,
    annotation: Annotation = "all",
    format: Format | None = None,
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
    is_empty = True
    texts = TextReader(Vocab(), lang)
    for source in open_sources(path, encoding, on_error):
        items = read_source(source, texts, annotation, format, chunk_column, check_trees)
        for sentence in as_sentences(items, source):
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
        items: Iterator[Any] = read_source(source, texts, annotation, format, chunk_column)
        for kind, run in groupby(items, type):
            is_empty = False
            if kind is Sentence:
                groups = group_sentences(run, n_sentences)
                yield from (to_doc(group, vocab, annotation) for group in groups)
            elif annotation == "all":
                yield from run
            elif _is_docbin(source, format):
                yield from (to_doc(from_doc(doc), vocab, annotation) for doc in run)
            else:
                yield from map(keep_only_speakers, run)
    if is_empty:
        raise _empty_corpus(path)


def read_items(
    path: str | Path | Source,
    vocab: Vocab,
    *,
    format: Format | None = None,
    encoding: str | None = None,
    lang: str | None = None,
) -> Iterator[Item]:
    """For a caller that needs both Sentences and Docs from one pass, as standard input allows."""
    is_empty = True
    texts = TextReader(vocab, lang)
    for source in open_sources(path, encoding):
        for number, content in enumerate(read_source(source, texts, "all", format), 1):
            is_empty = is_empty and isinstance(content, Doc) and not content.text.strip()
            yield Item(content, source.name, number)
    if is_empty:
        raise _empty_corpus(path)


def read_source(
    source: Source,
    texts: TextReader,
    annotation: Annotation,
    format: Format | None,
    chunk_column: int = -1,
    check_trees: bool = True,
) -> Iterator[Sentence | Doc]:
    """A file's content: Sentences if it gives words, and Docs if it gives text."""
    check_annotation(annotation)
    check_format(format)
    if _is_docbin(source, format):
        return read_docbin(source, texts.vocab)
    if format == "brat" or (format is None and is_brat(source)):
        return read_brat(source, texts)
    if not source.skip_blank_lines():
        return iter(())
    sample = [text for _, text in source.preview()]
    format = format or detect_format(source, sample)
    items: Iterable[Sentence | Doc]
    if format in ("conllu", "conllx"):
        items = TreebankReader(source, sample, format, annotation, check_trees)
    elif format == "conll2012":
        items = read_conll2012(source, annotation)
    elif format in ("clusters", "quotes"):
        items = read_json_lines(source, texts, annotation)
    elif format in ("columns", "tags"):
        items = read_columns(source, sample, format, chunk_column)
    else:
        items = read_tagged_lines(source, sample, format)
    return (item for item in items if isinstance(item, Doc) or _is_within_limits(item, source))


def check_format(format: str | None) -> None:
    if format is not None and format not in get_args(Format):
        raise EslError(f"unknown format {format!r}; choose from {', '.join(get_args(Format))}")


def as_sentences(items: Iterable[Sentence | Doc], source: Source) -> Iterator[Sentence]:
    for number, item in enumerate(items, 1):
        yield from Item(item, source.name, number).sentences()


def _is_docbin(source: Source, format: Format | None) -> bool:
    return format == "docbin" or (format is None and source.suffix == ".spacy")


def _is_within_limits(sentence: Sentence, source: Source) -> bool:
    if len(sentence) > MAX_SENTENCE_WORDS:
        source.report(sentence.line, too_many("words in a sentence", MAX_SENTENCE_WORDS))
    elif max(map(len, sentence.forms)) > MAX_TOKEN_CHARACTERS:
        source.report(sentence.line, too_many("characters in a word", MAX_TOKEN_CHARACTERS))
    else:
        return True
    return False


def _empty_corpus(path: str | Path | Source) -> CorpusError:
    name = path.name if isinstance(path, Source) else Source(path).name
    return CorpusError(f"{name}: the corpus is empty")
