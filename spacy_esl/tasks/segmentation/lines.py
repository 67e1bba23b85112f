"""Tell the line breaks that end something from those that only wrap prose.

A line is wrapped when the next word would not have fitted on it. Markers, and the words on both
sides of a break, settle the rest. Each paragraph is judged alone.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..._util.arrays import Ints, Values
from ..features.token_kinds import TokenKind, token_kinds
from ..features.usage import CAPITAL, CLOSER, OPENER, grade
from ..words import CELL, LINE, PARAGRAPH, YES, Words

FULL = 0.8  # Of the widest line. Proportional type, indents and edits leave a ragged edge.
# Characters. The wider some full lines are, the less else is needed to show that they were wrapped.
NARROWEST, NARROW, WIDE, VERY_WIDE = 20, 30, 55, 65
WIDEST = 160  # Nothing is wrapped so wide.

QUOTED = re.compile(r"(> ?)+")  # As in a reply to an e-mail.
NUMBERED = r"(\(?(\d{1,3}|[a-zA-Z]|[ivxIVX]{2,4})[.)]|\[\d{1,3}\]|\d{1,2}(\.\d{1,2})+\.?)\s"
TIME = r"[\[(]?([\d/.-]{6,10},?[ T])?\d{1,2}:\d\d"
LABEL = r"(<[^\s<>]+>\s|[^\s:：]{1,24}( [^\s:a-z][^\s:]*){0,2} ?(:(\s|$)|：))"
# What may begin an item or a turn. Wrapped prose has these too, by chance.
MARKERS = re.compile(
    rf"(?P<number>{NUMBERED}|\d{{1,3}}[、．）])"
    r"|(?P<dash>[-*+–—]\s|\[[ xX]\]\s)"
    rf"|(?P<time>{TIME})|(?P<label>{LABEL})"
)
BULLET = re.compile(r"[•◦▪▫‣⁃●○■□◆◇►▶➤➢→✓✔✅☐☑·・\uf0a7\uf0b7]")
# A heading, a row of a table, a fence, or a rule with no words.
STANDALONE = re.compile(r"#{1,6}\s|\|.*\|$|```|~~~|==.*==$|([-=_*~#+|:>] ?)+$")
PREFIX = re.compile(rf"(#{{1,6}}\s)?{NUMBERED}|({TIME}\S*( [AP]M\S*)?( -)? )?{LABEL}")
STOPS = (TokenKind.FULL_STOP, TokenKind.EXCLAMATION, TokenKind.ELLIPSIS, TokenKind.DOTTED)
CLOSERS = (TokenKind.CLOSING, TokenKind.QUOTE)
FOLLOWERS = (TokenKind.COMMA, TokenKind.COLON, TokenKind.CLOSING, TokenKind.FULL_STOP)
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uff00-\uffef]")


@dataclass(slots=True)
class Line:
    start: int  # Its first word.
    body: int  # Its first word after any list number or speaker's name.
    width: int
    first_width: int  # Of as much as could not have been parted from its beginning.
    marker: str | None
    is_item: bool  # For certain.
    has_cells: bool
    stands_alone: bool
    is_caseless: bool  # Whether it has no small letter, and so any word could begin a sentence.
    begins_small: bool
    begins_with_follower: bool  # A mark that follows words.
    begins_with_opener: bool  # A capital on a word that has one only to start a sentence.
    has_stop: bool
    ends_in_stop: bool
    ends_in_colon: bool
    ends_in_comma: bool
    ends_open: bool  # With an opening mark, a hyphen, or a word that needs another.


def find_blocks(words: Words, usage: Values) -> tuple[Ints, Ints]:
    """Where the texts' paragraphs, headings, items, rows and turns start, then where the last ends.

    Also the words that start nothing, being in a list number or a speaker's name or next after one.
    """
    paragraphs = np.union1d(words.bounds, np.flatnonzero(words["break"].equals(PARAGRAPH)))
    breaks = np.setdiff1d(np.flatnonzero(words["break"].equals(LINE)), paragraphs)
    starts: list[int] = paragraphs.tolist()
    inside: list[int] = []
    if len(breaks):
        reader = _LineReader(words, usage)
        cuts = breaks.searchsorted(paragraphs).tolist()
        for (start, end), (first, last) in zip(
            pairwise(paragraphs.tolist()), pairwise(cuts), strict=True
        ):
            if first < last:
                edges = [start, *breaks[first:last].tolist(), end]
                paragraph = _Paragraph([reader.read(*edge) for edge in pairwise(edges)])
                for line in paragraph.block_starts():
                    starts.append(line.start)
                    if paragraph.is_marked(line):
                        inside += range(line.start + 1, line.body + 1)
    return np.unique(starts).astype(np.int32), np.array(inside, dtype=np.int32)


class _LineReader:
    def __init__(self, words: Words, usage: Values) -> None:
        forms, spaced = words["form"].to_list(), words["space"].equals(YES).tolist()
        self.pieces = [f"{f} " if space else f for f, space in zip(forms, spaced, strict=True)]
        self.kinds: list[int] = token_kinds(words["form"]).tolist()
        self.is_cell: list[bool] = words["break"].equals(CELL).tolist()
        self.is_opener = (grade(usage, OPENER) == 3) & (grade(usage, CAPITAL) == 1)
        self.needs_more = grade(usage, CLOSER) == 1

    def read(self, start: int, end: int) -> Line:
        pieces, kinds = self.pieces, self.kinds
        whole = "".join(pieces[start:end]).rstrip()
        quoted = QUOTED.match(whole)
        text = whole[quoted.end() :] if quoted else whole
        first = self._word_at(start, end, len(whole) - len(text))
        prefix = PREFIX.match(text)
        marker = MARKERS.match(text)
        last = end - 1
        while last > start and kinds[last] in CLOSERS:
            last -= 1
        chunk = text.partition(" ")[0]
        is_item = bool(BULLET.match(text))
        body = self._word_at(first, end, prefix.end()) if prefix else first
        # A tab after a marker only indents its item.
        has_cells = any(self.is_cell[body + (2 if is_item or (marker and not prefix) else 1) : end])
        return Line(
            start=start,
            body=body,
            width=max(map(len, whole.splitlines()), default=0),  # A word may have a break in it.
            first_width=len(pieces[first]) if UNSPACED.search(chunk) else len(chunk),
            marker=marker.lastgroup if marker else None,
            is_item=is_item,
            has_cells=has_cells,
            stands_alone=not text or bool(STANDALONE.match(text)),
            is_caseless=text == text.upper(),
            begins_small=text.lstrip("(\"'“‘")[:1].islower() and "://" not in chunk,
            begins_with_follower=kinds[first] in FOLLOWERS,
            begins_with_opener=kinds[first] == TokenKind.CAPITALISED and self.is_opener.item(first),
            has_stop=any(kind in STOPS for kind in kinds[start:end]),
            ends_in_stop=kinds[last] in STOPS,
            ends_in_colon=text.endswith((":", "：")),
            ends_in_comma=kinds[end - 1] == TokenKind.COMMA,
            ends_open=kinds[end - 1] == TokenKind.OPENING
            or (text.endswith("-") and text[-2:-1].isalpha())
            or (kinds[end - 1] == TokenKind.SMALL and self.needs_more.item(end - 1)),
        )

    def _word_at(self, start: int, end: int, n_characters: int) -> int:
        """The word that comes after so many characters, or else the last."""
        while n_characters > 0 and start < end - 1:
            n_characters -= len(self.pieces[start])
            start += 1
        return start


class _Paragraph:
    """Two lines or more. A break has the number of the line before it."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines, self.pairs = lines, list(pairwise(lines))
        for line, after in self.pairs:
            if line.has_cells and after.has_cells:  # One such line is no table.
                line.stands_alone = after.stands_alone = True
        running = [line for line in lines if not line.stands_alone]
        # A line of one string, such as an address, may be longer than wrapping allows.
        breakable = [line for line in running if line.first_width < line.width] or running
        self.width = max((line.width for line in breakable), default=0)
        self.are_full = [
            self.width <= WIDEST and line.width + 1 + after.first_width > FULL * self.width
            for line, after in self.pairs
        ]
        self.markers = _markers_in_use(lines, self.are_full)
        # The breaks that no marker explains.
        self.plain = {
            number
            for number, (line, after) in enumerate(self.pairs)
            if not (line.stands_alone or self.is_marked(after))
        }
        self.is_filled = all(self.are_full[number] for number in self.plain)
        self.is_wrapped = self._reads_as_wrapped()
        self.stops_ahead = _stops_ahead(lines, self.plain)

    def is_marked(self, line: Line) -> bool:
        return line.stands_alone or line.is_item or line.marker in self.markers

    def block_starts(self) -> Iterator[Line]:
        """The lines that do not go on from the one before."""
        opening = self.lines[0]
        yield opening
        for number, after in enumerate(self.lines[1:]):
            if number not in self.plain or not self._goes_on(number, opening):
                opening = after
                yield after

    def _reads_as_wrapped(self) -> bool:
        """Whether full lines are so by wrapping, and not items that happen to be equally long."""
        is_prose = any(line.has_stop for line in self.lines)
        is_block = self.is_filled and len(self.plain) > 1 and self.width >= NARROWEST
        if is_block and (self.lines[-1].ends_in_stop or self.width >= VERY_WIDE):
            return True
        if not any(self.are_full[k] and _runs_on(*self.pairs[k]) for k in self.plain):
            return False
        if self.markers & {"number", "dash"} or any(line.is_item for line in self.lines):
            return self.width >= NARROW
        if self.lines[0].begins_small and self.width < WIDE:  # As in chat.
            return self.is_filled and (is_prose or (len(self.plain) > 2 and self.width >= NARROW))
        return is_prose or self.width >= (NARROW if self.is_filled else VERY_WIDE)

    def _goes_on(self, number: int, opening: Line) -> bool:
        """Whether a break is inside the block that began at `opening`."""
        line, after = self.pairs[number]
        has_stop_ahead = self.stops_ahead[number + 1]
        in_sentence = has_stop_ahead and not opening.begins_small
        if after.begins_with_follower:
            return True
        if not self.are_full[number]:
            return _goes_on_early(line, after, in_sentence, has_stop_ahead)
        if line.ends_open:
            return True
        if line.ends_in_stop:
            return self.is_wrapped or self.is_filled
        if after.begins_with_opener:
            return self.is_wrapped and line.width + 1 + after.first_width > self.width
        is_list = not self.is_filled or (self.width < NARROWEST and len(self.lines) > 2)
        if self.is_wrapped or (in_sentence and (after.begins_small or not is_list)):
            return True
        return self.is_filled and self.width >= WIDE and len(self.lines) == 2


