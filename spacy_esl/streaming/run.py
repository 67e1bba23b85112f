"""Read records, hand them to the workers in batches, and write the results in order."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, TextIO

from .._util.files import STAGING_PREFIX
from ..components.base.pretrained import bundled_languages
from ..corpus import open_sources
from ..corpus.records import json_line
from ..errors import CorpusError, EslError
from ..pipelines.saving import Snapshot
from ..workers import Workers
from .annotation import BATCH_WORDS, in_batches, reads_documents
from .annotator import Annotator, Delivery, Order
from .compression import open_as_named
from .inputs import Reading, Rejection, read_records
from .outputs import RECEIPTS, Output, in_folder, name_outputs
from .writers import WRITERS

MAX_NAMED_SKIPS = 10


@dataclass
class Summary:
    """How far a run has come. Counts of rejected records include those of skipped files."""

    n_outputs: int = 1
    n_written: int = 0
    n_skipped: int = 0
    n_failed: int = 0
    n_rejected: int = 0
    n_tokens: int = 0


@dataclass(frozen=True)
class Job:
    """What `spacy-esl annotate` does. `report` is given each bad record's or file's error."""

    model: str = "en"
    format: str = "jsonl"
    reading: Reading = field(default_factory=Reading)
    workers: Workers = field(default_factory=Workers)
    batch_words: int = BATCH_WORDS
    report: Callable[[str], None] = warnings.warn
    progress: Callable[[Summary], None] = lambda summary: None
    disable: Sequence[str] = ()  # Components' names, with or without "esl_".

    def __post_init__(self) -> None:
        if self.format not in WRITERS:
            raise EslError(f"--format must be one of {', '.join(WRITERS)}, not {self.format!r}.")

    def to_file(
        self, inputs: Sequence[str | Path], path: Path | None, rejected: Path | None = None
    ) -> Summary:
        """All the results in one file, or on standard output."""
        _check_inputs(inputs)
        summary = Summary()
        output = Output.single(inputs, path, rejected, WRITERS[self.format].suffix)
        self._run(Snapshot(self.model), [output], summary)
        return summary

    def to_folder(self, inputs: Sequence[str | Path], folder: Path) -> Summary:
        """A result for each file, except those that an equal run has finished."""
        _check_inputs(inputs)
        skipped: list[str] = []
        files = name_outputs(inputs, folder, WRITERS[self.format].suffix, skipped.append)
        _name_skipped(skipped)
        snapshot, summary, pending = Snapshot(self.model), Summary(len(files)), []
        options = self.format, self.reading, sorted(set(self.disable))
        recipe = repr((version("spacy-esl"), snapshot.digest(), *options))
        for name, file in files.items():
            output = in_folder(file, folder, name, recipe)
            n_rejected = output.receipt.n_rejected() if output.receipt else None
            if n_rejected is None or not (folder / name).exists():
                pending.append(output)
            else:
                summary.n_skipped += 1
                summary.n_rejected += n_rejected
        if pending:
            self._run(snapshot, pending, summary)
        return summary

    def _run(self, snapshot: Snapshot, outputs: Sequence[Output], summary: Summary) -> None:
        annotator = Annotator(snapshot, WRITERS[self.format], self.reading.gold_tags, self.disable)
        nlp = annotator.pipeline()  # A bad one fails here, and forked workers inherit a good one.
        reading = self._fitted_reading(reads_documents(nlp))
        del nlp  # The annotator will load it afresh, and must be able to free it.
        with closing(self.workers.map(annotator, self._orders(outputs, reading))) as deliveries:
            for number, group in groupby(_warning_once(deliveries), attrgetter("output")):
                try:
                    self._write(outputs[number], group, summary)
                except _UnreadableError as error:
                    if outputs[number].receipt is None:
                        raise CorpusError(*error.args) from None
                    summary.n_failed += 1
                    self.report(str(error))
                self.progress(summary)

    def _fitted_reading(self, whole_documents: bool) -> Reading:
        # Programs rely on a record for each sentence, whatever components the bundle gains.
        # But whoever chose another pipeline with clusters or quotations wants those.
        is_chosen = whole_documents and self.model not in bundled_languages()
        splits = (
            self.reading.format is None and self.format in ("jsonl", "docbin") and not is_chosen
        )
        return replace(self.reading, whole_documents=whole_documents, splits=splits)

    def _orders(self, outputs: Sequence[Output], reading: Reading) -> Iterator[Order]:
        """At least one for each output, so that an empty input has its empty result."""
        for number, output in enumerate(outputs):
            skipped: list[str] = []
            records = (
                record
                for path in output.inputs
                for source in open_sources(path, reading.encoding, on_skip=skipped.append)
                for record in read_records(source, reading)
            )
            batch, names_files = None, output.mixes_files
            try:
                for batch in in_batches(records, self.batch_words):
                    yield Order(number, batch, names_files=names_files)
            except CorpusError as error:
                yield Order(number, [], str(error))
            else:
                if batch is None:
                    yield Order(number, [])
            _name_skipped(skipped)

    def _write(self, output: Output, deliveries: Iterable[Delivery], summary: Summary) -> None:
        if output.receipt:
            output.receipt.withdraw()
        with open_as_named(output.path) as stream, _Bin(output.rejected) as aside:
            WRITERS[self.format].write(self._pieces(deliveries, aside, summary), stream)
        if output.receipt:
            output.receipt.issue(aside.n_records)
        summary.n_written += 1
        summary.n_rejected += aside.n_records

    def _pieces(
        self, deliveries: Iterable[Delivery], aside: "_Bin", summary: Summary
    ) -> Iterator[Any]:
        n_pieces = 0
        for delivery in deliveries:
            if delivery.failure:
                raise _UnreadableError(delivery.failure)
            for rejection in delivery.rejections:
                self.report(rejection.error)
                aside.add(rejection)
            yield from delivery.pieces
            n_pieces += len(delivery.pieces)
            summary.n_tokens += delivery.n_tokens
            self.progress(summary)
        if aside.n_records and not n_pieces:
            raise _UnreadableError(f"No record could be annotated. The last: {rejection.error}")


class _UnreadableError(Exception):
    """One output's input has failed, which need not stop the others."""


