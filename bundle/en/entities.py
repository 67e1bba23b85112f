"""People's entities in OntoNotes' types, beside a teacher's.

The corpora that people labelled have fewer types, or others. A recogniser that has learned from
the teacher labels their text, and their names then correct it.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from spacy_esl.corpus import read_docs
from spacy_esl.pipelines import bare_copy

PEOPLE, ORGANISATIONS, PLACES = ("PERSON",), ("ORG",), ("GPE", "LOC", "FAC")
# The OntoNotes types that each of the corpora's types may be, with the commonest first.
TYPES: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("PER", "person", "politician", "writer", "scientist", "researcher"), PEOPLE),
    **dict.fromkeys(("ORG", "organisation", "politicalparty", "university", "band"), ORGANISATIONS),
    **dict.fromkeys(("LOC", "location", "country"), PLACES),
}
NAMES = {*PEOPLE, *ORGANISATIONS, *PLACES}
DEMONYMS = {"NORP", "LANGUAGE"}  # Some corpora count these as places.
CORPORA = (
    "ner-en-ewt/train.iob2.gz",
    "ner-en-redocred/dev.tsv",
    "ner-en-redocred/test.tsv",
)


def teacher_docs(data: Path, vocab: Vocab) -> tuple[list[Doc], list[Doc]]:
    """The teacher's Docs to train on, and those to stop on."""
    folder = data / "silver-en-web"
    dev = chain.from_iterable(read_docs(path, vocab) for path in sorted(folder.glob("dev-*")))
    return list(read_docs(folder / "train", vocab)), list(dev)


def corrected_docs(nlp: Language, docs: Iterable[Doc]) -> Iterator[Doc]:
    """Each Doc's words, with the entities that `nlp` finds once the Doc's own correct them."""
    docs = list(docs)
    for gold, doc in zip(docs, nlp.pipe(map(bare_copy, docs)), strict=True):
        names = [_retyped(span, doc) for span in gold.ents if span.label_ in TYPES]
        kept = [span for span in doc.ents if not any(_overlap(span, name) for name in names)]
        # A name that people gave another type may be right or wrong. One that they left is wrong.
        doubtful = [span for span in kept if span.label_ in NAMES]
        unknown = [span for span in doubtful if any(_overlap(span, each) for each in gold.ents)]
        others = [span for span in kept if span.label_ not in NAMES]
        doc.set_ents(filter_spans(names + others), missing=unknown)
        yield doc


def _retyped(name: Span, doc: Doc) -> Span:
    """A name with the type and the edges that OntoNotes would give it."""
    allowed = TYPES[name.label_]
    rivals = [span for span in doc.ents if _overlap(span, name)]
    for span in rivals:
        if core(span) == core(name) and span.label_ in (*allowed, *DEMONYMS):
            return span
    label = next((span.label_ for span in rivals if span.label_ in allowed), allowed[0])
    has_article = name.start > 0 and doc[name.start - 1].lower_ == "the"
    takes_article = has_article and len(name) > 1 and allowed != PEOPLE
    return Span(doc, name.start - 1 if takes_article else name.start, name.end, label)


def core(span: Span) -> tuple[int, int]:
    """The start and end of a name, without any leading "the" or final "'s"."""
    start, end = span.start, span.end
    if end - start > 1 and span[0].lower_ == "the":
        start += 1
    if end - start > 1 and span[-1].text in ("'s", "’s"):
        end -= 1
    return start, end


def _overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end
