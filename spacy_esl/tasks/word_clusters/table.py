"""The table of codes, which all the models of a pipeline share."""

from collections.abc import Mapping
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
MAX_BYTES = 3_900_000

_in_memory: "WeakValueDictionary[str, WordClusters]" = WeakValueDictionary()
_lock = Lock()


class WordClusters:
    """Codes by the hash of a word. They count from 1, and an unknown word's are all 0.

    A table is never changed, so a process keeps just one of each, under its `digest`.
    """

    def __init__(self, saved: Mapping[str, Any], digest: str) -> None:
        self.digest, self._saved = digest, saved
        self.names: tuple[str, ...] = tuple(saved["names"])
        keys = np.frombuffer(saved["keys"], "<u4")
        if not all(isinstance(name, str) for name in self.names) or np.any(keys[1:] <= keys[:-1]):
            raise ValueError("word clusters need named codes and sorted keys")
        self._rows = row_numbers(self.names)
        table = np.frombuffer(saved["codes"], "<u2").reshape(len(keys), len(self._rows))
        self._find = partial(find_codes, KeyIndex(keys), table)

    @staticmethod
    def of(keys: Values, codes: Mapping[str, NDArray[Any]]) -> "WordClusters":
        """The table of as many of the first keys as fit. Where two are equal, the first counts."""
        n_fitting = MAX_BYTES // (4 + 2 * len(codes))
        keys, places = np.unique(keys[:n_fitting], return_index=True)
        table = np.stack([each[places] for each in codes.values()], axis=1).astype("<u2")
        saved = {"names": [*codes], "keys": keys.astype("<u4").tobytes(), "codes": table.tobytes()}
        return WordClusters.from_bytes(seal(saved))

    @staticmethod
    def from_bytes(data: bytes) -> "WordClusters":
        digest = sha256(data).hexdigest()[:16]
        with _lock:
            table = _in_memory.get(digest) or WordClusters(unseal(data), digest)
            _in_memory[digest] = table
        return table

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
        return seal(dict(self._saved))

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


def predicted_codes(target: str) -> tuple[str, str]:
    """The names of the label that a word's vector predicts, and of a fuller account of that."""
    return f"vector_{target}", f"vector_{target}s"
