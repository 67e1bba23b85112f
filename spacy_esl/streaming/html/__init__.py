"""One self-contained web page of annotated Docs. It has no script, and loads nothing."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import TextIO

from spacy.tokens import Doc

from ...corpus import Sentence
from .diagram import draw_sentence
from .prose import describe_text

N_HIGHLIGHTED = 60  # Pointing at one of a Doc's first so many clusters lights up all its mentions.
HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Annotated text</title>
<style>
{style}{highlighted} {{ background: var(--hue); color: var(--paper); }}
</style>
</head>
<body>
"""


def render_article(doc: Doc, sentences: Sequence[Sentence], title: str = "") -> str:
    """A Doc's text with its clusters and quotations, and then its sentences' trees and chunks."""
    direction = doc.vocab.writing_system.get("direction", "ltr")
    figures = "".join(draw_sentence(sentence, direction) for sentence in sentences)
    heading = f"<h1>{escape(title)}</h1>\n" if title else ""
    if figures:
        figures = f"<details open>\n<summary>Sentences</summary>\n{figures}</details>\n"
    return f"<article>\n{heading}{describe_text(doc)}{figures}</article>\n"


def write_page(articles: Iterable[str], stream: TextIO) -> None:
    clusters = (f'[data-cluster="{number}"]' for number in range(1, N_HIGHLIGHTED + 1))
    highlighted = ",\n".join(f"article:has({each}:hover) {each}" for each in clusters)
    style = Path(__file__).with_name("style.css").read_text("utf-8")
    stream.write(HEAD.format(style=style, highlighted=highlighted))
    for article in articles:
        stream.write(article)
    stream.write("</body>\n</html>\n")
