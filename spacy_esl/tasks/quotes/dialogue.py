"""Turns in a conversation, and who has been speaking or spoken to in them."""

from enum import IntEnum
from functools import cached_property

import numpy as np

from ..._util.arrays import Flags, Ints
from ..words import Words
from .marks import Origin
from .page import Index, Places
from .symbols import Kind
from .text import Features, Text, bucket, combined

SHORTEST_PLAIN = 6  # Fewer words between marks, with no punctuation, are not taken for a turn.
MEMORY = 600  # Words over which a speaker's tags are counted.


class Gap(IntEnum):
    """What lies between one piece of speech and the next. The first two keep the turn."""

    INTERRUPTION = 0
    SAME_PARAGRAPH = 1
    TAG = 2  # One sentence ends, and the text shows no paragraphs.
    NARRATION = 3  # More do.
    NEW_TURN = 4
    NEW_SCENE = 5  # A paragraph of narration.


class Dialogue:
    """The likely pieces that look like speech, numbered from 1. Number 0 comes before them all."""

    def __init__(self, text: Text) -> None:
        self.text = text
        likely = text.likely.take(text.depths[text.likely.starts] == 1)
        endings = text.ending(likely.ends)
        is_speech = (endings > Kind.NUMBER) | (likely.ends - likely.starts > SHORTEST_PLAIN + 1)
        is_speech |= (text.kind(likely.ends - 1, 1) == Kind.COMMA) | (likely.origins >= Origin.DASH)
        speech = likely.take(is_speech)
        self.starts = np.concatenate([[-1], speech.starts, [text.n]], dtype=np.int32)
        self.ends = np.concatenate([[0], speech.ends, [text.n]], dtype=np.int32)
        self.endings = np.pad(endings[is_speech], 1)
        self.gaps = np.pad(self._gaps(speech.origins), (2, 1), constant_values=Gap.NEW_SCENE)
        self.gaps = self.gaps[: len(self.starts)]  # Each piece's is the one before it.
        self.turns = np.cumsum(self.gaps >= Gap.TAG)
        self.doubts = np.cumsum((self.gaps == Gap.TAG) | (self.gaps == Gap.NARRATION))
        self.scenes = np.cumsum(self.gaps == Gap.NEW_SCENE)

    def _gaps(self, origins: Ints) -> Ints:
        text, ends, starts = self.text, self.ends[1:-2], self.starts[2:-1]
        ends = np.minimum(ends, starts)
        n_breaks = text.n_paragraphs_between(ends - 1, starts)
        n_stops = text.stops.count(ends, starts)
        is_empty = text.worded.count(ends, starts) == 0
        cases = {
            Gap.NEW_SCENE: (n_breaks > 1) | (text.firsts[starts] >= ends),
            Gap.INTERRUPTION: np.where(
                is_empty, origins[:-1] == Origin.UNCLOSED, (n_stops == 0) & (n_breaks == 0)
            ),
            Gap.NEW_TURN: is_empty | (n_breaks > 0),
            Gap.SAME_PARAGRAPH: text.has_paragraphs[starts],
            Gap.TAG: n_stops == 1,
        }
        return np.select(list(cases.values()), list(cases), Gap.NARRATION)

    def last_begun(self, places: Index) -> Index:
        return np.searchsorted(self.starts, places, "right") - 1

    def ties(self, words: Ints) -> tuple[Index, Ints]:
        """The speech that each word goes with, and how: in its tag, its paragraph or neither."""
        text, before = self.text, self.last_begun(words)
        ends, starts = np.minimum(self.ends[before], words), self.starts[before + 1]
        has_before, has_after = ends > text.firsts[words], starts < text.ends[words]
        near_before = has_before & (text.paragraph_start(words) < ends)
        near_after = has_after & (text.paragraph_end(words) > starts)
        stops_before, stops_after = text.stops.count(ends, words), text.stops.count(words, starts)
        follows = near_before * (3 - np.minimum(stops_before, 2))
        follows += (follows == 3) & (self.endings[before] != Kind.STOP)
        precedes = near_after * (3 - np.minimum(stops_after, 2))
        is_forward = (precedes >= follows) & (precedes > 0) | ~has_before
        return before + is_forward, combined(follows, precedes)

    def steps(self, ours: Index, theirs: Index) -> Ints:
        """How many turns away, with only the parity beyond four, and how doubtful that count is."""
        n_turns = np.abs(self.turns[ours] - self.turns[theirs])
        n_turns = np.where(n_turns > 4, 6 - n_turns % 2, n_turns)
        n_doubts = np.minimum(np.abs(self.doubts[ours] - self.doubts[theirs]), 2)
        n_doubts[self.scenes[ours] != self.scenes[theirs]] = 3
        return combined(n_turns, n_doubts)

    def beside(self, numbers: Index, step: int) -> tuple[Ints, Ints]:
        """The words of the whole turn so many before or after each piece's."""
        turns = self.turns[numbers] + step
        firsts = np.searchsorted(self.turns, turns)
        lasts = np.searchsorted(self.turns, turns, "right") - 1
        return self.starts.take(firsts, mode="clip"), self.ends.take(lasts, mode="clip")


