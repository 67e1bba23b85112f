"""Coreference on six corpora, from gold words and sentences, beside linking identical strings.

None of them is the paper's corpus, CoNLL-2012, which needs a licence.
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import srsly
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc, Span

from corpora.archives import read_corref, read_indocoref
from corpora.qurana import read_qurana
from spacy_esl.calibrating import dev_data_in
from spacy_esl.corpus import read_docs
from spacy_esl.evaluation.replacements import count_replacements
from spacy_esl.metrics.coref import count_clusters, scores_from_counts
from spacy_esl.pipelines import bare_copy

from .harness.experiment import Experiment, Trained, component_arguments
from .harness.options import add_data_options, given_model
from .harness.report import Cells, Figure, Results, Table, percentages

Clusters = list[list[tuple[int, int]]]


CORPORA = ("ontogum", "litbank", "mmc", "qurana", "corref", "indocoref")
# The treebank and preset of the tagger and parser that a corpus's coreference stands behind.
PARSERS = {
    "ontogum": ("ontogum", "accurate"),
    "corref": ("bosque", "fast"),
    "indocoref": ("indonesian", "fast"),
}
REPLACEMENT_TITLES = {
    "replacements_precision": "Replacements, precision",
    "replacements_coverage": "Replacements, coverage",
}
TITLES = {
    "coref_conll_f": "CoNLL F1",
    **{"coref_muc_f": "MUC", "coref_b3_f": "B³", "coref_ceafe_f": "CEAF-e"},
    "coref_mentions_f": "Mention F1",
}


@dataclass(frozen=True, eq=False)
class ClusterCounts:
    """As `metrics.Counts`, with an entry for each document."""

    counts: NDArray[np.float64]

    @classmethod
    def of(cls, gold: Sequence[Doc], predicted: Sequence[Clusters]) -> "ClusterCounts":
        return cls(np.array(list(map(count_clusters, map(clusters_in, gold), predicted))))

    @property
    def gold(self) -> NDArray[np.float64]:
        return self.counts[:, :, -1]

    @property
    def scores(self) -> dict[str, float]:
        return scores_from_counts(self.counts.sum(axis=0))

    @property
    def f(self) -> float:
        return self.scores["coref_conll_f"]

    def __getitem__(self, documents: NDArray[np.integer]) -> "ClusterCounts":
        return ClusterCounts(self.counts[documents])


class CorefExperiment(Experiment):
    score = "coref_conll_f"

    def readable_file(self, split: str) -> Path:
        readers: dict[str, Callable[[Path], Iterable[Any]]] = {
            "qurana": read_qurana,
            "corref": partial(read_corref, split=split),
            "indocoref": partial(read_indocoref, split=split),
        }
        if self.name not in readers:
            return self.file(split)
        converted = self.cache_file(f"{split}.jsonl")
        srsly.write_jsonl(converted, readers[self.name](self.file(split)))
        return converted

    @cached_property
    def gold(self) -> list[Doc]:
        return list(read_docs(self.readable_file(self.options.split), spacy.blank(self.lang).vocab))

    def train_component(self, label: str, **settings: str) -> Trained:
        """Any tagger and parser are trained first, and not timed."""
        label, arguments = f"coref-{label}", component_arguments("coref", settings)
        if self.name in PARSERS and not given_model(self.options, f"{self.name}-{label}"):
            treebank, preset = PARSERS[self.name]
            arguments += ["--from", str(Experiment(treebank, self.options).preset(preset).model)]
        return self.train(label, *arguments)

    def count(self, model: Path) -> dict[str, ClusterCounts]:
        found = resolve(spacy.load(model), self.gold)
        return {self.score: ClusterCounts.of(self.gold, list(map(clusters_in, found)))}

    def words_a_second(self, model: Path) -> float:
        """With whatever tagger and parser it stands behind."""
        nlp = spacy.load(model)
        docs = inputs(nlp, self.gold)
        started = time.process_time()
        return sum(map(len, nlp.pipe(docs))) / (time.process_time() - started)


def inputs(nlp: Language, gold: Sequence[Doc], speakers: bool = False) -> list[Doc]:
    docs = [bare_copy(doc) for doc in gold]
    for doc, source in zip(docs, gold, strict=True):
        if speakers and "speakers" in source.spans:
            turns = source.spans["speakers"]
            doc.spans["speakers"] = [Span(doc, each.start, each.end, each.label_) for each in turns]
    return docs


def resolve(nlp: Language, gold: Sequence[Doc], speakers: bool = False) -> list[Doc]:
    return list(nlp.pipe(inputs(nlp, gold, speakers)))


def clusters_in(doc: Doc) -> Clusters:
    return [[(span.start, span.end) for span in cluster] for cluster in doc._.coref_clusters]


def _identical_strings(doc: Doc, singletons: bool) -> Clusters:
    """The Doc's mentions, clustered by their lower-case text."""
    clusters: dict[str, list[tuple[int, int]]] = {}
    for start, end in (mention for cluster in clusters_in(doc) for mention in cluster):
        clusters.setdefault(doc[start:end].text.lower(), []).append((start, end))
    return [cluster for cluster in clusters.values() if singletons or len(cluster) > 1]


def report(corpus: CorefExperiment) -> Cells:
    model, cost = corpus.train_component("efi")
    nlp, gold, cells = spacy.load(model), corpus.gold, {}
    component = nlp.get_pipe("esl_coref")
    task = component.state.task
    has_speakers = any("speakers" in doc.spans for doc in gold)
    for speakers in (False, True) if has_speakers else (False,):
        found = resolve(nlp, gold, speakers)
        ours = ClusterCounts.of(gold, list(map(clusters_in, found)))
        strings = [_identical_strings(doc, task.facts.has_singletons) for doc in found]
        titles = {"coref_conll_f": "CoNLL F1, speakers given"} if speakers else TITLES
        cells |= percentages(ours.scores, titles)
        title = "Identical strings, speakers given" if speakers else "Identical strings"
        cells[title] = Figure(100 * ClusterCounts.of(gold, strings).f, ".2f")
    if (counts := count_replacements(zip(gold, found, strict=True))).made:
        cells |= percentages(counts.scores, REPLACEMENT_TITLES)
    data = dev_data_in(nlp, component, gold)
    links = task.links(data.words, data.gold)
    truth = data.gold.spans["clusters"]
    n_found, n_mentions = (truth.values_at(links.mentions.spans) >= 0).sum(), len(truth)
    cells["Recall of mentions"] = Figure(100 * n_found / n_mentions, ".1f")
    cells["Recall of pairs"] = Figure(100 * links.pair_recall(), ".1f")
    cells["Arcs a mention"] = Figure(len(links.arcs[0]) / len(links.clusters), ".0f")
    return cells | {"Training, CPU seconds": Figure(cost.cpu_seconds, ".0f")}


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, CORPORA)


def run(options: Namespace) -> Results:
    corpora = [CorefExperiment(name, options) for name in options.corpora]
    columns = {corpus.name: report(corpus) for corpus in corpora if corpus.has(options.split)}
    yield Table(options.split, columns)
