"""The parsers, by the names that users know them by."""

from typing import Any

from ...errors import EslError
from .graph import GraphParser
from .parser import Parser
from .search import GRAPH_ALGORITHMS

PARSERS: dict[str, type[Parser]] = dict.fromkeys(GRAPH_ALGORITHMS, GraphParser)


def make_parser(algorithm: str, **options: Any) -> Parser:
    if algorithm not in PARSERS:
        raise EslError(f"algorithm must be one of {', '.join(PARSERS)}, not {algorithm!r}.")
    return PARSERS[algorithm](algorithm=algorithm, **options)
