"""The table of codes, which all the models of a pipeline share."""

import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from hashlib import sha256
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Values
from ...errors import ModelError
from ...learn.storage import seal, unseal
from ..features.summaries import KeyIndex
from ..value_table import ValueTable, row_numbers
from ..words import Column
from .lookup import find_codes

# The names of the codes. Those of clusters go from the coarsest to the finest.
COARSE, MEDIUM, FINE = GRAINS = ("cluster_coarse", "cluster_medium", "cluster_fine")
MAX_BYTES = 3_900_000  # In memory. A saved table takes about half as much.
DIGEST_FORMAT = 2  # Saved models name their table by its digest, so this never changes.

_in_memory: "WeakValueDictionary[str, WordClusters]" = WeakValueDictionary()
_lock = Lock()


class WordClusters:
    """Codes by the hash of a word. They count from 1, and an unknown word's are all 0.

    A table is never changed, so a process keeps just one of each, under its `digest`.
    """

    def __init__(
        self, names: Sequence[str], keys: Values, table: NDArray[Any], digest: str
    ) -> None:
        if not all(isinstance(name, str) for name in names) or np.any(keys[1:] <= keys[:-1]):
            raise ValueError("word clusters need named codes and sorted keys")
        self.names, self.digest, self._keys, self._table = tuple(names), digest, keys, table
        self._rows = row_numbers(self.names)
        self._find = partial(find_codes, KeyIndex(keys), table.reshape(len(keys), len(self._rows)))

    @staticmethod
    def of(keys: Values, codes: Mapping[str, NDArray[Any]]) -> "WordClusters":
        """The table of as many of the first keys as fit. Where two are equal, the first counts."""
        n_fitting = MAX_BYTES // (4 + 2 * len(codes))
        keys, places = np.unique(keys[:n_fitting], return_index=True)
        table = np.stack([each[places] for each in codes.values()], axis=1)
        return _shared([*codes], keys.astype("<u4"), table.astype("<u2"))

    @staticmethod
    def from_bytes(data: bytes) -> "WordClusters":
        saved = unseal(data)
        keys = _unpack(saved["gaps"], "<u4", 1).ravel().cumsum(dtype="<u4")
        return _shared(saved["names"], keys, _unpack(saved["codes"], "<u2", len(saved["names"])))

    @staticmethod
    def in_memory(digest: str) -> "WordClusters | None":
        return _in_memory.get(digest)

    @staticmethod
    def required(digest: str) -> "WordClusters":
        """A table that has been loaded, and is still in use."""
        if table := _in_memory.get(digest):
            return table
        raise ModelError("it lacks its word clusters")

    def to_bytes(self) -> bytes:
        gaps = np.diff(self._keys, prepend=np.uint32(0)).astype("<u4")[:, None]
        return seal({"names": [*self.names], "gaps": _pack(gaps), "codes": _pack(self._table)})

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return WordClusters.from_bytes, (self.to_bytes(),)

    def codes(self, forms: Column) -> dict[str, Values]:
        """Each code by name, as uint32[n_words]. The column keeps them for the next model."""
        return forms.cached(self._by_name)

    def added_to(self, attributes: ValueTable, forms: Column) -> ValueTable:
        """Those attributes of the forms, and their codes too."""
        return ValueTable(self._rows, forms.cached(self._find), attributes)

    def _by_name(self, forms: Column) -> dict[str, Values]:
        codes = forms.cached(self._find)
        return {name: codes[row] for name, row in self._rows.items()}


def _shared(names: list[str], keys: Values, table: NDArray[Any]) -> WordClusters:
    """The process's one table with this content."""
    content = seal(
        {"names": names, "keys": keys.tobytes(), "codes": table.tobytes()}, DIGEST_FORMAT
    )
    digest = sha256(content).hexdigest()[:16]
    with _lock:
        found = _in_memory.get(digest) or WordClusters(names, keys, table, digest)
        _in_memory[digest] = found
    return found


def _pack(table: NDArray[Any]) -> list[bytes]:
    """Each byte of a row, for all the rows. Apart, each gets a Huffman code that suits it."""
    coders = ((zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY), each) for each in table.view("u1").T)
    return [coder.compress(each.tobytes()) + coder.flush() for coder, each in coders]


def _unpack(planes: Sequence[bytes], dtype: str, width: int) -> NDArray[Any]:
    unpacked = [zlib.decompressobj().decompress(each, MAX_BYTES) for each in planes]
    table = np.stack([np.frombuffer(each, "u1") for each in unpacked], axis=1).view(dtype)
    return table.reshape(len(table), width)


def predicted_codes(target: str) -> tuple[str, str]:
    """The names of the label that a word's vector predicts, and of a fuller account of that."""
    return f"vector_{target}", f"vector_{target}s"
