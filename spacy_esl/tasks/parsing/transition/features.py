"""The basic features that a transition parser's templates are induced from.

They build on Zhang and Nivre, "Transition-based Dependency Parsing with Rich Non-local Features".
A feature names the roles of its words:

- s0, b0: the pair that an arc would join, in reading order. For labels they are head and dep.
- s1, s2: the candidates behind s0. b1 to b3: the words ahead of b0.
- x0, x1: swapped words, the ends of Covington's gap, or the top of the other plane's stack.
- s0_head, s0_left1 and the like: relatives so far, outermost first. Left is the side read first.

"depth" counts the fragments not yet joined, and "phase" is the plane and whether the input has
ended. Hand-written templates are for the moves: those for labels are then induced.
"""

from collections.abc import Mapping, Sequence

from ...layout import in_role, window
from ...words import Words
from ..grammar import Grammar
from .context import NONLOCAL_CONTEXT
from .states import LABEL_ROLES, MOVE_ROLES

BRIEF = ["pos", "word"]
SO_FAR = ("label", "left_labels", "right_labels", "n_left", "n_right", "marker", "postmarker")
# Roughly MaltParser's features: few enough to take every pair of.
KERNEL = {
    *(
        f"{role}.{name}"
        for role in ("s0", "b0", "head", "dep")
        for name in ("pos", "lower", "morph")
    ),
    "s1.pos", "b1.pos", "b1.lower", "b2.pos", "b3.pos", "x0.pos", "s0_head.lower",
    "label(s0)", "label(s0_left1)", "label(s0_right1)", "label(b0_left1)", "label(b0_right1)",
    "label(dep_left1)", "label(dep_right1)", "marker(b0)", "marker(dep)",
    "distance(s0,b0)", "distance(head,dep)",
}  # fmt: skip


def move_features(words: Words, grammar: Grammar, own: Sequence[str]) -> list[str]:
    core = _core(words, grammar, own)
    focus = _focus(words, grammar, own)
    by_role = dict.fromkeys(MOVE_ROLES, BRIEF) | {"s0": focus, "b0": focus}
    by_role |= dict.fromkeys(("s1", "b1", "s0_head"), core)
    pairs = ["s0,b0", "s1,b0", "s1,s0", "b0,b1"]
    return [
        *_of_words(by_role),
        *_of_tree(MOVE_ROLES, ["s0", "b0", "s1"]),
        *(f"distance({pair})" for pair in pairs[:3]),
        *(f"agreement({pair})" for pair in pairs if grammar.inflections),
        *(f"{name}(s0,b0)" for name in ("between", "between_like_head", "between_like_dep")),
        "phase", "depth",
    ]  # fmt: skip


def label_features(words: Words, grammar: Grammar, own: Sequence[str]) -> list[str]:
    focus = _focus(words, grammar, own)
    by_role = {"head": focus, "dep": focus}
    by_role |= dict.fromkeys(("b1", "b2", "head_head", "dep_left1", "dep_right1"), BRIEF)
    return [
        *_of_words(by_role),
        *_of_tree(LABEL_ROLES, ["head", "dep"]),
        *(f"{name}(head,dep)" for name in ("direction", "distance")),
        *(["agreement(head,dep)"] if grammar.inflections else []),
    ]


def kernel_features(own: Sequence[str]) -> set[str]:
    """Those that quadratic templates are made of."""
    return KERNEL | {name for role in ("s0", "b0", "head", "dep") for name in in_role(role, own)}


def _core(words: Words, grammar: Grammar, own: Sequence[str]) -> list[str]:
    tags = grammar.morph_features[:1] + (["tag"] if words.has("tag") else [])
    return [*BRIEF, "lower", *tags, *own]


def _focus(words: Words, grammar: Grammar, own: Sequence[str]) -> list[str]:
    """The word features of the two words that an arc would join."""
    return [
        *_core(words, grammar, own),
        *grammar.morph_features[1:],
        "suffix3", "prefix2", "prefix5", "shape",
        *window("pos", -1, 1, -2, 2),
        *window("word", -1, 1),
        *NONLOCAL_CONTEXT,
    ]  # fmt: skip


def _of_words(by_role: Mapping[str, Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(name for role in by_role for name in in_role(role, by_role[role])))


def _of_tree(roles: Sequence[str], described: Sequence[str]) -> list[str]:
    relatives = [role for role in roles if "_" in role and "grand" not in role]
    return [f"{name}({role})" for role in described for name in SO_FAR] + [
        f"label({role})" for role in relatives
    ]
