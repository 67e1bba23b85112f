"""Cross-validation: annotate each fold of a corpus with a pipeline trained on the others."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields, replace
from functools import partial
from hashlib import sha256
from inspect import getmodule
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .._util.files import open_output
from .._util.parallel import on_threads
from ..components.base.scoring import STANDARD_SCORES
from ..components.base.user_features import feature_functions
from ..components.base.word_clusters import load_vectors, make_word_clusters
from ..components.declarations import our_components, reads_documents
from ..components.ensemble import EnsemblePipe
from ..corpus import Chunk, Mention, Sentence, group_documents, to_doc
from ..errors import EslError
from ..pipelines import corpus_vocab, train_pipeline
from ..streaming.annotation import annotate_sentences
from ..workers import Workers
from . import evaluate
from .own_tasks import is_scored_by_task

if TYPE_CHECKING:
    from ..tasks.word_clusters.vectors import Vectors

PIPELINE = "pipeline"  # Its name among the systems, beside those of an ensemble's members.
PREDICTED = (
    "lemmas",
    "upos",
    "xpos",
    "feats",
    "heads",
    "deprels",
    "chunks",
    "entities",
    "mentions",
)
PACKAGE = Path(__file__).parents[1]
CODE_PATTERNS = ("*.py", "*.so", "*.pyd")

Labels = Mapping[str, Any]  # Each component's `label_data`.


@dataclass(frozen=True)
class Fold:
    gold: Sequence[Sentence]
    # The pipeline's annotation, and that of each voter by itself if it has an ensemble.
    systems: dict[str, list[Sentence]]
    # The ensemble's `dev_scores`, which owe nothing to this fold's sentences.
    dev_scores: dict[str, Any] = field(default_factory=dict)
    repair_rate: float | None = None
    # Of any tasks whose annotation a Sentence cannot hold.
    task_scores: dict[str, float] = field(default_factory=dict)


def cross_validate(
    make_pipeline: Callable[[], Language],
    corpus: Sequence[Sentence],
    n_folds: int = 10,
    *,
    dev: Sequence[Sentence] | None = None,
    template_corpus: Sequence[Sentence] | None = None,
    gold_tags: bool = False,
    n_jobs: int = 1,
    cache: Path | None = None,
    scheduler: str | None = None,
    vectors: str | Path | None = None,
    unlabelled: str | Path | None = None,
) -> Iterator[Fold]:
    """Each fold in turn. A fold is a run of sentences, since a document's sentences share words.

    Training stops on `dev`, or else on a part of the training folds. With a `template_corpus`,
    templates are induced once, from that. `cache` keeps finished folds for a later, equal run.
    If a component's scope is the document, folds are whole documents.
    Folds run on `n_jobs` threads, or else on the Dask cluster at `scheduler`.
    `vectors` or `unlabelled` give word clusters, whose predicted tags each fold learns for itself.
    """
    blank = make_pipeline()
    cuts = _cuts(corpus, n_folds, reads_documents(blank))
    if n_jobs < 1:
        raise EslError(f"The number of jobs must be 1 or more, not {n_jobs}.")
    loaded = None if vectors is unlabelled is None else load_vectors(blank, vectors, unlabelled)
    key = _digest(blank, cuts, gold_tags, loaded, corpus, dev, template_corpus) if cache else ""
    paths = [cache and cache / f"{key}-{number + 1}.json" for number in range(n_folds)]
    is_cached = [bool(path and path.exists()) for path in paths]
    labels: Labels = {}
    if template_corpus is not None and not all(is_cached):
        labels = _induce(make_pipeline(), template_corpus, loaded)

    job = partial(_run_fold, make_pipeline, corpus, dev, labels, loaded, gold_tags)
    spans = list(pairwise(cuts))
    missing = [span for span, is_done in zip(spans, is_cached, strict=True) if not is_done]
    # Training releases the GIL, and folds share nothing, so threads change no result.
    is_threaded = n_jobs > 1 and not scheduler
    spread = partial(on_threads, n_threads=n_jobs) if is_threaded else Workers(1, scheduler).map
    with closing(spread(job, missing)) as results:
        for (start, end), path, is_done in zip(spans, paths, is_cached, strict=True):
            if path and is_done:
                yield _load(path, corpus[start:end])
                continue
            fold = next(results)
            if path:
                _save(fold, path)
            yield fold


def _cuts(corpus: Sequence[Sentence], n_folds: int, by_document: bool) -> list[int]:
    sizes = list(map(len, group_documents(corpus))) if by_document else [1] * len(corpus)
    if not 2 <= n_folds <= len(sizes):
        unit = "document" if by_document else "sentence"
        raise EslError(f"Choose from 2 folds to one a {unit} ({len(sizes)}), not {n_folds}.")
    starts = [0, *accumulate(sizes)]
    return [starts[len(sizes) * number // n_folds] for number in range(n_folds + 1)]


def _run_fold(
    make_pipeline: Callable[[], Language],
    corpus: Sequence[Sentence],
    dev: Sequence[Sentence] | None,
    labels: Labels,
    vectors: "Vectors | None",
    gold_tags: bool,
    span: tuple[int, int],
) -> Fold:
    nlp, (start, end) = make_pipeline(), span
    train = _docs(nlp, [*corpus[:start], *corpus[end:]])
    train_pipeline(
        nlp, train, None if dev is None else _docs(nlp, dev), labels=labels, vectors=vectors
    )
    return _predict(nlp, corpus[start:end], gold_tags)


def _docs(nlp: Language, sentences: Sequence[Sentence]) -> list[Doc]:
    vocab = corpus_vocab(nlp)
    groups = group_documents(sentences) if reads_documents(nlp) else sentences
    return [to_doc(group, vocab) for group in groups]


def _induce(nlp: Language, sentences: Sequence[Sentence], vectors: "Vectors | None") -> Labels:
    examples = [Example(doc, doc) for doc in _docs(nlp, sentences)]
    components: Sequence[tuple[str, Any]] = nlp.pipeline
    readers = [component for _, component in components if component.reads_word_clusters]
    table = make_word_clusters(vectors, readers, examples) if vectors and readers else None
    for _, component in components:
        component.initialize(lambda: examples, nlp=nlp, labels={"word_clusters": table})
    return {name: component.label_data for name, component in components}


def _predict(nlp: Language, gold: Sequence[Sentence], gold_tags: bool) -> Fold:
    def annotate() -> list[Sentence]:
        passages = annotate_sentences(nlp, gold, gold_tags=gold_tags)
        return [sentence for passage in passages for sentence in passage.sentences()]

    fold, ours = Fold(gold, {PIPELINE: annotate()}), our_components(nlp).values()
    for component in ours:
        if isinstance(component, EnsemblePipe):
            fold = Fold(gold, fold.systems, component.dev_scores, component.repair_rate)
            for member in component.weights:
                with component.alone(member):
                    fold.systems[member] = annotate()
    if any(map(is_scored_by_task, ours)):
        scores = evaluate(nlp, gold, gold_tags=gold_tags)
        own = {name: value for name, value in scores.items() if name not in STANDARD_SCORES}
        return replace(fold, task_scores=own)
    return fold


def _digest(
    nlp: Language,
    cuts: list[int],
    gold_tags: bool,
    vectors: "Vectors | None",
    *corpora: Sequence[Sentence] | None,
) -> str:
    """A hash of all that a fold's predictions depend on: settings, data, code and given models."""
    compared = [each.name for each in fields(Sentence) if each.compare]
    data = [[[getattr(each, name) for name in compared] for each in own or ()] for own in corpora]
    hasher = sha256(
        repr((nlp.config.to_str(), cuts, gold_tags, vectors and vectors.digest, data)).encode()
    )
    for path in sorted(_input_files(nlp)):
        hasher.update(sha256(path.read_bytes()).digest())
    return hasher.hexdigest()[:16]