class Mentions:
    """Some words, sorted so that an entity's nearest one is quickly found."""

    def __init__(self, entities: Ints, words: Index) -> None:
        self._keys = np.concatenate([[-1], np.sort(self._key(entities[words], words)), [1 << 62]])

    @staticmethod
    def _key(entities: Index, places: Index) -> Index:
        return (entities.astype(np.int64) << 32) + places

    def first(self, entities: Ints, starts: Index, ends: Index) -> tuple[Index, Flags]:
        base = self._key(entities, np.zeros_like(starts))
        found = self._keys[np.searchsorted(self._keys, base + starts.clip(min=0))] - base
        return np.where(found < ends, found, 0), found < ends

    def last(self, entities: Ints, starts: Index, ends: Index) -> tuple[Index, Flags]:
        base = self._key(entities, np.zeros_like(starts))
        found = self._keys[np.searchsorted(self._keys, base + ends) - 1] - base
        return np.where(found >= starts, found, 0), found >= starts

    def count(self, entities: Ints, starts: Index, ends: Index) -> Index:
        lows, highs = self._key(entities, starts), self._key(entities, ends)
        return np.searchsorted(self._keys, highs) - np.searchsorted(self._keys, lows)


def cluster_numbers(words: Words) -> Ints:
    """From the column "entity": the cluster of the innermost mention around each word, or -1."""
    column = words["entity"]
    return column.lookup({name: number for number, name in enumerate(column.strings) if name})


class Cast:
    """Who each word stands for: its cluster if it is in one, and else the last word of its name."""

    def __init__(self, text: Text, dialogue: Dialogue, clusters: Ints) -> None:
        self.text, self.dialogue = text, dialogue
        self.in_cluster = clusters >= 0
        is_capital = text.kinds == Kind.CAPITAL
        goes_on = is_capital & np.append(is_capital[1:] & ~text.paragraphs.flags[1:], False)
        name_ends = Places(~goes_on).next(np.arange(text.n))
        names = (text.attributes["word"][name_ends] >> 3).astype(np.int32) + (1 << 29)
        self.entities: Ints = np.where(self.in_cluster, clusters, names)
        tagged = text.fair["speaker"].index
        self.tagged = Mentions(self.entities, tagged[text.depths[tagged] == 0])
        spoken = np.flatnonzero((self.in_cluster | is_capital) & (text.depths > 0))
        self.spoken_of = Mentions(self.entities, spoken)
        self.called = Mentions(self.entities, spoken[self._is_set_off(spoken)])

    def _is_set_off(self, words: Index) -> Flags:
        """Whether punctuation lies on both sides of the name that ends here, as in a vocative."""
        text, entities = self.text, self.entities
        is_first = (entities != np.roll(entities, 1)) | text.paragraphs.flags
        firsts = Places(is_first).last(words + 1)
        return (text.kind(firsts, -1) > Kind.NUMBER) & (text.kind(words, 1) > Kind.NUMBER)

    @cached_property
    def has_clusters(self) -> Flags:
        text = self.text
        return Places(self.in_cluster).count(text.firsts, text.ends) > 0

    def features(self, speakers: Ints, starts: Ints, ends: Ints, numbers: Index) -> Features:
        """For pairs of a speaker and a piece, which has this number in the dialogue."""
        text, dialogue, entities = self.text, self.dialogue, self.entities[speakers]
        firsts = np.maximum(text.firsts[starts], starts - MEMORY)
        limits = np.minimum(text.ends[starts], ends + MEMORY)
        last, has_last = self.tagged.last(entities, firsts, starts)
        following, has_next = self.tagged.first(entities, ends, limits)
        features = {
            "cluster": self.in_cluster[speakers] + self.has_clusters[speakers].astype(np.int32),
            "n_tags": bucket(self.tagged.count(entities, firsts, limits)),
            "last_spoke": self._turns_to(last, has_last, numbers),
            "next_speaks": self._turns_to(following, has_next, numbers),
            "tags_between": self._n_tags(last, starts, has_last),
            "tags_until": self._n_tags(ends, following, has_next),
        }
        turns = {"here": (starts, ends)}
        turns |= {"before": dialogue.beside(numbers, -1), "after": dialogue.beside(numbers, 1)}
        for name, (lows, highs) in turns.items():
            lows, highs = np.maximum(lows, firsts), np.minimum(highs, limits)
            word, is_found = self.spoken_of.first(entities, lows, highs)
            is_small = (text.kinds[word] == Kind.SMALL) | (
                text.documents.attribute("length")[word] < 4
            )
            # A pronoun says which person this is, and a name only that it is someone else.
            how = np.where(is_small, text.attributes["word"][word], 1)
            features[f"named_{name}"] = how * is_found
            features[f"called_{name}"] = self.called.first(entities, lows, highs)[1]
        return features

    def _turns_to(self, words: Index, found: Flags, numbers: Index) -> Ints:
        return (self.dialogue.steps(numbers, self._tied[words]) + 1) * found

    def _n_tags(self, starts: Index, ends: Index, found: Flags) -> Ints:
        return np.where(found, np.minimum(self.text.fair["speaker"].count(starts, ends), 4), 5)

    @cached_property
    def _tied(self) -> Index:
        tied = np.zeros(self.text.n, dtype=np.intp)
        words = self.text.fair["speaker"].index
        tied[words] = self.dialogue.ties(words)[0]
        return tied
