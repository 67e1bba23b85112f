"""The component `esl_ner`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model

from ..errors import CorpusError, EslError
from ..extensions import ENT_CONFIDENCE, get_corpus
from ..tasks.entities.gazetteer import MAX_LISTS, Gazetteer
from ..tasks.entities.partial import MARKED, marked_types
from ..tasks.entities.recogniser import RECALL_BIAS, Recogniser
from ..tasks.folding import folded
from ..tasks.silver import foreign_labels, is_silver
from ..tasks.task import Task
from ..tasks.words import Column, Words
from ..tokenizing import blank_language
from .base.batch import Batch
from .base.examples import References, TrainingData, by_kind
from .base.preprocessing import add_senter, surface_tokens, train_contractions
from .base.scoring import standard_scores
from .base.state import ComponentState
from .base.writing import write_confidence
from .chunk_spans import add_chunks, cut_at_paragraphs, make_spans, spans_apart
from .pipe import EslPipe

BEGINS = 3  # Of ENT_IOB. With no type, it blocks a token from being in any entity.


class NerPipe(EslPipe):
    """Sets `doc.ents`. It reads no tags, so it needs no other component."""

    factory = "esl_ner"
    scope = "document"
    trained_by_default = True
    reads_word_clusters = True
    scores = standard_scores("ents_p", "ents_r", "ents_f")
    explainer = "spacy_esl.inspection.entities:EntityInspector"
    task_type = Recogniser
    reuses_training_data = True

    def __init__(
        self, nlp: Language, name: str, model: Model, *, recall_bias: float, **settings: Any
    ) -> None:
        super().__init__(nlp, name, model, **settings)
        if not isfinite(recall_bias):
            raise EslError(f"recall_bias must be a number such as -0.5 or 0.5, not {recall_bias}.")
        if len(self.cfg["gazetteers"]) > MAX_LISTS:
            raise EslError(f"There can be up to {MAX_LISTS} gazetteers: join some.")
        self.recall_bias = recall_bias

    def make_task(self) -> Task:
        return Recogniser(**self.options)

    def is_annotated(self, reference: Doc) -> bool:
        return super().is_annotated(reference) and reference.has_annotation("ENT_IOB")

    def can_learn(self, examples: Iterable[Example]) -> bool:
        return any(example.reference.ents for example in examples)

    def references(self, examples: Iterable[Example], features: Sequence[str]) -> References:
        examples = list(examples)
        annotated = [each for each in examples if self.is_annotated(each.reference)]
        references = super().references(annotated or examples, features)
        batch, docs = references.batch, references.batch.docs
        known = np.concatenate([doc.to_array(ENT_IOB) > 0 for doc in docs])
        gold = add_chunks(batch, cut_at_paragraphs(references.gold), (d.ents for d in docs), known)
        gold_types, silver_types = map(_types, by_kind(references.examples))
        if silver_types and not gold_types <= silver_types:  # Its own types may be synonyms.
            foreign = foreign_labels(gold["chunk"], is_silver(gold), lambda label: label[2:])
            gold = gold.with_columns({"chunk": gold["chunk"].where(~foreign)})
        references.gold = gold
        return references

    def vector_targets(self, gold: Words) -> dict[str, Column]:
        """A word's type or "O", and its type given that it is in an entity."""
        return {
            "entity": gold["chunk"].map(lambda label: label[2:] or label),
            "type": gold["chunk"].map(lambda label: label[2:]),
        }

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        if not self.can_learn(references.examples):
            raise CorpusError("The corpus has no entities to learn.")
        lists = [_read_names(path) for path in self.cfg["gazetteers"]]
        earlier = [each.state for each in self.earlier_components(nlp)]
        tokens = surface_tokens(references, nlp)
        add_senter(state, tokens, earlier)
        inherited = (each.input_contractions for each in reversed(earlier))
        state.contractions = next(filter(None, inherited), None) or train_contractions(
            tokens, state.task.settings.seed
        )
        if lists:
            nlp = nlp or blank_language(self.lang)
            gazetteer = Gazetteer.of([_as_words(names, nlp, state.contractions) for names in lists])
            state.task.update_facts(gazetteer=gazetteer.lexicon.to_facts())
        data = self.corpus_data(references)
        # Only prediction reads documents, and without them a large corpus can be cut into parts.
        return replace(data, words=data.words.without(["document"]))

    def training_data(self, references: References) -> TrainingData:
        words = references.bare().without(["chunk"])
        return TrainingData(references.batch.with_documents(words), references.gold)

    def corpus_data(self, references: References) -> TrainingData:
        """The words have the types that their files mark. Silver data counts apart from gold."""
        data, batch = self.training_data(references), references.batch
        files = np.array([get_corpus(doc) for doc in batch.docs])[batch.doc_of(batch.token_of)]
        marked = marked_types(data.gold["chunk"], np.where(is_silver(data.gold), ~files, files))
        return replace(data, words=data.words.with_columns({MARKED: marked}))

    def read_context(self, batch: Batch, words: Words) -> Words:
        words = cut_at_paragraphs(words)
        if self.recall_bias:
            words = words.with_numbers({RECALL_BIAS: np.full(len(words), self.recall_bias)})
        return batch.with_documents(words) if len(batch.docs) > 1 else words

    def read_kept(self, batch: Batch, words: Words) -> Words:
        groups = list(map(_preset_spans, batch.docs))
        if not any(groups):
            return words
        return add_chunks(batch, words, groups, np.zeros_like(batch.is_space))

    def write(self, batch: Batch, words: Words) -> None:
        for doc, spans in make_spans(batch, words):
            if kept := () if self.overwrite else _preset_spans(doc):
                entities = [span for span in kept if span.label] + spans_apart(spans, kept)
                doc.set_ents(entities, blocked=[span for span in kept if not span.label])
            else:
                doc.set_ents(spans)
        if ENT_CONFIDENCE in words.numbers:
            probabilities = words.numbers[ENT_CONFIDENCE]
            if batch.expansion:
                probabilities = np.fmax.reduceat(probabilities, batch.expansion.bounds[:-1])
            write_confidence(batch, ENT_CONFIDENCE, probabilities)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return get_ner_prf(examples)


def _types(examples: Iterable[Example]) -> set[str]:
    return {span.label_ for example in examples for span in example.reference.ents}


def _preset_spans(doc: Doc) -> list[Span]:
    """The Doc's entities, and a span with no label for each token that is blocked."""
    if not doc.has_annotation("ENT_IOB"):
        return []
    places, types = doc.to_array([ENT_IOB, ENT_TYPE]).T
    blocked = np.flatnonzero((places == BEGINS) & (types == 0)).tolist()
    return [*doc.ents, *(doc[i : i + 1] for i in blocked)]


def _read_names(path: str) -> list[str]:
    """A gazetteer's names, one from each line that is not blank."""
    from ..corpus import Source  # Only training needs it.

    source = Source(Path(path))
    names = [" ".join(text.split()) for _, text in source.trimmed_lines() if text.strip()]
    if not names:
        raise CorpusError(f"{source.name}: the gazetteer is empty; give a name on each line")
    return names


def _as_words(names: Sequence[str], nlp: Language, contractions: Task | None) -> Words:
    """Each name as a sentence of the words that it would be in a text."""
    with nlp.vocab.memory_zone():  # Or the names are saved with the vocab.
        return folded(Batch(list(map(nlp.make_doc, names))).segment(None, contractions))
