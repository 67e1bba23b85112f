"""How parsing time grows with a sentence's length, and training's cost with the corpus."""

from itertools import accumulate, takewhile

import spacy

from spacy_esl._util.files import open_output
from spacy_esl.corpus import Sentence, read_corpus, write_conllu
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import PRESETS

from .timing import time_pipe
from .treebanks import Treebank, make_parser, percentages, print_table

LENGTHS = (25, 100, 1000)
TIMED_WORDS = 5000
SMALL_CORPUS = 20_000


def by_length(treebank: Treebank) -> None:
    """Running text is cut every so many words, and each piece is marked as one sentence."""
    models = {"spaCy": treebank.spacy()[0]} | {name: treebank.preset(name)[0] for name in PRESETS}
    words = [form for sentence in read_corpus(treebank.file()) for form in sentence.forms]
    columns: dict[str, dict[str, str]] = {name: {} for name in models}
    for length in LENGTHS:
        ends = range(length, min(len(words), TIMED_WORDS) + 1, length)
        sentences = [Sentence(words[end - length : end]) for end in ends]
        rounds = [{name: time_pipe(models[name], sentences).cpu for name in models} for _ in "ab"]
        best = {name: min(times[name] for times in rounds) for name in models}
        for name, seconds in best.items():
            cell = f"{1e6 * seconds / ends[-1]:.1f} ({best['spaCy'] / seconds:.1f}× as fast)"
            columns[name][f"Sentences of {length:,} words"] = cell
    print_table(f"{treebank.name}, µs a word", columns)


def by_size(treebank: Treebank, preset: str, repeats: list[int]) -> None:
    whole, gold = list(read_corpus(treebank.file("train"))), list(read_corpus(treebank.file()))
    n_small = len(list(takewhile(SMALL_CORPUS.__ge__, accumulate(map(len, whole)))))
    columns = {}
    for corpus in whole[:n_small], *(whole * n for n in repeats):
        n_words = sum(map(len, corpus))
        if len(corpus) == len(whole):
            model, cost = treebank.preset(preset)
        else:
            path = treebank.options.cache / f"{treebank.folder.name}-{n_words}.conllu"
            with open_output(path) as stream:
                write_conllu(corpus, stream)
            arguments = "--components", "tagger,parser", "--preset", preset
            model, cost = treebank.train(f"{preset}-{n_words}", *arguments, corpus=path)
        columns[f"{n_words:,} words"] = {
            "Wall seconds": f"{cost.wall_seconds:,.0f}",
            "CPU seconds": f"{cost.cpu_seconds:,.0f}",
            "CPU ms a word": f"{1000 * cost.cpu_seconds / n_words:.2f}",
            "Peak MB": f"{cost.peak_megabytes:,.0f}",
        } | percentages(evaluate(spacy.load(model), gold), {"pos_acc": "UPOS", "dep_las": "LAS"})
    print_table(f"{treebank.name}, training {preset}", columns)
    print("Repeats add no new words, and templates are induced from one copy.\n")


def main() -> None:
    parser = make_parser(__doc__, ["bosque"])
    parser.add_argument("measure", choices=("length", "size"))
    parser.add_argument("--preset", choices=PRESETS, default="accurate", help="for size")
    parser.add_argument("--repeats", nargs="*", type=int, default=[1, 10], help="of the corpus")
    options = parser.parse_args()
    for name in options.treebanks:
        if options.measure == "length":
            by_length(Treebank(name, options))
        else:
            by_size(Treebank(name, options), options.preset, options.repeats)


if __name__ == "__main__":
    main()
