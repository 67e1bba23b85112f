"""The basic features of coreference's three models, by name."""

from collections.abc import Sequence

from ..layout import in_role, window
from ..words import Words
from .mention_features import MENTION_FEATURES
from .pairs import SIDES
from .relations import CLUSTER_FEATURES, RELATIONS
from .span_features import SPAN_FEATURES, SPAN_ROLES

TREE_FEATURES = ("n_roots", "n_cut")  # Of a span.


def edge_features(words: Words, extra: Sequence[str]) -> list[str]:
    """The features of a word at which a mention may start or end."""
    features = [
        *window("lower", -2, -1, 0, 1, 2),
        *window("case", -1, 0, 1),
        *window("shape", -1, 0, 1),
        *window("class", 0, 1),
        *window("suffix3", 0, 1),
        *["seen_before", "seen_after", "frequency"],
        *window("pos", -1, 0, 1, 2),
        *window("tag", -1, 0, 1),
        *window("dep", -1, 0, 1),
    ]
    if words.has("dep"):
        features += window("parent", -1, 0, 1)
    features += [feature for name in extra for feature in window(name, -1, 0, 1)]
    return _readable(words, features)


def span_features(words: Words, extra: Sequence[str]) -> list[str]:
    """The features of a span. "starts" and "ends" are the edge model's score bins."""
    edge = ["lower", "shape", "case", "pos", "tag", "dep", "class", "starts", "ends", *extra]
    head = ["lower", "suffix2", "suffix4", "case", "pos", "tag", "morph", "dep", "class"]
    head += ["frequency", "seen_before", "seen_after", "ends", "lower[-1]", "lower[1]", *extra]
    features = [
        *in_role("head", head),
        *in_role("first", [*edge, "lower[-1]", "pos[-1]", "starts[-1]", "lower[1]", "shape[-1]"]),
        *in_role("last", [*edge, "lower[1]", "pos[1]", "ends[1]", "lower[-1]", "shape[1]"]),
        *in_role("last", ["seen_before", "seen_after", "lower[2]", "pos[2]"]),
    ]
    own = [name for name in SPAN_FEATURES if words.has("dep") or name not in TREE_FEATURES]
    if words.has("dep"):
        features += in_role("governor", ["lower", "pos", "class"])
        features += [name for role in SPAN_ROLES[4:] for name in in_role(role, ["dep", "pos"])]
    return _readable(words, features) + own


def link_features(words: Words, extra: Sequence[str], with_clusters: bool) -> list[str]:
    """The features of an arc from an antecedent, or the root, to an anaphor."""
    head = ["lower", "suffix3", "pos", "tag", "dep", "class", "frequency", "case", "quoted"]
    head += ["seen_before", "seen_after", *extra]
    features = [
        *in_role("head", head),
        *in_role("first", ["lower", "tag", "lower[-1]", "pos[-1]"]),
        *in_role("last", ["lower", "lower[1]", "pos[1]", "lower[2]"]),
    ]
    if words.has("dep"):
        features += in_role("governor", ["lower", "pos", "dep"])
    mention = [*_readable(words, features), *MENTION_FEATURES]
    relations = [name for name in RELATIONS if with_clusters or name not in CLUSTER_FEATURES]
    return [name for side in SIDES for name in in_role(side, mention)] + relations


def _readable(words: Words, features: Sequence[str]) -> list[str]:
    """Those that need no tag or tree that the words lack."""
    lacking = {name for name in ("pos", "tag", "morph", "dep") if not words.has(name)}
    return [name for name in features if name.split(".", 1)[-1].partition("[")[0] not in lacking]
