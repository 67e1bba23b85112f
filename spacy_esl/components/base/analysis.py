"""Give a model its input, from the host pipeline's annotation or from its private upstream."""

from collections.abc import Iterator, Sequence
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
from .pretrained import bundled_syntax
from .state import ComponentState

# A Doc does not say who annotated it, so this does, for as long as the Doc lives.
_annotators: "WeakKeyDictionary[Doc, tuple[str, ...]]" = WeakKeyDictionary()


def analyse(
    state: ComponentState, docs: Sequence[Doc], kept: Sequence[str], name: str
) -> Iterator[tuple[Batch, Words]]:
    """The Docs as the state's task should see them, with their columns named in `kept`."""
    copies, private = _private_work(state, docs)
    task, hosted = state.task, docs
    reads = task.reads
    if private:
        hosted = [doc for doc in docs if id(doc) not in private]
    if hosted:
        # All tags or none: a multiword token takes them all from its highest word.
        tags = TAG_COLUMNS if reads or state.upstream.fingerprints else ()
        batch = Batch(hosted, (*tags, *reads, *kept), task.user_features)
        lineage = next(iter(state.upstream.fingerprints.values()), state.fingerprint)
        with state.at_work():
            words = batch.segment(
                state.senter, state.input_contractions, afresh=not batch.reads, lineage=lineage
            )
            _check_input(reads, words, name)
        yield batch, folded(words) if state.folds_forms else words
    if private:
        features = {f for each in (*copies, state) for f in each.task.user_features}
        batch = Batch(list(private.values()), kept, sorted(features))
        with state.at_work():
            words = batch.segment(state.senter, copies[0].contractions)
        words = folded(words) if state.folds_forms else words
        yield batch, _run_privately(copies, batch, words) if len(words) else words


def _private_work(
    state: ComponentState, docs: Sequence[Doc]
) -> tuple[Sequence[ComponentState], dict[int, Doc]]:
    """The copies to run privately, and the Docs that need them, by identity."""
    if copies := state.upstream.private:
        needed = {each.fingerprint for each in copies}
        return copies, {id(d): d for d in docs if not needed.issubset(_annotators.get(d, ()))}
    if state.upstream.fingerprints and "dep" in state.task.reads:
        # The bundled pipeline must still run when its parser is disabled or excluded.
        unparsed = {id(d): d for d in docs if not d.has_annotation("DEP") and d.text.strip()}
        copies = bundled_syntax(state.lang) if unparsed else ()
        if {each.fingerprint for each in copies} == set(state.upstream.fingerprints.values()):
            return copies, unparsed
    return (), {}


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
            with state.at_work():
                analyses[key] = state.task.predict(words)
        words = analyses[key]
    return words


def _check_input(reads: Sequence[str], words: Words, name: str) -> None:
    """Refuse a sentence with none of the main tag, or no tree, that the task was trained on."""
    for column in reads:
        if column not in (reads[0], "dep") or words[column].all_known():
            continue
        if not np.logical_or.reduceat(words[column].known(), words.bounds[:-1]).all():
            source, advice = (
                ("parser", "")
                if column == "dep"
                else ("tagger", ", or give it words that already have tags (--gold-tags)")
            )
            raise ModelError(
                f"{name} needs token.{column}_, which is not set. Put the {source} that it was "
                f"trained with before it{advice}."
            )
