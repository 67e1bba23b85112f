"""Stacking: other parsers, the guides, run first, and their trees become basic features.

See Nivre and McDonald, "Integrating Graph-Based and Transition-Based Dependency Parsers". Guide N
adds the numbers "guideN_head", each word's offset to its head, and the column "guideN_label".
A guide that measures how sure it was of each word also adds "guideN_margin".
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

from ..._util.arrays import Floats, Ints
from ...errors import EslError
from ..features.tree import head_offsets, heads_at
from ..words import Words

MARGIN = "margin"  # The numbers in which a parser may give that, in training margins.
GUIDE_SETTINGS = {"algorithm", "direction", "beam", "budget", "margin", "dropout", "epochs"}


def guide_options(entry: str | Mapping[str, Any]) -> dict[str, Any]:
    """A guide is an algorithm's name, or a mapping of that and other settings."""
    options = {"algorithm": entry} if isinstance(entry, str) else entry
    if not isinstance(options, Mapping) or not {"algorithm"} <= set(options) <= GUIDE_SETTINGS:
        raise EslError(
            f"A guide is an algorithm, or a mapping with one and any of "
            f"{', '.join(sorted(GUIDE_SETTINGS))}; not {entry!r}."
        )
    return dict(options)


@cache
def head_column(guide: int) -> str:
    return f"guide{guide}_head"


@cache
def label_column(guide: int) -> str:
    return f"guide{guide}_label"


@cache
def margin_column(guide: int) -> str:
    return f"guide{guide}_margin"


def with_guide(words: Words, guide: int, parsed: Words) -> Words:
    """The words with the tree that a guide gave them."""
    assert parsed.heads is not None
    numbers = {head_column(guide): head_offsets(parsed, parsed.heads)}
    if MARGIN in parsed.numbers:
        numbers[margin_column(guide)] = parsed.numbers[MARGIN]
    return words.with_numbers(numbers).with_columns({label_column(guide): parsed["dep"]})


def guide_margins(words: Words, n_guides: int) -> list[Floats]:
    """Each guide's margins, float32[n_words], or none unless all the guides gave them."""
    names = list(map(margin_column, range(n_guides)))
    return [words.numbers[name] for name in names] if all(map(words.has, names)) else []


def guide_trees(words: Words) -> list[Ints]:
    """The heads that each guide gave these words."""
    trees: list[Ints] = []
    while (offsets := words.numbers.get(head_column(len(trees)))) is not None:
        trees.append(heads_at(words, offsets))
    return trees
