"""The component `esl_coref`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from spacy.attrs import ENT_TYPE
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model

from ..clusters import cluster_keys, set_clusters, stored_clusters
from ..corpus import Source
from ..corpus.layers import marks_clusters
from ..errors import CorpusError, EslError
from ..extensions import TURNS_KEY, has_partial_clusters
from ..metrics.coref import score_clusters
from ..resolving.certainty import Link, read_links, write_links
from ..spans import StoredSpan, read_spans, stored_spans
from ..tasks.coref.mentions import LABELS
from ..tasks.coref.partial import PARTIAL
from ..tasks.coref.referents import ENTITY_COLUMN
from ..tasks.coref.resolver import Resolver, clusters_in
from ..tasks.documents import document_numbers
from ..tasks.spans import SpanArray
from ..tasks.task import Task
from ..tasks.word_classes import default_list, parse_classes
from ..tasks.words import NO, YES, Column, Words, yes_or_no
from .base.batch import Batch
from .base.examples import References, TrainingData
from .base.pretrained import load_state
from .base.scoring import standard_scores
from .base.state import ComponentState
from .document_pipe import DocumentPipe
from .pipe import EslPipe
from .span_confidence import write_link_confidence

Groups = Sequence[Sequence[StoredSpan]]
Mention = tuple[int, int, int]  # Its tokens' start and end in a Doc, and its label's ID.

NO_ENTITIES_EVERY = 4  # One training document in so many has none, as in a pipeline without them.
SETTING_TYPES: dict[str, tuple[Any, str]] = {
    "singletons": (bool | None, "true, false or null"),
    "mentions": (str | None, "the key of a span group, or null"),
    "threshold": (int | float, "a probability"),
    "cluster_features": (bool, "true or false"),
    "word_classes": (str | None, "the path of a file, or null"),
}


class CorefPipe(DocumentPipe):
    """Sets `doc.spans["coref_clusters_1"]`, `"coref_clusters_2"` and so on."""

    factory = "esl_coref"
    scores = standard_scores("coref_conll_f")
    reads_word_clusters = True
    explainer = "spacy_esl.inspection.links:LinkInspector"
    task_type: ClassVar[type] = Resolver

    def __init__(self, nlp: Language, name: str, model: Model, **settings: Any) -> None:
        _check_settings(settings)
        super().__init__(nlp, name, model, **settings)

    def make_task(self) -> Task:
        cfg = self.cfg
        return Resolver(
            **self.options, root_loss=cfg["root_loss"], clusters=cfg["cluster_features"]
        )

    def references(self, examples: Iterable[Example], features: Sequence[str]) -> References:
        references = super().references(self.annotated(examples), features)
        batch = references.batch
        clusters = _read_spans(batch, list(map(stored_clusters, batch.docs)))
        if len(clusters):
            references.gold = references.gold.with_spans({"clusters": clusters})
        is_partial = np.array(list(map(has_partial_clusters, batch.docs)))
        if is_partial.any():
            column = yes_or_no(is_partial[batch.doc_of(batch.token_of)])
            references.gold = references.gold.with_columns({PARTIAL: column})
        return references

    def is_annotated(self, reference: Doc) -> bool:
        return super().is_annotated(reference) and marks_clusters(reference)

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        docs = [doc for doc in references.batch.docs if not has_partial_clusters(doc)]
        if not any(len(cluster) > 1 for doc in docs for cluster in stored_clusters(doc)):
            raise CorpusError(
                "The corpus has no coreference to learn. It needs whole documents with clusters "
                "of two or more mentions: CoNLL-2012, CoNLL-U with Entity= in its MISC column, "
                'JSON Lines with "clusters", or Docs with doc.spans["coref_clusters_1"] and so on.'
            )
        reads_entities = self._recogniser() is not None
        state.task.update_facts(word_classes=self._word_classes(), reads_entities=reads_entities)
        data = super().prepare(state, references, nlp)
        if not reads_entities:
            return data
        is_shown = document_numbers(data.words) % NO_ENTITIES_EVERY != NO_ENTITIES_EVERY - 1
        types = self._entity_types(references).where(is_shown)
        return replace(data, words=data.words.with_columns({ENTITY_COLUMN: types}))

    def training_data(self, references: References) -> TrainingData:
        data = super().training_data(references)
        if not self.state.task.facts.reads_entities:
            return data
        types = self._entity_types(references)
        return replace(data, words=data.words.with_columns({ENTITY_COLUMN: types}))

    def borrow_from_bundle(self, task: Task, parser: Task) -> None:
        task.word_clusters = task.word_clusters or parser.word_clusters
        if self.cfg["word_classes"] is None and task.facts.guessed_classes is None:
            bundled = load_state(self.lang, self.factory, self.lang).task
            task.update_facts(guessed_classes=bundled.facts.guessed_classes)

    def predict(self, docs: Iterable[Doc], gold_tags: bool = False) -> list[tuple[Batch, Words]]:
        if key := self.cfg["mentions"]:
            docs = list(docs)
            for doc in docs:
                if len(doc) and key not in doc.spans:
                    raise EslError(
                        f"{self.name} has mentions = {key!r}, but a Doc has no such span group, "
                        f"only {sorted(doc.spans)}. Give it one, even if empty, or unset mentions."
                    )
        return super().predict(docs, gold_tags)

    def read_context(self, batch: Batch, words: Words) -> Words:
        words, columns = super().read_context(batch, words), {}
        if any(TURNS_KEY in doc.spans for doc in batch.docs):
            columns["speaker"] = _read_speakers(batch)
        if self.is_initialized and self.state.task.facts.reads_entities:
            columns[ENTITY_COLUMN] = _read_entity_types(batch)
        if self.cfg["singletons"] is not None:
            answer = YES if self.cfg["singletons"] else NO
            columns["singletons"] = Column([answer], np.zeros(len(words), np.int32))
        if key := self.cfg["mentions"]:
            # A training corpus need not have the group: the detector then finds its mentions.
            groups = [
                [stored_spans(doc.spans[key])] if key in doc.spans else [] for doc in batch.docs
            ]
            is_given = np.array(list(map(bool, groups)))
            columns["has_mentions"] = yes_or_no(is_given[batch.doc_of(batch.token_of)])
            words = words.with_spans({"mentions": _read_spans(batch, groups)})
        return words.with_columns(columns) if columns else words

    def read_kept(self, batch: Batch, words: Words) -> Words:
        kept = _read_spans(batch, list(map(stored_clusters, batch.docs)))
        return words.with_spans({"clusters": kept}) if len(kept) else words

    def write(self, batch: Batch, words: Words) -> None:
        key = self.cfg["mentions"]
        found = _mentions_by_doc(batch, words), _links_by_doc(batch, words)
        for doc, clusters, links in zip(batch.docs, *found, strict=True):
            if not self.overwrite:
                links += read_links(doc)
                _extend_clusters(doc, _as_spans(doc, clusters, key))
            else:
                set_clusters(doc, _as_spans(doc, clusters, key) if key else clusters)
            write_links(doc, links, self.cfg["threshold"])
        if "link_confidence" in words.spans:
            write_link_confidence(batch, words.spans["link_confidence"])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        pairs = [(_places(eg.reference), _places(eg.predicted)) for eg in examples]
        scores = score_clusters([gold for gold, _ in pairs], [ours for _, ours in pairs])
        return scores if any(gold for gold, _ in pairs) else dict.fromkeys(scores)

    def _recogniser(self) -> EslPipe | None:
        """The last trained component before this one that sets entities."""
        earlier = (each for each in reversed(self.position.earlier) if isinstance(each, EslPipe))
        return next((e for e in earlier if "doc.ents" in e.assigns and e.is_initialized), None)

    def _entity_types(self, references: References) -> Column:
        """What the recogniser makes of each word. The corpus's own entities are not read."""
        if (recogniser := self._recogniser()) is None:
            return references.bare()[ENTITY_COLUMN]
        task = recogniser.state.task
        words = references.with_features(task.user_features).bare()
        labels = task.predict(recogniser.read_context(references.batch, words))["chunk"]
        return labels.map(lambda label: label[2:])

    def _word_classes(self) -> dict[str, str]:
        path = (
            default_list(self.lang)
            if self.cfg["word_classes"] is None
            else self.cfg["word_classes"]
        )
        return parse_classes(Source(path).text().splitlines(), str(path)) if path else {}


