"""The tagger and chunker beside python-crfsuite, timed in the same run."""

import time
from collections import deque
from pathlib import Path

from spacy_esl.corpus import read_corpus
from spacy_esl.metrics import Counts, count_sentences

from .corpora import Corpus, make_parser
from .crfsuite_peer import Crfsuite, train_crfsuite
from .process import Cost
from .treebanks import percentages, print_table

CORPORA = ["mac-morpho", "brown", "conll2000", "bosque-chunks"]
PEER = "CRFsuite"
TIMED_PEER_SENTENCES = 2000  # It is slow, and gains nothing from a longer run.
TITLES = {"tag_acc": "Accuracy", "unknown_tag_acc": "Unknown words", "chunks_f": "F1"}
NOTES = """\
Words and sentences are gold, and chunkers read the corpus's tags. An unknown word is not in train.
Speeds are the best of {rounds} interleaved rounds in CPU time: Doc in to Doc out, a sentence a Doc,
and for CRFsuite with its feature extraction. Training includes start-up and reading the files."""


def compare(corpus: Corpus) -> None:
    options = corpus.options
    trained = {"spacy-esl": corpus.train("efi")}
    if options.with_dev:
        trained["On train and dev"] = corpus.train("all", on_all=True)
    if options.viterbi and corpus.recipe.component == "chunker":
        trained["viterbi"] = corpus.train("viterbi", decoder="viterbi")
    known = {form for sentence in read_corpus(corpus.file("train")) for form in sentence.forms}
    counts = {name: corpus.count(model, known) for name, (model, _) in trained.items()}
    timers = dict.fromkeys(trained, corpus.words_a_second)
    if not options.no_peer:
        trained[PEER] = train_crfsuite(corpus.file("train"), options.cache)
        predicted = map(Crfsuite(trained[PEER][0]).annotate, corpus.gold)
        counts[PEER] = count_sentences(corpus.gold, predicted, known)
        timers[PEER] = lambda model: _peer_speed(corpus, model)

    runs = [
        {name: timers[name](trained[name][0]) for name in trained} for _ in range(options.rounds)
    ]
    speeds = {name: max(run[name] for run in runs) for name in trained}
    columns = {
        name: _cells(corpus, counts[name], speeds[name], speeds.get(PEER), cost)
        for name, (_, cost) in trained.items()
    }
    print_table(f"{corpus.name} {corpus.options.split}, {corpus.n_words:,} words", columns)


def _peer_speed(corpus: Corpus, model: Path) -> float:
    peer, sample = Crfsuite(model), corpus.gold[:TIMED_PEER_SENTENCES]
    started = time.process_time()
    deque(map(peer.label, sample), maxlen=0)
    return sum(map(len, sample)) / (time.process_time() - started)


def _cells(
    corpus: Corpus, counts: dict[str, Counts], speed: float, peer_speed: float | None, cost: Cost
) -> dict[str, str]:
    scores = {name: each.f for name, each in counts.items() if name.endswith(corpus.recipe.score)}
    cells = percentages(scores, TITLES) | {"Words a second": f"{speed:,.0f}"}
    if peer_speed:
        cells[f"Times {PEER}'s speed"] = f"{speed / peer_speed:.1f}"
    return cells | {
        "Training, CPU seconds": f"{cost.cpu_seconds:,.0f}",
        "Training, peak MB": f"{cost.peak_megabytes:,.0f}",
    }


def main() -> None:
    parser = make_parser(__doc__, CORPORA)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--viterbi", action="store_true", help="add the chunker's other decoder")
    parser.add_argument("--no-peer", action="store_true", help="leave out CRFsuite")
    parser.add_argument("--with-dev", action="store_true", help="add a model that learns dev too")
    options = parser.parse_args()
    if options.with_dev and options.split == "dev":
        parser.error("a model that learned from dev cannot be scored on it")
    for name in options.corpora:
        compare(Corpus(name, options))
    print(NOTES.format(rounds=options.rounds))


if __name__ == "__main__":
    main()
