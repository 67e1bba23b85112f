"""The classes of words, and the morphological features, that a parser learns from its corpus."""

from collections.abc import Mapping
from functools import partial
from operator import contains
from typing import Any

import numpy as np

from ..words import Lookup, Words
from .features import CLASS_LIMIT, INFLECTION_LIMIT

USES_PER_FORM = 25  # A tag whose forms recur so often marks function words.
FEWEST_INFLECTED = 0.01  # The share of words that a morphological feature must mark to count.


def learn_grammar(words: Words) -> dict[str, Any]:
    """The commonest tags, the tags of function words, and the morphological features in use."""
    tags = words["pos"].counts()
    n_forms = dict.fromkeys(tags, 0)
    for pair in words["pos"].join(words.lower).counts():
        tag = pair.partition("\t")[0]
        n_forms[tag] = n_forms.get(tag, 0) + 1
    # Forms recur less in a small corpus, so the bar there is the corpus's own average.
    bar = min(USES_PER_FORM, 2 * len(words) / max(sum(n_forms.values()), 1))
    values: dict[str, dict[str, int]] = {}
    for bundle, count in words["morph"].counts().items():
        for name, _, value in (item.partition("=") for item in bundle.split("|") if "=" in item):
            counts = values.setdefault(name, {})
            counts[value] = counts.get(value, 0) + count
    common = sorted(values, key=lambda name: -sum(values[name].values()))[:INFLECTION_LIMIT]
    return {
        "classes": [tag for tag in tags if "+" not in tag][: CLASS_LIMIT - 1],
        "closed": [tag for tag, count in tags.items() if count >= bar * n_forms[tag]],
        "inflections": {
            name: list(values[name])[:255]
            for name in common
            if sum(values[name].values()) >= FEWEST_INFLECTED * len(words)
        },
    }


class Grammar:
    """What `learn_grammar` found, as tables to look columns up in."""

    def __init__(self, facts: Mapping[str, Any]) -> None:
        self.classes: tuple[str, ...] = tuple(facts["classes"])
        self.inflections: tuple[str, ...] = tuple(facts["inflections"])
        self.class_numbers = {tag: number for number, tag in enumerate(self.classes)}
        self.is_closed = Lookup(partial(contains, frozenset(facts["closed"])), bool)
        codes = {
            f"{name}={value}": number << 8 * place
            for place, (name, values) in enumerate(facts["inflections"].items())
            for number, value in enumerate(values, 1)
        }
        self.pack_inflections = Lookup(partial(_pack, codes), np.int64)

    @property
    def morph_features(self) -> list[str]:
        """The whole analysis and each of its common features, if the words have morphology."""
        names = [f"morph:{name}" for name in self.inflections]
        return ["morph", *names] if names else []

    @property
    def between_features(self) -> list[str]:
        classes = [f"between:{tag}" for tag in self.classes]
        return ["between_like_head", "between_like_dep", *classes]


def _pack(codes: Mapping[str, int], analysis: str) -> int:
    """A byte for each morphological feature, as a signed integer of 64 bits."""
    packed = sum(codes.get(item, 0) for item in analysis.split("|"))
    return (packed + 2**63) % 2**64 - 2**63
