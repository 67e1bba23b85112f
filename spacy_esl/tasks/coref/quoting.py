"""A rough view of who is talking, which "I" and "you" depend on. `esl_quotes` does it properly."""

import numpy as np

from ...arrays import Flags, Ints
from ..words import NO, Words

OPENING, CLOSING, EITHER = 1, 2, 3
MARKS = (
    dict.fromkeys(("``", "„", "「", "『"), OPENING)
    | dict.fromkeys(("''", "”", "」", "』"), CLOSING)
    | dict.fromkeys(('"', "“", "«", "»"), EITHER)
)
CUE_REACH = 3  # Words that may lie between a quotation and the speaker after it.


def quotation_numbers(words: Words, documents: Ints) -> Ints:
    """How many times a quotation has opened or closed before each word: odd inside one."""
    kinds = words["form"].lookup(MARKS, 0)
    is_joined = words["space"].equals(NO)
    steps = np.zeros(len(words) + 1, dtype=np.int32)
    ends = np.searchsorted(documents, np.arange(documents[-1] + 1), "right")
    open_until = 0
    for mark in np.flatnonzero(kinds).tolist():
        is_open, kind = mark < open_until, kinds[mark]
        if kind == EITHER:
            starts_sentence = words.firsts[mark] == mark
            ends_sentence = mark + 1 == len(words) or words.firsts[mark + 1] == mark + 1
            leans_left = not starts_sentence and (ends_sentence or is_joined[mark - 1])
            leans_right = not ends_sentence and (starts_sentence or is_joined[mark])
            opens = leans_right if leans_left != leans_right else not is_open
            kind = OPENING if opens else CLOSING
        if kind == OPENING and not is_open:
            open_until = ends[documents[mark]]
            steps[mark] += 1
            steps[open_until] += 1
        elif kind == CLOSING and is_open:
            steps[mark + 1] += 1
            steps[open_until] -= 1
            open_until = 0
    return np.cumsum(steps[:-1], dtype=np.int32)


def find_voices(
    quotations: Ints, sentences: Ints, documents: Ints, starts: Ints, can_speak: Flags
) -> Ints:
    """For each stretch that `quotations` numbers, the mention that seems to say it, or -1.

    That is one just after it, or else the last in the sentence that leads up to it.
    """
    numbers = np.arange(1, quotations[-1] + 1, 2)
    voices = np.full(quotations[-1] + 1, -1, dtype=np.int32)
    (speakers,) = np.nonzero(can_speak & (quotations[starts] % 2 == 0))
    if not len(speakers):
        return voices
    opens, closes = (np.searchsorted(quotations, numbers, side) for side in ("left", "right"))
    places = np.searchsorted(starts[speakers], opens)
    before, after = (
        speakers[np.maximum(places - 1, 0)],
        speakers[np.minimum(places, len(speakers) - 1)],
    )
    leads = (starts[before] < opens) & (sentences[starts[before]] == sentences[opens])
    follows = (starts[after] >= closes) & (starts[after] <= closes + CUE_REACH)
    follows &= documents[starts[after]] == documents[opens]
    joins = sentences[starts[after]] == sentences[closes - 1]
    voices[numbers] = np.select([follows & joins, leads, follows], [after, before, after], -1)
    return voices
