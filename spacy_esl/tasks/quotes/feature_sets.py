"""The basic features that each new model starts from. A saved model names its own."""

from collections.abc import Sequence

from ..layout import in_role, window
from .finishing import EDGE_FEATURES, JOIN_FEATURES
from .pairs import PAIR_FEATURES
from .pieces import PIECE_FEATURES
from .text import Text

_AROUND = [*window("word", 0, -1, 1, -2, 2), *window("kind", 0, -1, 1, -2, 2), "quoted", "edge"]
_MARKS = ["since_closing", "until_opening", "since_halt", "until_halt"]
_CUES = ["since_cue", "until_cue", "last_cue", "next_cue", "last_as_cue", "next_as_cue"]
# With no tags, the words and endings around a run of capitals are what tells a subject.
_NAMES = ["before_name", "after_name", "name_since_halt", "ending_before_name", "ending_after_name"]

# Each token classifier sees the scores of those before it.
_TOKEN = {
    "cue": ["suffix2", "suffix3", "prefix4", "stem1", "until_comma", "comma"],
    "speaker": [*_CUES, "suffix3", "comma", *window("as_cue", 0, -1, 1, 2)],
    "start": [
        *_CUES,
        "since_speaker",
        "until_speaker",
        "comma",
        *window("as_cue", 0, -1, -2, 1),
        *window("as_speaker", 0, -1),
    ],
    "end": [
        *_CUES,
        "since_start",
        "last_as_start",
        "suffix2",
        *window("as_cue", 0, 2, 3),
        "as_speaker[2]",
    ],
}
_TOKEN_TREES = {
    "cue": ["dep", "parent", "first_child", "last_child"],
    "speaker": ["dep", "dep[-1]", "parent", "parent_as_cue", "parent_dep", "opens"],
    "start": ["dep", "dep[-1]", "opens", "opens[-1]", "opens_under", "opens_under[-1]"],
    "end": ["dep", "closes", "closes_under", "opens[1]", "opens[2]"],
}


def token_features(role: str, text: Text, user_features: Sequence[str]) -> list[str]:
    features = [*_AROUND, *_MARKS, *_TOKEN[role]]
    if text.has_tags:
        features += window("pos", 0, -1, 1, -2, 2)
    elif role == "speaker":
        features += _NAMES
    if text.words.has("tag"):
        features.append("tag")
    if text.has_trees:
        features += _TOKEN_TREES[role]
    return features + [feature for name in user_features for feature in window(name, 0, -1, 1)]


def piece_features(text: Text, user_features: Sequence[str]) -> list[str]:
    first = [*window("word", 0, -1, -2, 1), *window("kind", 0, -1, -2, 1)]
    first += ["edge", "quoted[-1]", "form"]
    last = [*window("word", 0, 1, 2, -1), *window("kind", 0, 1, 2, -1), "edge", "form"]
    if text.has_boundaries:
        first += [*window("as_start", 0, -1, 1), "as_cue[-1]"]
        last += window("as_end", 0, -1, 1)
    first += user_features
    last += user_features
    if text.has_tags:
        first += window("pos", 0, -1, 1)
        last += window("pos", -1, 1)
    if text.has_trees:
        first += [*window("opens", 0, 1), *window("opens_under", 0, 1), "dep[-1]"]
        last += [*window("closes", 0, -1), "closes_under"]
    return [*in_role("first", first), *in_role("last", last), *PIECE_FEATURES.names(text)]


def pair_features(text: Text, user_features: Sequence[str]) -> list[str]:
    speaker = [*window("word", 0, -1, 1), *window("kind", 0, -1, 1), "as_speaker", "since_halt"]
    speaker += window("pos", 0, -1, 1) if text.has_tags else _NAMES
    if text.has_trees:
        speaker += ["dep", "parent", "parent_as_cue", "parent_dep"]
    return [*in_role("speaker", [*speaker, *user_features]), *PAIR_FEATURES.names(text)]


def join_features(text: Text) -> list[str]:
    before = in_role("before", window("word", 0, 1, 2) + window("kind", 1, 2))
    after = in_role("after", window("word", 0, -1, -2, 1) + window("kind", -1, 1))
    return [*before, *after, *JOIN_FEATURES.names(text)]


def edge_features(text: Text) -> list[str]:
    tags = [name for name in ("pos", "dep") if text.words.has(name)]
    beside = ["word", "kind", "as_cue", "as_speaker", *tags]
    words = in_role("head", ["word", "kind", *tags]) + in_role("edge", beside)
    return [*words, *in_role("beyond", beside), *EDGE_FEATURES.names(text)]
