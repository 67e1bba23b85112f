"""What the learner needs from a training example that is written in Python."""

from typing import Protocol

from .._util.arrays import Flags, Floats, Values


class Structure(Protocol):
    """One example. Scores, costs and sets of parts all have the shape (rows, labels)."""

    rows: Values

    def decode(self, scores: Floats) -> Flags:
        """The parts of the best structure."""

    def target(self, scores: Floats) -> Flags:
        """The parts of the best right structure. Only a latent target looks at the scores."""

    def costs(self, target: Flags) -> Floats:
        """The loss of choosing each part, in margins."""
