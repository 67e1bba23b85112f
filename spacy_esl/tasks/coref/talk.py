"""Who is talking to whom, which "I" and "you" depend on.

Known speakers say so. Elsewhere it is guessed from quotation marks, and only roughly: these are
features, and `esl_quotes` comes later in a pipeline.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Ints, Values
from ..features.spelling import hash_strings
from ..words import Column
from .text import Text, known_values

(SINGULAR,) = hash_strings(["Sing"])
CUE_REACH = 3  # Words that may lie between a quotation and the speaker after it.
ASIDE = 25  # Words of narration after which the same speaker may go on,
SCENE = 60  # and after which the conversation is over.


def add_talk(records: NDArray[Any], text: Text, is_pronoun: Flags) -> None:
    """Fill in what the records of some mentions say of speakers and quotations."""
    _add_known_speakers(records, text, is_pronoun)
    starts = records["start"]
    records["quotation"] = stretches = text.stretches[starts]
    records["voice"] = records["hearer"] = -1
    is_quoted = stretches % 2 == 1
    if not is_quoted.any():
        return
    can_speak = ~is_quoted & ((records["is_subject"] > 0) | (not text.is_parsed))
    cues, is_after = _find_cues(text, starts, can_speak)
    turns, sides = _take_turns(text, is_after)
    voices = _nearest_cues(cues, sides)
    own = stretches[is_quoted] // 2
    records["voice"][is_quoted] = voices[0][own]
    records["hearer"][is_quoted] = voices[1][own]
    is_guessed = is_quoted & (records["speaker"] == 0)
    own = stretches[is_guessed] // 2
    records["turn"][is_guessed] = turns[own]
    records["speaker"][is_guessed] = _nickname(sides[own])
    records["speaker_before"][is_guessed] = _nickname(sides[own] ^ 1)
    records["speaker_after"][is_guessed] = _nickname(sides[own] ^ 1)
    is_cue = (cues >= 0) & (records["speaker"][cues] == 0)
    records["named"][cues[is_cue]] = _nickname(sides[is_cue])


def _add_known_speakers(records: NDArray[Any], text: Text, is_pronoun: Flags) -> None:
    if not text.words.has("speaker"):
        return
    speakers = known_values(text.words["speaker"])
    is_new = (np.diff(speakers, prepend=0) != 0) | (np.diff(text.documents, prepend=-1) != 0)
    firsts = np.flatnonzero(is_new)
    records["turn"] = turns = np.cumsum(is_new)[records["start"]] - 1
    for name, step in (("speaker", 0), ("speaker_before", -1), ("speaker_after", 1)):
        words = firsts[(turns + step).clip(0, len(firsts) - 1)]
        records[name] = speakers[words] * (text.documents[words] == records["document"])
    records["named"] = known_values(_named_speakers(records, text, firsts))
    is_ego = (records["person"] == 1) & (records["number"] == SINGULAR)
    is_ego |= np.isin(records["text"], text.facts["egos"])
    is_call = (records["person"] == 2) | np.isin(records["text"], text.facts["callers"])
    is_own = is_pronoun & (text.stretches[records["start"]] % 2 == 0)
    records["ego"] = records["speaker"] * (is_own & is_ego)
    records["caller"] = records["speaker"] * (is_own & is_call)
    records["named"] = np.where(records["ego"], records["ego"], records["named"])


def _named_speakers(records: NDArray[Any], text: Text, firsts: NDArray[Any]) -> Column:
    """The speaker in its document whom each mention names, in full or in part."""
    names: dict[tuple[int, str], str] = {}
    speakers = text.words["speaker"].take(firsts).to_list()
    for document, name in zip(text.documents[firsts].tolist(), speakers, strict=True):
        parts = name.lower().replace("_", " ").split()
        names |= {(document, part): name for part in (*parts, "".join(parts))}
    lower = text.words.lower.to_list()
    return Column.of(
        names.get((document, "".join(lower[start:end]))) or names.get((document, lower[head]), "")
        for document, start, end, head in records[["document", "start", "end", "head"]].tolist()
    )


def _find_cues(text: Text, starts: Ints, can_speak: Flags) -> tuple[Ints, Flags]:
    """For each quotation, the mention that seems to say it or -1, and whether that follows it."""
    opens, closes = text.quotations
    speakers = np.concatenate([[-1], np.flatnonzero(can_speak), [-1]])
    places = np.searchsorted(starts[can_speak], opens)
    before, after = speakers[places], speakers[places + 1]
    leads = (before >= 0) & (text.sentences[starts[before]] == text.sentences[opens])
    follows = (after >= 0) & (starts[after] <= closes + CUE_REACH)
    follows &= starts[after] < np.append(opens[1:], len(text.words))
    follows &= text.documents[starts[after]] == text.documents[opens]
    joins = follows & (text.sentences[starts[after]] == text.sentences[closes - 1])
    # A splitter may well cut between a question and "she asked".
    joins |= follows & (text.words.attribute("case")[closes % len(text.words)] & 1 == 0)
    cues = np.select([joins, leads, follows], [after, before, after], -1)
    return cues.astype(np.int32), joins


def _take_turns(text: Text, is_cue_after: Flags) -> tuple[Ints, Ints]:
    """Each quotation's turn, and its side. Sides 2n and 2n + 1 alternate in conversation n."""
    opens, closes = text.quotations
    gaps = opens[1:] - closes[:-1]
    is_over = (gaps > SCENE) | (text.documents[opens[1:]] != text.documents[opens[:-1]])
    goes_on = is_cue_after[:-1] & ~is_cue_after[1:] & (gaps <= ASIDE) & ~is_over
    turns = np.cumsum(np.append(0, ~goes_on), dtype=np.int32)
    conversations = np.cumsum(np.append(0, is_over), dtype=np.int32)
    openings = turns[np.searchsorted(conversations, conversations)]
    return turns, 2 * conversations + (turns - openings) % 2


def _nearest_cues(cues: Ints, sides: Ints) -> tuple[Ints, Ints]:
    """For each quotation, the latest cue on its own side, and the latest on the other."""
    latest: dict[int, int] = {}
    found = []
    for cue, side in zip(cues.tolist(), sides.tolist(), strict=True):
        if cue >= 0:
            latest[side] = cue
        found.append((latest.get(side, -1), latest.get(side ^ 1, -1)))
    voices, hearers = np.array(found, dtype=np.int32).T
    return voices, hearers


def _nickname(sides: Ints) -> Values:
    """A speaker's value that is never 0."""
    return (sides.astype(np.uint32) + np.uint32(1)) * np.uint32(2654435761)
