"""The gold quotations, in the terms of the models: pieces, and single words for cue and speaker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..._util.arrays import Doubles, Flags, Ints
from ...quotation import DIRECT, LEAST_OVERLAP, Quotation, Range, overlap
from ..words import Words
from .column import from_column
from .marks import Origin, Pieces
from .symbols import Kind
from .text import Text

CUE_REACH = 3  # Words from a speaker to its cue, in a corpus that marks no cues.
TYPICAL_CUE = 0.1  # The share of a word's uses that are cues.
UNKNOWN = -1


@dataclass(frozen=True)
class Answer:
    """A piece of a gold quotation."""

    start: int
    end: int
    number: int  # Its quotation's.
    outer: int  # The answer that it lies inside, or -1.


class Answers:
    def __init__(self, text: Text, gold: Words) -> None:
        self.text = text
        self.quotations = quotations = from_column(gold["quotes"])
        self.pieces = list(self._nested())
        fields = [(each.start, each.end, each.number, each.outer) for each in self.pieces]
        self.starts, self.ends, self.numbers, self.outers = _columns(fields, 4)
        # By quotation. Where there is none, the span is empty.
        self.speakers = _columns([each.speaker or (0, 0) for each in quotations], 2)
        self.cues = _columns([each.cue or (0, 0) for each in quotations], 2)
        marked = text.marked.take(text.marked.origins != Origin.UNOPENED)
        cores = text.core(marked.starts, marked.ends)
        self.is_marked = np.isin(text.core(self.starts, self.ends), cores)
        self.is_tagged = np.array([self._is_tagged(each) for each in quotations], dtype=bool)
        self.speaker_heads = np.array([self._head(*span) for span in self.speakers.T], np.int32)
        options = self._cue_options()
        shares = self._cue_shares(options)
        heads = [words[shares[words].argmax()] if len(words) else -1 for words in options]
        self.cue_heads = np.array(heads, dtype=np.int32)
        self.is_unjudged = self._unjudged(gold["marked"].equals(DIRECT), shares)

    def labels(self, role: str) -> Ints:
        """For each word, 1 if it plays the role, 0 if not, and UNKNOWN if it need not be told."""
        labels = np.where(self.is_unjudged, UNKNOWN, 0).astype(np.int32)
        if role in ("start", "end"):
            places = self.starts if role == "start" else self.ends - 1
            labels[places[self.is_marked]] = UNKNOWN
            labels[places[~self.is_marked]] = 1
            return labels
        if role == "speaker":
            for start, end in self.speakers.T.tolist():
                labels[start:end] = UNKNOWN
        heads = self.cue_heads if role == "cue" else self.speaker_heads
        labels[heads[heads >= 0]] = 1
        return labels

    def judged(self, candidates: Pieces) -> Pieces:
        """All but those that may be speech of a kind that the corpus leaves unmarked."""
        starts, depths = candidates.starts, self.text.depths[candidates.starts]
        is_unmarked = np.where(candidates.origins == Origin.LEARNED, depths == 0, depths > 1)
        return candidates.take(~(self.is_unjudged[starts] & is_unmarked))

    def found_among(self, pieces: Pieces) -> Ints:
        """The candidate that stands for each answer: the same or nearly so. -1 if there is none."""
        found = np.full(len(self.pieces), -1, dtype=np.int32)
        text, cores = self.text, self.text.core(pieces.starts, pieces.ends)
        lows = np.searchsorted(pieces.starts, 2 * self.starts - self.ends - 2)
        highs = np.searchsorted(pieces.starts, self.ends)
        for k in np.flatnonzero(lows < highs).tolist():
            near, start, end = slice(lows[k], highs[k]), self.starts[k], self.ends[k]
            starts, ends = pieces.starts[near], pieces.ends[near]
            shared = np.minimum(ends, end) - np.maximum(starts, start)
            likeness = shared / (np.maximum(ends, end) - np.minimum(starts, start))
            likeness += cores[near] == text.core(start, end)
            if likeness.max() >= LEAST_OVERLAP:
                found[k] = lows[k] + likeness.argmax()
        return found

    def _nested(self) -> Iterator[Answer]:
        """Pieces in order. One that crosses or repeats an earlier one cannot be scheduled."""
        spans = [
            (start, -end, number)
            for number, quotation in enumerate(self.quotations)
            for part in self._merged(quotation.parts)
            for start, end in self._split(part, quotation)
        ]
        around: list[tuple[int, Answer]] = []
        count = 0
        for start, minus_end, number in sorted(spans):
            while around and around[-1][1].end <= start:
                around.pop()
            place, outer = around[-1] if around else (-1, None)
            if outer and (
                outer.end < -minus_end or (outer.start, -outer.end) == (start, minus_end)
            ):
                continue
            around.append((count, Answer(start, -minus_end, number, place)))
            count += 1
            yield around[-1][1]

    def _merged(self, parts: Sequence[Range]) -> list[Range]:
        """Some corpora cut a quotation at every sentence."""
        text, merged = self.text, [parts[0]]
        for start, end in parts[1:]:
            first, last = merged[-1]
            is_apart = text.worded.n_before[start] > text.worded.n_before[last]
            is_apart |= text.closings.flags[last - 1] or text.paragraphs.flags[start]
            merged[-1:] = [(first, last), (start, end)] if is_apart else [(first, end)]
        return merged

    def _split(self, part: Range, quotation: Quotation) -> list[Range]:
        """Others leave the tag inside an interrupted one, or join pieces that are side by side."""
        text, likely = self.text, self.text.likely
        near = slice(*np.searchsorted(likely.starts, part))
        inner = [
            (start, end)
            for start, end in zip(
                likely.starts[near].tolist(), likely.ends[near].tolist(), strict=True
            )
            if text.depths[start] == text.depths[part[0]]
        ]
        if len(inner) < 2 or (inner[0][0], inner[-1][1]) != part:
            return [part]
        counts = text.worded.n_before
        n_unquoted = (
            counts[part[1]] - counts[part[0]] - sum(counts[e] - counts[s] for s, e in inner)
        )
        holds_tag = any(overlap(part, span) for span in (quotation.speaker, quotation.cue) if span)
        return inner if holds_tag or not n_unquoted else [part]

    def _is_tagged(self, quotation: Quotation) -> bool:
        """Whether the speaker is in the same sentence as some part."""
        if quotation.speaker is None:
            return False
        (first, last), halts = quotation.speaker, self.text.halts.n_before
        return any(
            halts[last] >= halts[start]
            if first < start
            else halts[first] <= halts[end]
            and self.text.ending(np.array([end]))[0] != Kind.STOP
            and not self.text.at(self.text.paragraphs.flags, np.array(end))
            for start, end in quotation.parts
        )

    def _head(self, start: int, end: int) -> int:
        """The top of a span's first phrase. With no trees, the end of its first name or clause."""
        text = self.text
        words = [word for word in range(start, end) if text.worded.flags[word]]
        if not words:
            return -1
        if text.words.has("dep"):
            return next((w for w in words if not start <= text.parents[w] < end), words[0])
        limit = min(int(text.commas.next(np.array(words[0]))), end)
        words = [word for word in words if word < limit]
        is_capital = [text.kinds[word] == Kind.CAPITAL for word in words] + [False]
        name_ends = (k for k in range(1, len(words)) if is_capital[k] and not is_capital[k + 1])
        return words[next(name_ends, min(len(words) - 1, 2))]

    def _cue_options(self) -> list[Ints]:
        """Each cue's words. In a document that marks no cues, they are those beside the speaker."""
        documents = self.text.firsts[[quotation.start for quotation in self.quotations]].tolist()
        with_cues = {d for d, each in zip(documents, self.quotations, strict=True) if each.cue}
        return [
            np.arange(*self.cues[:, k], dtype=np.int32)
            if document in with_cues
            else self._beside_speaker(k)
            for k, document in enumerate(documents)
        ]

    def _cue_shares(self, options: Sequence[Ints]) -> Doubles:
        """For each word, how often its like is among those."""
        text = self.text
        ids = np.unique(text.attributes["word"], return_inverse=True)[1]
        inside = np.bincount(ids[np.concatenate([[0], *options])[1:]], minlength=ids.max() + 1)
        return (inside / (np.bincount(ids) + 2))[ids] * np.where(text.worded.flags, 1, 0.01)

    def _unjudged(self, is_limited: Flags, shares: Doubles) -> Flags:
        """Where only direct speech is marked, the sentences with a spare cue may hold other."""
        is_spare = is_limited & (shares >= TYPICAL_CUE)
        is_spare[self.cue_heads[self.cue_heads >= 0]] = False
        sentences = self.text.halts.n_before[:-1]
        return np.bincount(sentences, is_spare)[sentences] > 0

    def _beside_speaker(self, number: int) -> Ints:
        text, (start, end) = self.text, self.speakers[:, number]
        words = np.arange(max(start - CUE_REACH + 1, 0), min(end + CUE_REACH, text.n))
        kept: Flags = ((words < start) | (words >= end)) & text.worded.flags[words]
        kept &= text.depths[words] == text.depths[start]
        kept &= text.halts.n_before[words] == text.halts.n_before[start]
        return words[kept & self.is_tagged[number]].astype(np.int32)


def _columns(rows: Sequence[tuple[int, ...]], width: int) -> Ints:
    return np.array(rows, dtype=np.int32).reshape(-1, width).T
