"""Score every word for the roles that it may play. This is where speech verbs are learned.

A spotter is a cheap classifier. Its scores pick the candidates, and are features of later models.
Each role sees those before it.
"""

from collections.abc import Sequence

import numpy as np

from ..._util.arrays import Flags, Ints
from ..layout import window
from .page import Places
from .symbols import Kind
from .text import FAR, Text, bucket

# The main word of a cue and of a speaker, and the first and last of a piece that has no marks.
ROLES = ("cue", "speaker", "start", "end")

_AROUND = [*window("word", 0, -1, 1, -2, 2), *window("kind", 0, -1, 1, -2, 2), "quoted", "edge"]
_MARKS = ["since_closing", "until_opening", "since_halt", "until_halt"]
_CUES = ["since_cue", "until_cue", "last_cue", "next_cue", "last_as_cue", "next_as_cue"]
# With no tags, the words and endings around a run of capitals are what tells a subject.
NAME_FEATURES = [
    *("before_name", "after_name", "name_since_halt"),
    *("ending_before_name", "ending_after_name"),
]
WORD_FEATURES = {
    "cue": [*_AROUND, *_MARKS, "suffix2", "suffix3", "prefix4", "stem1", "until_comma", "comma"],
    "speaker": [
        *(*_AROUND, *_MARKS, *_CUES, "suffix3", "comma"),
        *window("as_cue", 0, -1, 1, 2),
    ],
    "start": [
        *(*_AROUND, *_MARKS, *_CUES, "since_speaker", "until_speaker", "comma"),
        *window("as_cue", 0, -1, -2, 1),
        *window("as_speaker", 0, -1),
    ],
    "end": [
        *(*_AROUND, *_MARKS, *_CUES, "since_start", "last_as_start", "suffix2"),
        *window("as_cue", 0, 2, 3),
        *window("as_speaker", 2),
    ],
}
TAG_FEATURES = [*window("pos", 0, -1, 1, -2, 2), "tag"]
TREE_FEATURES = {
    "cue": ["dep", "parent", "first_child", "last_child"],
    "speaker": ["dep", "dep[-1]", "parent", "parent_as_cue", "parent_dep", "opens"],
    "start": ["dep", "dep[-1]", "opens", "opens[-1]", "opens_under", "opens_under[-1]"],
    "end": ["dep", "closes", "closes_under", "opens[1]", "opens[2]"],
}


def spotting_features(role: str, text: Text, user_features: Sequence[str]) -> list[str]:
    tags = [name for name in TAG_FEATURES if text.words.has(name.partition("[")[0])]
    trees = TREE_FEATURES[role] * text.words.has("dep")
    own = [feature for name in user_features for feature in window(name, 0, -1, 1)]
    names = NAME_FEATURES * (role == "speaker" and not text.words.has("pos"))
    return [*WORD_FEATURES[role], *names, *tags, *trees, *own]


def describe_words(text: Text) -> None:
    """What the first spotter needs."""
    words = np.arange(text.n, dtype=np.int32)
    starts, ends = text.sentence_start(words), text.sentence_end(words)
    closings, openings = text.closings.last(words), text.openings.next(words)
    commas = np.minimum(text.commas.next(words), ends - 1)
    text.describe(
        since_halt=bucket(words - starts),
        until_halt=bucket(ends - 1 - words),
        since_closing=_distance(words - closings, closings >= np.maximum(starts, text.firsts)),
        until_opening=_distance(openings - words, openings < np.minimum(ends + 1, text.ends)),
        until_comma=bucket(commas - words),
        comma=text.kinds[commas],
    )
    if not text.words.has("pos"):
        _describe_names(text, words, starts, ends)
    if text.words.has("dep"):
        parents, deps = text.parents, text.documents.attribute("dep")
        children = np.zeros((2, text.n + 1), dtype=np.uint32)
        dependents = text.worded.index
        children[0, parents[dependents[::-1]]] = deps[dependents[::-1]]
        children[1, parents[dependents]] = deps[dependents]
        text.describe(
            parent=text.looked_up(text.attributes["word"], parents, parents >= 0),
            parent_dep=text.looked_up(deps, parents, parents >= 0),
            first_child=children[0, :-1],
            last_child=children[1, :-1],
            opens=text.looked_up(deps, text.phrases[0], text.phrases[0] >= 0),
            closes=text.looked_up(deps, text.phrases[1], text.phrases[1] >= 0),
        )


def _describe_names(text: Text, words: Ints, starts: Ints, ends: Ints) -> None:
    uncapitalised, endings = Places(text.kinds != Kind.CAPITAL), text.documents.attribute("suffix2")
    before, after = uncapitalised.last(words), uncapitalised.next(words + 1)
    text.describe(
        before_name=text.looked_up(text.attributes["word"], before, before >= starts),
        after_name=text.looked_up(text.attributes["word"], after, after < ends),
        ending_before_name=text.looked_up(endings, before - 1, before > starts),
        ending_after_name=text.looked_up(endings, after, after < ends),
        name_since_halt=bucket(before + 1 - starts),
    )


def describe_role(text: Text, role: str, levels: Ints) -> None:
    """Take in a spotter's verdict, and add what the later ones need."""
    text.set_levels(role, levels)
    if role == "end":
        return
    words, grades = np.arange(text.n, dtype=np.int32), text.grades[role]
    lasts, has_last, nexts, has_next = nearest_in_sentence(text, text.fair[role], words)
    text.describe(
        **{
            f"since_{role}": _distance(words - lasts, has_last),
            f"until_{role}": _distance(nexts - words, has_next),
            f"last_as_{role}": text.looked_up(grades, lasts, has_last),
        }
    )
    if role != "cue":
        return
    text.describe(
        next_as_cue=text.looked_up(grades, nexts, has_next),
        last_cue=text.looked_up(text.attributes["word"], lasts, has_last),
        next_cue=text.looked_up(text.attributes["word"], nexts, has_next),
    )
    if text.words.has("dep"):
        above = text.looked_up(grades, text.parents, text.parents >= 0)
        text.describe(
            parent_as_cue=above,
            opens_under=text.looked_up(above, text.phrases[0], text.phrases[0] >= 0),
            closes_under=text.looked_up(above, text.phrases[1], text.phrases[1] >= 0),
        )


def nearest_in_sentence(text: Text, among: Places, words: Ints) -> tuple[Ints, Flags, Ints, Flags]:
    """The last before each word and the next after it, and whether they are in its sentence."""
    lasts, nexts = among.last(words), among.next(words + 1)
    return lasts, lasts >= text.sentence_start(words), nexts, nexts < text.sentence_end(words)


def _distance(distances: Ints, found: Flags) -> Ints:
    return bucket(np.where(found, distances, FAR)).astype(np.int32)
