"""The steps that train a pipeline for news, each component on the corpora that suit it."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from spacy_esl.cli.messages import format_scores, say
from spacy_esl.components.declarations import our_components
from spacy_esl.corpus import Sentence, to_doc
from spacy_esl.corpus.documents import document_name
from spacy_esl.extensions import set_corpus
from spacy_esl.pipelines import blank_pipeline, continue_training, corpus_vocab
from spacy_esl.tasks.features.usage import Usage
from spacy_esl.tasks.parsing.transition.parser import DIRECTIONS
from spacy_esl.tasks.word_clusters.table import WordClusters
from spacy_esl.tasks.word_clusters.vectors import Labelled, Vectors

from ..en.paragraphs import paragraph_docs
from ..pruning import prune

# Noun chunks come from the tree.
COMPONENTS = ("tokenizer", "senter", "tagger", "lemmatizer", "parser", "ner")
SETTINGS = {
    "senter.model.budget": 64,
    "senter.model.dropout": 0.3,
    "senter.model.margin": 0.25,
    "tagger.tags": ["pos", "morph"],
    "tagger.model.budget": 64,
    "tagger.model.dropout": 0.25,
    "parser.guides": [
        {"algorithm": "arc-eager", "direction": direction, "budget": 96} for direction in DIRECTIONS
    ],
}
READERS = ("esl_tagger", "esl_parser", "esl_ner")  # Of word clusters.


class Corpora(NamedTuple):
    """What a component learns from. Where they differ, `train` wins over `silver`."""

    train: Sequence[Sentence]
    dev: Sequence[Sentence] | None = None  # Without one, some of `train` is held out.
    silver: Sequence[Sentence] = ()


class Builder:
    """A pipeline in training. Each step stands behind those above it."""

    def __init__(self, lang: str, usage: Usage, settings: Mapping[str, Any] | None = None) -> None:
        self.nlp = blank_pipeline(lang, COMPONENTS, settings={**SETTINGS, **(settings or {})})
        self.forms: set[str] = set()  # That the tagger has seen.
        self._vocab = corpus_vocab(self.nlp)
        self._labels: dict[str, dict[str, Any]] = {name: {} for name in self.nlp.pipe_names}
        for name in ("esl_senter", "esl_tagger"):
            self._labels[name]["usage"] = usage.to_facts()

    def train_segmentation(self, treebank: Corpora) -> None:
        """Where the treebank marks articles, the splitter learns that headlines open them."""
        self._train(["tokenizer"], treebank)
        if any(map(document_name, treebank.train)):
            splits = (treebank.train, treebank.dev or ())
            train, dev = (list(paragraph_docs(each, self._vocab)) for each in splits)
            self._train_on_docs(["esl_senter"], train, dev, [])
        else:
            self._train(["esl_senter"], treebank)

    def make_word_clusters(
        self, vectors: Vectors, treebank: Corpora, names: Corpora
    ) -> WordClusters:
        """One table for all the components, whose codes predict tags and types of entity."""
        targets: dict[str, Labelled] = {}
        for name, corpora in (("esl_tagger", treebank), ("esl_ner", names)):
            component = our_components(self.nlp)[name]
            examples = [Example(doc, doc) for doc in self._docs(corpora.train)]
            gold = component.references(examples, ()).gold
            for target, labels in component.vector_targets(gold).items():
                targets[target] = gold["form"], labels
        table = vectors.table(targets)
        for name in READERS:
            self._labels[name]["word_clusters"] = table
        return table

    def train_syntax(self, treebank: Corpora) -> None:
        self._train(["esl_tagger", "esl_parser"], treebank)
        self.forms = {
            form for each in chain(treebank.train, treebank.silver) for form in each.forms
        }

    def train_lemmas(self, lemmas: Corpora) -> None:
        self._train(["esl_lemmatizer"], lemmas)

    def train_entities(self, names: Corpora) -> None:
        self._train(["esl_ner"], names)

    def prune(self, name: str, dev: Sequence[Sentence], smallest_weight: float) -> None:
        self.nlp.meta["performance"] |= prune(self.nlp, name, self._docs(dev), smallest_weight)

    def _train(self, names: Sequence[str], corpora: Corpora) -> None:
        dev = None if corpora.dev is None else self._docs(corpora.dev)
        self._train_on_docs(names, self._docs(corpora.train), dev, self._docs(corpora.silver))

    def _train_on_docs(
        self, names: Sequence[str], train: list[Doc], dev: list[Doc] | None, silver: list[Doc]
    ) -> None:
        earlier = self.nlp.meta.get("performance", {})
        continue_training(
            self.nlp, train, dev, report, names=names, silver=silver, labels=self._labels
        )
        self.nlp.meta["performance"] = earlier | self.nlp.meta["performance"]

    def _docs(self, sentences: Sequence[Sentence]) -> list[Doc]:
        """A Doc for each sentence. Those with entities know their file, and so its types."""
        docs = [to_doc(sentence, self._vocab) for sentence in sentences]
        numbers: dict[str, int] = {}
        for doc, sentence in zip(docs, sentences, strict=True):
            if sentence.entities is not None:
                set_corpus(doc, numbers.setdefault(sentence.file, len(numbers) + 1))
        return docs


def report(name: str, epoch: int, scores: dict[str, float]) -> None:
    say(f"{name} {epoch} {format_scores(scores)}")
