"""Corpora that mark only some types of entity.

In such a corpus, a word outside every entity may yet be in one of an unmarked type. The column
"marked" has the types that each word's corpus marks, each followed by a tab. Where it is unknown,
all are marked.
"""

from collections.abc import Sequence

import numpy as np

from ..._util.arrays import Flags, Ints
from ..chunking.spans import from_column
from ..words import Column, Words

MARKED = "marked"
# A corpus that lacks a type leaves it unmarked if, at the others' rate, it would have had so many.
FEWEST_EXPECTED = 10


def marked_types(labels: Column, corpora: Ints) -> Column:
    """The column "marked", from each word's label and the number of its corpus."""
    spans, types = from_column(labels)
    names = list(types.counts())
    _, numbers = np.unique(corpora, return_inverse=True)
    sizes = np.bincount(numbers, labels.known())
    counts = np.zeros((len(sizes), len(names)))
    np.add.at(counts, (numbers[spans.starts], types.lookup({n: k for k, n in enumerate(names)})), 1)
    rates = counts.sum(axis=0) / (sizes @ (counts > 0))
    is_marked = (counts > 0) | (np.outer(sizes, rates) < FEWEST_EXPECTED)
    is_marked[~counts.any(axis=1)] = True  # One with no entities at all shows what is not one.
    strings = ["".join(f"{names[k]}\t" for k in np.flatnonzero(row)) for row in is_marked]
    return Column.of(strings).take(numbers)


def unmarked_types(words: Words, types: Sequence[str]) -> Flags:
    """Which of these types each sentence's corpus leaves unmarked, bool[n_sentences, n_types]."""
    marked = words[MARKED]
    table = [
        [bool(row) and name not in row.split("\t") for name in types] for row in marked.strings
    ]
    return np.array(table, dtype=bool)[marked.ids[words.bounds[:-1]]]
