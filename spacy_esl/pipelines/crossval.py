"""Cross-validation: annotate each fold of a corpus with a pipeline trained on the others."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .._util.files import open_output
from .._util.parallel import on_threads
from ..components.declarations import reads_documents
from ..components.ensemble import EnsemblePipe
from ..corpus import Chunk, Mention, Sentence, group_documents, to_doc
from ..errors import EslError
from ..streaming.annotation import annotate_sentences
from ..workers import Workers
from . import corpus_vocab, train_pipeline

PIPELINE = "pipeline"  # Its name among the systems, beside those of an ensemble's members.
PREDICTED = ("upos", "xpos", "feats", "heads", "deprels", "chunks", "mentions")

Labels = Mapping[str, Any]  # Each component's `label_data`.


@dataclass(frozen=True)
class Fold:
    gold: Sequence[Sentence]
    # The pipeline's annotation, and that of each voter by itself if it has an ensemble.
    systems: dict[str, list[Sentence]]
    # The ensemble's `dev_scores`, which owe nothing to this fold's sentences.
    dev_scores: dict[str, Any] = field(default_factory=dict)
    repair_rate: float | None = None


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
) -> Iterator[Fold]:
    """Each fold in turn. A fold is a run of sentences, since a document's sentences share words.

    Training stops on `dev`, or else on a part of the training folds. With a `template_corpus`,
    templates are induced once, from that. `cache` keeps finished folds for a later, equal run.
    For coreference, folds are whole documents.
    Folds run on `n_jobs` threads, or else on the Dask cluster at `scheduler`.
    """
    blank = make_pipeline()
    cuts = _cuts(corpus, n_folds, reads_documents(blank))
    if n_jobs < 1:
        raise EslError(f"The number of jobs must be 1 or more, not {n_jobs}.")
    key = _digest(blank.config.to_str(), cuts, gold_tags, corpus, dev, template_corpus)
    paths = [cache and cache / f"{key}-{number + 1}.json" for number in range(n_folds)]
    is_cached = [bool(path and path.exists()) for path in paths]
    labels: Labels = {}
    if template_corpus is not None and not all(is_cached):
        labels = _induce(make_pipeline(), template_corpus)

    job = partial(_run_fold, make_pipeline, corpus, dev, labels, gold_tags)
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
    gold_tags: bool,
    span: tuple[int, int],
) -> Fold:
    nlp, (start, end) = make_pipeline(), span
    train = _docs(nlp, [*corpus[:start], *corpus[end:]])
    train_pipeline(nlp, train, None if dev is None else _docs(nlp, dev), labels=labels)
    return _predict(nlp, corpus[start:end], gold_tags)


def _docs(nlp: Language, sentences: Sequence[Sentence]) -> list[Doc]:
    vocab = corpus_vocab(nlp)
    groups = group_documents(sentences) if reads_documents(nlp) else sentences
    return [to_doc(group, vocab) for group in groups]


def _induce(nlp: Language, sentences: Sequence[Sentence]) -> Labels:
    examples = [Example(doc, doc) for doc in _docs(nlp, sentences)]
    components: Sequence[tuple[str, Any]] = nlp.pipeline
    for _, component in components:
        component.initialize(lambda: examples, nlp=nlp)
    return {name: component.label_data for name, component in components}


def _predict(nlp: Language, gold: Sequence[Sentence], gold_tags: bool) -> Fold:
    def annotate() -> list[Sentence]:
        passages = annotate_sentences(nlp, gold, gold_tags=gold_tags)
        return [sentence for passage in passages for sentence in passage.sentences()]

    fold = Fold(gold, {PIPELINE: annotate()})
    for _, component in nlp.pipeline:
        if isinstance(component, EnsemblePipe):
            fold = Fold(gold, fold.systems, component.dev_scores, component.repair_rate)
            for member in component.weights:
                with component.alone(member):
                    fold.systems[member] = annotate()
    return fold


def _digest(
    config: str, cuts: list[int], gold_tags: bool, *corpora: Sequence[Sentence] | None
) -> str:
    columns = [[(each.forms, _columns(each)) for each in corpus or ()] for corpus in corpora]
    return sha256(repr((config, cuts, gold_tags, columns)).encode()).hexdigest()[:16]


def _columns(sentence: Sentence) -> dict[str, Any]:
    return {name: getattr(sentence, name) for name in PREDICTED}


def _save(fold: Fold, path: Path) -> None:
    systems = {name: list(map(_columns, sentences)) for name, sentences in fold.systems.items()}
    with open_output(path) as stream:
        stream.write(json.dumps([systems, fold.dev_scores, fold.repair_rate]))


def _load(path: Path, gold: Sequence[Sentence]) -> Fold:
    def restore(sentence: Sentence, columns: dict[str, Any]) -> Sentence:
        chunks = columns["chunks"] and list(map(Chunk._make, columns["chunks"]))
        mentions = columns["mentions"] and list(map(Mention._make, columns["mentions"]))
        columns |= {"chunks": chunks, "mentions": mentions}
        columns |= {"lemmas": [], "deps": [], "empty_nodes": []}
        return replace(sentence, **columns)

    try:
        saved, dev_scores, repair_rate = json.loads(path.read_text(encoding="utf-8"))
        systems = {
            name: [restore(*pair) for pair in zip(gold, columns, strict=True)]
            for name, columns in saved.items()
        }
        return Fold(gold, systems, dev_scores, repair_rate)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise EslError(f"The cached fold {path} is damaged: delete it.") from error
