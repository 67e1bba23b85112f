"""Turn spaCy's Examples into what tasks train on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..._util.arrays import Values
from ...decode.trees import find_cycle
from ...errors import CorpusError
from ...extensions import get_multiwords
from ...tasks.folding import folded
from ...tasks.silver import SILVER, in_gold_conventions
from ...tasks.words import UNKNOWN_HEAD, YES, Column, Words, yes_or_no
from .attributes import ATTRIBUTES
from .batch import Batch


@dataclass(frozen=True)
class TrainingData:
    """Words as a task will meet them, and the same words with the right answers."""

    words: Words
    gold: Words
    given: Sequence[str] = ("form",)  # The gold columns that `words` were made from.

    def look_up(self, gold: Words) -> Words | None:
        """These sentences as they were prepared here, if all of them were."""
        keys = self._keys(gold)
        if not all(key in self._places for key in keys):
            return None
        return self.words.select(np.array([i for key in keys for i in range(*self._places[key])]))

    def units(self, gold: Words) -> list[tuple[int, int]]:
        """The runs of sentences that are looked up as one."""
        return list(pairwise(range(gold.n_sentences + 1)))

    @cached_property
    def _places(self) -> dict[bytes, tuple[int, int]]:
        return dict(zip(self._keys(self.gold), self.units(self.gold), strict=True))

    def _keys(self, gold: Words) -> list[bytes]:
        values = np.stack([_word_values(gold, name) for name in self.given], axis=1)
        return [
            values[gold.bounds[first] : gold.bounds[last]].tobytes()
            + gold.lengths[first:last].tobytes()
            for first, last in self.units(gold)
        ]


def _word_values(gold: Words, name: str) -> Values:
    """uint32[n_words]: the named attribute, or a checksum of the spans that start at each word."""
    values = gold.attribute(name)
    if spans := gold.spans.get(name):
        values = values.copy()
        keys = (2 * spans.values + 1) * (4096 * (spans.ends - spans.starts) + 1)
        np.add.at(values, spans.starts, keys.astype(np.uint32))
    return values


class SilverExample(Example):
    """An Example whose reference a model has labelled."""


def by_kind(examples: Iterable[Example]) -> tuple[list[Example], list[Example]]:
    """The gold Examples, and the silver ones."""
    kinds: tuple[list[Example], list[Example]] = [], []
    for example in examples:
        kinds[isinstance(example, SilverExample)].append(example)
    return kinds


class References:
    """The gold Docs of some Examples. Their tokens are the words that tasks train on."""

    def __init__(self, examples: Iterable[Example], features: Sequence[str] = ()) -> None:
        self.examples = [example for example in examples if len(example.reference)]
        if not self.examples:
            raise CorpusError("There is nothing to train on: pass Examples whose Docs have words.")
        self.features = features
        self.batch = Batch([eg.reference for eg in self.examples], ATTRIBUTES, features)
        self.written = self.batch.segment()
        self.gold = folded(self.written)
        if not len(self.gold):
            raise CorpusError("There is nothing to train on: the Docs hold only whitespace.")
        silver = np.array([isinstance(example, SilverExample) for example in self.examples])
        if silver.any():
            numbers = {SILVER: silver[self.batch.doc_of(self.batch.token_of)]}
            self.gold = in_gold_conventions(self.gold.with_numbers(numbers))

    def with_features(self, features: Sequence[str]) -> "References":
        return self if features == self.features else References(self.examples, features)

    def bare(self) -> Words:
        """The words with no annotation, but with the user's features."""
        words = self.gold.without([*ATTRIBUTES, "start"])
        if not self.features:
            return words
        given = self.predicted()
        return words.with_columns({f: given[f].or_else(words[f]) for f in self.features})

    def predicted(self, docs: Sequence[Doc] | None = None) -> Words:
        """The words with what is on the predicted Docs, or on annotated copies of them."""
        names = [*(name for name in ATTRIBUTES if name != "dep"), *self.features]
        batch = Batch(docs or [eg.predicted for eg in self.examples], names, self.features)
        sources = [_sources(eg) for eg in self.examples]
        shifted = [
            np.where(s < 0, -1, s + at) for s, at in zip(sources, batch.doc_bounds, strict=False)
        ]
        tokens = np.concatenate(shifted)[self.batch.token_of]
        found = (tokens >= 0) & ~batch.is_space[tokens]
        places = np.searchsorted(batch.tokens, np.where(found, tokens, 0))
        columns = {name: batch.texts[name].take(places).where(found) for name in names}
        return self.gold.without([*ATTRIBUTES, "start"]).with_columns(columns)

    def surface(self, is_one_token: Callable[[str], bool]) -> Words:
        """The tokens that raw text would have, with each contraction's words in "words"."""
        gold = self.written
        forms = gold["form"].to_list()
        splits = [""] * len(gold)
        is_first = np.ones(len(gold) + 1, dtype=bool)
        for start, end, text in self._multiwords():
            if end - start > 1 and is_one_token(text):
                forms[start], splits[start] = text, "\t".join(forms[start:end])
                is_first[start + 1 : end] = False
        is_first[gold.bounds] = True
        firsts = np.flatnonzero(is_first)
        columns = {name: gold[name].take(firsts[:-1]) for name in (*self.features, "break")}
        columns["form"] = Column.of(forms).take(firsts[:-1])
        columns["words"] = Column.of(splits).take(firsts[:-1])
        columns["space"] = self._spaces().take(firsts[1:] - 1)
        numbers = {
            name: each[firsts[:-1]] for name, each in self.gold.numbers.items() if name == SILVER
        }
        return Words(np.searchsorted(firsts, gold.bounds).astype(np.int32), columns, None, numbers)

    def check_trees(self, required: bool = False) -> None:
        heads = self.gold.heads
        assert heads is not None
        if required and np.all(heads == UNKNOWN_HEAD):
            raise CorpusError("The corpus has no trees to learn: its HEAD column is empty.")
        for start, end in pairwise(self.gold.bounds.tolist()):
            own = heads[start:end]
            if cycle := find_cycle(np.where(own == UNKNOWN_HEAD, 0, own)):
                forms = self.gold["form"].take(slice(start, end)).to_list()
                raise CorpusError(
                    f"The heads of {' '.join(forms[:12])!r} form a cycle: "
                    f"{' -> '.join(forms[word - 1] for word in cycle)}."
                )

    def _spaces(self) -> Column:
        """Whether whitespace follows each word, when the Docs are joined as the corpus joins them.

        Docs that were stripped say nothing of that, and then the language's habit decides.
        """
        is_spaced = self.gold["space"].equals(YES)
        last_tokens = [example.reference[-1] for example in self.examples]
        ends_in_space = np.array([bool(each.whitespace_) or each.is_space for each in last_tokens])
        if ends_in_space.mean() > 0.5 or is_spaced.mean() < 0.5:
            lasts = self.batch.first_words(self.batch.doc_bounds[1:]) - 1
            is_spaced[lasts[~ends_in_space]] = False
        return yes_or_no(is_spaced)

    def _multiwords(self) -> Iterable[tuple[int, int, str]]:
        """Each contraction's run of words, whether the Doc holds the words or the token."""
        batch = self.batch
        for doc, offset, _ in batch.doc_slices():
            for start, end, text in get_multiwords(doc) or ():
                first, last = batch.first_words(np.array([start, end], "i") + offset).tolist()
                yield first, last, text
        if expansion := batch.expansion:
            tokens = np.flatnonzero(expansion.sizes > 1)
            starts, ends = expansion.bounds[tokens].tolist(), expansion.bounds[tokens + 1].tolist()
            yield from zip(starts, ends, batch.texts["form"].take(tokens).to_list(), strict=True)


def _sources(example: Example) -> np.ndarray:
    """For each gold token, a predicted token that overlaps it, or -1."""
    if _same_tokens(example.predicted, example.reference):
        return np.arange(len(example.reference))
    alignment = example.alignment.y2x
    starts = np.cumsum(alignment.lengths) - alignment.lengths
    return np.where(alignment.lengths > 0, np.append(alignment.data, [-1])[starts], -1)


def _same_tokens(first: Doc, second: Doc) -> bool:
    return np.array_equal(first.to_array("ORTH"), second.to_array("ORTH"))
