"""What word clusters add to taggers, chunkers and the accurate parser."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from spacy_esl.corpus import read_corpus

from .harness.experiment import PARSED_TREEBANKS, Trained
from .harness.options import add_data_options
from .harness.report import Cells, Figure, Results, Table, percentages
from .harness.sentence_tasks import SentenceExperiment
from .parsing import megabytes

CORPORA = [*PARSED_TREEBANKS, "mac-morpho", "conll2000", "bosque-chunks"]
VECTORS = {"en": "en_core_web_lg", "pt": "pt_core_news_md"}
UNLABELLED = {"id": "text-id-wikipedia/wikipedia.jsonl.gz"}
TITLES = {"pos_acc": "UPOS", "dep_uas": "UAS", "dep_las": "LAS"}
TITLES |= {"unknown_pos_acc": "Unknown words"}
NOTES = """\
Words and sentences are gold, punctuation is scored, and chunkers read the corpus's tags.
An unknown word is not in train. Training includes reading the vectors or the text."""


class ClusterExperiment(SentenceExperiment):
    @property
    def is_treebank(self) -> bool:
        return self.name in PARSED_TREEBANKS

    @property
    def gold_tags(self) -> bool:
        return not self.is_treebank and super().gold_tags

    def models(self) -> dict[str, Trained]:
        """Those without clusters are the models of the `parsing` and `sequences` benchmarks."""
        if self.is_treebank:
            label, arguments = "accurate", ["--components", "tagger,parser", "--preset", "accurate"]
        else:
            label, arguments = "efi", ["--components", self.recipe.component]
            arguments += self.recipe.arguments
        models = {} if self.options.no_baseline else {"Without": self.train(label, *arguments)}
        return models | {"With": self.train("clusters", *arguments, *self._source())}

    def cells(self, trained: Trained) -> Cells:
        known = {form for sentence in read_corpus(self.file("train")) for form in sentence.forms}
        scores = {name: each.f for name, each in self.count(trained.model, known).items()}
        titles = TITLES
        if not self.is_treebank:
            titles = {self.score: "Accuracy or F1", f"unknown_{self.score}": "Unknown words"}
        return percentages(scores, titles) | {
            "Training, CPU seconds": Figure(trained.cost.cpu_seconds, ",.0f"),
            "Training, peak MB": Figure(trained.cost.peak_megabytes, ",.0f"),
            "Saved size, MB": Figure(megabytes(trained.model), ".1f"),
        }

    def _source(self) -> tuple[str, str | Path]:
        if self.lang in UNLABELLED:
            return "--unlabelled", self.options.data / UNLABELLED[self.lang]
        folder, name = self.options.vectors, VECTORS[self.lang]
        return "--vectors", folder / name if folder else name


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, CORPORA)
    parser.add_argument(
        "--vectors",
        type=Path,
        metavar="DIR",
        help=f"holds {' and '.join(VECTORS.values())}, if they are not installed",
    )
    parser.add_argument("--no-baseline", action="store_true", help="train only with clusters")


def run(options: Namespace) -> Results:
    for corpus in (ClusterExperiment(name, options) for name in options.corpora):
        columns = {name: corpus.cells(trained) for name, trained in corpus.models().items()}
        yield Table(f"{corpus.title}, {corpus.n_words:,} words", columns)
    yield NOTES
