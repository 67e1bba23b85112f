"""Tagging, chunking and first-order parsing, as the paper sets them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import spacy

from spacy_esl.metrics import Counts, count_sentences
from spacy_esl.streaming.annotation import annotate_sentences

from .experiment import Experiment, Trained, component_arguments
from .timing import time_pipe


class Recipe(NamedTuple):
    component: str
    score: str
    arguments: Sequence[str] = ()


GOLD_TAGS = ("--gold-tags",)
FIRST_ORDER = (*GOLD_TAGS, "--set", "parser.tags=pos", "--algorithm", "chu-liu-edmonds")
RECIPES = {
    "mac-morpho": Recipe("tagger", "tag_acc"),
    "brown": Recipe("tagger", "tag_acc"),
    "conll2000": Recipe("chunker", "chunks_f", GOLD_TAGS),
    "bosque-chunks": Recipe("chunker", "chunks_f", GOLD_TAGS),
    "bosque": Recipe("parser", "dep_uas", FIRST_ORDER),
}


class SentenceExperiment(Experiment):
    @property
    def recipe(self) -> Recipe:
        return RECIPES[self.name]

    @property
    def score(self) -> str:
        return self.recipe.score

    @property
    def gold_tags(self) -> bool:
        return "--gold-tags" in self.recipe.arguments

    def train_component(self, label: str, corpus: Path | None = None, **settings: str) -> Trained:
        """With no dev file, `spacy-esl train` holds out a tenth of train."""
        arguments = component_arguments(self.recipe.component, settings)
        return self.train(label, *arguments, *self.recipe.arguments, corpus=corpus)

    def count(self, model: Path, known_forms: set[str] | None = None) -> dict[str, Counts]:
        passages = annotate_sentences(spacy.load(model), self.sentences, gold_tags=self.gold_tags)
        predicted = [sentence for passage in passages for sentence in passage.sentences()]
        return count_sentences(self.sentences, predicted, known_forms)

    def words_a_second(self, model: Path) -> float:
        """The speed from Doc to Doc, in CPU time."""
        return self.n_words / time_pipe(model, self.sentences, gold_tags=self.gold_tags).cpu
