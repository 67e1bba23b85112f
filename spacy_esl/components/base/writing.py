"""Put a task's results on the Docs of a batch, with one `from_array` call for each."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import isnan
from typing import Any

import numpy as np

from ..._util.arrays import Doubles, Flags, Ints, Keys
from ...extensions import HEAD_CONFIDENCE, TAG_CONFIDENCE, Word, get_words, stored_keys, words_key
from ...tasks.words import NO_FEATURES, ROOT, Words
from .attributes import ATTRIBUTES, HEAD, SENT_START
from .batch import Batch
from .tokens import parents_and_crossings, sentence_bounds


def write_starts(batch: Batch, words: Words) -> None:
    firsts = _tokens_of(batch, sentence_bounds(words["start"])[:-1])
    _write(batch, {SENT_START: batch.text.start_values(batch.values, firsts)})


def write_columns(
    batch: Batch, words: Words, names: Sequence[str], confidence: str = TAG_CONFIDENCE
) -> None:
    """Set these attributes and any `confidence`, on the words of multiword tokens too.

    Such a token takes its first word's values, or its highest word's once it has been parsed.
    """
    chosen = _recorded_choices(batch) if batch.expansion else None
    write_multiwords(batch, words, names)
    _write(batch, _string_values(batch, words, names, chosen))
    if confidence in words.numbers:
        probabilities = words.numbers[confidence]
        if batch.expansion:  # A multiword token's must hold for all its words.
            probabilities = np.multiply.reduceat(probabilities, batch.expansion.bounds[:-1])
        write_confidence(batch, confidence, probabilities)


def write_multiwords(batch: Batch, words: Words, names: Sequence[str] = ()) -> None:
    """Record the words of multiword tokens, with these of their columns."""
    if batch.expansion:
        is_recorded = batch.expansion.sizes > 1
        is_recorded[batch.expansion.recorded] = True
        _record_words(batch, words, names, is_recorded[batch.expansion.sources])
    else:
        _forget_words(batch)


def write_trees(batch: Batch, words: Words) -> None:
    """Write heads and labels, from which spaCy derives the sentences."""
    heads = np.zeros(0, dtype=np.int32) if words.heads is None else words.heads
    parents, crossing = parents_and_crossings(heads, words.bounds)
    highest = batch.expansion.highest(parents) if batch.expansion else None
    starts = batch.text.start_values(batch.values, _tokens_of(batch, words.bounds[:-1]))
    token_parents = parents if highest is None else _tokens_of(batch, parents[highest])
    offsets = batch.text.head_values(token_parents, starts)
    (labels,) = _string_values(batch, words, ["dep"], highest).values()
    labels[offsets == 0] = batch.add_label(ROOT)
    if highest is None:
        _forget_words(batch)
    else:
        _record_tree(batch, words, parents, highest)
    _write(batch, {HEAD: offsets, ATTRIBUTES["dep"].id: labels})
    if crossing:  # Such arcs can mislead spaCy about where a sentence starts.
        _write(batch, {SENT_START: starts}, set(batch.doc_of(batch.token_of[crossing]).tolist()))
    if HEAD_CONFIDENCE in words.numbers:
        probabilities = words.numbers[HEAD_CONFIDENCE]
        write_confidence(
            batch, HEAD_CONFIDENCE, probabilities if highest is None else probabilities[highest]
        )


def write_confidence(batch: Batch, extension: str, probabilities: Doubles) -> None:
    """Set an extension on the tokens that are not whitespace, to three places. NaN becomes None."""
    values = [None if isnan(each) else each for each in probabilities.round(3).tolist()]
    keys: list[Any] = [
        ("._.", extension, batch.characters[token], None) for token in batch.tokens.tolist()
    ]
    bounds = pairwise(batch.text.visible_bounds.tolist())
    for doc, (start, end) in zip(batch.docs, bounds, strict=True):
        doc.user_data.update(zip(keys[start:end], values[start:end], strict=True))


def _write(batch: Batch, columns: Mapping[int, Keys], docs: Iterable[int] | None = None) -> None:
    attributes: Any = list(columns)
    array: Any = np.array(list(columns.values())).T if len(columns) > 1 else columns[attributes[0]]
    if len(batch.docs) == 1:
        batch.docs[0].from_array(attributes, array)
        return
    bounds = batch.doc_bounds.tolist()
    for number in range(len(batch.docs)) if docs is None else docs:
        if bounds[number] < bounds[number + 1]:
            batch.docs[number].from_array(attributes, array[bounds[number] : bounds[number + 1]])


def _tokens_of(batch: Batch, words: Ints) -> Ints:
    """These words' places among the tokens that are not whitespace."""
    return batch.expansion.sources[words] if batch.expansion else words


