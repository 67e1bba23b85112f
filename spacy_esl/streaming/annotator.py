"""What a worker does: a batch of records in, their rendered annotation out."""

import gc
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any

from spacy.language import Language

from ..errors import CorpusError, EslError
from ..extensions import FACTORY_PREFIX
from ..pipelines.saving import Snapshot
from .annotation import Passage, annotate_batch, make_passage, reads_documents
from .inputs import Record, Rejection
from .writers import Format

# A vocab keeps every word that it meets, so after this many new strings it is loaded afresh.
MAX_NEW_STRINGS = 50_000
EXCERPTS = (
    "A record for each sentence has no clusters or quotations. --input-format corpus gives whole "
    "documents with them, and --disable coref,quotes silences this."
)


@dataclass(frozen=True)
class Order:
    """Some records for the output with this number, or the reason that its input ends early."""

    output: int
    records: list[Record | Rejection]
    failure: str | None = None
    names_files: bool = False  # Whether the output mixes several, so each result says its own.


@dataclass
class Delivery:
    output: int
    failure: str | None
    pieces: list[Any] = field(default_factory=list)  # As the format renders them.
    rejections: list[Rejection] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    n_tokens: int = 0


class Annotator:
    def __init__(
        self, snapshot: Snapshot, format: Format, gold_tags: bool, disable: Sequence[str] = ()
    ) -> None:
        self.snapshot, self.format, self.gold_tags = snapshot, format, gold_tags
        self.disable = disable
        self._nlp: Language | None = None
        self._max_strings = 0
        self._lock = Lock()  # A Dask worker may have several threads.

    def __reduce__(self) -> tuple[Any, ...]:
        return Annotator, (self.snapshot, self.format, self.gold_tags, self.disable)

    def __call__(self, order: Order) -> Delivery:
        with self._lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            delivery = self._annotate(order)
        delivery.warnings = list(dict.fromkeys(str(each.message) for each in caught))
        return delivery

    def pipeline(self) -> Language:
        if self._nlp is None or len(self._nlp.vocab.strings) > self._max_strings:
            if self._nlp is not None:
                self._nlp = None
                gc.collect()  # Or two would be in memory at once.
            self._nlp = _without(self.snapshot.load(), self.disable)
            self._max_strings = len(self._nlp.vocab.strings) + MAX_NEW_STRINGS
        return self._nlp

    def _annotate(self, order: Order) -> Delivery:
        nlp, delivery = self.pipeline(), Delivery(order.output, order.failure)
        accepted: list[Record] = []
        passages: list[Passage] = []
        for record in order.records:
            if isinstance(record, Rejection):
                delivery.rejections.append(record)
                continue
            try:
                passages.append(make_passage(nlp, record, self.gold_tags))
                accepted.append(record)
            except CorpusError as error:
                delivery.rejections.append(record.rejected(error))
        if reads_documents(nlp) and any(record.is_excerpt for record in accepted):
            warnings.warn(EXCERPTS, stacklevel=1)
        passages = annotate_batch(nlp, passages, self.gold_tags)
        for record, passage in zip(accepted, passages, strict=True):
            try:
                named = replace(passage, file=record.file) if order.names_files else passage
                delivery.pieces.append(self.format.render(named))
                delivery.n_tokens += len(passage.doc)
            except CorpusError as error:
                delivery.rejections.append(record.rejected(error))
        return delivery


def _without(nlp: Language, names: Sequence[str]) -> Language:
    known = nlp.component_names
    for name in names:
        if name not in known and FACTORY_PREFIX + name not in known:
            raise EslError(f"There is no {name!r} to disable. The pipeline has {', '.join(known)}.")
        nlp.disable_pipe(name if name in known else FACTORY_PREFIX + name)
    return nlp
