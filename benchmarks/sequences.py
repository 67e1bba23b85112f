"""The tagger and chunker beside python-crfsuite, timed in the same run."""

import time
from argparse import ArgumentParser, Namespace
from collections import deque
from pathlib import Path

from spacy_esl.corpus import read_corpus
from spacy_esl.metrics import Counts, count_sentences

from .harness.options import add_data_options
from .harness.process import Cost
from .harness.report import Cells, Figure, Results, Table, percentages
from .harness.sentence_tasks import SentenceExperiment
from .peers.crfsuite import Crfsuite, train_crfsuite

CORPORA = ["mac-morpho", "brown", "conll2000", "bosque-chunks"]
PEER = "CRFsuite"
TIMED_PEER_SENTENCES = 2000  # It is slow, and gains nothing from a longer run.
TITLES = {"tag_acc": "Accuracy", "unknown_tag_acc": "Unknown words", "chunks_f": "F1"}
NOTES = """\
Words and sentences are gold, and chunkers read the corpus's tags. An unknown word is not in train.
Speeds are the best of {rounds} interleaved rounds in CPU time: Doc in to Doc out, a sentence a Doc,
and for CRFsuite with its feature extraction. Training includes start-up and reading the files."""


def compare(corpus: SentenceExperiment) -> Table:
    options = corpus.options
    trained = {"spacy-esl": corpus.train_component("efi")}
    if options.with_dev and corpus.has("dev"):
        trained["On train and dev"] = corpus.train_component("all", _train_and_dev(corpus))
    if options.viterbi and corpus.recipe.component == "chunker":
        trained["viterbi"] = corpus.train_component("viterbi", decoder="viterbi")
    known = {form for sentence in read_corpus(corpus.file("train")) for form in sentence.forms}
    counts = {name: corpus.count(model, known) for name, (model, _) in trained.items()}
    timers = dict.fromkeys(trained, corpus.words_a_second)
    if not options.no_peer:
        trained[PEER] = train_crfsuite(corpus)
        predicted = map(Crfsuite(trained[PEER].model).annotate, corpus.sentences)
        counts[PEER] = count_sentences(corpus.sentences, predicted, known)
        timers[PEER] = lambda model: _peer_speed(corpus, model)

    runs = [
        {name: timers[name](trained[name].model) for name in trained} for _ in range(options.rounds)
    ]
    speeds = {name: max(run[name] for run in runs) for name in trained}
    columns = {
        name: _cells(corpus, counts[name], speeds[name], speeds.get(PEER), cost)
        for name, (_, cost) in trained.items()
    }
    return Table(f"{corpus.title}, {corpus.n_words:,} words", columns)


def _train_and_dev(corpus: SentenceExperiment) -> Path:
    """A file with both splits. Nothing is then held out, so no epoch is chosen."""
    joined = corpus.cache_file("all.txt")
    joined.write_bytes(b"\n".join(corpus.file(split).read_bytes() for split in ("train", "dev")))
    return joined


def _peer_speed(corpus: SentenceExperiment, model: Path) -> float:
    peer, sample = Crfsuite(model), corpus.sentences[:TIMED_PEER_SENTENCES]
    started = time.process_time()
    deque(map(peer.label, sample), maxlen=0)
    return sum(map(len, sample)) / (time.process_time() - started)


def _cells(
    corpus: SentenceExperiment,
    counts: dict[str, Counts],
    speed: float,
    peer_speed: float | None,
    cost: Cost,
) -> Cells:
    scores = {name: each.f for name, each in counts.items() if name.endswith(corpus.recipe.score)}
    cells = percentages(scores, TITLES) | {"Words a second": Figure(speed, ",.0f")}
    if peer_speed:
        cells[f"Times {PEER}'s speed"] = Figure(speed / peer_speed, ".1f")
    return cells | {
        "Training, CPU seconds": Figure(cost.cpu_seconds, ",.0f"),
        "Training, peak MB": Figure(cost.peak_megabytes, ",.0f"),
    }


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, CORPORA)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--viterbi", action="store_true", help="add the chunker's other decoder")
    parser.add_argument("--no-peer", action="store_true", help="leave out CRFsuite")
    parser.add_argument("--with-dev", action="store_true", help="add a model that learns dev too")


def run(options: Namespace) -> Results:
    if options.with_dev and options.split == "dev":
        raise SystemExit("Error: a model that learned from dev cannot be scored on it.")
    for name in options.corpora:
        yield compare(SentenceExperiment(name, options))
    yield NOTES.format(rounds=options.rounds)
