"""What a worker does: a batch of records in, their rendered annotation out."""

import gc
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Lock
from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_config

from ..errors import CorpusError, EslError
from ..extensions import FACTORY_PREFIX
from ..pipelines.saving import load_pipeline, pipeline_digest
from .annotation import annotate_batch, make_passage
from .inputs import Record
from .writers import Writer

# A vocab keeps every word that it meets, so after this many new strings it is loaded afresh.
MAX_NEW_STRINGS = 50_000


@dataclass(frozen=True)
class WorkItem:
    """Some records for the output with this number, or the reason that its input ends early."""

    output: int
    records: list[Record | CorpusError]
    failure: str | None = None
    names_files: bool = False  # Whether the output mixes several, so each result says its own.


@dataclass
class Result:
    """What became of a work item."""

    output: int
    failure: str | None
    rendered: list[Any] = field(default_factory=list)  # One for each good record.
    rejections: list[CorpusError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    n_tokens: int = 0


class Annotator:
    """A function from work items to results. It is pickled as `load`, without the pipeline."""

    def __init__(self, load: Callable[[], Language], writer: Writer, gold_tags: bool) -> None:
        self.load, self.writer, self.gold_tags = load, writer, gold_tags
        self._nlp: Language | None = None
        self._max_strings = 0
        self._lock = Lock()  # A Dask worker may have several threads.

    def __reduce__(self) -> tuple[Any, ...]:
        return Annotator, (self.load, self.writer, self.gold_tags)

    def __call__(self, item: WorkItem) -> Result:
        with self._lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            result = self._annotate(item)
        result.warnings = list(dict.fromkeys(str(each.message) for each in caught))
        return result

    def pipeline(self) -> Language:
        if self._nlp is None or len(self._nlp.vocab.strings) > self._max_strings:
            if self._nlp is not None:
                self._nlp = None
                gc.collect()  # Or two would be in memory at once.
            self._nlp = self.load()
            self._max_strings = len(self._nlp.vocab.strings) + MAX_NEW_STRINGS
        return self._nlp

    def portable(self) -> "Annotator":
        """An equal one that carries the pipeline as bytes, for a machine that lacks its folder."""
        nlp = self.pipeline()
        for name, component in nlp.pipeline:
            if hasattr(component, "to_disk") and not hasattr(component, "to_bytes"):
                raise EslError(f"{name} has no to_bytes method, so it cannot be sent to a cluster.")
        load = partial(_from_bytes, nlp.config, nlp.to_bytes())
        return Annotator(load, self.writer, self.gold_tags)

    def _annotate(self, item: WorkItem) -> Result:
        nlp, result = self.pipeline(), Result(item.output, item.failure)
        accepted, passages = [], []
        for record in item.records:
            if isinstance(record, CorpusError):
                result.rejections.append(record)
                continue
            try:
                passages.append(make_passage(nlp, record, self.gold_tags))
                accepted.append(record)
            except CorpusError as error:
                result.rejections.append(record.rejected(error))
        passages = annotate_batch(nlp, passages, self.gold_tags)
        for record, passage in zip(accepted, passages, strict=True):
            try:
                named = replace(passage, file=record.file) if item.names_files else passage
                result.rendered.append(self.writer.render(named))
                result.n_tokens += len(passage.doc)
            except CorpusError as error:
                result.rejections.append(record.rejected(error))
        return result


def load_unchanged(model: str, digest: str, disable: Sequence[str] = ()) -> Language:
    """The saved pipeline with this digest, so that one output never mixes two pipelines' work."""
    nlp = load_pipeline(model)
    if pipeline_digest(model) != digest:
        raise EslError(f"The pipeline {model} changed while it was in use. Run this again.")
    known = nlp.component_names
    for name in disable:
        if name not in known and FACTORY_PREFIX + name not in known:
            raise EslError(f"There is no {name!r} to disable. The pipeline has {', '.join(known)}.")
        nlp.disable_pipe(name if name in known else FACTORY_PREFIX + name)
    return nlp


def _from_bytes(config: Any, data: bytes) -> Language:
    return load_model_from_config(config).from_bytes(data)
