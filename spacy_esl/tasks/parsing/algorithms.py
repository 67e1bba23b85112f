"""The parsers, by the names that users know them by."""

from typing import Any

from ...decode.transitions import SYSTEMS
from ...errors import EslError
from .graph.parser import GraphParser
from .graph.search import GRAPH_ALGORITHMS
from .parser import Parser
from .transition.parser import TransitionParser

PARSERS: dict[str, type[Parser]] = {
    **dict.fromkeys(GRAPH_ALGORITHMS, GraphParser),
    **dict.fromkeys(SYSTEMS, TransitionParser),
}


def make_parser(algorithm: str, **options: Any) -> Parser:
    if not isinstance(algorithm, str) or algorithm not in PARSERS:
        raise EslError(f"algorithm must be one of {', '.join(PARSERS)}, not {algorithm!r}.")
    for name, usual in (("direction", "left-to-right"), ("beam", 1)):
        if algorithm not in SYSTEMS and options.pop(name, None) not in (usual, None):
            raise EslError(f"{name} does not apply to {algorithm}, only to {', '.join(SYSTEMS)}.")
    parser = PARSERS[algorithm](algorithm=algorithm, **options)
    parser.make_guides()  # So that their settings are checked too.
    return parser
