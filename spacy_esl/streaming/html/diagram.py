"""A sentence's tree, drawn by displaCy, with its chunks and entities beneath."""

from collections.abc import Iterator
from hashlib import blake2b
from html import escape
from typing import Any
from unicodedata import east_asian_width

from spacy.displacy.render import DependencyRenderer

from ...corpus import Chunk, Sentence

# In pixels.
LETTER, SMALL_LETTER = 8, 6
NARROWEST, WIDEST = 68, 152  # Of a word's column.
LEVEL = 21  # From one arc to the next above it.
CORNER = 9
WORD_SPACING = 22  # displaCy leaves three of these beneath the arcs.
CHUNK_ROW = 20


class _Renderer(DependencyRenderer):
    def get_levels(self, arcs: list[dict[str, Any]]) -> dict[tuple[int, int, str], int]:
        """Each arc's level. displaCy's own method breaks ties differently in each process."""
        heights, levels = [0] * max((arc["end"] for arc in arcs), default=0), {}
        for arc in sorted(arcs, key=lambda arc: arc["end"] - arc["start"]):
            start, end = arc["start"], arc["end"]
            levels[start, end, arc["label"]] = level = max(heights[start:end]) + 1
            heights[start:end] = [level] * (end - start)
        return levels

    def get_arc(self, x_start: int, y: int, y_curve: int, x_end: int) -> str:
        """An SVG path, rounded, and of a height that does not depend on the columns' width."""
        top = y - LEVEL * round(6 * (y - y_curve) / self.distance) - CORNER
        left, right = sorted((x_start, x_end))
        return (
            f"M{left:g},{y:g} V{top + CORNER:g} q0,-{CORNER} {CORNER},-{CORNER} "
            f"H{right - CORNER:g} q{CORNER},0 {CORNER},{CORNER} V{y:g}"
        )


def draw_sentence(sentence: Sentence, direction: str) -> str:
    """The sentence's figure as HTML, or nothing if it has no tags, tree, chunks or entities."""
    tags = [upos or xpos for upos, xpos in zip(sentence.upos, sentence.xpos, strict=True)]
    layers = [spans for spans in (sentence.phrases, sentence.entities) if spans]
    if not (any(tags) or sentence.heads or layers):
        return ""
    longest = max(map(_width, [*sentence.forms, *tags]))
    short_arcs = (k for k, head in enumerate(sentence.heads or ()) if head in (k, k + 2))
    label = max((_width(sentence.deprels[k]) for k in short_arcs), default=0)
    column = min(max(LETTER * (longest + 1), SMALL_LETTER * label + 4 * CORNER, NARROWEST), WIDEST)
    # displaCy escapes a word's text, but neither its tag nor an arc's label.
    words = [
        {"text": _fitted(form), "tag": escape(_fitted(tag))}
        for form, tag in zip(sentence.forms, tags, strict=True)
    ]
    arcs = [
        {
            "start": min(dep, head - 1),
            "end": max(dep, head - 1),
            "label": escape(sentence.deprels[dep]),
            "dir": "left" if dep < head else "right",
        }
        for dep, head in enumerate(sentence.heads or ())
        if head and head > 0
    ]
    renderer = _Renderer(
        {"compact": True, "distance": column, "offset_x": column // 2, "word_spacing": WORD_SPACING}
        | {"arrow_stroke": 1.25, "arrow_width": 5.5, "arrow_spacing": 5}
        | {"color": "inherit", "bg": "none", "font": "inherit"}
    )
    renderer.direction = direction
    name = blake2b(repr((words, arcs)).encode(), digest_size=5).hexdigest()
    tree = " ".join(renderer.render_svg(name, words, arcs).split())

    width = column * len(words)
    left = renderer.width - width if direction == "rtl" else 0
    top = renderer.offset_y - LEVEL * renderer.highest_level - CORNER - 2
    chunk_line = renderer.height - 12
    height = chunk_line + CHUNK_ROW * len(layers) - top
    chunks = "".join(
        bracket
        for row, spans in enumerate(layers)
        for bracket in _brackets(
            spans, len(words), column, left, chunk_line + CHUNK_ROW * row, direction
        )
    )
    return (
        f'<figure dir="{direction}"><svg width="{width}" height="{height:g}" '
        f'viewBox="{left:g} {top:g} {width} {height:g}">{tree}{chunks}</svg></figure>\n'
    )


def _brackets(
    spans: list[Chunk], n_words: int, column: int, left: float, y: float, direction: str
) -> Iterator[str]:
    for start, end, label in spans:
        first = n_words - end if direction == "rtl" else start
        x, width = left + first * column + 6, (end - start) * column - 12
        yield (
            f'<g class="chunk"><rect x="{x:g}" y="{y:g}" width="{width}" height="17" rx="5"/>'
            f'<text x="{x + width / 2:g}" y="{y + 12.5:g}">{escape(label)}</text></g>'
        )


def _width(text: str) -> int:
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


def _fitted(text: str) -> str:
    room = WIDEST // LETTER - 1
    if _width(text) <= room:
        return text
    return next(text[:n] for n in range(room, 0, -1) if _width(text[:n]) < room) + "…"
