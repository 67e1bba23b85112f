"""Memory over a long stream, the gain from a second worker, outsize inputs, and Ctrl-C."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from filecmp import cmp
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_esl.corpus import read_corpus

from .harness.experiment import Experiment
from .harness.options import add_data_options, bundle
from .harness.process import Cost, child_environment, run_module
from .harness.report import Cells, Figure, Results, Table

SENTENCES_PER_RECORD = 20
NEW_WORDS = 0.02  # Real text keeps bringing words that it has not had, so repeated text must too.
DEFAULT_WORDS = {"memory": 10_000_000, "workers": 3_000_000, "sizes": 20_000, "interrupts": 400_000}


class Bench:
    def __init__(self, options: Namespace, folder: Path) -> None:
        self.model, self.folder = bundle(options), folder
        self.treebank = Experiment("ewt", options)
        self.n_words = options.words or DEFAULT_WORDS[options.measure]
        self.corpus = [each.forms for each in read_corpus(self.treebank.file("train"))]

    def memory(self) -> Results:
        """The same command on a tenth of the stream, and on all of it."""
        costs = {n: self.annotate(self.records(n)) for n in (self.n_words // 10, self.n_words)}
        yield Table("annotate", {f"{n:,} words": cells(cost, n) for n, cost in costs.items()})
        first, whole = (cost.peak_megabytes for cost in costs.values())
        yield f"Peak memory grew by {whole / first - 1:.1%}."

    def workers(self) -> Results:
        startup = self.annotate(self.records(1)).wall_seconds
        path, outputs = self.records(self.n_words), {n: self.folder / f"{n}.jsonl" for n in (1, 2)}
        costs = {n: self.annotate(path, "--workers", n, output=outputs[n]) for n in outputs}
        if not cmp(*outputs.values(), shallow=False):
            raise SystemExit("Two workers gave a different output.")
        columns = {f"--workers {n}": cells(cost, self.n_words) for n, cost in costs.items()}
        yield Table(f"{self.n_words:,} words", columns)
        one, two = (cost.wall_seconds for cost in costs.values())
        yield f"Two workers are {one / two:.2f}× as fast, with the same output."
        yield (
            f"Without the {startup:.1f} s of starting, {(one - startup) / (two - startup):.2f}×."
        )

    def sizes(self) -> Results:
        """What one document, sentence or token costs beyond starting, and one ten times as long."""
        startup, columns = self.annotate(self.records(1)), {}
        for kind in "Document", "Sentence", "Token":
            columns[kind] = {}
            for n in self.n_words // 2, 5 * self.n_words:
                cost = self.annotate(*self.outsize(kind, n))
                seconds = cost.cpu_seconds - startup.cpu_seconds
                megabytes = cost.peak_megabytes - startup.peak_megabytes
                columns[kind][f"{n:,} words' worth, seconds"] = Figure(seconds, ".1f")
                columns[kind][f"{n:,} words' worth, MB"] = Figure(megabytes, ",.0f")
        yield Table("One Doc", columns)

    def interrupts(self) -> Results:
        """From Ctrl-C to the command's end, at several moments."""
        book = "annotate", "--model", self.model, *self.outsize("Document", self.n_words)
        training = "train", "--lang", "en", "--train", self.treebank.file("dev")
        commands = {
            "annotate, one book": (book, (6, 9, 12)),
            "annotate, a worker": ((*book, "--workers", 2), (10,)),
            "train": (training, (6, 12, 24, 36)),
        }
        delays = {
            name: [interrupt([*command, "--output", self.folder / "out"], at) for at in moments]
            for name, (command, moments) in commands.items()
        }
        yield Table(
            "Ctrl-C",
            {"Longest wait, seconds": {k: Figure(max(v), ".2f") for k, v in delays.items()}},
        )

    def annotate(self, *arguments: object, output: object = os.devnull) -> Cost:
        options = "--model", self.model, "--format", "jsonl", "--output", output
        return run_module("spacy_esl", "annotate", *arguments, *options)

    def sentences(self, n_words: int) -> Iterator[list[str]]:
        rng = random.Random(0)
        for forms in cycle(self.corpus):
            yield [
                form + rng.randbytes(3).hex() if rng.random() < NEW_WORDS else form
                for form in forms[:n_words]
            ]
            if (n_words := n_words - len(forms)) <= 0:
                return

    def records(self, n_words: int) -> Path:
        path, sentences = self.folder / "records.jsonl", map(" ".join, self.sentences(n_words))
        texts = iter(lambda: " ".join(islice(sentences, SENTENCES_PER_RECORD)), "")
        with path.open("w", encoding="utf-8") as stream:
            for number, text in enumerate(texts):
                stream.write(json.dumps({"id": number, "text": text}) + "\n")
        return path

    def outsize(self, kind: str, n_words: int) -> tuple[Path, str, str]:
        """The arguments for one Doc: running text, a single sentence, or words with no spaces."""
        words = [word for sentence in self.sentences(n_words) for word in sentence]
        if kind == "Sentence":
            text = "".join(f"{i}\t{word}" + "\t_" * 8 + "\n" for i, word in enumerate(words, 1))
        else:
            text = (" " if kind == "Document" else "").join(words)
        (self.folder / "outsize").write_text(text, encoding="utf-8")
        format = "conllu" if kind == "Sentence" else "document"
        return self.folder / "outsize", "--input-format", format


def cells(cost: Cost, n_words: int) -> Cells:
    return {
        "Wall seconds": Figure(cost.wall_seconds, ",.1f"),
        "CPU seconds": Figure(cost.cpu_seconds, ",.1f"),
        "Words a second": Figure(n_words / cost.wall_seconds, ",.0f"),
        "Peak MB": Figure(cost.peak_megabytes, ",.0f"),
    }


def interrupt(arguments: list[object], after_seconds: float) -> float:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore it.
    command = [sys.executable, "-m", "spacy_esl", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=child_environment()) as child:
        time.sleep(after_seconds)
        sent = time.perf_counter()
        child.send_signal(signal.SIGINT)
    if child.returncode not in (130, -signal.SIGINT):
        raise SystemExit(f"{arguments[0]} ended with status {child.returncode} before Ctrl-C.")
    return time.perf_counter() - sent


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("measure", choices=DEFAULT_WORDS)
    add_data_options(parser)
    parser.add_argument("--words", type=int, help="in place of the measure's own size")


def run(options: Namespace) -> Results:
    with TemporaryDirectory() as folder:
        yield from getattr(Bench(options, Path(folder)), options.measure)()
