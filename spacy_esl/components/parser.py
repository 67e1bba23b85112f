"""The component `esl_parser`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.training import Example
from thinc.api import Model

from ..tasks.marks import find_substitutes
from ..tasks.parsing.parser import Parser, make_parser
from ..tasks.task import Task
from ..tasks.words import ROOT, Words
from .base.batch import Batch
from .base.examples import References, TrainingData
from .base.scoring import score_sentences, standard_scores
from .base.state import ComponentState
from .base.writing import write_trees
from .noun_chunks import NounChunks, restore_noun_chunks, use_noun_chunks
from .tag_reader import TagReader

OWN_SETTINGS = ("train_tags", "noun_chunks")  # The others are the task's.


class ParserPipe(TagReader):
    """Sets `token.head` and `token.dep_`, with one root a sentence."""

    factory = "esl_parser"
    trained_by_default = True
    reads_word_clusters = True
    scores = standard_scores("dep_uas", "dep_las")
    explainer = "spacy_esl.inspection.arcs:inspect_parser"
    task_type: ClassVar[type] = Parser

    def __init__(self, nlp: Language, name: str, model: Model, **settings: Any) -> None:
        super().__init__(nlp, name, model, **settings)
        if self.cfg.get("noun_chunks", True):
            use_noun_chunks(nlp.vocab)

    def make_task(self) -> Task:
        settings = {name: value for name, value in self.cfg.items() if name not in OWN_SETTINGS}
        return make_parser(**self.options, **settings)

    @property
    def labels(self) -> tuple[str, ...]:
        labels = super().labels
        return (ROOT, *labels) if labels else ()

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        references.check_trees(required=True)
        if isinstance(state.task, Parser):
            counts = references.gold["form"].counts()
            state.task.update_facts(substitutes=find_substitutes(counts.get))
        return super().prepare(state, references, nlp)

    def training_data(self, references: References) -> TrainingData:
        references.check_trees()
        return super().training_data(references)

    def write(self, batch: Batch, words: Words) -> None:
        write_trees(batch, words)
        if isinstance(self.vocab.get_noun_chunks, NounChunks):
            for doc in batch.docs:  # Its vocab is another if the component was sourced.
                doc.noun_chunks_iterator = use_noun_chunks(doc.vocab)  # type: ignore[attr-defined]

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "ParserPipe":
        super().from_disk(path, exclude=exclude)
        restore_noun_chunks(self.vocab, self.labels)
        return self

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """As spaCy's own parser is scored, which leaves punctuation out."""
        examples = list(examples)
        trees = Scorer.score_deps(examples, "dep", getter=_get_label, ignore_labels=("p", "punct"))
        return score_sentences(examples) | trees


def _get_label(token: Any, _: str) -> str:
    return token.dep_.lower()
