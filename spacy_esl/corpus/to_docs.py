"""Sentences to Docs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, starmap
from typing import Any, get_args

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..clusters import set_clusters
from ..errors import EslError
from ..extensions import CHUNKS_KEY, FIELDS_KEY, Multiword, set_multiwords, set_name, set_speakers
from ..spans import write_spans
from .documents import document_name, find_clusters, group_documents
from .sentence import (
    UNIVERSAL_TAGS,
    Annotation,
    Chunk,
    Sentence,
    SurfaceToken,
    normalize_features,
    whitespace_after,
)
from .trees import single_rooted

_UINT64 = 1 << 64  # spaCy takes negative values wrapped around.


def check_annotation(annotation: str) -> None:
    if annotation not in get_args(Annotation):
        raise EslError(f"annotation must be all, tags or none, not {annotation!r}")


def to_doc(
    sentences: Sentence | Iterable[Sentence],
    vocab: Vocab,
    annotation: Annotation = "all",
    *,
    keep_whitespace: bool = False,
) -> Doc:
    """One Doc whose tokens are the sentences' syntactic words, with every sentence start set.

    `annotation` is "none" for that and the speakers, "tags" to add XPOS, UPOS and morphology,
    and "all" to add lemmas, trees, chunks, entities and clusters too. With `keep_whitespace`,
    `SpacesAfter` adds whitespace tokens, each attached to the word before it.
    """
    check_annotation(annotation)
    group = [sentences] if isinstance(sentences, Sentence) else list(sentences)
    if empty := [each for each in group if not each.forms or "" in each.forms]:
        raise empty[0].error("a sentence needs words, and each word a form")
    tokens, spaces, places = _tokens(group, keep_whitespace)
    doc = Doc(vocab, words=tokens, spaces=spaces)
    starts = [0, *accumulate(map(len, group))][:-1]

    def extent(start: int, end: int) -> tuple[int, int]:
        return places[start], places[end - 1] + 1

    multiwords = _spans([each.multiwords for each in group], starts)
    set_multiwords(doc, [Multiword(*extent(start, end), form) for start, end, form in multiwords])
    if not group:
        return doc
    set_speakers(doc, [(*extent(start, end), name) for start, end, name in _turns(group, starts)])
    if group[0].in_document:
        set_name(doc, document_name(group[0]) or "")
    columns = {} if annotation == "none" else _tag_columns(group, vocab)
    if annotation == "all":
        columns |= _syntax_columns(group, vocab, places)
        if any(each.chunks is not None for each in group):
            chunks = _spans([each.chunks or () for each in group], starts)
            write_spans(doc, CHUNKS_KEY, [Span(doc, *extent(a, b), tag) for a, b, tag in chunks])
        if any(each.entities is not None for each in group):
            named = _spans([each.entities or () for each in group], starts)
            unmarked = [
                Span(doc, *extent(start, start + len(each)))
                for each, start in zip(group, starts, strict=True)
                if each.entities is None
            ]
            doc.set_ents([Span(doc, *extent(a, b), tag) for a, b, tag in named], missing=unmarked)
        if group[0].fields:
            doc.user_data[FIELDS_KEY] = group[0].fields
        if any(each.mentions for each in group):
            set_clusters(doc, [list(starmap(extent, cluster)) for cluster in _clusters(group)])
    of_whitespace = {HEAD: -1, DEP: vocab.strings.add("dep")}
    if columns:
        array: Any = np.empty((len(doc), len(columns)), dtype=np.uint64)
        for i, (name, values) in enumerate(columns.items()):
            array[:, i] = of_whitespace.get(name, 0) % _UINT64
            array[places, i] = np.array(values, dtype=np.uint64)
        doc.from_array(list(columns), array)
    # Last, since writing heads makes spaCy guess the starts, wrongly for some crossing arcs.
    is_start: Any = np.full(len(doc), -1 % _UINT64, dtype=np.uint64)
    is_start[[places[start] for start in starts]] = 1
    return doc.from_array([SENT_START], is_start)


def _tokens(
    group: Sequence[Sentence], keep_whitespace: bool
) -> tuple[list[str], list[bool], list[int]]:
    """Each token's text, whether a space follows it, and each word's index among the tokens."""
    tokens: list[str] = []
    spaces: list[bool] = []
    places: list[int] = []
    for sentence in group:
        gaps = [whitespace_after(misc, keep_whitespace) if misc else " " for misc in sentence.misc]
        for start, end, form, misc, _ in sentence.multiwords:
            inner = "" if "".join(sentence.forms[start:end]) == form else " "
            gaps[start:end] = [inner] * (end - start - 1) + [
                whitespace_after(misc, keep_whitespace)
            ]
        for form, gap in zip(sentence.forms, gaps, strict=True):
            places.append(len(tokens))
            tokens.append(form)
            spaces.append(gap.startswith(" "))
            if rest := gap.removeprefix(" "):
                tokens.append(rest)
                spaces.append(False)
    return tokens, spaces, places


def _spans(
    by_sentence: Sequence[Iterable[Chunk | SurfaceToken]], starts: Sequence[int]
) -> Iterator[tuple[int, int, str]]:
    """Each span's start and end among all the words, and its label or form."""
    for spans, offset in zip(by_sentence, starts, strict=True):
        yield from ((offset + span.start, offset + span.end, span[2]) for span in spans)


