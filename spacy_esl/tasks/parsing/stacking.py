"""Stacking: other parsers, the guides, run first, and their trees become basic features.

See Nivre and McDonald, "Integrating Graph-Based and Transition-Based Dependency Parsers". Guide N
adds two columns: "guideN_head", the offset from each word to its head, and "guideN_label".
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._util.arrays import Ints
from ...errors import EslError
from ..words import Column, Words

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


def as_columns(guide: int, parsed: Words) -> dict[str, Column]:
    assert parsed.heads is not None
    offsets = np.where(parsed.heads > 0, parsed.heads - _positions(parsed), 0)
    lowest, highest = int(offsets.min(initial=0)), int(offsets.max(initial=0))
    heads = Column(list(map(str, range(lowest, highest + 1))), (offsets - lowest).astype(np.int32))
    return {head_column(guide): heads, label_column(guide): parsed["dep"]}


def guide_trees(words: Words) -> list[Ints]:
    """The heads that each guide gave these words."""
    trees: list[Ints] = []
    while column := words.columns.get(head_column(len(trees))):
        offsets = np.array(list(map(int, column.strings)), dtype=np.int32)[column.ids]
        trees.append(np.where(offsets == 0, np.int32(0), offsets + _positions(words)))
    return trees


def _positions(words: Words) -> Ints:
    return np.arange(1, len(words) + 1, dtype=np.int32) - words.firsts
