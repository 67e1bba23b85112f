"""The component `esl_tagger`."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.training import Example

from ..tasks.features.tags import check_tags
from ..tasks.tagging.tagger import Tagger
from ..tasks.task import Task
from ..tasks.words import Words
from .base.batch import Batch
from .base.examples import References, TrainingData
from .base.preprocessing import add_senter, surface_tokens, train_contractions
from .base.scoring import standard_scores
from .base.state import ComponentState
from .base.writing import write_columns
from .pipe import EslPipe


class TaggerPipe(EslPipe):
    """Sets whichever of `token.tag_`, `token.pos_` and `token.morph` it was trained on."""

    factory = "esl_tagger"
    trained_by_default = True
    reads_word_clusters = True
    scores = standard_scores("pos_acc", "tag_acc", "morph_acc")
    explainer = "spacy_esl.inspection.tags:TagInspector"
    task_type = Tagger

    def make_task(self) -> Task:
        check_tags(self.cfg["tags"])
        return Tagger(**self.options, tags=self.cfg["tags"])

    @property
    def answer_columns(self) -> Sequence[str]:
        return self.state.task.writes if self.is_initialized else self.cfg["tags"]

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        tokens = surface_tokens(references, nlp)
        add_senter(state, tokens, [each.state for each in self.earlier_components(nlp)])
        state.contractions = train_contractions(tokens, state.task.settings.seed)
        return self.training_data(references)

    def training_data(self, references: References) -> TrainingData:
        return TrainingData(references.bare(), references.gold)

    def write(self, batch: Batch, words: Words) -> None:
        write_columns(batch, words, self.state.task.writes)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores: dict[str, Any] = dict.fromkeys(("tag_acc", "pos_acc", "morph_acc"))
        for name in self.state.task.writes:
            scores |= Scorer.score_token_attr(examples, name, getter=_get_value)
        return scores


def _get_value(token: Any, name: str) -> int:
    return token.morph.key if name == "morph" else getattr(token, name)