def _tag_columns(group: Sequence[Sentence], vocab: Vocab) -> dict[int, list[int]]:
    for sentence in group:
        if unknown := set(sentence.upos) - UNIVERSAL_TAGS - {""}:
            raise sentence.error(f"UPOS {min(unknown)!r} is not a universal tag")
    columns = {
        TAG: [vocab.strings.add(tag) for sentence in group for tag in sentence.xpos],
        POS: [vocab.strings.add(tag) for sentence in group for tag in sentence.upos],
    }
    if any(sentence.has_morphology for sentence in group):
        # The empty analysis has an ID of its own: 0 would mean "unknown".
        feats = [each for sentence in group for each in sentence.feats]
        ids = {
            each: vocab.morphology.add(normalize_features(each)) for each in dict.fromkeys(feats)
        }
        columns[MORPH] = [ids[each] for each in feats]
    return columns


def _syntax_columns(
    group: Sequence[Sentence], vocab: Vocab, places: Sequence[int]
) -> dict[int, list[int]]:
    columns = {LEMMA: [vocab.strings.add(lemma) for each in group for lemma in each.lemmas]}
    offsets: list[int] = []
    labels: list[str] = []
    for sentence in group:
        if sentence.heads is None:
            offsets += [0] * len(sentence)
            labels += [""] * len(sentence)
            continue
        heads, deprels = single_rooted(sentence, sentence.heads, sentence.deprels, "ROOT")
        own = places[len(offsets) : len(offsets) + len(heads)]
        offsets += [own[head - 1] - own[i] if head else 0 for i, head in enumerate(heads)]
        labels += deprels
    if any(labels):
        columns[HEAD] = [offset % _UINT64 for offset in offsets]
        columns[DEP] = list(map(vocab.strings.add, labels))
    return columns


def _clusters(group: Sequence[Sentence]) -> Iterator[list[tuple[int, int]]]:
    """Those of each document in the group: their names are their own."""
    offset = 0
    for document in group_documents(group):
        for cluster in find_clusters(document):
            yield [(offset + start, offset + end) for start, end in cluster]
        offset += sum(map(len, document))


def _turns(group: Sequence[Sentence], starts: Sequence[int]) -> Iterator[tuple[int, int, str]]:
    """Each sentence's runs of words by one speaker."""
    for sentence, start in zip(group, starts, strict=True):
        for name, run in groupby(sentence.speakers):
            end = start + len(list(run))
            yield start, end, name
            start = end
