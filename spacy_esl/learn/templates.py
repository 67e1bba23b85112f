"""Templates: sets of basic features to conjoin, written as "head.pos+dep.pos+distance"."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import combinations
from typing import TypeAlias

from ..errors import EslError

Template: TypeAlias = tuple[str, ...]


def make_template(features: Iterable[str]) -> Template:
    return tuple(sorted(set(features)))


def format_template(template: Template) -> str:
    return "+".join(template)


def parse_template(text: str) -> Template:
    return make_template(name.strip() for name in text.split("+"))


def basic_templates(features: Sequence[str]) -> list[Template]:
    """Each feature on its own."""
    return [(name,) for name in dict.fromkeys(features)]


def quadratic_templates(features: Sequence[str]) -> list[Template]:
    """Each feature and each pair: the explicit form of a degree-2 kernel."""
    pairs = combinations(dict.fromkeys(features), 2)
    return basic_templates(features) + [make_template(pair) for pair in pairs]


def written_templates(texts: Iterable[str], features: Sequence[str]) -> list[Template]:
    """Templates written by hand, checked against the features that exist."""
    templates = list(dict.fromkeys(map(parse_template, texts)))
    for template in templates:
        for name in template:
            if name not in features:
                known = get_close_matches(name, features, n=5) or features
                raise EslError(
                    f"The template {format_template(template)!r} names the unknown feature "
                    f"{name!r}. Try one of: {', '.join(known)}."
                )
    if not templates:
        raise EslError("The list of templates is empty.")
    return templates
