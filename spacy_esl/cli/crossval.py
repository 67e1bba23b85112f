"""`spacy-esl crossval`"""

import json
from collections.abc import Sequence
from functools import partial
from os import cpu_count
from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from ..corpus import Sentence, read_corpus
from ..evaluation import NothingToScoreError, score_predictions
from ..evaluation.crossval import PIPELINE, Fold, cross_validate
from ..pipelines import blank_pipeline
from . import options
from .messages import format_scores, say

MOST_DEFAULT_JOBS = 4  # Each holds a pipeline's training tables.


def crossval(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="A file or a folder.")],
    lang: options.Lang = "xx",
    components: options.Components = "tagger,parser",
    folds: Annotated[int, Option(metavar="N", help="Each is a run of sentences.")] = 10,
    jobs: Annotated[
        int | None,
        Option(
            "--jobs",
            "--workers",
            metavar="N",
            help="Folds at a time. By default one a core, up to 4.",
        ),
    ] = None,
    dev: Annotated[
        Path | None,
        Option(metavar="FILE", help="To stop on. Otherwise a tenth of the training folds."),
    ] = None,
    templates_from: Annotated[
        Path | None, Option(metavar="FILE", help="Induce the templates once, from this corpus.")
    ] = None,
    cache: Annotated[
        Path | None, Option(metavar="DIR", help="Keep each fold's predictions, and reuse them.")
    ] = None,
    preset: options.Preset = "accurate",
    algorithm: options.Algorithm = None,
    gold_tags: options.GoldTags = False,
    vectors: options.Vectors = None,
    unlabelled: options.Unlabelled = None,
    assignments: options.Assignments = None,
    as_json: Annotated[bool, Option("--json", help="Print fractions, as JSON.")] = False,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score each fold of a corpus with a pipeline trained on the other folds."""
    make_pipeline = partial(
        blank_pipeline,
        lang,
        options.parse_components(components),
        preset=preset,
        gold_tags=gold_tags,
        settings=options.parse_settings(assignments, algorithm),
    )

    def read(path: Path) -> list[Sentence]:
        return list(read_corpus(path, format=input_format, encoding=encoding))

    results = cross_validate(
        make_pipeline,
        read(corpus),
        folds,
        dev=None if dev is None else read(dev),
        template_corpus=None if templates_from is None else read(templates_from),
        gold_tags=gold_tags,
        n_jobs=min(cpu_count() or 1, MOST_DEFAULT_JOBS) if jobs is None else jobs,
        cache=cache,
        scheduler=scheduler,
        vectors=vectors,
        unlabelled=unlabelled,
    )
    done, by_fold = [], []
    for fold in results:
        done.append(fold)
        by_fold.append(_score([fold], PIPELINE, gold_tags))
        say(f"Fold {len(done)} of {folds}: {format_scores(by_fold[-1])}")

    # A member that some fold's ensemble did not choose has no predictions there.
    members = [name for name in list(done[0].systems)[1:] if all(name in f.systems for f in done)]
    report: dict[str, Any] = {
        "scores": _score(done, PIPELINE, gold_tags),
        "folds": by_fold,
        "members": {name: _score(done, name, gold_tags) for name in members},
        "gold": ["words", "sentences", "tags"] if gold_tags else ["words", "sentences"],
        "punctuation_scored": True,
        "n_words": sum(len(sentence) for fold in done for sentence in fold.gold),
    }
    if rates := [fold.repair_rate for fold in done if fold.repair_rate is not None]:
        report["repaired"] = fmean(rates)
    print(json.dumps(report, indent=2) if as_json else "\n".join(_describe(report)))


def _score(folds: Sequence[Fold], system: str, gold_tags: bool) -> dict[str, float]:
    gold = [sentence for fold in folds for sentence in fold.gold]
    predicted = [sentence for fold in folds for sentence in fold.systems[system]]
    own = {}
    if system == PIPELINE:  # A task gives only fractions, so the folds count by their words.
        for name in dict.fromkeys(name for fold in folds for name in fold.task_scores):
            scored = [fold for fold in folds if name in fold.task_scores]
            sizes = [sum(map(len, fold.gold)) for fold in scored]
            own[name] = float(
                np.average([fold.task_scores[name] for fold in scored], weights=sizes)
            )
    try:
        return score_predictions(gold, predicted, gold_tags=gold_tags) | own
    except NothingToScoreError:
        if not own:
            raise
        return own


def _describe(report: dict[str, Any]) -> list[str]:
    lines = [
        f"{report['n_words']:,} words in {len(report['folds'])} folds, "
        f"from gold {', '.join(report['gold'])}. Punctuation is scored."
    ]
    for name, value in report["scores"].items():
        values = [scores[name] for scores in report["folds"] if name in scores]
        spread = f"  (standard deviation {100 * stdev(values):.2f})" if len(values) > 1 else ""
        lines.append(f"{name:12}{100 * value:6.2f}{spread}")
    for member, scores in report["members"].items():
        trees = {name: value for name, value in scores.items() if name.startswith("dep_")}
        lines.append(f"Alone, {member}: {format_scores(trees)}")
    if "repaired" in report:
        lines.append(f"The majority was not a tree in {report['repaired']:.1%} of sentences.")
    return lines
