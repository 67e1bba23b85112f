"""Train the English recogniser on a teacher's entities, and on people's in the teacher's types.

The corpora that people labelled have fewer types than OntoNotes, or others. So a recogniser that
has learned from the teacher labels their text, their names correct it, and it is trained again.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from spacy_esl.corpus import read_docs
from spacy_esl.pipelines import Progress, bare_copy, continue_training

from ..pruning import prune

NAME = "esl_ner"
ENTITY_USES = dict.fromkeys(
    ("ner-en-ewt", "ner-en-redocred", "ner-en-crossner"), "People, organisations and places"
)
FILES = ("ner-en-ewt/train.iob2*", "ner-en-redocred/*.tsv", "ner-en-crossner/*.tsv")
# With millions of words, a small margin leaves fewer weights, and loses nothing.
MODEL = {"@architectures": "spacy_esl.Perceptron.v1", "margin": 0.25, "dropout": 0.5, "epochs": 5}
HELD_OUT_EVERY = 100
SMALLEST_WEIGHT = 1.0  # It halves the size, for 0.3 F1 on dev.

PEOPLE, ORGANISATIONS, PLACES = ("PERSON",), ("ORG",), ("GPE", "LOC", "FAC")
# The OntoNotes types that each of the corpora's types may be, with the commonest first.
TYPES: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("PER", "person", "politician", "writer", "scientist"), PEOPLE),
    **dict.fromkeys(("researcher", "musicalartist"), PEOPLE),
    **dict.fromkeys(("ORG", "organisation", "politicalparty", "university", "band"), ORGANISATIONS),
    **dict.fromkeys(("LOC", "location", "country"), PLACES),
}
NAMES = {*PEOPLE, *ORGANISATIONS, *PLACES}
DEMONYMS = {"NORP", "LANGUAGE"}  # Some corpora count these as places.


def add_recogniser(
    nlp: Language, silver: Sequence[Doc], dev: Sequence[Doc], data: Path, progress: Progress
) -> dict[str, float]:
    """Add a trained recogniser to the end of the pipeline, and return its dev scores."""
    first = nlp.add_pipe(NAME, config={"model": MODEL | {"epochs": 2}})
    continue_training(nlp, silver, dev, progress, names=[NAME])
    paths = sorted(chain.from_iterable(map(data.glob, FILES)))
    gold = [doc for path in paths for doc in read_docs(path, dev[0].vocab)]
    with nlp.select_pipes(enable=[NAME]):
        corrected = list(corrected_docs(nlp, gold))
    nlp.remove_pipe(NAME)

    # The teacher labelled some of the same text.
    known = {_letters(sentence) for doc in corrected for sentence in doc.sents}
    others = [doc for doc in silver if not all(_letters(each) in known for each in doc.sents)]
    recogniser = nlp.add_pipe(NAME, config={"model": MODEL})
    labels = {NAME: first.label_data}
    continue_training(nlp, others + corrected, dev, progress, names=[NAME], labels=labels)
    recogniser.state.contractions = None  # No entity ends inside an English token.
    return prune(nlp, NAME, dev, SMALLEST_WEIGHT)


def teacher_docs(data: Path, vocab: Vocab) -> tuple[list[Doc], list[Doc]]:
    """The teacher's Docs to train on, and those to stop on.

    Its other dev files hold text whose licences allow only evaluation.
    """
    docs = list(read_docs(data / "silver-en-web/train", vocab))
    cut = len(docs) - len(docs) // HELD_OUT_EVERY
    return docs[:cut], [*docs[cut:], *read_docs(data / "silver-en-web/dev-web.spacy", vocab)]


def corrected_docs(nlp: Language, docs: Sequence[Doc]) -> Iterator[Doc]:
    """Each Doc's words, with the entities that `nlp` finds once the Doc's own correct them."""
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


def _letters(sentence: Span) -> str:
    return "".join(token.text for token in sentence)


def _overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end
