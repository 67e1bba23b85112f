"""Coreference on four corpora, from gold words and sentences, beside linking identical strings.

None of them is the paper's corpus, CoNLL-2012, which needs a licence.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
import srsly
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc, Span

from corpora.qurana import read_qurana
from spacy_esl.calibrating import dev_data_in
from spacy_esl.corpus import read_docs
from spacy_esl.metrics.coref import count_clusters, scores_from_counts
from spacy_esl.pipelines import bare_copy
from spacy_esl.tasks.coref.marks import Marks

from .corpora import make_parser
from .process import Cost
from .treebanks import percentages, print_table, train_cached

Clusters = list[list[tuple[int, int]]]


class Recipe(NamedTuple):
    lang: str
    files: dict[str, str]  # By split.
    score: str = "coref_conll_f"


def _splits(pattern: str) -> dict[str, str]:
    return {split: pattern.format(split) for split in ("train", "dev", "test")}


RECIPES = {
    "ontogum": Recipe("en", _splits("en-ontogum/{}.conllu")),
    "litbank": Recipe("en", _splits("en-litbank/coref/{}.conll")),
    "chinese": Recipe("zh", {"train": "zh-mmc/dev.conll", "test": "zh-mmc/test_uncorrected.conll"}),
    "arabic": Recipe("ar", _splits("ar-qurana/{}")),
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


@dataclass(frozen=True)
class CorefCorpus:
    """As `corpora.Corpus`, for whole documents."""

    name: str
    options: argparse.Namespace

    @property
    def recipe(self) -> Recipe:
        return RECIPES[self.name]

    def file(self, split: str) -> Path:
        path = self.options.data / self.recipe.files[split]
        if self.name != "arabic":
            return path
        self.options.cache.mkdir(parents=True, exist_ok=True)
        srsly.write_jsonl(
            converted := self.options.cache / f"qurana-{split}.jsonl", read_qurana(path)
        )
        return converted

    @cached_property
    def gold(self) -> list[Doc]:
        return list(read_docs(self.file(self.options.split), spacy.blank("xx").vocab))

    def train(self, label: str, **settings: str) -> tuple[Path, Cost]:
        """OntoGUM has trees, so a tagger and parser are trained on it first, and not timed."""
        splits = [split for split in ("train", "dev") if split in self.recipe.files]
        files = [word for split in splits for word in (f"--{split}", self.file(split))]
        start: list[object] = ["--lang", self.recipe.lang]
        if self.name == "ontogum":
            upstream = self.options.cache / "esl-ontogum-upstream"
            train_cached(upstream, [*start, "--components", "tagger,parser", *files], False)
            start = ["--from", upstream]
        command = [*start, "--components", "coref", *files]
        for key, value in settings.items():
            command += ["--set", f"coref.{key}={value}"]
        model = self.options.cache / f"esl-{self.name}-coref-{label}"
        return model, train_cached(model, command, self.options.retrain)

    def count(self, model: Path) -> dict[str, ClusterCounts]:
        found = resolve(spacy.load(model), self.gold)
        return {self.recipe.score: ClusterCounts.of(self.gold, list(map(clusters_in, found)))}

    def words_a_second(self, model: Path) -> float:
        """With whatever tagger and parser it stands behind."""
        nlp = spacy.load(model)
        docs = inputs(nlp, self.gold)
        started = time.process_time()
        return sum(map(len, nlp.pipe(docs))) / (time.process_time() - started)


def inputs(nlp: Language, gold: Sequence[Doc], speakers: bool = False) -> list[Doc]:
    docs = [bare_copy(doc, nlp.vocab) for doc in gold]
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


def report(corpus: CorefCorpus) -> dict[str, str]:
    model, cost = corpus.train("efi")
    nlp, gold, cells = spacy.load(model), corpus.gold, {}
    component = nlp.get_pipe("esl_coref")
    task = component.state.task
    has_speakers = any("speakers" in doc.spans for doc in gold)
    for speakers in [False, True][: 1 + has_speakers]:
        found = resolve(nlp, gold, speakers)
        ours = ClusterCounts.of(gold, list(map(clusters_in, found)))
        strings = [_identical_strings(doc, task.facts["has_singletons"]) for doc in found]
        titles = {"coref_conll_f": "CoNLL F1, speakers given"} if speakers else TITLES
        cells |= percentages(ours.scores, titles)
        title = "Identical strings" + ", speakers given" * speakers
        cells[title] = f"{100 * ClusterCounts.of(gold, strings).f:.2f}"
    data = dev_data_in(nlp, component, gold)
    links = task.links(data.words, data.gold)
    n_mentions = len(Marks.from_column(data.gold["clusters"]))
    cells["Recall of mentions"] = f"{100 * (links.clusters >= 0).sum() / n_mentions:.1f}"
    cells["Recall of pairs"] = f"{100 * links.pair_recall():.1f}"
    cells["Arcs a mention"] = f"{len(links.arcs[0]) / len(links.clusters):.0f}"
    return cells | {"Training, CPU seconds": f"{cost.cpu_seconds:.0f}"}


def main() -> None:
    options = make_parser(__doc__, list(RECIPES)).parse_args()
    names = [name for name in options.corpora if options.split in RECIPES[name].files]
    print_table(options.split, {name: report(CorefCorpus(name, options)) for name in names})


if __name__ == "__main__":
    main()
