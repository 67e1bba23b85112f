"""Transition systems: moves, preconditions and oracles over one shared parser state."""

from ..testing.derivation import Derivation
from .arc_eager import ArcEager
from .covington import CovingtonNonprojective, CovingtonProjective
from .planar import Planar, TwoPlanar
from .stack import StackEager, StackLazy, StackProjective
from .system import Move, Slot, System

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
