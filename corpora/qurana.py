"""Read QurAna, whose licence forbids passing on converted copies.

It marks pronouns and their antecedents, each with a concept. A chapter's mentions of one concept
are taken for a cluster.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree


def read_qurana(folder: Path) -> Iterator[dict[str, Any]]:
    """A JSON Lines record for each chapter, with verses as sentences and segments as words."""
    for path in sorted(folder.glob("*.xml")):
        text = path.read_text("utf-8-sig")
        chapter = ElementTree.fromstring(text[text.index("<chapter") :])
        places = {int(seg.attrib["id"]): i for i, seg in enumerate(chapter.iter("seg"))}
        concepts: dict[tuple[int, int], str] = {}
        for pronoun in chapter.iter("pron"):
            own = [places[int(seg.attrib["id"])] for seg in pronoun.iter("seg")]
            concepts.setdefault((own[0], own[-1]), pronoun.attrib["con"])
        for pronoun in chapter.iter("pron"):
            first, last = sorted(map(int, pronoun.attrib["ant"].split()))
            if first in places and last in places:
                concepts.setdefault((places[first], places[last]), pronoun.attrib["con"])
        clusters: dict[str, list[tuple[int, int]]] = {}
        for mention, concept in sorted(concepts.items()):
            clusters.setdefault(concept, []).append(mention)
        verses = [[(seg.text or "").strip() or "_" for seg in each.iter("seg")] for each in chapter]
        yield {"doc_key": path.stem, "sentences": verses, "clusters": list(clusters.values())}
