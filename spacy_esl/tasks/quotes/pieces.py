"""All the candidate pieces, and their basic features."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..._util.arrays import Flags, Ints
from ..layout import in_role, window
from .marks import Origin, Pieces
from .page import Index, Places
from .symbols import Kind
from .text import EVEN, FAR, Features, Text, bucket, combined

WEAKEST_START, WEAKEST_END = 13, 13  # Levels.
WEAKEST_SUM = 29
N_ENDS = 4  # For each learned start.
LONGEST_LEARNED = 150

FIRST = [*window("word", 0, -1, -2, 1), *window("kind", 0, -1, -2, 1), "edge", "quoted[-1]", "form"]
LAST = [*window("word", 0, 1, 2, -1), *window("kind", 0, 1, 2, -1), "edge", "form"]
BOUNDARIES = {
    "first": ["as_start", "as_start[-1]", "as_start[1]", "as_cue[-1]"],
    "last": ["as_end", "as_end[-1]", "as_end[1]"],
}
TAGS = {"first": window("pos", 0, -1, 1), "last": window("pos", -1, 1)}
TREES = {
    "first": ["opens", "opens[1]", "opens_under", "opens_under[1]", "dep[-1]"],
    "last": ["closes", "closes[-1]", "closes_under"],
}


def candidate_pieces(text: Text) -> Pieces:
    """The marked ones, and any that the spotted starts and ends suggest."""
    if "start" not in text.levels:
        return text.marked
    start_levels, end_levels = text.levels["start"], text.levels["end"]
    firsts = np.flatnonzero(start_levels >= WEAKEST_START)
    offered = Places(end_levels >= WEAKEST_END)
    lasts = offered.next(firsts[:, None], np.arange(N_ENDS)).ravel()
    firsts = firsts.repeat(N_ENDS)
    kept = lasts < np.minimum(text.paragraph_end(firsts), firsts + LONGEST_LEARNED)
    kept &= start_levels[firsts] + text.at(end_levels, lasts) >= WEAKEST_SUM
    starts, ends = _whole_marks(text, firsts[kept], lasts[kept] + 1)
    likely = text.likely
    kept = ~np.isin(text.core(starts, ends), text.core(likely.starts, likely.ends))
    kept &= text.worded.count(starts, ends) > 0
    return Pieces.union([text.marked, Pieces.of(starts[kept], ends[kept], Origin.LEARNED)])


def _whole_marks(text: Text, starts: Index, ends: Index) -> tuple[Index, Index]:
    """Take in a mark that only punctuation keeps out, if its partner is in."""
    n_open = text.openings.count(starts, ends) - text.closings.count(starts, ends)
    closings, openings = text.closings.next(ends), text.openings.last(starts)
    grows_right = (n_open > 0) & (closings < np.minimum(text.worded.next(ends), text.ends[starts]))
    grows_left = (n_open < 0) & (openings > text.worded.last(starts))
    grows_left &= openings >= text.firsts[starts]
    return np.where(grows_left, openings, starts), np.where(grows_right, closings + 1, ends)


def piece_word_features(text: Text, user_features: Sequence[str]) -> list[str]:
    features = []
    for role, own in (("first", FIRST), ("last", LAST)):
        own = own + BOUNDARIES[role] * ("start" in text.levels) + list(user_features)
        own += TAGS[role] * text.words.has("pos") + TREES[role] * text.words.has("dep")
        features += in_role(role, own)
    return features


class Setting:
    """What lies around each piece. The tag on either side is the narration in its sentence."""

    def __init__(self, text: Text, pieces: Pieces) -> None:
        self.text, self.pieces = text, pieces
        starts, ends = pieces.starts, pieces.ends
        self.depths = text.depths[starts] - text.openings.flags[starts]
        self.ending = text.ending(ends)
        self.before, self.after = text.kind(starts, -1), text.kind(ends - 1, 1)
        self.tag_starts = text.sentence_start(starts)
        self.tag_ends = np.minimum(text.sentence_end(ends), text.paragraph_end(ends - 1))
        cues = text.fair["cue"]
        self.cue_before, self.cue_after = cues.last(starts), cues.next(ends)
        self.has_cue_before = self.cue_before >= self.tag_starts
        self.has_cue_after = self.cue_after < self.tag_ends

    def shared_features(self) -> Features:
        """Those that the pairs have too."""
        text, (starts, ends, origins, _) = self.text, self.pieces
        speakers, grades = text.fair["speaker"], text.grades
        speaker_before, speaker_after = speakers.last(starts), speakers.next(ends)
        has_before, has_after = speaker_before >= self.tag_starts, speaker_after < self.tag_ends
        cue_after = _gap(self.cue_after - ends, self.has_cue_after)
        return {
            "origin": origins,
            "depth": np.minimum(self.depths, 2),
            "length": bucket(text.worded.count(starts, ends)),
            "ending": self.ending,
            "left": combined(self.before, text.paragraphs.flags[starts]),
            "right": combined(self.ending, self.after, self.tag_ends == ends),
            "to_cue_before": _gap(starts - 1 - self.cue_before, self.has_cue_before),
            "to_cue_after": cue_after,
            "cue_before": text.looked_up(grades["cue"], self.cue_before, self.has_cue_before),
            "cue_after": text.looked_up(grades["cue"], self.cue_after, self.has_cue_after),
            "speaker_before": text.looked_up(grades["speaker"], speaker_before, has_before),
            "speaker_after": text.looked_up(grades["speaker"], speaker_after, has_after),
            "tags": combined(self.ending, has_before, has_after * (1 + (cue_after < 5))),
        }

    def own_features(self) -> Features:
        text, (starts, ends, _, priors) = self.text, self.pieces
        lasts, words = ends - 1, text.attributes["word"]
        n_words = text.worded.count(starts, ends)
        n_capitals = Places(text.kinds == Kind.CAPITAL).count(starts, ends)
        n_unquoted = Places(text.worded.flags & (text.depths == 0)).count(starts, ends)
        previous, following = text.closings.last(starts), text.openings.next(ends)
        has_previous, has_next = previous >= text.firsts[starts], following < text.ends[starts]
        previous = np.where(has_previous, previous, starts)
        following = np.where(has_next, following, lasts)
        n_halts_before = np.minimum(text.halts.count(previous, starts), 2)
        n_breaks_before = np.minimum(text.n_paragraphs_between(previous, starts), 2)
        n_cues_before = np.minimum(text.fair["cue"].count(previous, starts), 2)
        nearby = (
            np.maximum(starts - FAR, text.firsts[starts]),
            np.minimum(ends + FAR, text.ends[starts]),
        )
        features = {
            "is_likely": np.isin(self.pieces.keys(), text.likely.keys()),
            "prior": (2 * priors + 8).clip(0, 20).astype(np.int32),
            "shape": combined(text.kind(starts, 1), self.ending),
            "capitals": 4 * n_capitals // np.maximum(n_words, 1),
            "unquoted": (4 * n_unquoted + n_words - 1) // np.maximum(n_words, 1),
            "n_stops": np.minimum(text.stops.count(starts, np.maximum(lasts - 1, starts)), 3),
            "n_commas": np.minimum(text.commas.count(starts, lasts), 3),
            "n_paragraphs": np.minimum(text.n_paragraphs_between(starts, lasts), 3),
            "n_marks": combined(
                np.minimum(text.openings.count(starts, ends), 3),
                np.minimum(text.closings.count(starts, ends), 3),
            ),
            "n_cues": np.minimum(text.fair["cue"].count(starts, ends), 2),
            "n_speakers": np.minimum(text.fair["speaker"].count(starts, ends), 2),
            "cue_word_before": text.looked_up(words, self.cue_before, self.has_cue_before),
            "cue_word_after": text.looked_up(words, self.cue_after, self.has_cue_after),
            "to_previous": _gap(starts - previous - 1, has_previous),
            "to_next": _gap(following - ends, has_next),
            "since_previous": combined(n_halts_before, n_breaks_before, n_cues_before),
            "previous_ending": text.ending(previous + 1) * has_previous,
            "dialogue": bucket(text.openings.count(*nearby)),
            "to_halt": bucket(self.tag_ends - ends),
            "since_halt": bucket(starts - self.tag_starts),
        }
        if "start" in text.levels:
            features |= self._boundary_features()
        if text.words.has("pos"):
            is_verb = text.words["pos"].lookup({"VERB": 1, "AUX": 1}, 0) > 0
            features["n_verbs"] = np.minimum(Places(is_verb).count(starts, ends), 2)
        if text.words.has("dep"):
            features |= self._tree_features()
        return features

    def _boundary_features(self) -> Features:
        text, starts, ends = self.text, self.pieces.starts, self.pieces.ends
        sure_starts, sure_ends = (Places(text.levels[role] >= EVEN) for role in ("start", "end"))
        rest = np.maximum(self.tag_ends * (self.ending != Kind.STOP), ends)
        return {
            "starts_inside": np.minimum(sure_starts.count(starts + 1, ends), 2),
            "ends_inside": np.minimum(sure_ends.count(starts, ends - 1), 2),
            "starts_before": np.minimum(sure_starts.count(self.tag_starts, starts), 2),
            "ends_after": np.minimum(sure_ends.count(ends, rest), 2),
            "boundaries": (text.levels["start"][starts] + text.levels["end"][ends - 1]) // 4,
        }

    @cached_property
    def tops(self) -> tuple[Ints, Ints]:
        """Those of the largest phrases that start and end with each piece, else its edge words."""
        text, (starts, ends, _, _) = self.text, self.pieces
        firsts, lasts = np.minimum(text.worded.next(starts), ends - 1), text.worded.last(ends)
        lasts = np.maximum(lasts, starts)
        opened, closed = text.phrases[0, firsts], text.phrases[1, lasts]
        return np.where(opened < 0, firsts, opened), np.where(closed < 0, lasts, closed)

    def _tree_features(self) -> Features:
        starts, ends, (opened, closed) = self.pieces.starts, self.pieces.ends, self.tops
        above = self.text.parents[opened]
        is_under_cue = self.has_cue_before & (above == self.cue_before)
        is_under_cue |= self.has_cue_after & (above == self.cue_after)
        return {
            "is_phrase": combined(opened == closed, opened >= ends, closed < starts),
            "hangs_from": combined(above < 0, above < starts, above >= ends, is_under_cue),
        }

    def cues(self, preferred: Ints, is_preferred: Flags) -> Ints:
        """Each piece's cue, or -1: its speaker's if that is in a tag, or else the nearest."""
        starts, ends = self.pieces.starts, self.pieces.ends
        has_after = self.has_cue_after & (self.ending != Kind.STOP)
        is_nearer = self.cue_after - ends < starts - self.cue_before
        cues = np.where(self.has_cue_before, self.cue_before, -1)
        cues = np.where(has_after & (is_nearer | ~self.has_cue_before), self.cue_after, cues)
        in_tag = (preferred >= self.tag_starts) & (preferred < starts)
        in_tag |= (preferred >= ends) & (preferred < self.tag_ends)
        return np.where(is_preferred & in_tag, preferred, cues).astype(np.int32)


def _gap(distances: Ints, found: Flags) -> Ints:
    return bucket(np.where(found, distances, FAR)).astype(np.int32)
