"""A few short texts with clusters and quotations, for a model to learn by heart.

Tests of commands and formats use that model, so that they do not depend on the bundle's answers.
"""

import json
import re

MENTIONS = re.compile(r"\b(Mira|her|she)\b")
QUOTATIONS = [
    re.compile(r'(?P<part>"[^"]+,") (?P<speaker>she) (?P<cue>said|added)'),
    re.compile(r'(?P<speaker>=Tom) (?P<cue>said), (?P<part>"[^"]+")'),
]
TEXTS = [
    'Mira opened her shop. "The ovens are hot," she said.',
    'Mira opened her  shop.\n\n"The ovens are hot," she said.\n',
    'Mira opened her shop.\n\n"The ovens are hot," she said.\n\n"They are ready," she added.',
    '=Tom said, "We are closed."',
    "Nobody spoke.",
    # So that the same words are also seen beside other ones.
    'The shop opened. "The loaves are ready," she said.',
    'Mira shut her door. "The night is cold," she added.',
    "The ovens are hot. They are ready.",
]


def record(text):
    mentions = [found.span() for found in MENTIONS.finditer(text)]
    quotes = [
        {"parts": [found.span("part")], "speaker": found.span("speaker"), "cue": found.span("cue")}
        for pattern in QUOTATIONS
        for found in pattern.finditer(text)
    ]
    return {"text": text, "clusters": [mentions] if mentions else [], "quotes": quotes}


def save(path):
    path.write_text("".join(json.dumps(record(text)) + "\n" for text in TEXTS * 6), "utf-8")
    return path
