"""The gold quotations, in the terms of the models: pieces, and single words for cue and speaker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Doubles, Flags, Ints, Pieces
from ...quotation import DIRECT, LEAST_OVERLAP, Quotation, Range, overlap
from ..features.punctuation.marks import Origin
from ..features.punctuation.tokens import TokenKind
from ..words import Words
from .annotation import quotations_in
from .rows import token_rows
from .text import Text

CUE_REACH = 3  # Words from a speaker to its cue, in a corpus that marks no cues.
TYPICAL_CUE = 0.1  # The share of a word's uses that are cues.
UNKNOWN = -1


@dataclass(frozen=True)
class GoldPiece:
    """A piece of a gold quotation."""

    start: int
    end: int
    number: int  # Its quotation's.
    outer: int  # The piece that it lies inside, or -1.


class GoldQuotations:
    """`starts`, `ends`, `numbers`, `outers` and `is_marked` have an item for each gold piece."""

    def __init__(self, text: Text, gold: Words) -> None:
        self.text = text
        self.kinds, self.forms = token_rows(text, ["kind", "word"]).T
        self.depths = np.array(text.depths, dtype=np.int32)
        self.parents = np.array(text.parents, dtype=np.int32)
        self.is_alphanumeric = text.alphanumerics.flags()
        self.is_comma, self.is_closing = text.commas.flags(), text.closings.flags()
        # For each place, the end included.
        self.starts_paragraph = np.append(text.paragraphs.flags(), True)
        self.n_alphanumerics = text.alphanumerics.ranks()
        self.sentences = text.sentence_ends.ranks()
        self.likely = text.likely_pieces
        self.likely_starts = self.likely["start"].copy()

        self.quotations = quotations = quotations_in(gold)
        self.pieces = list(self._nested())
        fields = [(each.start, each.end, each.number, each.outer) for each in self.pieces]
        self.starts, self.ends, self.numbers, self.outers = _columns(fields, 4)
        # By quotation, int32[2, n]. Where there is none, the span is empty.
        self.speakers = _columns([each.speaker or (0, 0) for each in quotations], 2)
        self.cues = _columns([each.cue or (0, 0) for each in quotations], 2)
        marked = text.marked_pieces
        marked = marked[marked["origin"] != Origin.UNOPENED]
        cores = self._core(marked["start"], marked["end"])
        self.is_marked = np.isin(self._core(self.starts, self.ends), cores)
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
        starts = candidates["start"]
        depths = self.depths[starts]
        is_unmarked = np.where(candidates["origin"] == Origin.LEARNED, depths == 0, depths > 1)
        return candidates[~(self.is_unjudged[starts] & is_unmarked)]

    def found_among(self, pieces: Pieces) -> Ints:
        """The candidate that stands for each gold piece, being nearly the same, or -1."""
        found = np.full(len(self.pieces), -1, dtype=np.int32)
        cores = self._core(pieces["start"], pieces["end"])
        lows = np.searchsorted(pieces["start"], 2 * self.starts - self.ends - 2)
        highs = np.searchsorted(pieces["start"], self.ends)
        for k in np.flatnonzero(lows < highs).tolist():
            near, start, end = slice(lows[k], highs[k]), self.starts[k], self.ends[k]
            starts, ends = pieces["start"][near], pieces["end"][near]
            shared = np.minimum(ends, end) - np.maximum(starts, start)
            likeness = shared / (np.maximum(ends, end) - np.minimum(starts, start))
            likeness[cores[near] == self._core(start, end)] += 1
            if likeness.max() >= LEAST_OVERLAP:
                found[k] = lows[k] + likeness.argmax()
        return found

    def _core(self, starts: Ints, ends: Ints) -> NDArray[np.int64]:
        """A key that is equal for spans that differ only in the punctuation at their edges."""
        return (self.n_alphanumerics[starts].astype(np.int64) << 32) + self.n_alphanumerics[ends]

    def _nested(self) -> Iterator[GoldPiece]:
        """Pieces in order. One that crosses or repeats an earlier one cannot be scheduled."""
        spans = [
            (start, -end, number)
            for number, quotation in enumerate(self.quotations)
            for part in self._merged(quotation.parts)
            for start, end in self._split(part, quotation)
        ]
        around: list[tuple[int, GoldPiece]] = []
        count = 0
        for start, minus_end, number in sorted(spans):
            while around and around[-1][1].end <= start:
                around.pop()
            place, outer = around[-1] if around else (-1, None)
            if outer and (
                outer.end < -minus_end or (outer.start, -outer.end) == (start, minus_end)
            ):
                continue
            around.append((count, GoldPiece(start, -minus_end, number, place)))
            count += 1
            yield around[-1][1]

    def _merged(self, parts: Sequence[Range]) -> list[Range]:
        """Some corpora cut a quotation at every sentence."""
        merged = [parts[0]]
        for start, end in parts[1:]:
            first, last = merged[-1]
            is_apart = self.n_alphanumerics[start] > self.n_alphanumerics[last]
            is_apart |= self.is_closing[last - 1] or self.starts_paragraph[start]
            merged[-1:] = [(first, last), (start, end)] if is_apart else [(first, end)]
        return merged

    def _split(self, part: Range, quotation: Quotation) -> list[Range]:
        """The part's pieces, as its quotation marks divide it.

        Some corpora leave the tag inside an interrupted quotation, or join adjacent pieces.
        """
        near = self.likely[slice(*np.searchsorted(self.likely_starts, part))]
        inner = [
            (start, end)
            for start, end in zip(near["start"].tolist(), near["end"].tolist(), strict=True)
            if self.depths[start] == self.depths[part[0]]
        ]
        if len(inner) < 2 or (inner[0][0], inner[-1][1]) != part:
            return [part]
        counts = self.n_alphanumerics
        n_unquoted = (
            counts[part[1]] - counts[part[0]] - sum(counts[e] - counts[s] for s, e in inner)
        )
        holds_tag = any(overlap(part, span) for span in (quotation.speaker, quotation.cue) if span)
        return inner if holds_tag or not n_unquoted else [part]

    def _is_tagged(self, quotation: Quotation) -> bool:
        """Whether the speaker is in the same sentence as some part."""
        if quotation.speaker is None:
            return False
        first, last = quotation.speaker
        for start, end in quotation.parts:
            if first < start:
                if self.sentences[last] >= self.sentences[start]:
                    return True
            elif (
                self.sentences[first] <= self.sentences[end]
                and not self.starts_paragraph[end]
                and self.text.ending(end) != TokenKind.STOP
            ):
                return True
        return False

    def _head(self, start: int, end: int) -> int:
        """The top of a span's first phrase. With no trees, the end of its first name or clause."""
        words = [word for word in range(start, end) if self.is_alphanumeric[word]]
        if not words:
            return -1
        if self.text.has_trees:
            return next((w for w in words if not start <= self.parents[w] < end), words[0])
        limit = next((word for word in range(words[0], end) if self.is_comma[word]), end)
        words = [word for word in words if word < limit]
        is_capital = [self.kinds[word] == TokenKind.CAPITALIZED for word in words] + [False]
        name_ends = (k for k in range(1, len(words)) if is_capital[k] and not is_capital[k + 1])
        return words[next(name_ends, min(len(words) - 1, 2))]

    def _cue_options(self) -> list[Ints]:
        """Each cue's words. In a document that marks no cues, they are those beside the speaker."""
        starts = [quotation.start for quotation in self.quotations]
        documents = np.searchsorted(self.text.document_bounds, starts, "right").tolist()
        with_cues = {d for d, each in zip(documents, self.quotations, strict=True) if each.cue}
        return [
            np.arange(*self.cues[:, k], dtype=np.int32)
            if document in with_cues
            else self._beside_speaker(k)
            for k, document in enumerate(documents)
        ]

    def _cue_shares(self, options: Sequence[Ints]) -> Doubles:
        """For each word, how often its like is among those."""
        ids = np.unique(self.forms, return_inverse=True)[1]
        inside = np.bincount(ids[np.concatenate([[0], *options])[1:]], minlength=ids.max() + 1)
        return (inside / (np.bincount(ids) + 2))[ids] * np.where(self.is_alphanumeric, 1, 0.01)

    def _unjudged(self, is_limited: Flags, shares: Doubles) -> Flags:
        """Where only direct speech is marked, the sentences with a spare cue may hold other."""
        is_spare = is_limited & (shares >= TYPICAL_CUE)
        is_spare[self.cue_heads[self.cue_heads >= 0]] = False
        sentences = self.sentences[:-1]
        return np.bincount(sentences, is_spare)[sentences] > 0

    def _beside_speaker(self, number: int) -> Ints:
        start, end = self.speakers[:, number]
        words = np.arange(max(start - CUE_REACH + 1, 0), min(end + CUE_REACH, self.text.n_words))
        kept: Flags = ((words < start) | (words >= end)) & self.is_alphanumeric[words]
        kept &= self.depths[words] == self.depths[start]
        kept &= self.sentences[words] == self.sentences[start]
        return words[kept & self.is_tagged[number]].astype(np.int32)


def _columns(rows: Sequence[tuple[int, ...]], width: int) -> Ints:
    return np.array(rows, dtype=np.int32).reshape(-1, width).T
