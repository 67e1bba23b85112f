"""Both presets beside spaCy's CPU pipeline, trained on the same data and timed in the same run."""

from collections import defaultdict
from pathlib import Path

import spacy

from spacy_esl.corpus import read_corpus
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import PRESETS

from .timing import startup_seconds, time_pipe
from .treebanks import TREEBANKS, Treebank, make_parser, percentages, print_table

PEER = "spaCy"
THREAD_REPEATS = 3  # Once through, a test set is hardly more than one batch.
NOTES = """\
Tags are predicted and punctuation is scored. Words and sentences are gold, except from raw text.
Speeds are the best of {rounds} interleaved rounds in CPU time, on one thread, a sentence a Doc.
The gain from two threads is in wall time, over the text three times in a row.
From raw text a Doc is a paragraph, or the whole file where none is marked. spaCy trained on
single sentences of split words, so it is poor at finding sentences and splits no contraction."""

Point = tuple[float, float]  # Words a second, and LAS.


def compare(treebank: Treebank, rounds: int) -> dict[str, Point]:
    trained = {PEER: treebank.spacy()} | {name: treebank.preset(name) for name in PRESETS}
    gold = list(read_corpus(treebank.file()))
    n_words = sum(map(len, gold))

    times = defaultdict(list)
    for _ in range(rounds):
        for name, (model, _) in trained.items():
            times[name, "docs"].append(time_pipe(model, gold))
            times[name, "raw"].append(time_pipe(model, gold, raw=True))
            if name != PEER:
                for n in 1, 2:
                    times[name, n].append(time_pipe(model, gold * THREAD_REPEATS, n_threads=n))
    speed = {key: n_words / min(each.cpu for each in runs) for key, runs in times.items()}
    wall = {key: min(each.wall for each in runs) for key, runs in times.items()}

    columns, points = {}, {}
    for name, (model, cost) in trained.items():
        nlp = spacy.load(model)
        scores = evaluate(nlp, gold)
        cells = percentages(scores, {"pos_acc": "UPOS", "dep_uas": "UAS", "dep_las": "LAS"})
        cells |= percentages(evaluate(nlp, gold, raw=True), {"dep_las": "LAS from raw text"})
        for mode, suffix in ("docs", ""), ("raw", " from raw text"):
            cells[f"Words a second{suffix}"] = f"{speed[name, mode]:,.0f}"
            cells[f"Times spaCy's speed{suffix}"] = f"{speed[name, mode] / speed[PEER, mode]:.1f}"
        gain = "" if name == PEER else f"{wall[name, 1] / wall[name, 2]:.2f}"
        columns[name] = cells | {
            "Two threads against one": gain,
            "Training, wall seconds": f"{cost.wall_seconds:,.0f}",
            "Training, CPU seconds": f"{cost.cpu_seconds:,.0f}",
            "Training, peak MB": f"{cost.peak_megabytes:,.0f}",
            "Saved size, MB": f"{megabytes(model):.1f}",
            "Load, seconds": f"{startup_seconds('load', model):.2f}",
        }
        points[name] = speed[name, "docs"], 100 * scores["dep_las"]
    print_table(f"{treebank.name} {treebank.options.split}, {n_words:,} words", columns)
    print(f"Of each load, spacy.blank takes {startup_seconds('blank', treebank.lang):.2f} s.\n")
    return points


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def main() -> None:
    parser = make_parser(__doc__, list(TREEBANKS))
    parser.add_argument("--rounds", type=int, default=3, help="of timing")
    parser.add_argument("--plot", type=Path, metavar="SVG", help="draw accuracy against speed")
    options = parser.parse_args()
    points = {name: compare(Treebank(name, options), options.rounds) for name in options.treebanks}
    print(NOTES.format(rounds=options.rounds))
    if options.plot:
        from .plot import draw  # Only this needs Matplotlib.

        draw(points, options.plot)


if __name__ == "__main__":
    main()
