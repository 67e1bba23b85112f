"""The component `esl_lemmatizer`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.training import Example

from ..extensions import LEMMA_CONFIDENCE
from ..tasks.lemmatization.lemmatizer import Lemmatizer, check_lemmas
from ..tasks.task import Task
from ..tasks.words import Words
from .base.batch import Batch
from .base.examples import References, TrainingData
from .base.scoring import standard_scores
from .base.state import ComponentState
from .base.writing import write_columns
from .tag_reader import TagReader


class LemmatizerPipe(TagReader):
    """Sets `token.lemma_`, and the lemma of each word of a contraction."""

    factory = "esl_lemmatizer"
    trained_by_default = True
    scores = standard_scores("lemma_acc")
    explainer = "spacy_esl.inspection.lemmas:LemmaInspector"

    def make_task(self) -> Task:
        return Lemmatizer(**self.options, tags=self.cfg["tags"])

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        check_lemmas(references.gold)  # Before any tagger is trained for it.
        return _without_lemmas(super().prepare(state, references, nlp))

    def training_data(self, references: References) -> TrainingData:
        return _without_lemmas(super().training_data(references))

    def write(self, batch: Batch, words: Words) -> None:
        write_columns(batch, words, self.state.task.writes, LEMMA_CONFIDENCE)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return Scorer.score_token_attr(examples, "lemma")


def _without_lemmas(data: TrainingData) -> TrainingData:
    """Any that the predicted Docs have would be kept as presets."""
    return replace(data, words=data.words.without(["lemma"]))
