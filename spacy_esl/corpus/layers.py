"""The layers of annotation that a corpus has."""

import re

from spacy.tokens import Doc

from ..clusters import cluster_keys
from ..extensions import CHUNKS_KEY, QUOTES_KEY, TURNS_KEY, get_multiwords, get_name, is_from_text
from .documents import TITLE_FIELD, name_key
from .from_docs import get_fields
from .sentence import Sentence, whitespace_after

# As messages name them, and in that order.
LAYERS = (
    "quotations", "clusters", "speakers", "chunks", "entities", "trees", "XPOS tags", "UPOS tags",
    "morphology", "lemmas", "multiword tokens", "word and sentence boundaries", "spacing",
    "line breaks", "enhanced graphs", "comments", "MISC attributes", "record fields",
    "other spans", "categories",
)  # fmt: skip

# Comments and attributes that are not layers of their own.
_DERIVED_COMMENT = re.compile(
    r"#\s*(text\s*=|sent_id\s*=\s*\d+$|newdoc|speaker|global\.|meta::conll2012_)"
)
_OWN_SPANS = re.compile(r"chunks|speakers|quotes|quote_(cues|speakers)|coref_clusters_\d+|esl_\w+")
_DERIVED_MISC = ("SpaceAfter=", "SpacesAfter=", "Entity=", "Speaker=", "NER=")


def layers_of(content: Sentence | Doc) -> set[str]:
    if not len(content):
        return set()
    found = _in_doc(content) if isinstance(content, Doc) else _in_sentence(content)
    return {layer for layer, is_there in found.items() if is_there}


def marks_clusters(doc: Doc) -> bool:
    """A Doc without clusters is known to have none only if a corpus of them held it."""
    return bool(cluster_keys(doc)) or (get_name(doc) is not None and QUOTES_KEY not in doc.spans)


def has_phrases(doc: Doc) -> bool:
    """Whether it has chunks that do not only repeat its entities."""
    chunks, entities = (
        [(span.start, span.end, span.label) for span in spans]
        for spans in (doc.spans.get(CHUNKS_KEY, ()), doc.ents)
    )
    return bool(chunks) and chunks != entities


def _in_sentence(sentence: Sentence) -> dict[str, object]:
    attributes = [item for misc in sentence.misc if misc for item in misc.split("|")]
    spaces = {whitespace_after(token.misc) for token in sentence.tokens()}
    return {
        "clusters": sentence.mentions,
        "speakers": sentence.speakers,
        "chunks": sentence.phrases,
        "entities": sentence.entities,
        "trees": sentence.heads,
        "XPOS tags": any(sentence.xpos),
        "UPOS tags": any(sentence.upos),
        "morphology": any(sentence.feats),
        "lemmas": any(sentence.lemmas),
        "multiword tokens": sentence.multiwords,
        "word and sentence boundaries": True,
        "spacing": spaces - {" "},
        "line breaks": "\n" in "".join(spaces),
        "enhanced graphs": any(sentence.deps) or sentence.empty_nodes,
        "comments": not all(map(_DERIVED_COMMENT.match, sentence.comments)),
        "MISC attributes": not all(item.startswith(_DERIVED_MISC) for item in attributes),
        "record fields": sentence.fields.keys() - {name_key(sentence.fields), TITLE_FIELD},
    }


def _in_doc(doc: Doc) -> dict[str, object]:
    return {
        "quotations": doc.spans.get(QUOTES_KEY),
        "clusters": cluster_keys(doc),
        "speakers": doc.spans.get(TURNS_KEY),
        "chunks": has_phrases(doc),
        "entities": doc.ents,
        "other spans": [key for key in doc.spans if not _OWN_SPANS.fullmatch(key)],
        "categories": doc.cats,
        "trees": doc.has_annotation("DEP"),
        "XPOS tags": doc.has_annotation("TAG"),
        "UPOS tags": doc.has_annotation("POS"),
        "morphology": doc.has_annotation("MORPH"),
        "lemmas": doc.has_annotation("LEMMA"),
        "multiword tokens": get_multiwords(doc),
        "word and sentence boundaries": not is_from_text(doc),
        "spacing": not doc.to_array("SPACY")[:-1].all(),
        "line breaks": "\n" in doc.text,
        "record fields": get_fields(doc).keys() - {name_key(get_fields(doc)), TITLE_FIELD},
    }
