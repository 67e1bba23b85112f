"""Silver links that rules find in news, of two kinds that the gold corpora have few of.

One is from "the company" to its name, and the other from a surname to a person's full name.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span

# What a named organisation is called again, and groups that need no name and so stand alone.
NAMED = (
    "company|firm|corporation|airline|bank|club|party|agency|organi[sz]ation|group|charity|union"
)
UNNAMED = "government|police|court|public|community|family|crowd|jury|army"
N_PASSAGES = {NAMED: 600, UNNAMED: 200}
N_OPENINGS, OPENING_PARAGRAPHS = 700, 4

Passage = tuple[Doc, list[list[Span]]]  # With some of its clusters.


def news_passages(path: Path, nlp: Language) -> Iterator[Passage]:
    articles = [record["text"].split("\n") for record in srsly.read_gzip_jsonl(path)]
    for nouns, count in N_PASSAGES.items():
        found = (_described(nlp(text), start, end) for text, start, end in _cut(articles, nouns))
        for doc, [[*names, description]] in islice(filter(None, found), count):
            yield doc, [[*names, description] if nouns == NAMED else [description]]
    openings = (" ".join(paragraphs[:OPENING_PARAGRAPHS]) for paragraphs in articles[::5])
    yield from islice(filter(None, map(_people, map(nlp, openings))), N_OPENINGS)


def _people(doc: Doc) -> Passage | None:
    """A cluster for each person, if one is named in two ways and no short name is in doubt."""
    clusters: list[list[Span]] = []
    for name in (each for each in doc.ents if each.label_ == "PERSON"):
        words = _name_words(name)
        same = [c for c in clusters if words <= _name_words(c[0]) or words >= _name_words(c[0])]
        if len(same) > 1 or not words:
            return None
        if same:
            same[0].append(name)
        else:
            clusters.append([name])
    has_variants = any(_name_words(each[0]) != _name_words(each[-1]) for each in clusters)
    return (doc, clusters) if has_variants else None


def _name_words(name: Span) -> set[str]:
    return {token.text for token in name if token.pos_ == "PROPN"}


def _cut(articles: list[list[str]], nouns: str) -> Iterator[tuple[str, int, int]]:
    """Each two paragraphs in which "the" and one of the nouns come, and where that first is."""
    noun = re.compile(rf"\b([Tt]he )?(?:{nouns})\b")
    for paragraphs in articles:
        for text in map(" ".join, pairwise(paragraphs)):
            if match := noun.search(text):
                if match[1]:
                    yield text, *match.span()
                break


def _described(doc: Doc, start: int, end: int) -> Passage | None:
    """The names and the description, if just one organisation is named, and as a subject."""
    description = doc.char_span(start, end)
    if description is None or description[0].head != description[1]:
        return None
    if any(child.dep_ != "case" for child in description[1].rights):
        return None
    names = [each for each in doc.ents if each.label_ == "ORG" and each.end <= description.start]
    is_one = bool(names) and bool(set.intersection(*map(_name_words, names)))
    if is_one and any(name.root.dep_.startswith("nsubj") for name in names):
        return doc, [[*names, description]]
    return None
