"""Sentences to Docs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby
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
    NO_SPACE,
    UNIVERSAL_TAGS,
    Annotation,
    Sentence,
    has_space_after,
    normalize_features,
    spaces_after,
)
from .trees import find_fault, single_rooted

_WORD_COLUMNS = ("lemmas", "upos", "xpos", "feats", "deprels", "deps")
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
    and "all" to add lemmas, trees, chunks and clusters too. With `keep_whitespace`, `SpacesAfter`
    adds whitespace tokens, each attached to the word before it.
    """
    check_annotation(annotation)
    group = [sentences] if isinstance(sentences, Sentence) else list(sentences)
    if keep_whitespace:
        group = _with_whitespace(group)
    words: list[str] = []
    spaces: list[bool] = []
    starts: list[int] = []
    multiwords: list[Multiword] = []
    for sentence in group:
        if not sentence.forms or "" in sentence.forms:
            raise sentence.error("a sentence needs words, and each word a form")
        start = len(words)
        starts.append(start)
        words += sentence.forms
        spaces += _spaces(sentence)
        multiwords += [
            Multiword(start + token.start, start + token.end, token.form)
            for token in sentence.multiwords
        ]
    doc = Doc(vocab, words=words, spaces=spaces)
    set_multiwords(doc, multiwords)
    if not words:
        return doc

    set_speakers(doc, _turns(group, starts))
    if group[0].in_document:
        set_name(doc, document_name(group[0]) or "")
    columns = {} if annotation == "none" else _tag_columns(group, vocab)
    if annotation == "all":
        columns |= _syntax_columns(group, vocab)
        _set_chunks(doc, group, starts)
        if group[0].fields:
            doc.user_data[FIELDS_KEY] = group[0].fields
        if any(sentence.mentions for sentence in group):
            set_clusters(doc, _clusters(group))
    if columns:
        _write(doc, columns)
    # Last, since writing heads makes spaCy guess the starts, wrongly for some crossing arcs.
    is_start = [-1 % _UINT64] * len(words)
    for start in starts:
        is_start[start] = 1
    _write(doc, {SENT_START: is_start})
    return doc


def _with_whitespace(group: Sequence[Sentence]) -> list[Sentence]:
    """Copies of the sentences in which whitespace other than one space is a word of its own."""
    order: list[list[tuple[int, str]]] = []  # Each word's index, with the whitespace that it adds.
    for sentence in group:
        order.append([])
        for token in sentence.tokens():
            order[-1] += [(i, "") for i in range(token.start, token.end)]
            if gap := spaces_after(token.misc).removeprefix(" "):
                order[-1].append((token.end - 1, gap))
    if sum(map(len, order)) == sum(map(len, group)):
        return list(group)
    # The new position of each of the group's words, since mentions run on across sentences.
    places = [i for i, (_, gap) in enumerate(chain.from_iterable(order)) if not gap]
    starts = accumulate(map(len, group), initial=0)
    return [
        _respaced(sentence, own, places, start)
        for sentence, own, start in zip(group, order, starts, strict=False)
    ]


def _respaced(
    sentence: Sentence, order: Sequence[tuple[int, str]], places: Sequence[int], offset: int
) -> Sentence:
    def place(word: int) -> int:
        return places[min(offset + word, len(places) - 1)] - places[offset]

    def moved(spans: list[Any] | None) -> Any:
        return spans and [s._replace(start=place(s.start), end=place(s.end - 1) + 1) for s in spans]

    def spread(column: Sequence[Any], filler: Any = "") -> list[Any]:
        return [filler if gap else column[i] for i, gap in order] if column else []

    def spacing(misc: str) -> str:
        return NO_SPACE if spaces_after(misc)[:1] not in ("", " ") else misc

    heads = sentence.heads and [head and place(head - 1) + 1 for head in sentence.heads]
    return replace(
        sentence,
        **{name: spread(getattr(sentence, name)) for name in _WORD_COLUMNS},
        forms=[gap or sentence.forms[i] for i, gap in order],
        heads=heads and [place(i) + 1 if gap else heads[i] for i, gap in order],
        misc=spread(list(map(spacing, sentence.misc)), NO_SPACE),
        speakers=sentence.speakers and [sentence.speakers[i] for i, _ in order],
        multiwords=moved([each._replace(misc=spacing(each.misc)) for each in sentence.multiwords]),
        chunks=moved(sentence.chunks),
        mentions=moved(sentence.mentions),
    )


def _write(doc: Doc, columns: dict[int, list[int]]) -> None:
    array: Any = np.array(list(columns.values()), dtype=np.uint64)
    doc.from_array(list(columns), array.T)


def _spaces(sentence: Sentence) -> list[bool]:
    spaces = list(map(has_space_after, sentence.misc))
    for token in sentence.multiwords:
        is_fused = "".join(sentence.forms[token.start : token.end]) != token.form
        spaces[token.start : token.end - 1] = [is_fused] * (token.end - token.start - 1)
        spaces[token.end - 1] = token.space_after
    return spaces


def _tag_columns(group: Sequence[Sentence], vocab: Vocab) -> dict[int, list[int]]:
    for sentence in group:
        if unknown := set(sentence.upos) - UNIVERSAL_TAGS - {""}:
            raise sentence.error(f"UPOS {min(unknown)!r} is not a universal tag")
    columns = {
        TAG: _string_ids([tag for sentence in group for tag in sentence.xpos], vocab),
        POS: _string_ids([tag for sentence in group for tag in sentence.upos], vocab),
    }
    if any(sentence.has_morphology for sentence in group):
        # The empty analysis has an ID of its own: 0 would mean "unknown".
        columns[MORPH] = _ids(
            [feats for sentence in group for feats in sentence.feats],
            lambda feats: vocab.morphology.add(normalize_features(feats)),
        )
    return columns


def _syntax_columns(group: Sequence[Sentence], vocab: Vocab) -> dict[int, list[int]]:
    columns = {LEMMA: _string_ids([lemma for s in group for lemma in s.lemmas], vocab)}
    offsets: list[int] = []
    labels: list[str] = []
    for sentence in group:
        if sentence.heads is None:
            offsets += [0] * len(sentence)
            labels += [""] * len(sentence)
            continue
        # spaCy can hang on a cycle, and a Sentence need not have come from a reader.
        if fault := find_fault(sentence.heads):
            raise sentence.error(fault[1])
        heads, deprels = single_rooted(sentence.heads, sentence.deprels, "ROOT")
        offsets += [head and head - i for i, head in enumerate(heads, 1)]
        labels += deprels
    if any(labels):
        columns[HEAD] = [offset % _UINT64 for offset in offsets]
        columns[DEP] = _string_ids(labels, vocab)
    return columns


def _set_chunks(doc: Doc, group: Sequence[Sentence], starts: Sequence[int]) -> None:
    if any(sentence.chunks is not None for sentence in group):
        spans = [
            Span(doc, offset + start, offset + end, label)
            for sentence, offset in zip(group, starts, strict=True)
            for start, end, label in sentence.chunks or ()
        ]
        write_spans(doc, CHUNKS_KEY, spans)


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


def _string_ids(values: list[str], vocab: Vocab) -> list[int]:
    return _ids(values, vocab.strings.add)


def _ids(values: list[str], add: Callable[[str], int]) -> list[int]:
    known = {value: add(value) for value in dict.fromkeys(values)}
    return [known[value] for value in values]
