"""Distillation: a slow pipeline labels some text, and a fast one learns from that."""

import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .._util.files import check_writable
from ..components.base.pretrained import find_pipeline
from ..components.base.word_clusters import load_vectors
from ..corpus import read_docs
from ..errors import EslError
from ..pipelines import Progress, corpus_vocab, train_pipeline
from ..pipelines.saving import (
    check_destination,
    load_folder,
    load_pipeline,
    save_pipeline,
)
from ..pipelines.splits import Corpus, hold_out_silver
from ..streaming import Job, Summary
from ..streaming.inputs import Reading
from ..workers import Workers
from .labelling import label
from .student import add_student_components, blank_student, check_choices, unused_components

LABELLED_SUFFIX = "-labelled"  # Of the folder beside the output, by default.
# The titles of the scores that are reported, by spaCy's names.
AGREEMENT = {
    "sents_f": "Sentences F1",
    "tag_acc": "Tags",
    "pos_acc": "Coarse tags",
    "morph_acc": "Morphology",
    "lemma_acc": "Lemmas",
    "dep_uas": "Unlabelled arcs",
    "dep_las": "Labelled arcs",
    "chunks_f": "Chunks F1",
    "ents_f": "Entities F1",
}
TIMED_TEXTS, TIMED_SECONDS = 64, 5.0  # A pipeline is timed on so many at once, for about so long.
CLOCK_TICK = 0.001  # Seconds. A coarse clock may show none for a short text.


@dataclass(frozen=True)
class Distilled:
    """A student, and how it compares with its teacher on text that training never saw."""

    nlp: Language
    labelled: Path  # The folder of the teacher's DocBins, which `train --silver` takes.
    n_trained: int  # Tokens.
    n_held_out: int
    agreement: dict[str, float]  # Empty if the text was too short to hold any out.
    speed_ratio: float  # By CPU time, on raw text in batches.


def distill(
    teacher: str | Path,
    text: str | Path,
    output: str | Path,
    *,
    labelled: str | Path | None = None,
    reading: Reading | None = None,
    workers: Workers | None = None,
    train: Corpus = (),
    dev: Corpus | None = None,
    lang: str | None = None,
    components: Sequence[str] | None = None,
    preset: str = "accurate",
    settings: Mapping[str, Any] | None = None,
    vectors: str | Path | None = None,
    unlabelled: str | Path | None = None,
    labelling_progress: Callable[[Summary], None] = lambda summary: None,
    progress: Progress = lambda name, epoch, scores: None,
) -> Distilled:
    """Train a student of a saved or installed pipeline on a file or folder of text, and save it.

    The teacher's labels are kept in `labelled`, where a later run finds them. `train` and `dev`
    are gold corpora, whose conventions win. The rest is as for `train_pipeline`.
    """
    teacher, text, output, settings = str(teacher), Path(text), Path(output), settings or {}
    folder = Path(labelled or f"{output.resolve()}{LABELLED_SUFFIX}")
    _check_places(find_pipeline(teacher), text, output, folder)
    source = load_pipeline(teacher)
    if lang not in (None, source.lang):
        raise EslError(f"The teacher is for the language {source.lang!r}, not {lang!r}.")
    check_choices(source, components, preset, settings)
    student = blank_student(source)
    check_destination(student, output)
    vocab = corpus_vocab(student)
    gold, gold_dev = (
        list(read_docs(each, vocab) if isinstance(each, str | Path) else each or ())
        for each in (train, dev)
    )
    has_vectors = vectors is not None or unlabelled is not None
    loaded = load_vectors(student, vectors, unlabelled) if has_vectors else None

    skipped = unused_components(source)
    job = Job(teacher, workers=workers or Workers(), progress=labelling_progress, disable=skipped)
    files = label(job, text, reading or Reading(), folder)
    silver, held_out = _split(doc for file in files for doc in read_docs(file, vocab))
    add_student_components(student, source, silver, components, preset, settings)
    check_destination(student, output)
    texts = [doc.text for doc in held_out or silver]
    with source.select_pipes(disable=skipped):
        teacher_seconds = _seconds_per_character(source, texts)
    record = {"teacher": {key: source.meta.get(key) for key in ("name", "version", "license")}}
    del source  # It may be large.

    train_pipeline(student, gold, gold_dev or None, progress, silver=silver, vectors=loaded)
    speed_ratio = teacher_seconds / _seconds_per_character(student, texts)
    agreement = _agreement(student, held_out)
    if not gold_dev:  # Such scores would pass for accuracy.
        student.meta["performance"] = {}
    student.meta["distillation"] = record | {"agreement": agreement}
    save_pipeline(student, output, {token.text for doc in chain(gold, silver) for token in doc})
    sizes = sum(map(len, silver)), sum(map(len, held_out))
    return Distilled(load_folder(output), files[0].parent, *sizes, agreement, speed_ratio)


def _check_places(teacher: Path, text: Path, output: Path, labelled: Path) -> None:
    """Refuse whatever would replace the teacher, or publish the text, or read results as text."""
    if str(text) != "-":
        text.stat()
    teacher, text, output, labelled = (each.resolve() for each in (teacher, text, output, labelled))
    if output.is_relative_to(teacher):
        raise EslError(f"{teacher} holds the teacher, so the student must be saved elsewhere.")
    if labelled.is_relative_to(output):
        raise EslError("The labelled text must lie outside the pipeline, which may be shared.")
    if output.is_relative_to(text) or labelled.is_relative_to(text):
        raise EslError(f"{text} cannot hold both the text and the results.")
    check_writable(labelled)


def _split(docs: Iterable[Doc]) -> tuple[list[Doc], list[Doc]]:
    """The Docs to learn from, which training divides again, and those to report on."""
    kept, held_out = hold_out_silver([Example(doc, doc) for doc in docs])
    if not held_out:
        warnings.warn("The text is too short to hold any out, or to learn much from.", stacklevel=1)
    return [each.reference for each in kept], [each.reference for each in held_out]


def _agreement(student: Language, docs: Sequence[Doc]) -> dict[str, float]:
    """spaCy's scores, with the teacher's annotation in the place of gold."""
    if not docs:
        return {}
    scores = student.evaluate([Example(student.make_doc(doc.text), doc) for doc in docs])
    return {name: scores[name] for name in AGREEMENT if scores.get(name) is not None}


def _seconds_per_character(nlp: Language, texts: Sequence[str]) -> float:
    nlp(texts[0])  # Some work is put off until the first call.
    started, n_characters = time.process_time(), 0
    for first in range(0, len(texts), TIMED_TEXTS):
        batch = texts[first : first + TIMED_TEXTS]
        list(nlp.pipe(batch))
        n_characters += sum(map(len, batch))
        if time.process_time() - started > TIMED_SECONDS:
            break
    return max(time.process_time() - started, CLOCK_TICK) / n_characters
