"""What a coreference model knows of its corpus, other than weights."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..features.spelling import hash_strings
from .guesses import Guesses

# A word's `frequency` is how many of these shares of the training corpus it reaches.
FREQUENCY_BANDS = (1 / 30_000, 1 / 3000, 1 / 400)


@dataclass(frozen=True)
class Facts:
    """The fields' names and order are those of a saved model."""

    word_classes: dict[str, str] = field(default_factory=dict)  # As in "aunt": "person:Fem".
    reads: Sequence[str] = ()  # The columns of tags and relations that it was trained with.
    has_singletons: bool = False
    # For each band of `frequency` from 1, the hashes of its words. Early models
    # have the words themselves instead, in `frequent`.
    frequent_hashes: Sequence[Sequence[int]] | None = None
    frequent: dict[str, int] | None = None
    # Hashes of texts: the commonest short mentions, and those that mean "I" and "you".
    pronouns: Sequence[int] = ()
    egos: Sequence[int] = ()
    callers: Sequence[int] = ()
    least_edges: Sequence[int] = (0, 0)  # The lowest score bins for a span's start and end.
    least_score: int = 0  # For a span to be offered for linking,
    least_singleton_score: int = 0  # and for it to be a mention without any link.
    # Early models lack all that follows. See `bonuses` for the first three.
    name_bonus: int | None = None
    noun_bonus: int | None = None
    pronoun_reach: int | None = None
    proposes_by_fit: bool | None = None  # Or else the nearest mentions, whatever they are.
    # By class, such as "person:Fem", the hashes of words that are guessed to have it, as "<u4".
    guessed_classes: dict[str, bytes] | None = None
    reads_entities: bool | None = None
    link_weights: dict[str, dict[str, float]] | None = None  # By ranker and signal.

    @property
    def bonuses(self) -> tuple[int, int, int]:
        """For the scores of names and groups, and of nouns with a pronoun within so many words."""
        return self.name_bonus or 0, self.noun_bonus or 40, self.pronoun_reach or 15

    @property
    def greatest_bonus(self) -> int:
        return max(self.bonuses[:2])


class WordLists:
    """A model's `facts`, with their lists of words keyed by hash."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        bands, words = facts.frequent_hashes or (), facts.frequent or {}
        self.frequencies = {key: band for band, keys in enumerate(bands, 1) for key in keys}
        self.frequencies |= zip(hash_strings(list(words)).tolist(), words.values(), strict=True)
        hashes = {listing: _class_hashes(listing) for listing in set(facts.word_classes.values())}
        listed = {word: hashes[listing] for word, listing in facts.word_classes.items() if listing}
        self.classes = dict(zip(hash_strings(list(listed)).tolist(), listed.values(), strict=True))
        self.guesses = Guesses(
            {
                _class_hashes(listing): np.frombuffer(keys, "<u4")
                for listing, keys in (facts.guessed_classes or {}).items()
            }
        )


def _class_hashes(listing: str) -> tuple[int, int, int]:
    """The hashes of the whole, of its class and of its gender. An empty part has 0."""
    name, _, gender = listing.partition(":")
    hashes = hash_strings([listing, name, gender]).tolist()
    return hashes[0], hashes[1] if name else 0, hashes[2] if gender else 0
