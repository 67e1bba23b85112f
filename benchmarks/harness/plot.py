"""The README's plot of accuracy against speed."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

TITLES = {"bosque": "Portuguese Bosque", "ewt": "English EWT", "indonesian": "Indonesian GSD"}
# Text stays text, and nothing in the file depends on when it was drawn.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "spacy-esl", "font.size": 9}


def draw(points: dict[str, dict[str, tuple[float, float]]], path: Path) -> None:
    """A panel for each treebank, from each system's words a second and LAS."""
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(2.9 * len(points), 2.7), layout="constrained")
        panels = figure.subplots(1, len(points), sharex=True, squeeze=False)[0]
        for panel, (treebank, systems) in zip(panels, points.items(), strict=True):
            for name, point in systems.items():
                panel.plot(*point, "o", color="#777777" if name == "spaCy" else "#0b66c3")
                panel.annotate(name, point, (0, 6), textcoords="offset points", ha="center")
            panel.set(title=TITLES[treebank], xscale="log", xlabel="Words a second, one thread")
            panel.margins(0.18, 0.25)
            panel.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            panel.xaxis.set_major_formatter(lambda speed, _: f"{speed / 1000:g}k")
            panel.xaxis.set_minor_formatter(NullFormatter())
            panel.spines[["top", "right"]].set_visible(False)
        panels[0].set_ylabel("LAS")
        figure.savefig(path, metadata={"Date": None})
