"""Spans of words with a number each, and the column that holds them. They may nest."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Ints
from ..words import Column, bounds_of

NOTHING = "-"  # No span starts at this word. An empty string would mean that nobody has looked.


@dataclass(frozen=True)
class Marks:
    """In text order, outer before inner."""

    starts: Ints
    ends: Ints
    values: Ints

    @classmethod
    def of(cls, starts: NDArray[Any], ends: NDArray[Any], values: NDArray[Any]) -> "Marks":
        """Put spans in order. Of one that is given twice, the first stays."""
        _, order = np.unique(_keys(starts, ends), return_index=True)
        return cls(*(each[order].astype(np.int32) for each in (starts, ends, values)))

    @classmethod
    def from_column(cls, column: Column) -> "Marks":
        cells = [cell.split() if cell != NOTHING else [] for cell in column.strings]
        pairs = np.array([int(n) for cell in cells for n in cell], dtype=np.int32).reshape(-1, 2)
        sizes = np.array([len(cell) // 2 for cell in cells], dtype=np.int32)
        counts = sizes[column.ids]
        starts = np.repeat(np.arange(len(column), dtype=np.int32), counts)
        shifts = bounds_of(sizes)[column.ids] - bounds_of(counts)[:-1]
        lengths, values = pairs[np.arange(len(starts)) + shifts[starts]].T
        return cls(starts, starts + lengths, values.copy())

    def to_column(self, n_words: int) -> Column:
        """Each word has the length and value of every span that starts at it."""
        cells: dict[int, str] = {}
        rows = (each.tolist() for each in (self.starts, self.ends - self.starts, self.values))
        for start, length, value in zip(*rows, strict=True):
            cells[start] = f"{cells.get(start, '')}{length} {value} "
        empty = Column([NOTHING], np.zeros(n_words, dtype=np.int32))
        return empty.replaced(np.fromiter(cells, np.intp), list(cells.values()))

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, kept: Flags) -> "Marks":
        return Marks(self.starts[kept], self.ends[kept], self.values[kept])

    def with_values(self, values: NDArray[Any]) -> "Marks":
        return Marks(self.starts, self.ends, values.astype(np.int32))

    def union(self, other: "Marks") -> "Marks":
        """Where both have a span, this one's value stays."""
        return Marks.of(
            np.append(self.starts, other.starts),
            np.append(self.ends, other.ends),
            np.append(self.values, other.values),
        )

    def values_at(self, spans: "Marks", default: int = -1) -> Ints:
        """The value here of each of those spans."""
        keys, wanted = _keys(self.starts, self.ends), _keys(spans.starts, spans.ends)
        places = np.searchsorted(keys, wanted)
        found = np.append(keys, -1)[places] == wanted
        return np.where(found, np.append(self.values, default)[places], default).astype(np.int32)


def _keys(starts: NDArray[Any], ends: NDArray[Any]) -> NDArray[np.int64]:
    return (starts.astype(np.int64) + 1 << 32) - ends
