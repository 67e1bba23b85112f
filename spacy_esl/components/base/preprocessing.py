"""Train what stands between raw tokens and a task: sentence starts, contractions and tags."""

from collections.abc import Sequence
from functools import cache

from spacy.language import Language

from ...tasks.segmentation.contractions import Contractions
from ...tasks.segmentation.senter import Senter
from ...tasks.segmentation.texts import as_texts
from ...tasks.task import Task
from ...tasks.training import fit
from ...tasks.words import Words
from .examples import References, by_kind
from .state import ComponentState

MAX_SENTER_WORDS = 250_000  # For a component's own splitter, which is only its fallback.


def surface_tokens(references: References, nlp: Language | None) -> Words:
    """The corpus as the tokenizer would give it, which splits some contractions itself."""
    gold, silver = by_kind(references.examples)
    if gold and silver:  # The gold alone says where sentences and words divide.
        references = References(gold, references.features)
    if nlp is None:
        return references.surface(lambda text: True)
    nlp.make_doc("")  # Whatever the tokenizer sets up at first use must outlive the zones.

    @cache
    def is_one_token(text: str) -> bool:
        with nlp.vocab.memory_zone():  # Or the corpus's contractions are saved with the vocab.
            return len(nlp.make_doc(text)) == 1

    return references.surface(is_one_token)


def add_senter(state: ComponentState, tokens: Words, earlier: Sequence[ComponentState]) -> None:
    """Components share one splitter, so that they agree on the sentences of a raw text."""
    state.senter = next((each.senter for each in reversed(earlier) if each.senter), state.senter)
    if state.senter is None:
        sample = tokens.select(tokens.bounds[:-1] < MAX_SENTER_WORDS)
        state.senter = fit(Senter(seed=state.task.settings.seed), *as_texts(sample))


def train_contractions(tokens: Words, seed: int) -> Task | None:
    if not tokens.has("words"):
        return None
    return fit(Contractions(seed=seed), tokens.without(["words"]), tokens)