def _runs_on(line: Line, after: Line) -> bool:
    could_go_on = line.ends_open or after.begins_small or (line.is_caseless and after.is_caseless)
    return could_go_on and not line.ends_in_stop


def _goes_on_early(line: Line, after: Line, in_sentence: bool, has_stop_ahead: bool) -> bool:
    """Whether a line that had room for more was still broken in the middle of a sentence."""
    if line.ends_in_stop:
        return line.ends_open
    if after.begins_small:
        return in_sentence or line.ends_open or line.ends_in_comma
    return line.ends_open and has_stop_ahead and not after.begins_with_opener


def _markers_in_use(lines: Sequence[Line], are_full: Sequence[bool]) -> set[str]:
    """The markers that lines have where wrapping could not have put them, or not so often."""
    markers = {
        after.marker
        for (line, after), is_full in zip(pairwise(lines), are_full, strict=True)
        if not is_full or line.stands_alone or (line.ends_in_colon and after.marker != "label")
    }
    markers |= {line.marker for line, after in pairwise(lines) if line.marker == after.marker}
    counts = Counter(line.marker for line in lines)
    by_chance = 1 + len(lines) // 100
    markers |= {marker for marker in (lines[0].marker, "number") if counts[marker] > by_chance}
    return {marker for marker in markers if marker}


def _stops_ahead(lines: Sequence[Line], plain: set[int]) -> list[bool]:
    """For each line, whether it has a stop, or runs on into a line that has one."""
    stops = [line.has_stop for line in lines]
    for number in sorted(plain, reverse=True):
        if _runs_on(lines[number], lines[number + 1]):
            stops[number] = stops[number] or stops[number + 1]
    return stops
