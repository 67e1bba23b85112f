"""Vote over the parses in files, or in any runs of Sentences."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from ..corpus import Sentence
from ..decode.voting import check_method
from ..errors import CorpusError
from ..tasks.ensemble.ballots import Ballots, check_weights
from ..tasks.ensemble.schemes import find_clash
from ..tasks.words import Column, Words, bounds_of

SENTENCES_PER_BATCH = 2000

Parses = tuple[Sentence, ...]  # One sentence, as each parser has it.


class Voted(NamedTuple):
    sentence: Sentence
    broken: bool  # The majority's heads were not a tree.


def vote(
    parses: Mapping[str, Iterable[Sentence]],
    method: str = "chu-liu-edmonds",
    weights: Sequence[float] | None = None,
    *,
    repair: bool = True,
) -> Iterator[Voted]:
    """The first parser's sentences, with voted heads and labels. Ties go to the earlier parser.

    Without `repair`, the "majority" method keeps a result that is not a tree.
    """
    check_method(method)
    if weights is not None:
        check_weights(weights, len(parses))
    rows, is_first = _side_by_side(parses), True
    while batch := list(islice(rows, SENTENCES_PER_BATCH)):
        trees = list(map(_as_words, zip(*batch, strict=True)))
        labels = {name: tree["dep"].strings for name, tree in zip(parses, trees, strict=True)}
        if is_first and (clash := find_clash(labels)):
            warnings.warn(f"{clash}. Their trees may not be comparable.", stacklevel=2)
        is_first = False
        result = Ballots.of(trees).count(method, weights, repair)
        heads, deprels = result.heads.tolist(), result.labels.to_list()
        spans = pairwise(trees[0].bounds.tolist())
        for row, (start, end), broken in zip(batch, spans, result.broken.tolist(), strict=True):
            yield Voted(_with_tree(row, heads[start:end], deprels[start:end]), broken)


def _side_by_side(parses: Mapping[str, Iterable[Sentence]]) -> Iterator[Parses]:
    for number, row in enumerate(zip_longest(*parses.values()), 1):
        first = next(sentence for sentence in row if sentence is not None)
        for name, sentence in zip(parses, row, strict=True):
            if sentence is None:
                raise CorpusError(f"{name} ends before sentence {number} ({first.location}).")
            if sentence.forms != first.forms:
                raise CorpusError(_describe_difference(number, first, sentence))
            if sentence.heads is None:
                raise sentence.error(f"sentence {number} has no heads to vote with")
        yield row


def _describe_difference(number: int, first: Sentence, other: Sentence) -> str:
    pairs = enumerate(zip_longest(first.forms, other.forms), 1)
    word, forms = next((word, forms) for word, forms in pairs if forms[0] != forms[1])
    ours, theirs = ("missing" if form is None else repr(form) for form in forms)
    ids = [line.lstrip("# ") for line in first.comments if line.lstrip("# ").startswith("sent_id")]
    return (
        f"The tokens differ in sentence {number}{f' ({ids[0]})' if ids else ''}: "
        f"word {word} is {ours} in {first.location}, but {theirs} in {other.location}."
    )


def _as_words(sentences: Sequence[Sentence]) -> Words:
    heads = np.array([head for each in sentences for head in each.heads or ()], dtype=np.int32)
    labels = Column.of(label for each in sentences for label in each.deprels)
    return Words(bounds_of(list(map(len, sentences))), {"dep": labels}, heads)


def _with_tree(row: Parses, heads: list[int], deprels: list[str]) -> Sentence:
    """The first parse with this tree, less the old tree's enhanced and projective heads."""
    if not all(deprels) and any(any(sentence.deprels) for sentence in row):
        defaults = ("dep" if head else "root" for head in heads)
        deprels = [label or default for label, default in zip(deprels, defaults, strict=True)]
    columns = [(coarse, "", "") for coarse, _, _ in row[0].conllx_columns]
    return replace(
        row[0], heads=heads, deprels=deprels, deps=[], empty_nodes=[], conllx_columns=columns
    )
