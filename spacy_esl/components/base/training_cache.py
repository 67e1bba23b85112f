"""What a component keeps only while it is being trained."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from ...tasks.words import Words
from .examples import TrainingData


@dataclass
class TrainingCache:
    """Never saved, and empty after pickling."""

    data: TrainingData | None = None  # From `initialize` until `fit` ends.
    # Under spaCy's loop, the dev data on which to take the statistics again after an update.
    get_dev: Callable[[], TrainingData] | None = None
    # By an upstream model's fingerprint: a corpus's digest, and its jackknifed annotation.
    # The components of a pipeline share one dictionary.
    jackknifed: dict[str, tuple[bytes, Words]] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)

    def __reduce__(self) -> tuple[Any, tuple[()]]:
        return TrainingCache, ()

    def jackknife(self, fingerprint: str, digest: bytes, compute: Callable[[], Words]) -> Words:
        """The corpus as that model's fold models annotate it, computed only once."""
        if fingerprint not in self.jackknifed or self.jackknifed[fingerprint][0] != digest:
            self.jackknifed[fingerprint] = digest, compute()
        return self.jackknifed[fingerprint][1]
