"""Silver data: sentences that a model has labelled, which the gold ones overrule.

A corpus that has any carries the numbers "silver", bool[n_words].
"""

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Flags
from .features.tags import TAG_COLUMNS
from .words import UNKNOWN_HEAD, Column, Words

SILVER = "silver"
# A form's silver tag or lemma is refused if the gold has the form so often, and never with that
# value, and if this would have so small a chance were the silver's proportions right.
FEWEST_IN_GOLD, CHANCE = 3, 0.01
MOST_CONFLICTS = 0.2  # With a greater share, a silver column is of another scheme.
TITLES = {"pos": "UPOS tags", "tag": "XPOS tags", "morph": "features", "lemma": "lemmas"}


def is_silver(words: Words) -> Flags:
    """Which words a model has labelled, bool[n_words]."""
    return words.numbers[SILVER] if SILVER in words.numbers else np.zeros(len(words), dtype=bool)


def gold_sentences(words: Words) -> Flags:
    """Which sentences are gold, bool[n_sentences]."""
    return ~is_silver(words)[words.bounds[:-1]]


def gold_teaches(words: Words, names: Iterable[str]) -> bool:
    """Whether the gold sentences have any of this annotation."""
    return any(map(words.select(gold_sentences(words)).has, names))


def in_gold_conventions(words: Words) -> Words:
    """The words, less the silver annotation that their gold annotation contradicts."""
    silver = is_silver(words)
    if silver.all() or not silver.any():
        return words
    return _agreeing_trees(_agreeing_columns(words, silver), silver)


def foreign_labels(column: Column, silver: Flags, kind: Callable[[str], str] = str) -> Flags:
    """The silver words with a `kind` of label that the gold never has, though it has others."""
    kinds = column.map(kind)
    known = kinds.take(~silver).counts()
    if not known:
        return np.zeros(len(column), dtype=bool)
    return kinds.known() & (kinds.lookup(dict.fromkeys(known, 0)) < 0)


def _agreeing_columns(words: Words, silver: Flags) -> Words:
    """A word's finer tags go with its coarsest, since a tagger reads that to learn them."""
    in_gold = [name for name in TITLES if words[name].take(~silver).any_known()]
    dropped = {name: _conflicts(words, name, silver) for name in in_gold}
    if tags := [name for name in ("pos", "tag", "morph") if name in in_gold]:
        coarse = dropped[tags[0]] | (silver & ~words[tags[0]].known())
        if "tag" in tags and not dropped["tag"][silver].all():  # It is learned jointly with UPOS.
            coarse |= dropped["tag"]
        dropped |= {name: dropped.get(name, silver) | coarse for name in TAG_COLUMNS}
    return words.with_columns({name: words[name].where(~flags) for name, flags in dropped.items()})


def _conflicts(words: Words, name: str, silver: Flags) -> Flags:
    """The silver words with a value that the gold would surely show, if it allowed it."""
    column, forms = words[name], words["form"].ids.astype(np.int64)
    _, pairs = np.unique(forms << 32 | column.hashes(), return_inverse=True)
    in_gold, in_silver = column.known() & ~silver, column.known() & silver

    def count(ids: NDArray[Any], among: Flags) -> NDArray[Any]:
        return np.bincount(ids, among)[ids]

    n_gold = count(forms, in_gold)
    share = count(pairs, in_silver) / count(forms, in_silver).clip(min=1)
    is_missed = (count(pairs, in_gold) == 0) & ((1 - share) ** n_gold < CHANCE)
    conflicts = in_silver & is_missed & (n_gold >= FEWEST_IN_GOLD)
    if name != "lemma":
        conflicts |= foreign_labels(column, silver)
    return silver if _is_other_scheme(conflicts, silver, TITLES[name]) else conflicts


def _agreeing_trees(words: Words, silver: Flags) -> Words:
    """A tree with a relation that the gold lacks goes whole, as its heads may differ too."""
    if words.heads is None:
        return words
    foreign = foreign_labels(words["dep"], silver)
    dropped = np.repeat(np.logical_or.reduceat(foreign, words.bounds[:-1]), words.lengths)
    if _is_other_scheme(foreign, silver, "trees"):
        dropped = silver
    heads = np.where(dropped, np.int32(UNKNOWN_HEAD), words.heads)
    return words.with_heads(heads).with_columns({"dep": words["dep"].where(~dropped)})


def _is_other_scheme(conflicts: Flags, silver: Flags, title: str) -> bool:
    share = conflicts.sum() / silver.sum()
    if share > MOST_CONFLICTS:
        warnings.warn(
            f"The silver data's {title} are not used: on {share:.0%} of its words "
            "they break the gold's conventions.",
            stacklevel=1,
        )
    return bool(share > MOST_CONFLICTS)
