"""Give a model its input, from the host pipeline's annotation or from its private upstream."""

from collections.abc import Sequence
from hashlib import blake2b
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc

from ...errors import ModelError
from ...tasks.features.tags import TAG_COLUMNS
from ...tasks.folding import folded
from ...tasks.task import Task
from ...tasks.words import Words
from .batch import Batch
from .pretrained import absent_upstream
from .state import MALFORMED, ComponentState

# A Doc does not say who annotated it, so this does, for as long as the Doc lives.
_annotators: "WeakKeyDictionary[Doc, tuple[str, ...]]" = WeakKeyDictionary()


def analyse(
    state: ComponentState, docs: Sequence[Doc], kept: Sequence[str], name: str
) -> list[tuple[Batch, Words]]:
    """The Docs as the state's task should see them, with their columns named in `kept`."""
    hosted, private = docs, []
    if state.upstream.private:
        needed = {each.fingerprint for each in state.upstream.private}
        hosted = [doc for doc in docs if needed.issubset(_annotators.get(doc, ()))]
        private = [doc for doc in docs if not needed.issubset(_annotators.get(doc, ()))]
    results = _from_host(state, hosted, kept, name) if hosted else []
    if private:
        results.append(_from_copies(state, list(dict.fromkeys(private)), kept))
    return results


def _from_host(
    state: ComponentState, docs: Sequence[Doc], kept: Sequence[str], name: str
) -> list[tuple[Batch, Words]]:
    task, fingerprints = state.task, state.upstream.fingerprints
    reads = task.reads
    # All tags or none: a multiword token takes them all from its highest word.
    tags = TAG_COLUMNS if reads or fingerprints else ()
    batch = Batch(docs, (*tags, *reads, *kept), task.user_features)
    lineage = next(iter(fingerprints.values()), state.fingerprint)
    try:
        words = batch.segment(
            state.senter, state.input_contractions, afresh=not batch.reads, lineage=lineage
        )
    except MALFORMED as error:
        state.blame(error)
    if reads and (missing := _missing_input(reads, words)):
        # Apps disable what they do not read themselves, and expect the rest to work.
        if not state.upstream.private and (copies := absent_upstream(state)):
            return analyse(state.with_private(copies), docs, kept, name)
        raise _missing_input_error(missing, name)
    return [(batch, folded(words) if state.folds_forms else words)]


def _from_copies(
    state: ComponentState, docs: Sequence[Doc], kept: Sequence[str]
) -> tuple[Batch, Words]:
    copies = state.upstream.private
    features = {f for each in (*copies, state) for f in each.task.user_features}
    batch = Batch(docs, kept, sorted(features))
    try:
        words = batch.segment(state.senter or copies[0].senter, copies[0].contractions)
    except MALFORMED as error:
        state.blame(error)
    words = folded(words) if state.folds_forms else words
    return batch, _run_privately(copies, batch, words) if len(words) else words


def note_annotator(state: ComponentState, docs: Sequence[Doc]) -> None:
    mark = (state.fingerprint,)
    for doc in docs:
        _annotators[doc] = _annotators.get(doc, ())[-15:] + mark


def digest(words: Words, *more: str) -> bytes:
    """A hash of the words and their annotation, whatever order their strings were first met in."""
    hasher = blake2b("\n".join(more).encode(), digest_size=16)
    hasher.update(words.bounds.astype("<i4").tobytes())
    for name in sorted(words.columns):
        hasher.update(name.encode() + words.attribute(name).astype("<u4").tobytes())
    for name, numbers in sorted(words.numbers.items()):
        hasher.update(name.encode() + numbers.astype("<f8").tobytes())
    for name, spans in sorted(words.spans.items()):
        arrays = np.array([spans.starts, spans.ends, spans.values], dtype="<i4")
        hasher.update(name.encode() + arrays.tobytes())
    if words.heads is not None:
        hasher.update(words.heads.astype("<i4").tobytes())
    return hasher.digest()


def table_digests(task: Task) -> list[str]:
    """What a fingerprint must cover of the task's word clusters."""
    return [task.word_clusters.digest] if task.word_clusters else []


def _run_privately(states: Sequence[ComponentState], batch: Batch, words: Words) -> Words:
    """The words with these models' annotation. Components with the same ones share the work."""
    analyses = batch.text.analyses
    key: tuple[bytes | str, ...] = (digest(words),)
    for state in states:
        key += (state.fingerprint,)
        if key not in analyses:
            try:
                analyses[key] = state.task.predict(words)
            except MALFORMED as error:
                state.blame(error)
        words = analyses[key]
    return words


def _missing_input(reads: Sequence[str], words: Words) -> str | None:
    """The task's main tag, or else "dep", if some sentence has none of it."""
    for column in (reads[0], "dep") if "dep" in reads else reads[:1]:
        if words[column].all_known():
            continue
        if not np.logical_or.reduceat(words[column].known(), words.bounds[:-1]).all():
            return column
    return None


def _missing_input_error(column: str, name: str) -> ModelError:
    source, advice = (
        ("parser", "")
        if column == "dep"
        else ("tagger", ", or give it words that already have tags (--gold-tags)")
    )
    return ModelError(
        f"{name} needs token.{column}_, which is not set. Put the {source} that it was "
        f"trained with before it{advice}."
    )
