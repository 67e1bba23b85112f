"""Tell whether parsers' labels come from one annotation scheme."""

from collections.abc import Iterable, Mapping
from itertools import combinations

from ..words import UNLABELLED

# Two treebanks in one scheme differ in a few rare labels. Universal Dependencies and the scheme
# of spaCy's English pipelines share about 60%.
LEAST_OVERLAP = 0.8
UNIVERSAL_RELATIONS = frozenset({
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound",
    "conj", "cop", "csubj", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith",
    "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan", "parataxis",
    "punct", "reparandum", "vocative", "xcomp",
})  # fmt: skip


def relations(labels: Iterable[str]) -> set[str]:
    """The labels that tell of a scheme, without their subtypes. An unlabelled parser has none."""
    return {label.partition(":")[0] for label in labels} - {"", "root", "ROOT", UNLABELLED}


def find_clash(labels: Mapping[str, Iterable[str]]) -> str | None:
    """A message naming the first two parsers whose schemes differ, if any do."""
    schemes = {name: relations(own) for name, own in labels.items()}
    for (name, ours), (other, theirs) in combinations(schemes.items(), 2):
        if ours | theirs <= UNIVERSAL_RELATIONS:
            continue
        if len(ours & theirs) < LEAST_OVERLAP * min(len(ours), len(theirs)):
            return (
                f"{name!r} and {other!r} have different label schemes: only the first has "
                f"{_sample(ours - theirs)}, and only the second has {_sample(theirs - ours)}"
            )
    return None


def _sample(labels: set[str]) -> str:
    return ", ".join(sorted(labels)[:6]) + (", ..." if len(labels) > 6 else "")
