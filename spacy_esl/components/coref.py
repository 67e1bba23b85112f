"""The component `esl_coref`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..clusters import cluster_keys, set_clusters, stored_clusters
from ..corpus import Source
from ..corpus.layers import marks_clusters
from ..errors import CorpusError, EslError
from ..extensions import TURNS_KEY
from ..metrics.coref import score_clusters
from ..spans import StoredSpan, read_spans, stored_spans
from ..tasks.coref.marks import Marks
from ..tasks.coref.mentions import LABELS
from ..tasks.coref.resolver import Resolver
from ..tasks.coref.word_classes import default_list, parse_classes
from ..tasks.task import Task
from ..tasks.words import Column, Words
from .base.batch import Batch
from .base.examples import References, TrainingData
from .base.state import ComponentState
from .document_pipe import DocumentPipe
from .span_confidence import write_link_confidence

Groups = Sequence[Sequence[StoredSpan]]


class CorefPipe(DocumentPipe):
    """Sets `doc.spans["coref_clusters_1"]`, `"coref_clusters_2"` and so on."""

    factory = "esl_coref"
    scores: ClassVar = {"coref_conll_f": "Coreference CoNLL F1"}
    explainer = "spacy_esl.inspection.links:LinkInspector"
    task_type: ClassVar[type] = Resolver

    def make_task(self) -> Task:
        cfg = self.cfg
        return Resolver(
            **self.options, root_loss=cfg["root_loss"], clusters=cfg["cluster_features"]
        )

    @property
    def state(self) -> ComponentState:
        """Whether to show singletons is the component's to say, not the saved model's."""
        state = super().state
        assert isinstance(state.task, Resolver)
        state.task.singletons = self.cfg["singletons"]
        return state

    def references(self, examples: Iterable[Example], features: Sequence[str]) -> References:
        references = super().references(self.annotated(examples), features)
        batch = references.batch
        clusters = _read_marks(batch, [_clusters(doc) for doc in batch.docs])
        if len(clusters):
            column = clusters.to_column(len(references.gold))
            references.gold = references.gold.with_columns({"clusters": column})
        return references

    def is_annotated(self, reference: Doc) -> bool:
        return super().is_annotated(reference) and marks_clusters(reference)

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        if not any(len(cluster) > 1 for doc in references.batch.docs for cluster in _clusters(doc)):
            raise CorpusError(
                "The corpus has no coreference to learn. It needs whole documents with clusters "
                "of two or more mentions: CoNLL-2012, CoNLL-U with Entity= in its MISC column, "
                'JSON Lines with "clusters", or Docs with doc.spans["coref_clusters_1"] and so on.'
            )
        state.task.facts["word_classes"] = self._word_classes()
        return super().prepare(state, references, nlp)

    def read_context(self, batch: Batch, words: Words) -> Words:
        columns = {}
        if any(TURNS_KEY in doc.spans for doc in batch.docs):
            columns["speaker"] = _read_speakers(batch)
        if key := self.cfg["mentions"]:
            groups = [
                [stored_spans(doc.spans[key])] if key in doc.spans else [] for doc in batch.docs
            ]
            is_given = np.array(list(map(bool, groups)))[batch.doc_of(batch.token_of)]
            columns["mentions"] = _read_marks(batch, groups).to_column(len(words)).where(is_given)
        return super().read_context(batch, words).with_columns(columns)

    def read_kept(self, batch: Batch, words: Words) -> Words:
        kept = _read_marks(batch, [_clusters(doc) for doc in batch.docs])
        return words.with_columns({"clusters": kept.to_column(len(words))})

    def write(self, batch: Batch, words: Words) -> None:
        marks = Marks.from_column(words["clusters"])
        labels = np.array(list(map(batch.add_label, LABELS)), dtype=np.uint64)
        starts, ends = batch.token_of[marks.starts], batch.token_of[marks.ends - 1] + 1
        offsets = batch.doc_bounds[batch.doc_of(starts)]
        kinds = Marks.from_column(words["kinds"]).values
        columns = marks.values, starts - offsets, ends - offsets, labels[kinds]
        rows = list(zip(*(each.tolist() for each in columns), strict=True))
        bounds = np.searchsorted(starts, batch.doc_bounds).tolist()
        for doc, (first, last) in zip(batch.docs, pairwise(bounds), strict=True):
            clusters: dict[int, list[Span]] = {}
            given = read_spans(doc, self.cfg["mentions"]) if self.cfg["mentions"] else []
            own = {(span.start, span.end): span for span in given}
            for cluster, start, end, label in rows[first:last]:
                span = own.get((start, end)) or Span(doc, start, end)
                span.label = span.label or label
                clusters.setdefault(cluster, []).append(span)
            if self.overwrite:
                set_clusters(doc, clusters.values())
            else:
                _extend_clusters(doc, clusters.values())
        if "link_confidence" in words.columns:
            write_link_confidence(batch, words["link_confidence"])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        pairs = [(_places(eg.reference), _places(eg.predicted)) for eg in examples]
        scores = score_clusters([gold for gold, _ in pairs], [ours for _, ours in pairs])
        return scores if any(gold for gold, _ in pairs) else dict.fromkeys(scores)

    def _word_classes(self) -> dict[str, str]:
        path = (
            default_list(self.lang)
            if self.cfg["word_classes"] is None
            else self.cfg["word_classes"]
        )
        return parse_classes(Source(path).text().splitlines(), str(path)) if path else {}


def _clusters(doc: Doc) -> Groups:
    return stored_clusters(doc)


def _extend_clusters(doc: Doc, found: Iterable[list[Span]]) -> None:
    """Mentions that were there keep their labels and ids, and clusters their chosen `main`."""
    given, chosen = {}, set()
    for key in cluster_keys(doc):
        for number, span in enumerate(read_spans(doc, key)):
            given[span.start, span.end] = span
            if number == doc.spans[key].attrs.get("main"):
                chosen.add((span.start, span.end))
    clusters = [[given.get((m.start, m.end), m) for m in cluster] for cluster in found]
    mains = [
        next((i for i, m in enumerate(cluster) if (m.start, m.end) in chosen), None)
        for cluster in clusters
    ]
    set_clusters(doc, clusters, mains)


def _places(doc: Doc) -> list[list[tuple[int, int]]]:
    """Mentions by their characters other than whitespace, which any tokenization agrees on."""
    before = np.cumsum([0, *(len("".join(token.text.split())) for token in doc)]).tolist()
    return [[(before[m.start], before[m.end]) for m in cluster] for cluster in _clusters(doc)]


def _read_marks(batch: Batch, groups: Sequence[Groups]) -> Marks:
    """Each Doc's spans, valued by their group's number. Those of only whitespace are left out."""
    found = [
        (offset + span.start, offset + span.end, number)
        for offset, own in zip(batch.doc_bounds.tolist(), groups, strict=False)
        for number, group in enumerate(own)
        for span in group
    ]
    rows = np.array(found, dtype=np.int32).reshape(-1, 3)
    starts, ends = batch.first_words(rows[:, :2].T)
    return Marks.of(*(each[starts < ends] for each in (starts, ends, rows[:, 2])))


def _read_speakers(batch: Batch) -> Column:
    numbers = {"": 0}
    ids = np.zeros(len(batch.is_space), dtype=np.int32)
    for doc, offset, _ in batch.doc_slices():
        for span in stored_spans(doc.spans[TURNS_KEY]) if TURNS_KEY in doc.spans else ():
            if not span.label:
                raise EslError(f'Each span in doc.spans["{TURNS_KEY}"] needs a name as its label.')
            number = numbers.setdefault(doc.vocab.strings[span.label], len(numbers))
            ids[offset + span.start : offset + span.end] = number
    return Column(list(numbers), ids[batch.token_of])