def _check_settings(settings: Mapping[str, Any]) -> None:
    for name, (types, expected) in SETTING_TYPES.items():
        if not isinstance(settings[name], types):
            raise EslError(f"{name} must be {expected}, not {settings[name]!r}.")
    if not 0 <= settings["threshold"] <= 1:
        raise EslError(f"threshold must be from 0 to 1, not {settings['threshold']!r}.")


def _mentions_by_doc(batch: Batch, words: Words) -> list[list[list[Mention]]]:
    """Each Doc's clusters."""
    spans = clusters_in(words)
    clusters: list[dict[int, list[Mention]]] = [{} for _ in batch.docs]
    if len(spans):
        labels, offsets = list(map(batch.add_label, LABELS)), batch.doc_bounds.tolist()
        firsts, lasts = batch.token_of[spans.starts], batch.token_of[spans.ends - 1]
        columns = (firsts, lasts, spans.values, words.spans["kinds"].values)
        doc = 0
        for first, last, cluster, kind in zip(*(each.tolist() for each in columns), strict=True):
            while first >= offsets[doc + 1]:
                doc += 1
            mention = first - offsets[doc], last + 1 - offsets[doc], labels[kind]
            clusters[doc].setdefault(cluster, []).append(mention)
    return [list(each.values()) for each in clusters]


