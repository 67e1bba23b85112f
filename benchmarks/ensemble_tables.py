"""Tables 3 to 5 of Rahman and Purwarianti, "Ensemble Technique Utilization for Indonesian
Dependency Parser", by cross-validation on Indonesian-GSD's training file with gold UPOS."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from spacy_esl.corpus import Sentence, read_corpus
from spacy_esl.decode.transitions import SYSTEMS
from spacy_esl.decode.voting import METHODS
from spacy_esl.evaluation.crossval import Fold, cross_validate
from spacy_esl.metrics import Counts, bootstrap_difference, count_sentences
from spacy_esl.pipelines import blank_pipeline
from spacy_esl.pipelines.voting import Voted, vote

from .harness.cache import PACKAGE, digest
from .harness.experiment import Experiment
from .harness.options import add_data_options
from .harness.report import Cells, Figure, Results, Table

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


def run_folds(options: Namespace) -> list[Fold]:
    """One ensemble a fold trains the eleven, so that they share the reading of the corpus."""
    treebank = Experiment("indonesian", options)
    train, dev, test = (
        list(read_corpus(treebank.file(split))) for split in ("train", "dev", "test")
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
        partial(
            blank_pipeline, treebank.lang, ["senter", "ensemble"], gold_tags=True, settings=settings
        ),
        train,
        options.folds,
        dev=dev,
        template_corpus=dev + test,
        gold_tags=True,
        n_jobs=options.jobs,
        cache=treebank.cache_file(f"folds-{digest([PACKAGE])[:16]}"),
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


def cells(systems: dict[str, Counts], sentences: np.ndarray | slice = np.s_[:]) -> Cells:
    return {name: Figure(100 * counts[sentences].f, ".2f") for name, counts in systems.items()}


def best(systems: dict[str, Counts], names: Collection[str]) -> str:
    return max(names, key=lambda name: systems[name].f)


def differences(pairs: dict[str, tuple[Counts, Counts]]) -> Table:
    rows = {}
    for name, pair in pairs.items():
        figures = (Figure(100 * each, "+.2f") for each in bootstrap_difference(*pair))
        rows[name] = dict(zip(("UAS", "95% interval, from", "to"), figures, strict=True))
    return Table.from_rows("Difference", rows)


def report(folds: Sequence[Fold]) -> Results:
    gold = [sentence for fold in folds for sentence in fold.gold]
    parts = subsets(gold)
    singles = {n: attachments(gold, [s for fold in folds for s in fold.systems[n]]) for n in ELEVEN}
    yield Table(
        "Table 3: parser",
        {
            name: cells(singles, part) | {"Sentences": Figure(part.sum(), ",")}
            for name, part in parts.items()
        },
    )

    def voted(combination: str, method: str) -> Counts:
        return attachments(gold, [each.sentence for each in combine(folds, combination, method)])

    methods = {method: voted("Top three", method) for method in METHODS}
    yield Table("Table 4: method", {"UAS": cells(methods)})
    combinations = {name: voted(name, "eisner") for name in COMBINATIONS}
    broken = {
        name: Figure(
            100 * np.mean([each.broken for each in combine(folds, name, "majority")]), ".1f"
        )
        for name in COMBINATIONS
    }
    yield Table("Table 5: combination", {"UAS": cells(combinations), "Majority no tree, %": broken})
    for trio, n in Counter(", ".join(sorted(ranked(f, ELEVEN)[:3])) for f in folds).most_common():
        yield f"Top three in {n} of the folds: {trio}"

    single, graph, transition = (best(singles, names) for names in (ELEVEN, GRAPH, SYSTEMS))
    yield differences(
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
    yield "Words, sentences and UPOS are gold, and punctuation is scored."


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--epochs", type=int, default=2, help="the most that a parser trains for")
    parser.add_argument("--jobs", type=int, default=2, help="folds at a time")


def run(options: Namespace) -> Results:
    yield from report(run_folds(options))
