"""Stacking: other parsers, the guides, run first, and their trees become basic features.

See Nivre and McDonald, "Integrating Graph-Based and Transition-Based Dependency Parsers". Guide N
adds the numbers "guideN_head", each word's offset to its head, and the column "guideN_label".
"""

from collections.abc import Mapping
from typing import Any

from ..._util.arrays import Ints
from ...errors import EslError
from ..features.tree import head_offsets, heads_at
from ..words import Words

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


def head_column(guide: int) -> str:
    return f"guide{guide}_head"


def label_column(guide: int) -> str:
    return f"guide{guide}_label"


def with_guide(words: Words, guide: int, parsed: Words) -> Words:
    """The words with the tree that a guide gave them."""
    assert parsed.heads is not None
    offsets = head_offsets(parsed, parsed.heads)
    words = words.with_numbers({head_column(guide): offsets})
    return words.with_columns({label_column(guide): parsed["dep"]})


def guide_trees(words: Words) -> list[Ints]:
    """The heads that each guide gave these words."""
    trees: list[Ints] = []
    while (offsets := words.numbers.get(head_column(len(trees)))) is not None:
        trees.append(heads_at(words, offsets))
    return trees
