"""Tables 3 to 5 of Rahman and Purwarianti, "Ensemble Technique Utilization for Indonesian
Dependency Parser", by cross-validation on Indonesian-GSD's training file with gold UPOS."""

import argparse
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from spacy_esl.corpus import Sentence, read_corpus
from spacy_esl.decode.transitions import SYSTEMS
from spacy_esl.decode.voting import METHODS
from spacy_esl.metrics import Counts, bootstrap_difference, count_sentences
from spacy_esl.pipelines import blank_pipeline
from spacy_esl.pipelines.crossval import Fold, cross_validate
from spacy_esl.pipelines.voting import Voted, vote

from .treebanks import TREEBANKS, print_table

GRAPH = ["eisner", "chu-liu-edmonds"]
ELEVEN = [*SYSTEMS, *GRAPH]
# As the paper groups them, although two-planar can cross arcs.
CROSSING = ["covington-nonprojective", "stack-eager", "stack-lazy", "chu-liu-edmonds"]
# Each combination's candidates, and how many of them vote.
COMBINATIONS = {
    "All eleven": (ELEVEN, None),
    "Transition-based": (list(SYSTEMS), None),
    "Graph-based": (GRAPH, None),
    "Projective": ([name for name in ELEVEN if name not in CROSSING], None),
    "Non-projective": (CROSSING, None),
    "Top three": (ELEVEN, 3),
}
LONGEST_SHORT = 15


def run_folds(options: argparse.Namespace) -> list[Fold]:
    """One ensemble a fold trains the eleven, so that they share the reading of the corpus."""
    folder, lang, _ = TREEBANKS["indonesian"]
    train, dev, test = (
        list(read_corpus(options.data / folder / f"{split}.conllu"))
        for split in ("train", "dev", "test")
    )
    settings = {
        "senter.model.epochs": 1,  # Sentences are gold, so this only spares a better splitter.
        "ensemble.members": ELEVEN,
        "ensemble.tags": ["pos"],
        "ensemble.choose": False,
        "ensemble.train_threads": 1,
        "ensemble.model.epochs": options.epochs,
    }
    folds = []
    for fold in cross_validate(
        partial(blank_pipeline, lang, ["senter", "ensemble"], gold_tags=True, settings=settings),
        train,
        options.folds,
        dev=dev,
        template_corpus=dev + test,
        gold_tags=True,
        n_jobs=options.jobs,
        cache=options.cache / "folds",
    ):
        folds.append(fold)
        print(f"Fold {len(folds)} of {options.folds}", file=sys.stderr)
    return folds


def ranked(fold: Fold, names: Collection[str]) -> list[str]:
    """Best first by UAS on the dev file, which is in no fold."""
    return sorted(names, key=lambda name: -fold.dev_scores["members"][name]["dep_uas"])


def combine(folds: Sequence[Fold], combination: str, method: str) -> list[Voted]:
    """An unweighted vote. As in the paper, a majority that is no tree is scored as it is."""
    names, size = COMBINATIONS[combination]
    parses = ({name: fold.systems[name] for name in ranked(fold, names)[:size]} for fold in folds)
    return [voted for each in parses for voted in vote(each, method, repair=False)]


def attachments(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Counts:
    return count_sentences(gold, predicted)["dep_uas"]


def subsets(gold: Sequence[Sentence]) -> dict[str, np.ndarray]:
    lengths = np.array(list(map(len, gold)))
    root_tags = [each.upos[each.heads.index(0)] for each in gold]
    return {
        "Overall": lengths > 0,
        f"Up to {LONGEST_SHORT} tokens": lengths <= LONGEST_SHORT,
        f"Over {LONGEST_SHORT} tokens": lengths > LONGEST_SHORT,
        "Non-verbal root": ~np.isin(root_tags, ["VERB", "AUX"]),
    }


def cells(systems: dict[str, Counts], sentences: np.ndarray | slice = np.s_[:]) -> dict[str, str]:
    return {name: f"{100 * counts[sentences].f:.2f}" for name, counts in systems.items()}


def best(systems: dict[str, Counts], names: Collection[str]) -> str:
    return max(names, key=lambda name: systems[name].f)


def print_differences(pairs: dict[str, tuple[Counts, Counts]]) -> None:
    differences = {name: bootstrap_difference(*pair) for name, pair in pairs.items()}
    columns = {
        "UAS": {name: f"{100 * d.value:+.2f}" for name, d in differences.items()},
        "95% interval": {
            name: f"{100 * d.low:+.2f} to {100 * d.high:+.2f}" for name, d in differences.items()
        },
    }
    print_table("Difference", columns)


def report(folds: Sequence[Fold]) -> None:
    gold = [sentence for fold in folds for sentence in fold.gold]
    parts = subsets(gold)
    singles = {n: attachments(gold, [s for fold in folds for s in fold.systems[n]]) for n in ELEVEN}
    print_table(
        "Table 3: parser",
        {
            name: cells(singles, part) | {"Sentences": f"{part.sum():,}"}
            for name, part in parts.items()
        },
    )

    def voted(combination: str, method: str) -> Counts:
        return attachments(gold, [each.sentence for each in combine(folds, combination, method)])

    methods = {method: voted("Top three", method) for method in METHODS}
    print_table("Table 4: method", {"UAS": cells(methods)})
    combinations = {name: voted(name, "eisner") for name in COMBINATIONS}
    broken = {
        name: f"{100 * np.mean([each.broken for each in combine(folds, name, 'majority')]):.1f}"
        for name in COMBINATIONS
    }
    print_table("Table 5: combination", {"UAS": cells(combinations), "Majority no tree, %": broken})
    for trio, n in Counter(", ".join(sorted(ranked(f, ELEVEN)[:3])) for f in folds).most_common():
        print(f"Top three in {n} of the folds: {trio}")

    single, graph, transition = (best(singles, names) for names in (ELEVEN, GRAPH, SYSTEMS))
    print()
    print_differences(
        {
            **{
                f"{graph} less {transition}: {name.lower()}": (
                    singles[graph][part],
                    singles[transition][part],
                )
                for name, part in parts.items()
            },
            "chu-liu-edmonds less eisner": (singles["chu-liu-edmonds"], singles["eisner"]),
            **{
                f"Majority less {m} reparsing": (methods["majority"], methods[m])
                for m in METHODS[1:]
            },
            f"Top three less {single}": (combinations["Top three"], singles[single]),
            f"All eleven less {single}": (combinations["All eleven"], singles[single]),
            "Top three less all eleven": (combinations["Top three"], combinations["All eleven"]),
        }
    )
    print("Words, sentences and UPOS are gold, and punctuation is scored.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with ud-id-gsd")
    parser.add_argument("--cache", type=Path, default=Path(".cache"), help="for folds' parses")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--epochs", type=int, default=2, help="the most that a parser trains for")
    parser.add_argument("--jobs", type=int, default=2, help="folds at a time")
    report(run_folds(parser.parse_args()))


if __name__ == "__main__":
    main()