class _Bin(ExitStack):
    """The file of rejected records, which exists only if there are some."""

    def __init__(self, path: Path | None) -> None:
        super().__init__()
        self.path, self.n_records = path, 0
        self._stream: TextIO | None = None
        self.push(self._remove_stale)

    def add(self, rejection: Rejection) -> None:
        self.n_records += 1
        if self.path:
            self._stream = self._stream or self.enter_context(open_as_named(self.path))
            self._stream.write(json_line(asdict(rejection)) + "\n")

    def _remove_stale(self, failure: object, *_: object) -> None:
        if not failure and not self.n_records and self.path and self.path.is_file():
            self.path.unlink()


def _warning_once(deliveries: Iterable[Delivery]) -> Iterator[Delivery]:
    """Pass on the workers' warnings, which each batch may repeat."""
    said: set[str] = set()
    for delivery in deliveries:
        for message in delivery.warnings:
            if message not in said:
                said.add(message)
                warnings.warn(message, stacklevel=1)
        yield delivery


def _name_skipped(names: Iterable[str]) -> None:
    """All but the receipts and drafts of our own runs."""
    if others := [
        name for name in names if not Path(name).name.startswith((RECEIPTS, STAGING_PREFIX))
    ]:
        listed = ", ".join(others[:MAX_NAMED_SKIPS])
        if len(others) > MAX_NAMED_SKIPS:
            listed += f" and {len(others) - MAX_NAMED_SKIPS:,} more"
        warnings.warn(f"Skipped: {listed}. To read one, name it as an input.", stacklevel=1)


def _check_inputs(inputs: Iterable[str | Path]) -> None:
    """So that a missing last file does not waste the work on the others."""
    for path in inputs:
        if str(path) != "-":
            Path(path).stat()
