"""What is decided once the pieces are chosen: which belong together, and how far spans extend."""

from collections.abc import Sequence

import numpy as np

from ..._util.arrays import Flags, Floats, Ints, Values
from ...learn import Choices
from ..layout import in_role, window
from ..words import bounds_of
from .marks import Pieces
from .pieces import Setting
from .symbols import Kind
from .text import Features, Text, bucket, combined

LONGEST_GAP = 60  # Words between two pieces of one quotation.
# Words that a span may have before and after its main one.
REACHES = {"cue": (3, 4), "speaker": (8, 20)}


class Joins:
    """For pieces in order, whether each goes on from the one before it."""

    def __init__(self, text: Text, pieces: Pieces) -> None:
        self.text = text
        starts, ends = pieces.starts[1:], pieces.ends[:-1]
        is_near = (starts - ends <= LONGEST_GAP) & (starts < text.ends[ends - 1]) & (starts >= ends)
        self.seconds = np.flatnonzero(is_near) + 1
        self.earlier = Setting(text, pieces.take(self.seconds - 1))
        self.later = Setting(text, pieces.take(self.seconds))
        self.extras = self._extras()

    def features(self) -> list[str]:
        before = in_role("before", window("word", 0, 1, 2) + window("kind", 1, 2))
        after = in_role("after", window("word", 0, -1, -2, 1) + window("kind", -1, 1))
        return [*before, *after, *self.extras]

    def rows(self, features: Sequence[str]) -> Values:
        roles = {"before": self.earlier.pieces.ends - 1, "after": self.later.pieces.starts}
        return self.text.rows(features, roles, self.extras)

    def _extras(self) -> Features:
        text, lows, highs = self.text, self.earlier.pieces.ends, self.later.pieces.starts
        earlier, later = self.earlier.shared_features(), self.later.shared_features()
        counted = {"stops": text.stops, "commas": text.commas}
        counted |= {"cues": text.fair["cue"], "speakers": text.fair["speaker"]}
        counts = {name: np.minimum(each.count(lows, highs), 3) for name, each in counted.items()}
        n_breaks = np.minimum(text.n_paragraphs_between(lows - 1, highs), 2)
        return {
            "gap": bucket(highs - lows),
            "apart": combined(n_breaks, counts["stops"], text.has_paragraphs[highs]),
            "origins": combined(earlier["origin"], later["origin"]),
            **{f"n_{name}": values for name, values in counts.items()},
            **{f"earlier_{name}": values for name, values in earlier.items()},
            **{f"later_{name}": values for name, values in later.items()},
        }


class Edges:
    """For the main word of each span, a choice of first words and then a choice of last words."""

    def __init__(self, text: Text, role: str, heads: Ints, borders: Ints) -> None:
        """Spans stay within their sentences, and do not cross the borders of pieces."""
        self.text = text
        borders = np.unique(np.append(borders, [0, text.n]))
        following = np.searchsorted(borders, heads, "right")
        lows, highs = borders[following - 1], borders[following]
        n_before, n_after = REACHES[role]
        lows = np.maximum.reduce([lows, heads - n_before, text.sentence_start(heads)])
        highs = np.minimum.reduce([highs, heads + n_after + 1, text.sentence_end(heads)])
        sizes = np.stack([heads - lows + 1, highs - heads], axis=1).ravel().clip(min=1)
        choices = np.arange(len(sizes)).repeat(sizes)
        distances = np.arange(len(choices)) - bounds_of(sizes)[choices]
        steps, heads = choices % 2 * 2 - 1, heads[choices // 2]
        edges = heads + steps * distances
        kinds = text.kinds[edges]
        kept = (distances == 0) | (kinds <= Kind.NUMBER) | (kinds == Kind.OTHER)
        self.choices, self.steps = choices[kept], steps[kept]
        self.heads, self.edges = heads[kept], edges[kept]
        self.bounds = bounds_of(np.bincount(self.choices))
        self.extras = self._extras(distances[kept])

    def features(self) -> list[str]:
        words = self.text.words
        tags = ["pos"] * words.has("pos") + ["dep"] * words.has("dep")
        beside = ["word", "kind", "as_cue", "as_speaker", *tags]
        own = in_role("head", ["word", "kind", *tags]) + in_role("edge", beside)
        return [*own, *in_role("beyond", beside), *self.extras]

    def rows(self, features: Sequence[str]) -> Values:
        text, edges = self.text, self.edges
        beyond = np.where(text.has(edges, self.steps), edges + self.steps, text.n + 1)
        return text.rows(
            features, {"head": self.heads, "edge": edges, "beyond": beyond}, self.extras
        )

    def best(self, scores: Floats) -> Ints:
        """The starts and the ends."""
        edges = self.edges[best_of_runs(scores, self.bounds)]
        return np.stack([edges[::2], edges[1::2] + 1]).astype(np.int32)

    def as_choices(self, features: Sequence[str], spans: Ints) -> Choices:
        """The right option is the furthest one within the span."""
        starts, ends = spans[:, self.choices // 2]
        is_within: Flags = (self.edges >= starts) & (self.edges < ends)
        rights = best_of_runs(is_within.astype(np.float32), self.bounds)
        return Choices.among_rows(features, self.rows(features), self.bounds, rights)

    def _extras(self, distances: Ints) -> Features:
        text, heads, edges = self.text, self.heads, self.edges
        is_last = self.steps > 0
        lows, highs = np.minimum(heads, edges), np.maximum(heads, edges) + 1
        n_small = text.smalls.count(lows, highs) - text.smalls.flags[heads]
        extras = {
            "side": is_last,
            "distance": combined(is_last, bucket(distances)),
            "n_commas": combined(is_last, np.minimum(text.commas.count(lows, highs), 3)),
            "n_small": combined(is_last, np.minimum(n_small, 3)),
            "n_cues": np.minimum(text.fair["cue"].count(lows, highs), 2),
            "n_marks": text.openings.count(lows, highs) + text.closings.count(lows, highs) > 0,
        }
        if text.words.has("dep"):
            tops = text.phrases[is_last.astype(np.intp), edges]
            extras["phrase"] = combined(is_last, tops == heads, (tops >= lows) & (tops < highs))
        return extras


def best_of_runs(scores: Floats, bounds: Ints) -> Ints:
    """The place of the highest score in each run. Of equals, the last."""
    highest = np.maximum.reduceat(scores, bounds[:-1]).repeat(np.diff(bounds))
    places = np.where(scores == highest, np.arange(len(scores), dtype=np.int32), 0)
    return np.maximum.reduceat(places, bounds[:-1])
