"""Transition systems: moves, preconditions and oracles over one shared parser state."""

from spacy_esl.decode.transitions.arc_eager import ArcEager
from spacy_esl.decode.transitions.covington import CovingtonNonprojective, CovingtonProjective
from spacy_esl.decode.transitions.derivation import Derivation
from spacy_esl.decode.transitions.planar import Planar, TwoPlanar
from spacy_esl.decode.transitions.stack import StackEager, StackLazy, StackProjective
from spacy_esl.decode.transitions.system import Move, Slot, System

__all__ = ["SYSTEMS", "Derivation", "Move", "Slot", "System"]

SYSTEMS: dict[str, System] = {
    "arc-eager": ArcEager(),
    "arc-standard": System(),
    "covington-projective": CovingtonProjective(),
    "covington-nonprojective": CovingtonNonprojective(),
    "stack-projective": StackProjective(),
    "stack-eager": StackEager(),
    "stack-lazy": StackLazy(),
    "planar": Planar(),
    "two-planar": TwoPlanar(),
}
