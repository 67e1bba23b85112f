"""Spans of words, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._util.arrays import Ints


@dataclass(frozen=True)
class SpanArray:
    """Span k is the words from starts[k] up to ends[k], and has the number values[k].

    Spans may nest. They lie in text order, outer before inner.
    """

    starts: Ints
    ends: Ints
    values: NDArray[Any]  # int32, but for probabilities.

    @classmethod
    def of(cls, starts: ArrayLike, ends: ArrayLike, values: ArrayLike) -> "SpanArray":
        """The spans in order. Of one that is given twice, the first stays."""
        spans = cls(*(np.asarray(each, dtype=np.int32) for each in (starts, ends, values)))
        return spans.take(np.unique(spans._keys(), return_index=True)[1])

    @classmethod
    def concatenate(cls, runs: Sequence["SpanArray"], offsets: Sequence[int]) -> "SpanArray":
        """The spans of several runs of words, each of which now starts at its offset."""
        shifts = np.repeat(np.asarray(offsets, dtype=np.int32), list(map(len, runs)))
        return cls(
            np.concatenate([run.starts for run in runs]) + shifts,
            np.concatenate([run.ends for run in runs]) + shifts,
            np.concatenate([run.values for run in runs]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, index: NDArray[Any] | slice) -> "SpanArray":
        return SpanArray(self.starts[index], self.ends[index], self.values[index])

    def with_values(self, values: NDArray[Any]) -> "SpanArray":
        return SpanArray(self.starts, self.ends, values.astype(np.int32))

    def union(self, other: "SpanArray") -> "SpanArray":
        """The spans of both. Where both have one, the value here stays."""
        return SpanArray.of(
            np.append(self.starts, other.starts),
            np.append(self.ends, other.ends),
            np.append(self.values, other.values),
        )

    def values_at(self, spans: "SpanArray", default: int = -1) -> Ints:
        """The value here of each of those spans, int32[len(spans)]."""
        keys, wanted = self._keys(), spans._keys()
        places = np.searchsorted(keys, wanted)
        found = np.append(keys, [-1])[places] == wanted
        return np.where(found, np.append(self.values, [default])[places], default).astype(np.int32)

    def among(self, index: Ints) -> "SpanArray":
        """The spans that stay whole when the words at `index` are taken, numbered as those are."""
        firsts = np.searchsorted(self.starts, index)
        counts = np.searchsorted(self.starts, index, "right") - firsts
        starts = np.repeat(np.arange(len(index), dtype=np.int32), counts)
        old = self.take(np.arange(len(starts)) + (firsts + counts - np.cumsum(counts))[starts])
        ends = starts + (old.ends - old.starts)
        runs = np.cumsum(np.diff(index, prepend=-1) != 1)  # Of words that were neighbours.
        is_whole = (ends <= len(index)) & (runs.take(ends - 1, mode="clip") == runs[starts])
        return SpanArray(starts, ends, old.values).take(is_whole)

    def _keys(self) -> NDArray[np.int64]:
        return (self.starts.astype(np.int64) + 1 << 32) - self.ends


NO_SPANS = SpanArray.of([], [], [])
