"""Picture the HTML output for the README: Chromium prints it, and pdftocairo makes that an SVG.

Run `python -m scripts.draw_page`. It uses the fonts Inter and Charis SIL if they are there.
"""

import io
import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy_esl
from spacy_esl.streaming.annotation import annotate_texts
from spacy_esl.streaming.writers import as_html

PICTURE = Path(__file__).parents[1] / "docs/page.svg"
TEXT = (
    "Marta Reis opened her bakery in March. “My ovens never cool,” she said. "
    "Her neighbour Tom Okafor said that he buys bread there every day."
)
# The first two sentences' trees, on one sheet.
SHEET = """
@page { size: 1040px 750px; margin: 0 }
article { min-height: 700px; margin-bottom: 0 }
figure:nth-of-type(n + 3) { display: none }
"""
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-pdf-header-footer",
]
if hasattr(os, "geteuid") and os.geteuid() == 0:
    FLAGS.append("--no-sandbox")


def main() -> None:
    as_html(annotate_texts(spacy_esl.load("en"), [TEXT]), stream := io.StringIO())
    with TemporaryDirectory() as folder:
        page, pdf, svg = (Path(folder, f"page.{suffix}") for suffix in ("html", "pdf", "svg"))
        page.write_text(stream.getvalue().replace("</style>", f"{SHEET}</style>"), "utf-8")
        printing = [f"--user-data-dir={folder}/profile", f"--print-to-pdf={pdf}", page.as_uri()]
        subprocess.run(["chromium", *FLAGS, *printing], check=True, capture_output=True)
        subprocess.run(["pdftocairo", "-svg", "-l", "1", pdf, svg], check=True)
        drawing = svg.read_text("utf-8")
    # Two decimals are plenty for an outline or a colour, but not for a transformation.
    outlines = re.compile(r' (?:d|x|y|fill|stroke)="[^"#]*"')
    PICTURE.write_text(outlines.sub(lambda found: _rounded(found[0]), drawing), "utf-8")


def _rounded(text: str) -> str:
    return re.sub(r"\d+\.\d{3,}", lambda number: f"{round(float(number[0]), 2):g}", text)


if __name__ == "__main__":
    main()
