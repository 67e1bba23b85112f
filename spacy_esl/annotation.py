"""Run a pipeline over files of raw text or of words, a batch at a time."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .corpus import (
    Sentence,
    Source,
    copy_predictions,
    from_doc,
    is_treebank,
    open_sources,
    read_corpus,
    to_doc,
)

BATCH_WORDS = 20_000
TAG_ATTRIBUTES = {"token.tag", "token.pos", "token.morph"}


@dataclass(frozen=True)
class Passage:
    """A Doc, with the corpus's sentence that it was made from if it was not raw text."""

    doc: Doc
    origin: Sentence | None = None

    def sentences(self) -> list[Sentence]:
        return copy_predictions(self.doc, self.origin) if self.origin else from_doc(self.doc)


def annotate(
    nlp: Language,
    inputs: Iterable[str | Path],
    *,
    gold_tags: bool = False,
    encoding: str | None = None,
    batch_words: int = BATCH_WORDS,
) -> Iterator[Passage]:
    """A passage for each sentence of a corpus, and each run of raw text between blank lines."""
    for path in inputs:
        for source in open_sources(path, encoding):
            if gold_tags or source.name.endswith(".spacy") or is_treebank(source):
                sentences = read_corpus(source, annotation="tags" if gold_tags else "none")
                yield from annotate_sentences(nlp, sentences, gold_tags=gold_tags)
            else:
                yield from annotate_texts(nlp, _paragraphs(source), batch_words)


def annotate_sentences(
    nlp: Language, sentences: Iterable[Sentence], *, gold_tags: bool = False
) -> Iterator[Passage]:
    """Annotate given words. Of what the sentences hold, only their tags are read, if asked."""

    def passages() -> Iterator[Passage]:
        for sentence in sentences:
            if gold_tags and not any(sentence.upos + sentence.xpos):
                raise sentence.error("gold tags were asked for, but this sentence has none")
            yield Passage(to_doc(sentence, nlp.vocab, "tags" if gold_tags else "none"), sentence)

    return _run(nlp, passages(), BATCH_WORDS, gold_tags)


def annotate_texts(
    nlp: Language, texts: Iterable[str], batch_words: int = BATCH_WORDS
) -> Iterator[Passage]:
    # Going straight to the tokenizer passes by `max_length`, which guards neural components.
    return _run(nlp, (Passage(nlp.tokenizer(text)) for text in texts), batch_words, False)


def _run(
    nlp: Language, passages: Iterable[Passage], batch_words: int, gold_tags: bool
) -> Iterator[Passage]:
    for batch in _batches(passages, batch_words):
        with _trusting_tags(nlp) if gold_tags else ExitStack():
            docs = list(nlp.pipe(passage.doc for passage in batch))
        yield from (Passage(doc, each.origin) for doc, each in zip(docs, batch, strict=True))


def _batches(passages: Iterable[Passage], n_words: int) -> Iterator[list[Passage]]:
    batch, size = [], 0
    for passage in passages:
        batch.append(passage)
        size += len(passage.doc)
        if size >= n_words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def _trusting_tags(nlp: Language) -> Iterator[None]:
    """Our taggers only fill gaps, private ones stand aside, and those of others are off."""
    with ExitStack() as stack:

        def set_for_now(owner: Any, name: str, value: object) -> None:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

        for name, component in nlp.pipeline:
            meta = nlp.get_pipe_meta(name)
            is_tagger = bool(TAG_ATTRIBUTES.intersection(meta.assigns))
            if not meta.factory.startswith("esl_"):
                stack.enter_context(nlp.select_pipes(disable=[name] * is_tagger))
            elif is_tagger:
                set_for_now(component, "overwrite", False)
            elif stage := getattr(component, "stage", None):
                set_for_now(stage, "private", [])
        yield


def _paragraphs(source: Source) -> Iterator[str]:
    lines: list[str] = []
    for _, line in source.lines():
        if line.strip():
            lines.append(line)
        elif lines:
            yield "".join(lines).rstrip()
            lines = []
    if lines:
        yield "".join(lines).rstrip()
