"""Put a task's results on the Docs of a batch, with one `from_array` call for each."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import DEP, HEAD, IDX, SENT_START

from ..._util.arrays import Doubles, Ints
from ...decode.trees import crossing_sentences
from ...extensions import HEAD_CONFIDENCE, TAG_CONFIDENCE, stored_keys, words_key
from ...tasks.chances import read_chances
from ...tasks.features.tree import batch_heads
from ...tasks.parsing.labeller import ROOT, UNLABELLED
from ...tasks.tagging.tagger import TAG_COLUMNS
from ...tasks.words import NO_FEATURES, YES, Column, Words
from .batch import ATTRIBUTES, Batch

WHITESPACE = {"tag": "_SP", "pos": "SPACE", "morph": NO_FEATURES, "dep": UNLABELLED}


def write_starts(batch: Batch, words: Words) -> None:
    _write(batch, {SENT_START: _start_values(batch, batch.token_of[words["start"].equals(YES)])})


def write_contractions(batch: Batch, words: Words) -> None:
    """Record each contraction's words, with no annotation."""
    _store_words(batch, words, np.arange(len(words)), np.flatnonzero(batch.part_of == 0))


def write_tags(batch: Batch, words: Words, names: Sequence[str]) -> None:
    """A contraction takes its first word's tags, until a parser finds which is highest."""
    first = np.flatnonzero(batch.part_of == 0)
    _write(
        batch,
        {ATTRIBUTES[name]: _token_ids(batch, name, words[name].take(first)) for name in names},
    )
    _store_words(batch, words, np.arange(len(words)), first)
    if TAG_CONFIDENCE in words.columns:  # So a contraction's must hold for all its words.
        chances = np.multiply.reduceat(read_chances(words[TAG_CONFIDENCE]), first)
        write_confidence(batch, TAG_CONFIDENCE, chances.round(3))


def write_trees(batch: Batch, words: Words) -> None:
    """Write heads and labels, from which spaCy derives the sentences."""
    words = words if words.heads is not None else words.with_heads(np.zeros(0, dtype=np.int32))
    assert words.heads is not None
    own = np.arange(len(words), dtype=np.int32)
    parents = np.where(words.heads > 0, batch_heads(words, words.heads), own)
    highest = _highest_words(batch, parents)
    starts = _start_values(batch, batch.token_of[words.bounds[:-1]])
    heads = _whitespace_heads(batch, starts)
    heads[batch.tokens] = batch.token_of[parents[highest]]
    offsets = heads - np.arange(len(heads))
    labels = _token_ids(batch, "dep", words["dep"].take(highest))
    labels[offsets == 0] = batch.add_label(ROOT)
    _write(batch, {HEAD: offsets, DEP: labels})

    # Crossing arcs can mislead spaCy about where a sentence starts.
    crossing = words.bounds[:-1][crossing_sentences(words.heads, words.bounds)]
    _write(batch, {SENT_START: starts}, batch.doc_of(batch.token_of[crossing]))
    retagged = highest[batch.part_of[highest] > 0]
    names = [name for name in TAG_COLUMNS if name in batch.reads]
    if len(retagged) and names:
        tags = {ATTRIBUTES[n]: _token_ids(batch, n, words[n].take(highest)) for n in names}
        changed = np.isin(np.arange(len(heads)), batch.token_of[retagged])
        tags = {name: np.where(changed, ids, batch.values[name]) for name, ids in tags.items()}
        _write(batch, tags, batch.doc_of(batch.token_of[retagged]))
    _store_words(batch, words, parents, highest)
    if HEAD_CONFIDENCE in words.columns:
        write_confidence(batch, HEAD_CONFIDENCE, read_chances(words[HEAD_CONFIDENCE])[highest])


def write_confidence(batch: Batch, extension: str, chances: Doubles) -> None:
    """Set an extension on the tokens that are not whitespace. NaN becomes None."""
    values = [None if isnan(chance) else chance for chance in chances.tolist()]
    keys = [("._.", extension, idx, None) for idx in batch.values[IDX][batch.tokens].tolist()]
    bounds = np.searchsorted(batch.tokens, batch.doc_bounds).tolist()
    for doc, (start, end) in zip(batch.docs, pairwise(bounds), strict=True):
        doc.user_data.update(zip(keys[start:end], values[start:end], strict=True))  # type: ignore[arg-type]


