"""Chunks from the phrase trees of Bosque 7.4, the reviewed part of Floresta Sintá(c)tica.

A chunk is a run of words whose nearest np, pp or vp inside their clause is the same. A lone
predicate is a VP, and punctuation is outside.
"""

import re
from collections.abc import Iterator

HEADER = re.compile(r"^#\d+ (C[PF]\d+)-.*$", re.MULTILINE)
# A word as "(H+n casa)" or "(,)", a phrase's opening as "(SUBJ+np", or its end.
PIECE = re.compile(r"\(([^\s()]+) ([^\s()]+)\)|\(([^\s()]+)\)|\(([^\s()]+)|(\))")
CHUNKS = ("np", "pp", "vp")
PREDICATES = ("P", "PAUX", "PMV")
CLAUSES = ("fcl", "icl", "acl")


def chunked_trees(text: str) -> Iterator[tuple[int, list[str]]]:
    """For each tree, its document's number, and lines of a word, its tag and its BIO label."""
    _, *pieces = HEADER.split(text)
    numbers: dict[str, int] = {}
    for document, tree in zip(pieces[::2], pieces[1::2], strict=True):
        yield numbers.setdefault(document, len(numbers) + 1), _chunked(tree.partition("\n#")[0])


def _chunked(tree: str) -> list[str]:
    """Nothing, if the tree's brackets do not balance."""
    lines: list[str] = []
    owners: list[tuple[str, int] | None] = []  # For each open phrase: a chunk's type and place.
    previous = None
    for place, (label, form, mark, opened, closed) in enumerate(PIECE.findall(tree)):
        if opened:
            kind = opened.rpartition("+")[2].strip("-")  # A hyphen marks a broken phrase.
            inherited = owners[-1] if owners and kind not in CLAUSES else None
            owners.append((kind, place) if kind in CHUNKS else inherited)
        elif not owners:
            return []
        elif closed:
            owners.pop()
        else:
            role, _, tag = label.rpartition("+")
            owner = None if mark else ("vp", place) if role in PREDICATES else owners[-1]
            chunk = f"{'BI'[owner == previous]}-{owner[0].upper()}" if owner else "O"
            lines.append(f"{form or mark} {tag or 'punc'} {chunk}")
            previous = owner
    return [*lines, ""] if lines and not owners else []
