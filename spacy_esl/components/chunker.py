"""The component `esl_chunker`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB
from spacy.language import Language
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans
from thinc.api import Model

from ..errors import CorpusError, EslError
from ..spans import read_spans, write_spans
from ..tasks.chunking.chunker import Chunker
from ..tasks.chunking.semi_markov import SegmentChunker
from ..tasks.silver import SILVER, foreign_labels, is_silver
from ..tasks.task import Task
from ..tasks.words import Words
from .base.batch import Batch
from .base.examples import References, TrainingData
from .base.scoring import standard_scores
from .base.state import ComponentState
from .chunk_spans import add_chunks, cut_at_paragraphs, make_spans, spans_apart
from .noun_chunks import NOUN_PHRASE, NounChunks, use_noun_chunks
from .tag_reader import TagReader

DECODERS = {"segment": SegmentChunker, "viterbi": Chunker}


class ChunkerPipe(TagReader):
    """Sets a group in `doc.spans`, and on request `doc.noun_chunks` or `doc.ents`."""

    factory = "esl_chunker"
    trained_by_default = True
    reads_word_clusters = True
    scores = standard_scores("chunks_p", "chunks_r", "chunks_f")
    output_settings = ("spans_key", "noun_chunks", "ents")

    def __init__(self, nlp: Language, name: str, model: Model, **settings: Any) -> None:
        super().__init__(nlp, name, model, **settings)
        self.spans_key: str = self.cfg["spans_key"]
        self.noun_chunks: NounChunks | None = None
        if self.cfg["ents"]:
            self.assigns = (*self.assigns, "doc.ents")
        if self.cfg["noun_chunks"]:
            self.noun_chunks = use_noun_chunks(nlp.vocab, self.spans_key)

    def make_task(self) -> Task:
        decoder = self.cfg["decoder"]
        if decoder not in DECODERS:
            raise EslError(f"decoder must be one of {', '.join(DECODERS)}, not {decoder!r}.")
        return DECODERS[decoder](**self.options, tags=self.cfg["tags"])

    def references(self, examples: Iterable[Example], features: Sequence[str]) -> References:
        references = super().references(examples, features)
        batch = references.batch
        groups, known = zip(*map(self._gold_spans, batch.docs), strict=True)
        gold = add_chunks(batch, references.gold, groups, np.concatenate(known))
        if SILVER in gold.numbers:
            foreign = foreign_labels(gold["chunk"], is_silver(gold), lambda label: label[2:])
            gold = gold.with_columns({"chunk": gold["chunk"].where(~foreign)})
        references.gold = gold
        return references

    def is_wanted(self, examples: Sequence[Example]) -> bool:
        """Chunks that only repeat the entities are left to the recogniser."""
        from ..corpus.layers import has_phrases

        is_repeated = any(each.reference.ents for each in examples) and not any(
            has_phrases(each.reference) for each in examples
        )
        return not is_repeated and super().is_wanted(examples)

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        types = {label[2:] for label in references.gold["chunk"].counts()} - {""}
        if not types:
            raise CorpusError(
                f"The corpus has no chunks to learn in doc.spans[{self.spans_key!r}]"
                + (" or doc.ents." if self.cfg["ents"] else ". To learn doc.ents, set ents = true.")
            )
        if self.noun_chunks and NOUN_PHRASE not in types:
            raise CorpusError(
                f"noun_chunks = true needs chunks labelled {NOUN_PHRASE}, "
                f"and the corpus has only {', '.join(sorted(types))}."
            )
        return _unanswered(super().prepare(state, references, nlp))

    def training_data(self, references: References) -> TrainingData:
        return _unanswered(super().training_data(references))

    def read_context(self, batch: Batch, words: Words) -> Words:
        return cut_at_paragraphs(words)

    def read_kept(self, batch: Batch, words: Words) -> Words:
        groups = [filter_spans(self._kept_spans(doc)) for doc in batch.docs]
        return add_chunks(batch, words, groups, np.zeros_like(batch.is_space))

    def set_annotations(self, docs: Iterable[Doc], results: list[tuple[Batch, Words]]) -> None:
        super().set_annotations(docs, results)
        for doc in docs:
            if not len(doc):
                self._set_spans(doc, [])

    def write(self, batch: Batch, words: Words) -> None:
        for doc, spans in make_spans(batch, words):
            self._set_spans(doc, spans)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = Scorer.score_spans(
            [example for example in examples if self._gold_spans(example.reference)[1].all()],
            "chunks",
            getter=lambda doc, _: self._own_spans(doc),
        )
        return scores | get_ner_prf(examples) if self.cfg["ents"] else scores

    def _own_spans(self, doc: Doc) -> Sequence[Span]:
        if self.cfg["ents"] and doc.has_annotation("ENT_IOB"):
            return doc.ents
        return read_spans(doc, self.spans_key)

    def _kept_spans(self, doc: Doc) -> Sequence[Span]:
        return () if self.overwrite else self._own_spans(doc)

    def _gold_spans(self, doc: Doc) -> tuple[Sequence[Span], np.ndarray]:
        """The spans to learn, and which tokens have been annotated."""
        if self.cfg["ents"] and doc.has_annotation("ENT_IOB"):
            return doc.ents, doc.to_array(ENT_IOB) > 0
        spans = sorted(self._own_spans(doc), key=lambda span: (span.start, span.end))
        for span in spans:
            if not span.label_:
                raise CorpusError(f"The chunk {span.text!r} has no label.")
        for span, following in pairwise(spans):
            if following.start < span.end:
                raise CorpusError(f"The chunks {span.text!r} and {following.text!r} overlap.")
        return spans, np.full(len(doc), self.spans_key in doc.spans)

    def _set_spans(self, doc: Doc, spans: list[Span]) -> None:
        if kept := self._kept_spans(doc):
            spans = sorted([*kept, *spans_apart(spans, kept)], key=lambda span: span.start)
        write_spans(doc, self.spans_key, spans)
        if self.cfg["ents"]:
            doc.set_ents(filter_spans(spans) if kept else spans)
        if self.noun_chunks:
            doc.noun_chunks_iterator = use_noun_chunks(doc.vocab, self.spans_key)  # type: ignore[attr-defined]


def _unanswered(data: TrainingData) -> TrainingData:
    """The words come from the gold ones, whose chunks would be kept as presets."""
    return replace(data, words=data.words.without(["chunk"]))
