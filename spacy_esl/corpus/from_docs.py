"""Docs to Sentences."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, LEMMA, MORPH, ORTH, POS, SENT_START, SPACY, TAG
from spacy.tokens import Doc, Span

from ..clusters import cluster_spans
from ..errors import CorpusError
from ..extensions import (
    CHUNKS_KEY,
    FIELDS_KEY,
    get_multiwords,
    get_name,
    get_speakers,
    is_from_text,
    stored_words,
    words_key,
)
from ..spans import read_spans
from .documents import by_sentence, number_mentions, open_document, place_mentions, without_entities
from .sentence import (
    NO_SPACE,
    SPACES_AFTER,
    Chunk,
    Sentence,
    SurfaceToken,
    escape_spaces,
    normalize_features,
)
from .trees import single_rooted

_ROOT = -1


class _Row(NamedTuple):
    """A word or a whitespace token. Its head is an index into the Doc's rows."""

    form: str
    lemma: str
    xpos: str
    upos: str
    feats: str
    deprel: str
    head: int


def from_doc(doc: Doc, *, resolved: bool = False, keep_whitespace: bool = False) -> list[Sentence]:
    """A Doc's sentences as a treebank would have them.

    Contractions become multiword tokens over their words, whitespace tokens go, and each
    parsed sentence has one root, labelled `root`. A Doc that has clusters, or was `resolved` and
    could have had some, is a document. With `keep_whitespace`, whitespace tokens become
    `SpacesAfter`.
    """
    if not len(doc):
        return []
    rows, first_row, multiwords = _read_rows(doc)
    is_word = [bool(row.form) for row in rows]
    words_before = [0, *accumulate(is_word)]
    first_word = [words_before[row] for row in first_row]
    words = [row for row in rows if row.form]
    if not words:
        return []
    heads = [_head_word(row, rows, words_before) for row in words]
    misc = [""] * len(words)
    for i in _unspaced_tokens(doc, first_word):
        misc[first_word[i + 1] - 1] = NO_SPACE
    if keep_whitespace:
        for space in doc:
            if space.text.isspace() and (i := first_word[space.i] - 1) >= 0:
                gap = misc[i] or SPACES_AFTER + escape_spaces(doc[space.i - 1].whitespace_)
                misc[i] = gap + escape_spaces(space.text_with_ws)

    by_start = {}
    for start, end, form in multiwords:
        start, end = first_word[start], first_word[end]
        if end - start > 1:
            by_start[start] = SurfaceToken(start, end, _clean(form), misc[end - 1])
            misc[start:end] = [""] * (end - start)
    tokens = by_start.values()

    marked = np.flatnonzero(doc.to_array(SENT_START) == 1)
    bounds = list(
        pairwise([*_unbroken({first_word[i] for i in marked}, heads, tokens), len(words)])
    )
    sentences = [_make_sentence(words[start:end], heads[start:end], start) for start, end in bounds]
    has_morphology, own_tokens = doc.has_annotation("MORPH"), by_sentence(sentences, tokens)
    for sentence, (start, end), own in zip(sentences, bounds, own_tokens, strict=True):
        sentence.misc, sentence.multiwords = misc[start:end], own
        sentence.has_morphology |= has_morphology
        sentence.from_text = is_from_text(doc)
    _copy_spans(doc, sentences, first_word)
    _copy_speakers(doc, sentences, first_word)
    if resolved or get_name(doc) is not None or cluster_spans(doc):
        open_document(sentences[0], get_name(doc) or "")
        _copy_clusters(doc, sentences, first_word)
    return sentences


