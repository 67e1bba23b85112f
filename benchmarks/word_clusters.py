"""What word clusters and self-training add to taggers, chunkers and the accurate parser."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from spacy_esl.corpus import read_corpus

from .distillation import WIKINEWS, write_text
from .harness.cache import PACKAGE, cached
from .harness.experiment import PARSED_TREEBANKS, Trained
from .harness.options import add_data_options
from .harness.process import run_module
from .harness.report import Cells, Figure, Results, Table, percentages
from .harness.sentence_tasks import SentenceExperiment
from .parsing import megabytes

CORPORA = [*PARSED_TREEBANKS, "mac-morpho", "conll2000", "bosque-chunks"]
VECTORS = {"en": "en_core_web_lg", "pt": "pt_core_news_md"}
TEXTS = {
    "en": WIKINEWS,
    "pt": "text-pt-wikipedia/wikipedia.jsonl.gz",
    "id": "text-id-wikipedia/wikipedia.jsonl.gz",
}
# Indonesian has no vectors, and on Mac-Morpho's dev set the text gives better codes.
FROM_TEXT = ("indonesian", "mac-morpho")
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
        arguments: list[object]
        if self.is_treebank:
            label, arguments = "accurate", ["--components", "tagger,parser", "--preset", "accurate"]
        else:
            label, arguments = "efi", ["--components", self.recipe.component]
            arguments += self.recipe.arguments
        models = {} if self.options.no_baseline else {"Without": self.train(label, *arguments)}
        arguments += self._source()
        models["With"] = self.train("clusters", *arguments)
        if self.is_treebank and self.options.self_train:
            models["Self-trained"] = self._self_train(models["With"].model, arguments)
        return models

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

    def _source(self) -> list[str | Path]:
        if self.name in FROM_TEXT:
            return ["--unlabelled", self.options.data / TEXTS[self.lang]]
        folder, name = self.options.vectors, VECTORS[self.lang]
        return ["--vectors", folder / name if folder else name]

    def _self_train(self, teacher: Path, arguments: Sequence[object]) -> Trained:
        """A student of the model, which learns from the same treebank too."""
        text, model = self.cache_file("text.jsonl"), self.cache_file("self-trained")
        write_text(self.options.data / TEXTS[self.lang], self.options.self_train, text)
        command = ["distill", "--teacher", teacher, "--text", text, *arguments]
        command += ["--train", self.file("train"), "--dev", self.file("dev")]
        train = partial(run_module, "spacy_esl", *command, "--output", model)
        return Trained(model, cached(model, [PACKAGE, *command], train))


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, CORPORA)
    parser.add_argument(
        "--vectors",
        type=Path,
        metavar="DIR",
        help=f"holds {' and '.join(VECTORS.values())}, if they are not installed",
    )
    parser.add_argument("--no-baseline", action="store_true", help="train only with clusters")
    parser.add_argument(
        "--self-train",
        type=int,
        metavar="WORDS",
        help="add a student of each treebank's model, taught on so much unlabelled text",
    )


def run(options: Namespace) -> Results:
    for corpus in (ClusterExperiment(name, options) for name in options.corpora):
        columns = {name: corpus.cells(trained) for name, trained in corpus.models().items()}
        yield Table(f"{corpus.title}, {corpus.n_words:,} words", columns)
    yield NOTES
