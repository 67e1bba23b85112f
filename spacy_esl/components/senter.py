"""The component `esl_senter`."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..clusters import cluster_keys
from ..errors import CorpusError, EslError
from ..extensions import QUOTES_KEY, is_from_text, stored_keys
from ..tasks.features.spelling import hash_strings
from ..tasks.segmentation.senter import Senter
from ..tasks.segmentation.texts import as_texts
from ..tasks.task import Task
from ..tasks.training import EpochReport
from ..tasks.words import Words
from .base.batch import Batch
from .base.examples import References, TrainingData, by_kind
from .base.preprocessing import surface_tokens, train_contractions
from .base.scoring import score_sentences, standard_scores
from .base.state import ComponentState
from .base.writing import write_multiwords, write_starts
from .declarations import our_components
from .pipe import EslPipe


class SenterPipe(EslPipe):
    """Sets `token.is_sent_start` wherever it is not set already."""

    factory = "esl_senter"
    trained_by_default = True
    requires = ()
    scores = standard_scores("sents_f")
    task_type = Senter

    def make_task(self) -> Task:
        if self.reads_word_clusters:
            raise EslError("A sentence splitter cannot read word clusters.")
        return Senter(**self.options)

    def is_annotated(self, reference: Doc) -> bool:
        return _marks_sentences(reference) and super().is_annotated(reference)

    def references(self, examples: Iterable[Example], features: Sequence[str]) -> References:
        examples = list(examples)
        marked = _with_sentences(examples)
        if examples and not marked:
            raise CorpusError(
                "The corpus marks no sentences for a splitter to learn: it gives only whole texts."
            )
        return super().references(marked, features)

    def resume(self, examples: Iterable[Example], epochs: int | None = None) -> bool:
        marked = _with_sentences(examples)
        return bool(marked) and super().resume(marked, epochs)

    def fit(
        self, dev: Iterable[Example] = (), report: EpochReport | None = None
    ) -> dict[str, float]:
        return super().fit(_with_sentences(dev), report)

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        tokens = surface_tokens(references, nlp)
        whole = tokens["form"].where(tokens["words"].known()).counts()
        state.task.facts.contraction_hashes = sorted(hash_strings(list(whole)).tolist())
        # A tagger would split them, but there is none.
        if nlp is not None and list(our_components(nlp)) == [self.name]:
            state.contractions = train_contractions(tokens, state.task.settings.seed)
        return TrainingData(*as_texts(tokens))

    def training_data(self, references: References) -> TrainingData:
        facts = self.state.task.facts
        hashes = {*(facts.contraction_hashes or ()), *hash_strings(facts.contractions or [])}
        tokens = references.surface(lambda form: True)
        forms = tokens["form"].to_list()
        multiwords = [forms[i] for i in tokens["words"].known().nonzero()[0].tolist()]
        # Where the tokenizer left most of them whole, it will leave the unseen ones whole too.
        if 2 * sum(key in hashes for key in hash_strings(multiwords).tolist()) < len(multiwords):
            tokens = references.surface(lambda form: hash_strings([form])[0] in hashes)
        return TrainingData(*as_texts(tokens))

    def write(self, batch: Batch, words: Words) -> None:
        write_starts(batch, words)
        if self.state.contractions and not any(map(stored_keys, batch.docs)):
            batch = Batch(batch.docs)  # With the starts that were just written.
            write_multiwords(batch, batch.segment(contractions=self.state.contractions))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return score_sentences(examples)


def _marks_sentences(doc: Doc) -> bool:
    """A Doc with no starts is taken for one sentence, unless its annotation is a document's."""
    is_document = QUOTES_KEY in doc.spans or bool(cluster_keys(doc))
    return not is_from_text(doc) and (doc.has_annotation("SENT_START") or not is_document)


def _with_sentences(examples: Iterable[Example]) -> list[Example]:
    gold, silver = by_kind(example for example in examples if _marks_sentences(example.reference))
    return gold or silver
