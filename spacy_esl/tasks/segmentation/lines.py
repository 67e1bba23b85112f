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
WIDE, WIDEST = 55, 160  # Characters. Few items are as long as the one, no wrapped line the other.

QUOTED = re.compile(r"(> ?)+")  # As in a reply to an e-mail.
NUMBERED = r"(\(?(\d{1,3}|[a-zA-Z]|[ivxIVX]{2,4})[.)]|\[\d{1,3}\]|\d{1,2}(\.\d{1,2})+\.?)\s"
# What may begin an item or a turn. Wrapped prose has these too, by chance.
MARKERS = re.compile(
    rf"(?P<number>{NUMBERED}|\d{{1,3}}[、．）])"
    r"|(?P<dash>[-*+–—]\s|\[[ xX]\]\s)"
    r"|(?P<time>[\[(]?([\d/.-]{6,10},?[ T])?\d{1,2}:\d\d)"
    r"|(?P<label><[^\s<>]+>\s|[^\s:：]{1,24}( [^\s:a-z][^\s:]*){0,2} ?(:(\s|$)|：))"
)
BULLET = re.compile(r"[•◦▪▫‣⁃●○■□◆◇►▶➤➢→✓✔✅☐☑·・\uf0a7\uf0b7]")
# A heading, a row of a table, a fence, or a rule with no words.
STANDALONE = re.compile(r"#{1,6}\s|\|.*\|$|```|~~~|={2,}.*={2,}$|([-=_*~#+|:>] ?)+$")
LIST_NUMBER = re.compile(rf"(#{{1,6}}\s)?{NUMBERED}")
STOPS = (TokenKind.FULL_STOP, TokenKind.EXCLAMATION, TokenKind.ELLIPSIS, TokenKind.DOTTED)
CLOSERS = (TokenKind.CLOSING, TokenKind.QUOTE)
FOLLOWERS = (TokenKind.COMMA, TokenKind.COLON, TokenKind.CLOSING, TokenKind.FULL_STOP)
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uff00-\uffef]")


@dataclass(slots=True)
class Line:
    start: int  # Its first word.
    body: int  # Its first word after any list number.
    width: int
    first_width: int  # Of as much as could not have been parted from its beginning.
    marker: str | None
    is_item: bool  # For certain.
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

    Also the words that follow a list number or belong to one, and so start nothing.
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
                for line in _block_starts([reader.read(*edge) for edge in pairwise(edges)]):
                    starts.append(line.start)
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
        number = LIST_NUMBER.match(text)
        marker = MARKERS.match(text)
        last = end - 1
        while last > start and kinds[last] in CLOSERS:
            last -= 1
        chunk = text.partition(" ")[0]
        is_item = bool(BULLET.match(text))
        body = self._word_at(first, end, number.end()) if number else first
        # A tab after a marker only indents its item.
        has_cells = any(self.is_cell[body + (2 if is_item or marker else 1) : end])
        return Line(
            start=start,
            body=body,
            width=len(whole),
            first_width=len(pieces[first]) if UNSPACED.search(chunk) else len(chunk),
            marker=marker.lastgroup if marker else None,
            is_item=is_item,
            stands_alone=has_cells or not text or bool(STANDALONE.match(text)),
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


def _block_starts(lines: Sequence[Line]) -> Iterator[Line]:
    """The lines of a paragraph that do not go on from the one before."""
    width = max((line.width for line in lines if not line.stands_alone), default=0)
    pairs = list(pairwise(lines))
    are_full = [
        width <= WIDEST and line.width + 1 + after.first_width > FULL * width
        for line, after in pairs
    ]
    markers = _markers_in_use(lines, are_full)
    # The breaks that no marker explains.
    plain = {
        number
        for number, (line, after) in enumerate(pairs)
        if not (line.stands_alone or after.stands_alone or after.is_item or after.marker in markers)
    }
    is_prose = any(line.has_stop for line in lines)
    is_filled = all(are_full[number] for number in plain)
    n_wraps = sum(are_full[number] and _runs_on(*pairs[number]) for number in plain)
    is_wrapped = n_wraps > 0 and (is_prose or (is_filled and width >= WIDE) or width >= WIDE + 10)
    if not is_prose and lines[0].begins_small and width < WIDE:
        is_wrapped = is_filled and len(plain) > 2 and width >= WIDE // 2
    stops_ahead = _stops_ahead(lines, plain)

    opening = lines[0]
    yield opening
    for number, (line, after) in enumerate(pairs):
        in_sentence = stops_ahead[number + 1] and not opening.begins_small
        if number not in plain:
            goes_on = False
        elif after.begins_with_follower:
            goes_on = True
        elif not are_full[number]:
            goes_on = _goes_on_early(line, after, in_sentence, stops_ahead[number + 1])
        elif after.begins_with_opener and not (line.ends_in_stop or line.ends_open):
            goes_on = is_wrapped and line.width + 1 + after.first_width > width
        elif line.ends_in_stop:
            goes_on = is_wrapped or is_filled or line.ends_open
        else:
            goes_on = is_wrapped or line.ends_open or in_sentence
            goes_on = goes_on or (is_filled and width >= WIDE and len(lines) == 2)
        if not goes_on:
            opening = after
            yield after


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
    markers |= {marker for marker in (lines[0].marker, "number") if counts[marker] > 1}
    return {marker for marker in markers if marker}


def _stops_ahead(lines: Sequence[Line], plain: set[int]) -> list[bool]:
    """For each line, whether it has a stop, or runs on into a line that has one."""
    stops = [line.has_stop for line in lines]
    for number in sorted(plain, reverse=True):
        if _runs_on(lines[number], lines[number + 1]):
            stops[number] = stops[number] or stops[number + 1]
    return stops
