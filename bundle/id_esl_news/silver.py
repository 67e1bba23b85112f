"""Indonesian Wikipedia and news, model-labelled in the conventions of GSD r2.1."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spacy.language import Language

from spacy_esl.corpus import Sentence, from_doc
from spacy_esl.tasks.word_clusters.vectors import Vectors

from ..news.corpora import distinct
from ..news.overlap import HeldOut
from ..news.steps import Corpora
from ..news.teacher import Teacher

LONGEST_SENTENCE = 60  # Words. A longer one is seldom really one sentence.
MOST_SENTENCES = 55_000  # Each makes the models larger.


def split_paragraphs(nlp: Language, paragraphs: Iterable[str]) -> list[Sentence]:
    """The sentences that a pipeline's tokenizer and splitter find."""
    with nlp.select_pipes(enable=["esl_senter"]):
        return [sentence for doc in nlp.pipe(paragraphs) for sentence in from_doc(doc)]


def silver_sentences(
    treebank: Corpora,
    pud: Sequence[Sentence],
    text: Iterable[Sentence],
    held_out: HeldOut,
    vectors: Vectors,
) -> Iterator[Sentence]:
    """The first sentences of the text, with a teacher's tags and trees."""
    assert treebank.dev is not None
    bare = (replace(each, lemmas=[], entities=None, chunks=None) for each in text)
    usable = held_out.removed_from(each for each in bare if len(each) <= LONGEST_SENTENCE)
    new = HeldOut(treebank.train).removed_from(distinct(usable))
    return Teacher(treebank.train, treebank.dev, [pud], vectors).label(new[:MOST_SENTENCES])
