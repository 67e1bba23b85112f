"""Give a model its input, from the host pipeline's annotation or from its private upstream."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc

from ...errors import ModelError
from ...tasks.tagging.tagger import TAG_COLUMNS
from ...tasks.words import Words
from .batch import Batch
from .pretrained import bundled_syntax
from .state import ComponentState

# A Doc does not say who annotated it, so this does, for as long as the Doc lives.
_annotators: "WeakKeyDictionary[Doc, tuple[str, ...]]" = WeakKeyDictionary()
# The latest private analysis of each kind of task. Components see a batch one after another,
# so those with the same private states share the work.
_latest: dict[str, tuple[bytes, Words]] = {}


def analyse(
    state: ComponentState, docs: Sequence[Doc], kept: Sequence[str], name: str
) -> Iterator[tuple[Batch, Words]]:
    """The Docs as the state's task should see them, with their columns named in `kept`."""
    copies, ready = _private_work(state, docs)
    hosted = [doc for doc, is_ready in zip(docs, ready, strict=True) if is_ready]
    private = [doc for doc, is_ready in zip(docs, ready, strict=True) if not is_ready]
    if hosted:
        # All tags or none: a contraction's record is rewritten whole.
        tags = TAG_COLUMNS if state.task.reads or state.upstream.fingerprints else ()
        batch = Batch(hosted, [*tags, *state.task.reads, *kept], state.task.user_features)
        with state.at_work():
            words = batch.segment(state.senter, state.contractions)
            _check_input(state, words, name)
        yield batch, words
    if private:
        features = {f for each in (*copies, state) for f in each.task.user_features}
        batch = Batch(private, kept, sorted(features))
        with state.at_work():
            words = batch.segment(state.senter, copies[0].contractions)
        yield batch, _run_privately(copies, words) if len(words) else words


def _private_work(
    state: ComponentState, docs: Sequence[Doc]
) -> tuple[Sequence[ComponentState], list[bool]]:
    """The copies to run privately, and whether each Doc can do without them."""
    if state.upstream.private:
        needed = {each.fingerprint for each in state.upstream.private}
        return state.upstream.private, [needed.issubset(_annotators.get(doc, ())) for doc in docs]
    if state.upstream.fingerprints and "dep" in state.task.reads:
        # The bundled pipeline must still run when its parser is disabled or excluded.
        ready = [doc.has_annotation("DEP") or not doc.text.strip() for doc in docs]
        copies = () if all(ready) else bundled_syntax(state.lang)
        if {each.fingerprint for each in copies} == set(state.upstream.fingerprints.values()):
            return copies, ready
    return (), [True] * len(docs)


def note_annotator(state: ComponentState, docs: Sequence[Doc]) -> None:
    mark = (state.fingerprint,)
    for doc in docs:
        _annotators[doc] = _annotators.get(doc, ())[-15:] + mark


def digest(words: Words, *more: str) -> bytes:
    """Equal for equal words, whatever order their strings were first met in."""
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


def _run_privately(states: Sequence[ComponentState], words: Words) -> Words:
    for state in states:
        key = digest(words, state.fingerprint)
        latest = _latest.get(state.task.kind)
        if latest is None or latest[0] != key:
            with state.at_work():
                latest = _latest[state.task.kind] = key, state.task.predict(words)
        words = latest[1]
    return words


def _check_input(state: ComponentState, words: Words, name: str) -> None:
    """Refuse a sentence with none of the main tag, or no tree, that the task was trained on."""
    reads = state.task.reads if len(words) else ()
    for column in [*reads[:1], *{"dep"}.intersection(reads[1:])]:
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