def copy_predictions(
    doc: Doc, sentences: Sentence | Iterable[Sentence], *, resolved: bool = False
) -> list[Sentence]:
    """The sentences that `doc` was made from, with its annotation in place of theirs.

    Words, multiword tokens, comments and MISC stay. DEPS and empty nodes go: they are gold
    annotation, and an empty node outside the enhanced graph is invalid. If the Doc has clusters,
    or was `resolved` and could have had some, the file's own `Entity=` marks go too.
    """
    group = [sentences] if isinstance(sentences, Sentence) else list(sentences)
    resolved = resolved or bool(cluster_spans(doc))
    if resolved:
        group = list(map(without_entities, group))
    if [form for sentence in group for form in sentence.forms] != [token.text for token in doc]:
        cause = "the Doc does not have the words of these sentences"
        raise group[0].error(cause) if group else CorpusError(cause)
    rows = _token_rows(doc) if group else []
    has_morphology = doc.has_annotation("MORPH")
    results = []
    start = 0
    for original in group:
        end = start + len(original)
        words = rows[start:end]
        predicted = _make_sentence(words, [word.head for word in words], start)
        results.append(
            replace(
                predicted,
                forms=list(original.forms),
                misc=list(original.misc),
                multiwords=[token._replace(feats="") for token in original.multiwords],
                comments=list(original.comments),
                speakers=list(original.speakers),
                has_morphology=has_morphology,
                format=original.format,
                file=original.file,
                line=original.line,
                fields=original.fields,
            )
        )
        start = end
    _copy_spans(doc, results, range(len(doc) + 1))
    if resolved and results:
        open_document(results[0])
        _copy_clusters(doc, results, range(len(doc) + 1))
    return results


def get_fields(doc: Doc) -> dict[str, Any]:
    """The other fields of the JSON record that a Doc was made from."""
    fields = doc.user_data.get(FIELDS_KEY)
    return fields if isinstance(fields, dict) else {}


def _copy_spans(doc: Doc, sentences: Sequence[Sentence], first_word: Sequence[int]) -> None:
    """Give the sentences the Doc's chunks and entities, each cut where its sentence ends."""

    def placed(spans: Iterable[Span]) -> Iterator[tuple[Sentence, list[Chunk]]]:
        runs = (Chunk(first_word[span.start], first_word[span.end], span.label_) for span in spans)
        groups = by_sentence(sentences, (run for run in runs if run.start < run.end))
        for sentence, own in zip(sentences, groups, strict=True):
            yield sentence, [Chunk(a, min(b, len(sentence)), label) for a, b, label in own]

    if CHUNKS_KEY in doc.spans:
        for sentence, chunks in placed(read_spans(doc, CHUNKS_KEY)):
            sentence.chunks = chunks
    if len(doc) and doc.has_annotation("ENT_IOB"):
        for sentence, entities in placed(doc.ents):
            sentence.entities = entities


def _copy_clusters(doc: Doc, sentences: Sequence[Sentence], first_word: Sequence[int]) -> None:
    clusters = (
        [(first_word[span.start], first_word[span.end]) for span in cluster]
        for cluster in cluster_spans(doc)
    )
    place_mentions(sentences, (each for each in number_mentions(clusters) if each.start < each.end))


def _copy_speakers(doc: Doc, sentences: Sequence[Sentence], first_word: Sequence[int]) -> None:
    if turns := get_speakers(doc):
        names = [""] * first_word[-1]
        for span in turns:
            start, end = first_word[span.start], first_word[span.end]
            names[start:end] = [span.label_] * (end - start)
        for sentence, end in zip(sentences, accumulate(map(len, sentences)), strict=True):
            own = names[end - len(sentence) : end]
            sentence.speakers = own if any(own) else []


def _token_rows(doc: Doc) -> list[_Row]:
    labels = doc.to_array([ORTH, LEMMA, TAG, POS, MORPH, DEP]).T.tolist()
    strings = {key: _clean(doc.vocab.strings[key]) for key in set().union(*labels)}
    forms, *columns = ([strings[key] for key in column] for column in labels)
    offsets = doc.to_array(HEAD).view(np.int64).tolist()
    heads = [i + offset if offset else _ROOT for i, offset in enumerate(offsets)]
    return list(map(_Row, forms, *columns, heads))


