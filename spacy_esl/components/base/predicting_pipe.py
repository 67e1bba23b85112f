"""The part of a component that annotates Docs, with or without confidence."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

from spacy.tokens import Doc

from ...tasks.words import Words
from .analysis import analyse, note_annotator
from .batch import Batch
from .dev_statistics import DevStatistics, uncalibrated
from .examples import TrainingData
from .jobs import run_jobs
from .model_pipe import ModelPipe
from .state import MALFORMED, ComponentState

if TYPE_CHECKING:
    from ...inspection.inspector import Inspector

GOLD_TAGS = ("pos", "tag", "morph")

_resolve_name = cache(resolve_name)


class PredictingPipe(ModelPipe):
    """Reads Docs as words, has the task annotate those, and writes the results back."""

    explainer: ClassVar["str | Callable[[Any], Inspector] | None"] = None
    overwrite: bool
    n_threads: int
    confidence: bool

    def read_context(self, batch: Batch, words: Words) -> Words:
        """The words with whatever else the task reads from the Docs, such as where each starts."""
        return words

    def read_kept(self, batch: Batch, words: Words) -> Words:
        """The words with what the Docs have already and must keep, when `overwrite` is false."""
        return words

    def write(self, batch: Batch, words: Words) -> None:
        raise NotImplementedError

    @property
    def inspector(self) -> "Inspector | None":
        """The explainer, for the trained task. Its module is imported only now."""
        explainer = type(self).explainer
        make = _resolve_name(explainer) if isinstance(explainer, str) else explainer
        return make(self.state.task) if make else None

    @property
    def statistics(self) -> DevStatistics | None:
        """What dev data showed. Under spaCy's loop they are taken again after any update."""
        state, training = self.state, self.training
        if training.get_dev:
            with training.lock:
                if state.statistics is None:
                    dev = training.get_dev()
                    state.task.fit_thresholds(dev.words, dev.gold)
                    state.statistics = self.measure(dev)
        return state.statistics

    def measure(self, data: TrainingData, *, calibrate: bool = True) -> DevStatistics:
        """Statistics of the model on some data. Only held-out data can calibrate it."""
        from ...inspection.importance import measure_importance

        inspector = self.inspector if calibrate else None
        confidence = inspector.calibrate(data.words, data.gold) if inspector else None
        return DevStatistics(confidence, measure_importance(self.state.task, data.words))

    def __call__(self, doc: Doc, *, gold_tags: bool = False) -> Doc:
        self._annotate([doc], gold_tags)
        return doc

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 1000, gold_tags: bool = False
    ) -> Iterator[Doc]:
        job = partial(self._annotate, gold_tags=gold_tags)
        return run_jobs(job, stream, batch_size, self.n_threads)

    def predict(self, docs: Iterable[Doc], gold_tags: bool = False) -> list[tuple[Batch, Words]]:
        """The annotated words, in one batch or two. With `gold_tags`, the Docs' own tags hold."""
        state = self.state
        kept = () if self.overwrite else state.task.writes
        if gold_tags:
            kept = (*kept, *GOLD_TAGS)
        results = []
        for batch, words in analyse(state, list(filter(len, docs)), kept, self.name):
            words = self.read_context(batch, words)
            if not self.overwrite:
                words = self.read_kept(batch, words)
            if len(words):
                try:
                    predicted = state.task.predict(words)
                    words = self.add_confidence(words, predicted) if self.confidence else predicted
                except MALFORMED as error:
                    state.blame(error)
            results.append((batch, words))
        return results

    def add_confidence(self, words: Words, predicted: Words) -> Words:
        """The predicted words, with the calibrated probability of each decision."""
        statistics, inspector = self.statistics, self.inspector
        if not (statistics and statistics.confidence and inspector):
            raise uncalibrated(self.name)
        return inspector.with_confidence(words, predicted, statistics.confidence)

    def set_annotations(self, docs: Iterable[Doc], results: list[tuple[Batch, Words]]) -> None:
        state = self.state
        for batch, words in results:
            try:
                self.write(batch, words)
            except MALFORMED as error:
                state.blame(error)
            note_annotator(state, batch.docs)

    def _annotate(self, docs: list[Doc], gold_tags: bool) -> list[Doc]:
        try:
            self.set_annotations(docs, self.predict(docs, gold_tags))
        except Exception as error:
            self.get_error_handler()(self.name, self, docs, error)
            return []
        return docs

    def __reduce__(self) -> Any:
        if self.training.get_dev:
            self._state_to_save()
        return super().__reduce__()

    def _state_to_save(self) -> ComponentState | None:
        if state := super()._state_to_save():
            state.statistics = self.statistics
        return state