def _write(
    batch: Batch, columns: Mapping[int, NDArray[Any]], docs: NDArray[np.intp] | None = None
) -> None:
    attributes: list[int | str] = list(columns)
    array: Any = np.stack([values.view(np.uint64) for values in columns.values()], axis=1)
    bounds = batch.doc_bounds.tolist()
    for number in range(len(batch.docs)) if docs is None else np.unique(docs).tolist():
        if bounds[number] < bounds[number + 1]:
            batch.docs[number].from_array(attributes, array[bounds[number] : bounds[number + 1]])


def _token_ids(batch: Batch, name: str, column: Column) -> NDArray[np.uint64]:
    """spaCy's IDs for every token, from a column over those that are not whitespace."""
    add = partial(batch.add_label, is_morph=name == "morph")
    column = column.compacted()
    ids = np.full(len(batch.is_space), add(WHITESPACE[name]), dtype=np.uint64)
    ids[batch.tokens] = np.array(list(map(add, column.strings)), dtype=np.uint64)[column.ids]
    return ids


def _start_values(batch: Batch, first_tokens: Ints) -> NDArray[np.int64]:
    """Whitespace ends the sentence before it, unless it was preset to start one."""
    n = len(batch.is_space)
    marked = batch.values[SENT_START].view(np.int64) > 0
    marked[batch.doc_bounds[:-1][batch.doc_bounds[:-1] < n]] = True
    early = np.flatnonzero(marked & batch.is_space)
    following = np.append(batch.tokens, n)[np.searchsorted(batch.tokens, early)]
    starts = np.full(n + 1, -1, dtype=np.int64)
    starts[first_tokens] = 1
    starts[following[batch.doc_of(following) == batch.doc_of(early)]] = -1
    starts[:n][marked] = 1
    return starts[:n]


def _whitespace_heads(batch: Batch, starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each token's head if it were whitespace: the word before it in its sentence, else after.

    In a sentence of whitespace alone, the first token is the root.
    """
    n = len(starts)
    index = np.arange(n)
    if not batch.is_space.any():
        return index
    first = np.maximum.accumulate(np.where(starts > 0, index, 0))
    before = np.maximum.accumulate(np.where(batch.is_space, -1, index))
    after = np.minimum.accumulate(np.where(batch.is_space, n - 1, index)[::-1])[::-1]
    has_after = (first[after] == first) & ~batch.is_space[after]
    return np.where(before >= first, before, np.where(has_after, after, first))


def _highest_words(batch: Batch, parents: Ints) -> NDArray[np.intp]:
    """For each token, its word nearest the root. So the tokens form a tree as the words do."""
    if len(parents) == len(batch.tokens):
        return np.arange(len(parents))
    depths, above = (parents != np.arange(len(parents))).astype(np.int32), parents
    while depths[above].any():  # Each round doubles the reach.
        depths, above = depths + depths[above], above[above]
    order = np.lexsort((depths, batch.token_of))
    return order[batch.part_of == 0]


def _store_words(
    batch: Batch, words: Words, parents: NDArray[Any], standing_in: NDArray[np.intp]
) -> None:
    """Record each contraction's words, and any word whose head its token cannot point to."""
    for doc in batch.docs:
        for key in stored_keys(doc) if doc.user_data else ():
            del doc.user_data[key]
    if len(words) == len(batch.tokens):
        return
    split = np.isin(batch.token_of, batch.token_of[batch.part_of > 0])
    index = np.flatnonzero(split | (split[parents] & (parents != np.arange(len(words)))))
    tokens, characters = batch.token_of[index], batch.values[IDX].view(np.int64)
    morphs = words["morph"].map(lambda morph: "" if morph == NO_FEATURES else morph)
    columns = [words["form"], words["tag"], words["pos"], morphs, words["dep"]]
    records = list(
        zip(
            *(column.take(index).to_list() for column in columns),
            (characters[batch.token_of[parents[index]]] - characters[tokens]).tolist(),
            batch.part_of[parents[index]].tolist(),
            batch.lengths(tokens).tolist(),
            strict=True,
        )
    )
    firsts = np.flatnonzero(batch.part_of[index] == 0)
    docs, offsets = batch.doc_of(tokens[firsts]), characters[tokens[firsts]]
    spans = pairwise([*firsts.tolist(), len(index)])
    for doc, offset, (start, end) in zip(docs.tolist(), offsets.tolist(), spans, strict=True):
        batch.docs[doc].user_data[words_key(offset)] = records[start:end]