def _read_rows(doc: Doc) -> tuple[list[_Row], list[int], list[tuple[int, int, str]]]:
    """The rows, each token's first row (and their count), and the multiwords' token ranges."""
    tokens = _token_rows(doc)
    multiwords: list[tuple[int, int, str]] = list(get_multiwords(doc) or ())
    contractions = {
        i: words
        for i, offset in enumerate(doc.to_array(IDX).tolist())
        if words_key(offset) in doc.user_data and (words := stored_words(doc[i]))
    }
    sizes = [len(contractions[i]) if i in contractions else 1 for i in range(len(tokens))]
    first_row = [0, *accumulate(sizes)]
    if not contractions:
        return tokens, first_row, multiwords

    def anchor(i: int) -> int:
        """The row of the word that stands for a token: the one attached where the token is."""
        offset = 0 if tokens[i].head == _ROOT else tokens[i].head - i
        for part, word in enumerate(contractions.get(i, ())):
            if word.head_offset == offset and (offset or word.head_part == part):
                return first_row[i] + part
        return first_row[i]

    rows: list[_Row] = []
    for i, token in enumerate(tokens):
        if i not in contractions:
            rows.append(token if token.head == _ROOT else token._replace(head=anchor(token.head)))
            continue
        if len(contractions[i]) > 1:
            multiwords.append((i, i + 1, token.form))
        for word in contractions[i]:
            head = first_row[i + word.head_offset] + word.head_part
            form = _clean(word.text) if sizes[i] > 1 else token.form
            lemma = word.lemma if sizes[i] > 1 else token.lemma or word.lemma
            labels = word.tag, word.pos, word.morph, word.dep
            rows.append(_Row(form, lemma, *labels, _ROOT if head == len(rows) else head))
    return rows, first_row, multiwords


def _clean(form: str) -> str:
    """A form as CoNLL-U allows it: composed, with single plain spaces and only inside."""
    return unicodedata.normalize("NFC", " ".join(form.split()))


def _head_word(row: _Row, rows: Sequence[_Row], words_before: Sequence[int]) -> int:
    """The nearest ancestor that is not whitespace, as an index among the words."""
    head = row.head
    for _ in rows:  # Bounded, in case whitespace tokens form a cycle.
        if head == _ROOT:
            break
        if rows[head].form:
            return words_before[head]
        head = rows[head].head
    return _ROOT


def _unspaced_tokens(doc: Doc, first_word: Sequence[int]) -> Iterator[int]:
    """The tokens that hold words and have no whitespace after them."""
    is_word = [start < end for start, end in pairwise(first_word)]
    # Raw text that ends says nothing of spacing, but a treebank's last word does.
    is_word.append(get_multiwords(doc) is not None)
    for i in np.flatnonzero(doc.to_array(SPACY) == 0).tolist():
        if is_word[i] and is_word[i + 1]:
            yield i


def _unbroken(starts: set[int], heads: list[int], tokens: Iterable[SurfaceToken]) -> list[int]:
    """The sentence starts, each moved left until it cuts no arc and no multiword token.

    spaCy derives starts from heads on loading a Doc, and crossing arcs can make them late.
    """
    reach = list(range(len(heads)))
    for i, head in enumerate(heads):
        if head != _ROOT:
            left, right = (i, head) if i < head else (head, i)
            reach[left] = max(reach[left], right)
    for token in tokens:
        reach[token.start] = max(reach[token.start], token.end - 1)
    gaps = [0, *(i for i, furthest in enumerate(accumulate(reach, max), 1) if furthest < i)]
    return sorted({0, *(gaps[bisect_right(gaps, i) - 1] for i in starts if i < len(heads))})


def _make_sentence(words: Sequence[_Row], heads: Sequence[int], start: int) -> Sentence:
    forms, lemmas, xpos, upos, feats, deprels, _ = map(list, zip(*words, strict=True))
    sentence = Sentence(
        forms,
        lemmas=list(map(_clean, lemmas)) if any(lemmas) else [],
        upos=["X" if tag == "SPACE" else tag for tag in upos],
        xpos=xpos,
        feats=list(map(normalize_features, feats)),
    )
    if any(deprels):
        # An arc that leaves the sentence cannot be written, so its word joins the root.
        local = [head - start + 1 if 0 <= head - start < len(words) else 0 for head in heads]
        sentence.heads, sentence.deprels = single_rooted(sentence, local, deprels, "root")
    return sentence
