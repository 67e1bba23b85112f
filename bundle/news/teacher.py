"""A slow and accurate tagger and parser, which label text for a pipeline to learn from.

They are stacked on models of corpora with other conventions, and learn from the main treebank how
far to trust those. See Jiang, Huang and Liu, "Automatic Adaptation of Annotation Standards".
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from spacy_esl.cli.messages import format_scores, say
from spacy_esl.corpus import Sentence
from spacy_esl.tasks.folding import folded
from spacy_esl.tasks.parsing.graph.parser import GraphParser
from spacy_esl.tasks.parsing.parser import make_parser
from spacy_esl.tasks.parsing.stacking import with_guide
from spacy_esl.tasks.parsing.transition.parser import DIRECTIONS
from spacy_esl.tasks.tagging.tagger import Tagger
from spacy_esl.tasks.task import Task
from spacy_esl.tasks.training import fit, jackknife, train
from spacy_esl.tasks.word_clusters.vectors import Vectors
from spacy_esl.tasks.words import NO_FEATURES, ROOT, Column, Words, bounds_of

GUIDE = {"beam": 8, "budget": 96, "dropout": 0.15, "epochs": 6}
TAGGER = {"budget": 80, "dropout": 0.3, "margin": 0.6}
OTHER_EPOCHS = 6
N_FOLDS = 4
BATCH_SENTENCES = 10_000

Corpus = Sequence[Sentence]


class StackedParser(GraphParser):
    """Its words come with the trees of so many "n_guides", and every head is searched for."""

    @property
    def n_guides(self) -> int:
        return self.options["n_guides"]

    def design_trees(self, words: Words, gold: Words) -> None:
        super().design_trees(words, gold)
        self.update_facts(sure_margin=None)


class Teacher:
    """Labels words in the conventions of `treebank`. The `others` have tags, and may have trees."""

    def __init__(
        self, treebank: Corpus, dev: Corpus, others: Sequence[Corpus], vectors: Vectors
    ) -> None:
        gold, dev_gold = as_gold(treebank), as_gold(dev)
        self._clusters = vectors.table({"tag": (gold["form"], gold["pos"])})
        other_golds = list(map(as_gold, others))
        self._train_taggers(gold, other_golds)
        self._train_parsers(gold, [each for each in other_golds if each.heads is not None])
        predicted = self._predict(_bare(dev_gold))
        scores = self._tagger.score(predicted, dev_gold) | self._parser.score(predicted, dev_gold)
        say(f"teacher {format_scores(scores)}")

    def label(self, sentences: Corpus) -> Iterator[Sentence]:
        """The sentences, with the teacher's tags, morphology and trees in place of their own."""
        for first in range(0, len(sentences), BATCH_SENTENCES):
            batch = sentences[first : first + BATCH_SENTENCES]
            words = self._predict(as_words(batch))
            assert words.heads is not None
            tags, heads = words["pos"].to_list(), words.heads.tolist()
            feats = words["morph"].map(lambda feats: feats.strip(NO_FEATURES)).to_list()
            labels = words["dep"].map(lambda label: "root" if label == ROOT else label).to_list()
            for sentence, (start, end) in zip(batch, pairwise(words.bounds.tolist()), strict=True):
                own = slice(start, end)
                columns = {"upos": tags[own], "feats": feats[own], "deprels": labels[own]}
                yield replace(sentence, heads=heads[own], xpos=[], deps=[], comments=[], **columns)

    def _train_taggers(self, gold: Words, others: Sequence[Words]) -> None:
        self._other_taggers: dict[str, Task] = {}
        for number, other in enumerate(others):
            tagger = self._with_clusters(Tagger(tags=["pos"], epochs=OTHER_EPOCHS))
            self._other_taggers[f"other{number}"] = fit(tagger, _bare(other), other)
        tagger = self._with_clusters(Tagger(features=list(self._other_taggers), **TAGGER))
        self._tagger = fit(tagger, self._with_other_tags(_bare(gold)), gold)

    def _train_parsers(self, gold: Words, others: Sequence[Words]) -> None:
        tagged = jackknife(self._tagger, self._with_other_tags(_bare(gold)), gold, N_FOLDS)
        self._guides, trees = [], []
        for direction in DIRECTIONS:
            guide = self._with_clusters(make_parser("arc-eager", direction=direction, **GUIDE))
            self._guides.append(fit(guide, tagged, gold))
            trees.append(jackknife(guide, tagged, gold, N_FOLDS))
        for other in others:
            guide = self._guides[0].blank(beam=1, epochs=OTHER_EPOCHS)
            self._guides.append(fit(guide, self._tag(_bare(other)), other))
            trees.append(guide.predict(tagged))
        parser = StackedParser(algorithm="second-order", n_guides=len(trees))
        self._parser = self._with_clusters(parser)
        words = _with_guides(tagged, trees)
        parser.design(words, gold)
        train(parser, words, gold)

    def _predict(self, words: Words) -> Words:
        tagged = self._tag(words)
        trees = [guide.predict(tagged) for guide in self._guides]
        return self._parser.predict(_with_guides(tagged, trees))

    def _tag(self, words: Words) -> Words:
        return self._tagger.predict(self._with_other_tags(words))

    def _with_other_tags(self, words: Words) -> Words:
        taggers = self._other_taggers.items()
        return words.with_columns({name: tagger.predict(words)["pos"] for name, tagger in taggers})

    def _with_clusters(self, task: Task) -> Task:
        task.word_clusters = self._clusters
        return task


def as_words(sentences: Corpus) -> Words:
    """The sentences' words, with no annotation."""
    forms = Column.of(chain.from_iterable(each.forms for each in sentences))
    return folded(Words(bounds_of(list(map(len, sentences))), {"form": forms}))


def as_gold(sentences: Corpus) -> Words:
    """The annotated words. Their "pos" is UPOS, or else the only tag that they have."""
    tags = (tag for each in sentences for tag in (each.upos if any(each.upos) else each.xpos))
    words = as_words(sentences).with_columns({"pos": Column.of(tags)})
    if sentences[0].heads is None:
        return words
    feats = Column.of(feats or NO_FEATURES for each in sentences for feats in each.feats)
    labels = Column.of(ROOT if x == "root" else x for each in sentences for x in each.deprels)
    heads = np.concatenate([each.heads or () for each in sentences], dtype=np.int32)
    return words.with_columns({"morph": feats, "dep": labels}).with_heads(heads)


def _bare(gold: Words) -> Words:
    return Words(gold.bounds, {"form": gold["form"]})


def _with_guides(words: Words, trees: Sequence[Words]) -> Words:
    for number, tree in enumerate(trees):
        words = with_guide(words, number, tree)
    return words