def _input_files(nlp: Language) -> set[Path]:
    """The package's code, the user's, and the files of any trained pipelines that are named."""
    files = {path for pattern in CODE_PATTERNS for path in PACKAGE.rglob(pattern)}
    for component in our_components(nlp).values():
        task = component.make_task()
        code = [type(component), type(task), *feature_functions(task.options["features"])]
        paths = (getattr(getmodule(each), "__file__", None) for each in code)
        files |= {Path(path) for path in paths if path}
        for folder in component.source_folders():
            files |= {path for path in folder.rglob("*") if path.is_file()}
    return files


def _columns(sentence: Sentence) -> dict[str, Any]:
    return {name: getattr(sentence, name) for name in PREDICTED}


def _save(fold: Fold, path: Path) -> None:
    systems = {name: list(map(_columns, sentences)) for name, sentences in fold.systems.items()}
    with open_output(path) as stream:
        stream.write(json.dumps([systems, fold.dev_scores, fold.repair_rate, fold.task_scores]))


def _load(path: Path, gold: Sequence[Sentence]) -> Fold:
    def restore(sentence: Sentence, columns: dict[str, Any]) -> Sentence:
        for name, kind in ("chunks", Chunk), ("entities", Chunk), ("mentions", Mention):
            columns[name] = columns[name] and list(map(kind._make, columns[name]))
        columns |= {"deps": [], "empty_nodes": []}
        return replace(sentence, **columns)

    try:
        saved, dev_scores, repair_rate, task_scores = json.loads(path.read_text(encoding="utf-8"))
        systems = {
            name: [restore(*pair) for pair in zip(gold, columns, strict=True)]
            for name, columns in saved.items()
        }
        return Fold(gold, systems, dev_scores, repair_rate, task_scores)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise EslError(f"The cached fold {path} is damaged: delete it.") from error
