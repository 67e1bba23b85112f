"""The component `esl_tagger`."""

from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.training import Example

from ..tasks.tagger import Tagger, check_tags
from ..tasks.task import Task
from ..tasks.words import Words
from .batch import Batch
from .front import add_senter, earlier_components, surface_tokens, train_contractions
from .lessons import Lessons, References
from .pipe import EslPipe
from .stage import Stage
from .writing import write_tags


class TaggerPipe(EslPipe):
    """Sets whichever of `token.tag_`, `token.pos_` and `token.morph` it was trained on."""

    factory = "esl_tagger"
    task_type = Tagger

    def make_task(self) -> Task:
        check_tags(self.cfg["tags"])
        return Tagger(**self.options, tags=self.cfg["tags"])

    def prepare(self, stage: Stage, references: References, nlp: Language | None) -> Lessons:
        tokens = surface_tokens(references, nlp)
        add_senter(stage, tokens, [each.stage for each in earlier_components(nlp, self.name)])
        stage.contractions = train_contractions(tokens, stage.task.settings.seed)
        return self.lessons(references)

    def lessons(self, references: References) -> Lessons:
        return Lessons(references.bare(), references.gold)

    def write(self, batch: Batch, words: Words) -> None:
        write_tags(batch, words, self.stage.task.writes)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores: dict[str, Any] = dict.fromkeys(("tag_acc", "pos_acc", "morph_acc"))
        for name in self.stage.task.writes:
            scores |= Scorer.score_token_attr(examples, name, getter=_get_value)
        return scores


def _get_value(token: Any, name: str) -> int:
    return token.morph.key if name == "morph" else getattr(token, name)
