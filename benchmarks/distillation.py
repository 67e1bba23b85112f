"""A student of en_core_web_sm, taught on Wikinews and compared with it on PolNeAR's news."""

import gzip
import json
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.training import Example

from corpora.table import CORPORA
from spacy_esl.distillation import AGREEMENT
from spacy_esl.distillation.labelling import label, paragraphs
from spacy_esl.pipelines import PRESETS
from spacy_esl.streaming import Job
from spacy_esl.streaming.inputs import Reading

from .harness.cache import PACKAGE, cached
from .harness.options import add_data_options
from .harness.process import Cost, run_module
from .harness.report import Figure, Results, Table, percentages

TEACHER = "en_core_web_sm"
WIKINEWS = "text-en-wikinews/wikinews.jsonl.gz"
N_ROUNDS = 2
TIMED_ARTICLES = 30


def write_text(source: Path, n_words: int, path: Path) -> None:
    """Evenly spaced articles, with about so many words between whitespace."""
    with gzip.open(source, "rt", encoding="utf-8") as stream:
        lines = list(stream)
    sizes = [len(json.loads(line)["text"].split()) for line in lines]
    n_kept = min(round(len(lines) * n_words / sum(sizes)), len(lines))
    path.write_text("".join(lines[n * len(lines) // n_kept] for n in range(n_kept)), "utf-8")


def train_student(options: Namespace, n_words: int) -> tuple[Path, Cost]:
    """The student, and what it cost once the text was labelled."""
    text, labelled = options.cache / f"wikinews-{n_words}.jsonl", options.cache / "labelled"
    model = options.cache / f"student-{options.preset}-{n_words}"
    options.cache.mkdir(parents=True, exist_ok=True)
    write_text(options.data / WIKINEWS, n_words, text)
    arguments = ["--teacher", TEACHER, "--text", text, "--preset", options.preset]
    arguments += ["--vectors", options.vectors] if options.vectors else []

    def train() -> Cost:
        label(Job(TEACHER), text, Reading(), labelled)
        places = "--labelled", labelled, "--output", model
        return run_module("spacy_esl", "distill", *arguments, *places)

    return model, cached(model, [PACKAGE, *arguments], train)


def cpu_seconds(model: str | Path, texts: Sequence[str]) -> float:
    nlp = spacy.load(model)
    nlp("Warm up.")
    started = time.process_time()
    list(nlp.pipe(texts))
    return time.process_time() - started


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--words", nargs="+", type=int, default=[300_000], help="of Wikinews")
    parser.add_argument("--preset", choices=PRESETS, default="accurate")
    parser.add_argument("--vectors", help="for word clusters")


def run(options: Namespace) -> Results:
    folder = CORPORA["polnear"].path(options.data, options.split) / "text"
    articles = [file.read_text("utf-8") for file in sorted(folder.iterdir())]
    references = list(spacy.load(TEACHER).pipe(p for each in articles for p in paragraphs(each)))
    timed, columns = articles[:TIMED_ARTICLES], {}
    titles = {name: title for name, title in AGREEMENT.items() if name != "chunks_f"}
    for n_words in options.words:
        model, cost = train_student(options, n_words)
        nlp = spacy.load(model)
        scores = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in references])
        rounds = [[cpu_seconds(each, timed) for each in (TEACHER, model)] for _ in range(N_ROUNDS)]
        theirs, ours = map(min, zip(*rounds, strict=True))
        columns[f"{n_words:,} words"] = percentages(scores, titles) | {
            "Times as fast": Figure(theirs / ours, ".1f"),
            "Training, CPU seconds": Figure(cost.cpu_seconds, ",.0f"),
            "Training, peak MB": Figure(cost.peak_megabytes, ",.0f"),
        }
    yield Table(f"Agreement with {TEACHER}", columns)
    yield (
        f"On {sum(map(len, references)):,} tokens of PolNeAR's {options.split} articles, from raw "
        "text, with no punctuation in arcs. Speed is on whole articles, in one batch."
    )
