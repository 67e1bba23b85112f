"""Candidate pairs of a piece and its speaker, and their basic features.

A speaker is one word here. Its whole span is found once it has been chosen.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Ints
from ..layout import in_role, window
from ..words import bounds_of
from .dialogue import Cast, Dialogue, Gap
from .page import Places
from .pieces import Setting
from .spotting import NAME_FEATURES, nearest_in_sentence
from .symbols import Kind
from .text import EVEN, FAINT, FAIR, Features, Text, bucket, combined

# How many speakers are offered before and after a piece: of any, in narration, and of fair ones.
NEAREST, NARRATED, SPOTTED = (2, 1), (6, 3), (5, 3)
REACH = 1500  # Words.
NO_VALUE = 0xFFFFFFFF

SPEAKER = [*window("word", 0, -1, 1), *window("kind", 0, -1, 1), "as_speaker", "since_halt"]
TAGS = window("pos", 0, -1, 1)
TREES = ["dep", "parent", "parent_as_cue", "parent_dep"]


def pair_word_features(text: Text, user_features: Sequence[str]) -> list[str]:
    own = (
        SPEAKER + (TAGS if text.words.has("pos") else NAME_FEATURES) + TREES * text.words.has("dep")
    )
    return in_role("speaker", [*own, *user_features])


class Speakers:
    """The words that may be speakers. Of neighbours, such as a name's words, only the best is."""

    def __init__(self, text: Text) -> None:
        self.text, self.dialogue = text, Dialogue(text)
        levels = text.levels["speaker"]
        words = np.flatnonzero((levels >= FAINT) & text.worded.flags)
        is_new = (np.diff(words, prepend=-2) > 1) | text.paragraphs.flags[words]
        is_new |= text.kinds[words] != text.kinds[words - 1]
        ranked = (levels[words].astype(np.int64) << 32) + words
        flags = np.zeros(text.n, dtype=bool)
        flags[np.maximum.reduceat(ranked, np.flatnonzero(is_new)) & 0xFFFFFFFF] = True
        self.all = Places(flags)
        self.narrated = Places(flags & (text.depths == 0))
        self.spotted = Places(self.narrated.flags & (levels >= FAIR))
        self.sure = Places(self.narrated.flags & (levels >= EVEN))
        self.standing = self._standing(self.all.index)
        self.cues, self.has_cue = self._cues(self.all.index)
        self.speech, self.ties = self.dialogue.ties(self.all.index)

    def _standing(self, words: Ints) -> Ints:
        """How far each falls short of the best in its sentence, and how many come before it."""
        text, levels = self.text, self.text.levels["speaker"][words]
        sentences = text.halts.n_before[words]
        best = np.zeros(len(text.halts.index) + 1, dtype=np.int32)
        np.maximum.at(best, sentences, levels)
        n_earlier = self.all.count(text.sentence_start(words), words)
        return combined(
            np.minimum((best[sentences] - levels + 1) // 2, 4), np.minimum(n_earlier, 2)
        )

    def _cues(self, words: Ints) -> tuple[Ints, Flags]:
        """Each speaker's own: its parent if that is one, or else the nearest in its sentence."""
        text = self.text
        lasts, has_last, nexts, has_next = nearest_in_sentence(text, text.fair["cue"], words)
        has_last &= text.at(text.depths, lasts) == text.depths[words]
        has_next &= text.at(text.depths, nexts) == text.depths[words]
        cues = np.where(has_next & (~has_last | (nexts - words <= words - lasts)), nexts, lasts)
        parents = text.parents[words]
        is_governed = (parents >= 0) & text.fair["cue"].flags[parents]
        found = is_governed | has_last | has_next
        return np.where(is_governed, parents, np.where(found, cues, words)), found


class Pairs:
    """Piece i has the pairs from bounds[i] up to bounds[i + 1]. Its last has no speaker."""

    def __init__(self, speakers: Speakers, setting: Setting) -> None:
        self.text, self.speakers, self.setting = speakers.text, speakers, setting
        text, pieces = self.text, setting.pieces
        starts, ends = pieces.starts[:, None], pieces.ends[:, None]
        offers = [np.full_like(starts, text.n)]
        for among, (n_before, n_after) in zip(
            (speakers.all, speakers.narrated, speakers.spotted),
            (NEAREST, NARRATED, SPOTTED),
            strict=True,
        ):
            offers += [
                among.last(starts, np.arange(n_before)),
                among.next(ends, np.arange(n_after)),
            ]
        table = np.hstack(offers)
        is_out = table < np.maximum(text.firsts[starts], starts - REACH)
        is_out |= table >= np.minimum(text.ends[starts], ends + REACH)
        table[is_out] = text.n
        table.sort(axis=1)
        is_new = np.diff(table, axis=1, prepend=-1) > 0
        self.bounds = bounds_of(is_new.sum(axis=1))
        self.pieces: Ints = np.nonzero(is_new)[0].astype(np.int32)
        self.is_nobody = table[is_new] == text.n
        # Nobody stands at the piece's start while features are computed, and is blanked after.
        self.words: Ints = np.where(self.is_nobody, pieces.starts[self.pieces], table[is_new])
        self.numbers = speakers.all.n_before[self.words]

    def of_speaker(self, values: NDArray[Any]) -> NDArray[Any]:
        """What `Speakers` holds for each pair's speaker."""
        return np.append(values, np.zeros(1, values.dtype))[self.numbers]

    def piece_features(self, shared: Features) -> Features:
        dialogue, pieces = self.speakers.dialogue, self.setting.pieces
        numbers = dialogue.last_begun(pieces.ends - 1)
        is_first = dialogue.starts[numbers] < self.text.firsts[pieces.starts]
        before = np.where(is_first, Gap.NEW_SCENE, dialogue.gaps[numbers])
        gaps = {"gap_before": before, "gap_after": dialogue.gaps[numbers + 1]}
        return {name: values[self.pieces] for name, values in (shared | gaps).items()}

    def speaker_features(self, cast: Cast) -> Features:
        text, speakers, setting, words = self.text, self.speakers, self.setting, self.words
        starts, ends = setting.pieces.starts[self.pieces], setting.pieces.ends[self.pieces]
        is_after = words >= ends
        lows = np.where(is_after, ends, np.minimum(words + 1, starts))
        highs = np.where(is_after, words, starts)

        def between(places: Places, most: int) -> Ints:
            return np.minimum(places.count(lows, highs), most)

        n_halts, n_commas = between(text.halts, 3), between(text.commas, 3)
        n_breaks = np.minimum(text.paragraphs.count(lows, highs + 1), 3)
        n_quotes = between(text.openings, 3)
        n_narrated_halts = between(Places(text.halts.flags & (text.depths == 0)), 3)
        joint = np.where(is_after, setting.ending[self.pieces], setting.before[self.pieces])
        cues, has_cue = self.of_speaker(speakers.cues), self.of_speaker(speakers.has_cue)
        own_cue = np.where(
            is_after, setting.cue_after[self.pieces], setting.cue_before[self.pieces]
        )
        dialogue = speakers.dialogue
        numbers = dialogue.last_begun(setting.pieces.ends - 1)[self.pieces]
        speech = self.of_speaker(speakers.speech)
        features = {
            "side": is_after,
            "distance": combined(is_after, bucket(highs - lows)),
            "link": combined(is_after, np.where(n_halts + n_breaks, Kind.NOTHING, joint)),
            "apart": combined(is_after, n_narrated_halts, n_breaks, n_quotes),
            "halts": combined(is_after, n_halts),
            "paragraphs": combined(is_after, n_breaks),
            "commas": n_commas,
            "quotes": combined(is_after, n_quotes),
            "rank": combined(is_after, between(speakers.narrated, 5)),
            "spotted_rank": combined(is_after, between(speakers.spotted, 4)),
            "sure_rank": combined(is_after, between(speakers.sure, 2)),
            "standing": self.of_speaker(speakers.standing),
            "cues_between": between(text.fair["cue"], 3),
            "inside": (text.depths[words] - setting.depths[self.pieces]).clip(-1, 1) + 1,
            "level": text.levels["speaker"][words] // 2,
            "its_cue": text.looked_up(text.attributes["word"], cues, has_cue),
            "its_cue_grade": text.looked_up(text.grades["cue"], cues, has_cue),
            "to_its_cue": combined(cues > words, bucket(np.abs(cues - words))) * has_cue,
            "shares_cue": combined(has_cue, cues == own_cue, (cues >= starts) & (cues < ends)),
            "tie": self.of_speaker(speakers.ties),
            "turns": combined(is_after, np.zeros_like(words), dialogue.steps(numbers, speech)),
        }
        if text.words.has("dep"):
            features["governs"] = self._governs(starts, ends)
        return features | cast.features(words, starts, ends, numbers)

    def _governs(self, starts: Ints, ends: Ints) -> Ints:
        """How the speaker's verb stands to the piece in the tree."""
        text, opened = self.text, self.setting.tops[0][self.pieces]
        verbs, above = text.parents[self.words], text.parents[opened]
        higher = np.where(above >= 0, text.parents[above], -1)
        over_verb = np.where(verbs >= 0, text.parents[verbs], -1)
        cases = [verbs < 0, verbs == above, verbs == opened, verbs == higher]
        cases.append((over_verb >= starts) & (over_verb < ends))
        return np.select(cases, range(1, len(cases) + 1))