def _string_values(
    batch: Batch, words: Words, names: Iterable[str], chosen: Ints | None
) -> dict[int, Keys]:
    """Each attribute's keys for all tokens. `chosen` has the word that stands for each, if any."""
    values = {}
    for name in names:
        attribute, column = ATTRIBUTES[name], words[name]
        values[attribute.id] = batch.text.string_values(
            column if chosen is None else column.take(chosen),
            _key_maker(batch, name),
            attribute.of_whitespace,
        )
    return values


def _key_maker(batch: Batch, name: str) -> Callable[[str], int]:
    """A function that adds a value to the Docs' vocabs. Only labels outlive a memory zone."""
    if len(batch.vocabs) == 1:
        return _key_adder(batch.vocabs[0], name)
    adders = [_key_adder(vocab, name) for vocab in batch.vocabs]
    return lambda value: max([add(value) for add in adders])


def _key_adder(vocab: Any, name: str) -> Callable[[str], int]:
    if name == "morph":
        return vocab.morphology.add
    if ATTRIBUTES[name].of_whitespace is None:
        return vocab.strings.add
    return partial(vocab.strings.add, allow_transient=False)


def _recorded_choices(batch: Batch) -> Ints:
    """For each token, the word whose arc it was given, or else its first."""
    assert batch.expansion
    chosen = batch.expansion.bounds[:-1].copy()
    places = batch.expansion.recorded.tolist()
    for place, (number, words) in zip(places, batch.records.items(), strict=True):
        token = batch.token(number)
        arc = token.dep_, token.head.i - token.i
        arcs = [(word.dep, word.head_offset) for word in words]
        chosen[place] += arcs.index(arc) if arc in arcs else 0
    return chosen


def _record_tree(batch: Batch, words: Words, parents: Ints, highest: Ints) -> None:
    """Record the words of multiword tokens, and any word whose head its token cannot point to."""
    assert batch.expansion
    is_split = batch.expansion.sizes[batch.expansion.sources] > 1
    names = [name for name in ATTRIBUTES if name in words.columns]
    _record_words(batch, words, names, is_split | is_split[parents], parents)
    # A token whose highest word is not its first now takes its other values from that one.
    moved = highest[batch.expansion.parts[highest] > 0]
    for number, word in zip(batch.token_of[moved].tolist(), moved.tolist(), strict=True):
        if number in batch.records:
            token, own = batch.token(number), batch.records[number][batch.expansion.parts[word]]
            token.lemma_ = own.lemma or token.lemma_
            for name in {"tag", "pos"}.intersection(batch.reads):
                setattr(token, f"{name}_", getattr(own, name))
            if "morph" in batch.reads and token.has_morph():
                token.set_morph(own.morph or NO_FEATURES)  # type: ignore[attr-defined]


def _record_words(
    batch: Batch, words: Words, names: Sequence[str], is_kept: Flags, parents: Ints | None = None
) -> None:
    """Replace the Docs' records by those of these words. Fields that are not given stay."""
    assert batch.expansion
    index = np.flatnonzero(is_kept)
    tokens, parts = batch.token_of[index].tolist(), batch.expansion.parts[index].tolist()
    sizes = batch.expansion.sizes[batch.expansion.sources[index]].tolist()
    old = list(map(partial(_word_so_far, batch), tokens, parts, sizes))
    fields: dict[str, Any] = {
        name: [word[k] for word in old] for k, name in enumerate(Word._fields)
    }
    fields |= {name: words[name].take(index).to_list() for name in names}
    fields["text"] = batch.expansion.forms.or_else(words["form"]).take(index).to_list()
    fields["morph"] = ["" if morph == NO_FEATURES else morph for morph in fields["morph"]]
    if parents is None:
        heads = [token + word.head_offset for token, word in zip(tokens, old, strict=True)]
    else:
        heads = batch.token_of[parents[index]].tolist()
        fields["head_part"] = batch.expansion.parts[parents[index]].tolist()
    characters = batch.characters
    fields["head_offset"] = [
        characters[h] - characters[t] for h, t in zip(heads, tokens, strict=True)
    ]
    lengths = map(len, batch.text.raw_forms.take(batch.token_of[index]).to_list())
    _forget_words(batch)
    docs = batch.doc_of(batch.token_of[index]).tolist()
    records = zip(*fields.values(), lengths, strict=True)
    for doc, token, record in zip(docs, tokens, records, strict=True):
        key: Any = words_key(characters[token])
        batch.docs[doc].user_data.setdefault(key, []).append(record)


def _word_so_far(batch: Batch, token: int, part: int, n_parts: int) -> Word:
    if token in batch.records:
        return batch.records[token][part]
    if n_parts == 1:
        return get_words(batch.token(token))[0]
    return Word("", "", "", "", "", head_offset=0, head_part=part)


def _forget_words(batch: Batch) -> None:
    for doc in batch.docs:
        for key in stored_keys(doc) if doc.user_data else ():
            del doc.user_data[key]