def _links_by_doc(batch: Batch, words: Words) -> list[list[Link]]:
    links: list[list[Link]] = [[] for _ in batch.docs]
    if spans := words.spans.get("anchors"):
        firsts, lasts = batch.token_of[spans.starts - spans.values], batch.token_of[spans.ends - 1]
        columns = firsts.tolist(), lasts.tolist(), words.spans["percentages"].values.tolist()
        doc, offsets = 0, batch.doc_bounds.tolist()
        for first, last, percentage in zip(*columns, strict=True):
            while first >= offsets[doc + 1]:
                doc += 1
            links[doc].append((first - offsets[doc], last + 1 - offsets[doc], percentage))
    return links


def _as_spans(doc: Doc, clusters: list[list[Mention]], key: str | None) -> list[list[Span]]:
    """A mention that is one of `doc.spans[key]` keeps its label and ids."""
    given = {(span.start, span.end): span for span in read_spans(doc, key)} if key else {}

    def as_span(start: int, end: int, label: int) -> Span:
        span = given.get((start, end)) or Span(doc, start, end)
        span.label = span.label or label
        return span

    return [[as_span(*mention) for mention in cluster] for cluster in clusters]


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
    return [[(before[m.start], before[m.end]) for m in cluster] for cluster in stored_clusters(doc)]


def _read_spans(batch: Batch, groups: Sequence[Groups]) -> SpanArray:
    """Each Doc's spans, valued by their group's number. Those of only whitespace are left out."""
    found = [
        (offset + span.start, offset + span.end, number)
        for offset, own in zip(batch.doc_bounds.tolist(), groups, strict=False)
        for number, group in enumerate(own)
        for span in group
    ]
    rows = np.array(found, dtype=np.int32).reshape(-1, 3)
    starts, ends = batch.first_words(rows[:, :2].T)
    return SpanArray.of(*(each[starts < ends] for each in (starts, ends, rows[:, 2])))


def _read_entity_types(batch: Batch) -> Column:
    numbers: dict[int, int] = {}
    names: list[str] = []
    ids = []
    for doc in batch.docs:
        keys = doc.to_array(ENT_TYPE).tolist()
        ids += [numbers.setdefault(key, len(numbers)) for key in keys]
        names += [doc.vocab.strings[key] for key in list(numbers)[len(names) :]]
    return Column(names, np.array(ids, np.int32)[batch.token_of])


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
