"""The layers of annotation that a corpus has, and those that each format has room for."""

from spacy.tokens import Doc

from ..clusters import cluster_keys
from ..extensions import CHUNKS_KEY, QUOTES_KEY, TURNS_KEY, get_multiwords, get_name, is_from_text
from .sentence import Sentence, has_space_after

# As messages name them, and in that order.
LAYERS = (
    "quotations", "clusters", "speakers", "chunks", "entities", "trees", "XPOS tags", "UPOS tags",
    "morphology", "lemmas", "multiword tokens", "word and sentence boundaries", "spacing",
    "line breaks",
)  # fmt: skip

_BY_WORD = {"word and sentence boundaries", "XPOS tags"}
_BY_CHARACTER = {"clusters", "speakers", "spacing", "line breaks"}
_TREEBANK = _BY_WORD | {"trees", "UPOS tags", "morphology", "lemmas"}
ROOM = {
    "quotes": _BY_CHARACTER | {"quotations"},
    "cluster-offsets": _BY_CHARACTER,
    "conllu": _TREEBANK | {"clusters", "speakers", "multiword tokens", "spacing"},
    "conllx": _TREEBANK,
    "chunks": _BY_WORD | {"chunks"},
    "conll2012": _BY_WORD | {"clusters", "speakers"},
    "clusters": _BY_WORD | {"clusters", "speakers"},
}
_UPOS_FOR_XPOS = ("chunks", "conll2012")  # Their one column of tags takes either.


def layers_of(content: Sentence | Doc) -> set[str]:
    if not len(content):
        return set()
    found = _in_doc(content) if isinstance(content, Doc) else _in_sentence(content)
    return {layer for layer, is_there in found.items() if is_there}


def marks_clusters(doc: Doc) -> bool:
    """A Doc without clusters is known to have none only if a corpus of them held it."""
    return bool(cluster_keys(doc)) or (get_name(doc) is not None and QUOTES_KEY not in doc.spans)


def left_behind(content: Sentence | Doc, format: str) -> set[str]:
    if format == "docbin":
        return set()
    layers = layers_of(content)
    if format in _UPOS_FOR_XPOS and "XPOS tags" not in layers:
        layers.discard("UPOS tags")
    return layers - ROOM[format]


def _in_sentence(sentence: Sentence) -> dict[str, object]:
    return {
        "clusters": sentence.mentions,
        "speakers": sentence.speakers,
        "chunks": sentence.chunks,
        "trees": sentence.heads,
        "XPOS tags": any(sentence.xpos),
        "UPOS tags": any(sentence.upos),
        "morphology": any(sentence.feats),
        "lemmas": any(sentence.lemmas),
        "multiword tokens": sentence.multiwords,
        "word and sentence boundaries": True,
        "spacing": not all(map(has_space_after, sentence.misc)),
    }


def _in_doc(doc: Doc) -> dict[str, object]:
    return {
        "quotations": doc.spans.get(QUOTES_KEY),
        "clusters": cluster_keys(doc),
        "speakers": doc.spans.get(TURNS_KEY),
        "chunks": doc.spans.get(CHUNKS_KEY),
        "entities": doc.ents,
        "trees": doc.has_annotation("DEP"),
        "XPOS tags": doc.has_annotation("TAG"),
        "UPOS tags": doc.has_annotation("POS"),
        "morphology": doc.has_annotation("MORPH"),
        "lemmas": doc.has_annotation("LEMMA"),
        "multiword tokens": get_multiwords(doc),
        "word and sentence boundaries": not is_from_text(doc),
        "spacing": not doc.to_array("SPACY")[:-1].all(),
        "line breaks": "\n" in doc.text,
    }
