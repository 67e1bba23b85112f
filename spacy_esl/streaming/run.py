"""Read records, hand them to the workers in batches, and write the results in order."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from ..components.declarations import reads_documents
from ..corpus import open_sources
from ..corpus.formats.registry import FORMATS
from ..corpus.io.outputs import open_result
from ..errors import CorpusError, EslError
from ..pipelines.saving import pipeline_digest
from ..workers import Workers
from .annotation import BATCH_WORDS, in_batches
from .annotator import Annotator, Result, WorkItem, load_unchanged
from .inputs import Reading, read_records
from .outputs import Output, RejectsFile, name_outputs
from .writers import WRITERS, Writer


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
    writer: Writer | None = None  # In place of the format's own.

    def __post_init__(self) -> None:
        if self.format not in WRITERS:
            raise EslError(f"--format must be one of {', '.join(WRITERS)}, not {self.format!r}.")

    def to_file(
        self, inputs: Sequence[str | Path], path: Path | None, rejected: Path | None = None
    ) -> Summary:
        """The counts, after writing all the results to one file, or to standard output."""
        _check_exist(inputs)
        output, summary = Output.single(inputs, path, rejected), Summary()
        self._run(pipeline_digest(self.model), [output], summary)
        return summary

    def to_folder(self, inputs: Sequence[str | Path], folder: Path) -> Summary:
        """The counts, after writing a result for each file that no equal run has finished."""
        _check_exist(inputs)
        files = name_outputs(inputs, folder, FORMATS[self.format].suffixes[0])
        digest, summary, pending = pipeline_digest(self.model), Summary(len(files)), []
        code = [path.read_bytes() for path in self.workers.code]
        options = self.format, self.reading, sorted(set(self.disable))
        settings = repr((version("spacy-esl"), digest, code, options))
        for name, file in files.items():
            output = Output.in_folder(file, folder, name, settings)
            if (n_rejected := output.read_marker()) is not None:
                summary.n_skipped += 1
                summary.n_rejected += n_rejected
            else:
                pending.append(output)
        if pending:
            self._run(digest, pending, summary)
        else:
            self.progress(summary)
        return summary

    def _run(self, digest: str, outputs: Sequence[Output], summary: Summary) -> None:
        load = partial(load_unchanged, self.model, digest, self.disable)
        annotator = Annotator(load, self.writer or WRITERS[self.format], self.reading.gold_tags)
        # A bad pipeline fails here, and forked workers inherit a good one.
        reading = replace(self.reading, whole_documents=reads_documents(annotator.pipeline()))
        if self.workers.scheduler:
            annotator = annotator.portable()
        with closing(self.workers.map(annotator, self._items(outputs, reading))) as results:
            for number, group in groupby(_warning_once(results), attrgetter("output")):
                try:
                    self._write(outputs[number], group, summary)
                except _UnreadableError as error:
                    if outputs[number].marker is None:
                        raise CorpusError(*error.args) from None
                    summary.n_failed += 1
                    self.report(str(error))
                self.progress(summary)

    def _items(self, outputs: Sequence[Output], reading: Reading) -> Iterator[WorkItem]:
        """The work items, with at least one for each output, even if its input is empty."""
        for number, output in enumerate(outputs):
            sources = (s for path in output.inputs for s in open_sources(path, reading.encoding))
            records = (record for source in sources for record in read_records(source, reading))
            item = partial(WorkItem, number, names_files=output.mixes_files)
            try:
                batches = in_batches(records, self.batch_words)
                yield item(next(batches, []))
                yield from map(item, batches)
            except CorpusError as error:
                yield item([], failure=str(error))

    def _write(self, output: Output, results: Iterable[Result], summary: Summary) -> None:
        with open_result(output.path) as stream, RejectsFile(output.rejected) as rejects:
            WRITERS[self.format].write(self._rendered(results, rejects, summary), stream)
        output.write_marker(rejects.n_records)
        summary.n_written += 1
        summary.n_rejected += rejects.n_records

    def _rendered(
        self, results: Iterable[Result], rejects: RejectsFile, summary: Summary
    ) -> Iterator[Any]:
        """Each good record's rendering. The others are reported and set aside on the way."""
        n_good, errors = 0, []
        for result in results:
            if result.failure:
                raise _UnreadableError(result.failure)
            for rejection in result.rejections:
                errors.append(str(rejection))
                rejects.add(rejection)
            n_good += len(result.rendered)
            # While no record is good, the last error is kept for the message below.
            while len(errors) > (0 if n_good else 1):
                self.report(errors.pop(0))
            yield from result.rendered
            summary.n_tokens += result.n_tokens
            self.progress(summary)
        if errors:
            raise _UnreadableError(f"No record could be annotated: {errors[0]}")


class _UnreadableError(Exception):
    """One output's input has failed, which need not stop the others."""


def _warning_once(results: Iterable[Result]) -> Iterator[Result]:
    """The results, passing on the workers' warnings, which each batch may repeat."""
    seen: set[str] = set()
    for result in results:
        for message in result.warnings:
            if message not in seen:
                seen.add(message)
                warnings.warn(message, stacklevel=1)
        yield result


def _check_exist(inputs: Iterable[str | Path]) -> None:
    """Fail now, so that a missing last file does not waste the work on the others."""
    for path in inputs:
        if str(path) != "-":
            Path(path).stat()
