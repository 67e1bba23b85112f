"""Turn averaged weights into a table that is small in the cache and smaller on disk."""

import zlib

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Floats
from ..errors import ModelError
from .scorer import padding
from .sparse import scatter

MIN_SLOTS = 1 << 12
MAX_SLOTS = 1 << 24
MAX_LABELS = 1 << 16  # Scores take memory for each label, whatever the file's size.
LONGEST_GAP = 255
HUGE_PAGE = 2 << 20

SLOTS_PER_LOOKUP = 0.25  # In training, for each template of each choice.
MAX_DENSITY = 0.12  # The share of slots in use, and so of unseen conjunctions that meet a weight.
SMALLEST_WEIGHT = 0.3  # In units of the initial learning rate. Anything lighter is pruned.
FINEST_SCALE = 1 / 8


def slots_for(n_choices: int, n_templates: int) -> int:
    """The size of a training table for the conjunctions that so many choices will update."""
    wanted = max(int(n_choices * n_templates * SLOTS_PER_LOOKUP), MIN_SLOTS)
    return min(1 << (wanted - 1).bit_length(), MAX_SLOTS)


def compact(
    weights: Floats,
    n_labels: int,
    *,
    shrink: bool,
    smallest_weight: float = SMALLEST_WEIGHT,
    finest_scale: float = FINEST_SCALE,
) -> tuple[NDArray[np.int8], float]:
    """A table of one byte a slot, with light weights pruned, and its scale.

    With `shrink`, the table is halved for as long as it stays sparse. A slot is the low bits of
    a hash, so halving just lays the upper half on the lower.
    """
    spare = padding(n_labels)
    used = np.flatnonzero(np.abs(weights) >= smallest_weight)
    values = weights[used]
    n_slots = len(weights) - spare
    while shrink and n_slots > MIN_SLOTS and len(used) <= MAX_DENSITY * n_slots / 2:
        n_slots //= 2
    if n_slots < len(weights) - spare:
        folded = np.bincount(used & (n_slots - 1), values, n_slots)
        # The last slots' labels run on into the padding, and so wrap round.
        folded = np.resize(folded, n_slots + spare)
        used = np.flatnonzero(folded)
        values = folded[used].astype(np.float32)
    scale = float(np.float32(max(np.abs(values).max(initial=0) / 127, finest_scale)))
    table = _blank_table(n_slots + spare)
    table[used] = np.rint(values / scale)
    return table, scale


def pack(table: NDArray[np.int8]) -> bytes:
    """The gaps between used slots, then their weights, Huffman-coded."""
    kept = table != 0
    kept[LONGEST_GAP - 1 :: LONGEST_GAP] = True  # So that every gap fits a byte.
    used = np.flatnonzero(kept)
    gaps = np.diff(used, prepend=0).astype(np.uint8)
    coder = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    return coder.compress(gaps.tobytes() + table[used].tobytes()) + coder.flush()


def unpack(data: bytes, n_slots: int, n_labels: int) -> NDArray[np.int8]:
    if not (0 < n_slots <= MAX_SLOTS and 0 < n_labels <= MAX_LABELS):
        raise ModelError(f"a table of {n_slots} slots and {n_labels} labels is out of range")
    table = _blank_table(n_slots + padding(n_labels))
    decoder = zlib.decompressobj()
    try:
        gaps, values = np.frombuffer(
            decoder.decompress(data, 2 * len(table) + 1), np.uint8
        ).reshape(2, -1)
        scatter(table, gaps, values.view(np.int8))
    except (zlib.error, ValueError, IndexError) as error:
        raise ModelError(f"a weight table is damaged ({error})") from error
    if not decoder.eof:
        raise ModelError("a weight table is cut short or too long")
    return table


def _blank_table(size: int) -> NDArray[np.int8]:
    """Zeros, on huge pages if there are many, so that scattered lookups stay within the TLB.

    NumPy asks Linux for those for an array of two or more, but does not align it.
    """
    if size < HUGE_PAGE // 4:
        return np.zeros(size, dtype=np.int8)
    memory = np.zeros(max(size, HUGE_PAGE) + HUGE_PAGE, dtype=np.int8)
    start = -memory.ctypes.data % HUGE_PAGE
    return memory[start : start + size]
