"""The component `esl_senter`."""

from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.training import Example

from ..tasks.senter import Senter, as_texts
from ..tasks.task import Task
from ..tasks.words import Words
from .batch import Batch
from .front import surface_tokens
from .lessons import Lessons, References
from .pipe import EslPipe
from .stage import Stage
from .writing import write_starts


class SenterPipe(EslPipe):
    """Sets `token.is_sent_start` wherever it is not set already."""

    factory = "esl_senter"
    task_type = Senter

    def make_task(self) -> Task:
        return Senter(**self.options)

    def prepare(self, stage: Stage, references: References, nlp: Language | None) -> Lessons:
        tokens = surface_tokens(references, nlp)
        stage.task.facts["contractions"] = sorted(
            tokens["form"].where(tokens["words"].known()).counts()
        )
        return Lessons(*as_texts(tokens))

    def lessons(self, references: References) -> Lessons:
        whole = set(self.stage.task.facts["contractions"])
        return Lessons(*as_texts(references.surface(whole.__contains__)))

    def write(self, batch: Batch, words: Words) -> None:
        write_starts(batch, words)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return score_sentences(examples)


def score_sentences(examples: Iterable[Example]) -> dict[str, Any]:
    scores = Scorer.score_spans(
        examples, "sents", has_annotation=lambda doc: doc.has_annotation("SENT_START")
    )
    return {name: value for name, value in scores.items() if name != "sents_per_type"}
