"""Other Portuguese corpora, model-labelled in Bosque's conventions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from spacy_esl.corpus import Sentence
from spacy_esl.tasks.word_clusters.vectors import Vectors

from ..news.corpora import distinct, read_splits
from ..news.overlap import HeldOut
from ..news.teacher import Teacher
from .mac_morpho import with_words_of
from .punctuation import with_bosque_marks

SPLITS = ("train", "dev", "test")
# Their conventions are much alike. Only their lemmas were given by people.
SMALL_TREEBANKS = {
    "ud-pt-porttinari": ("dev", "test"),
    "ud-pt-petrogold": ("dev", "test"),
    "ud-pt-dantestocks": SPLITS,
}
PAGE_HEADER = "PáGINA"  # Mac-Morpho runs these on into the first sentence of an article.


def silver_sentences(
    data: Path,
    bosque: Sequence[Sentence],
    dev: Sequence[Sentence],
    held_out: HeldOut,
    vectors: Vectors,
) -> Iterator[Sentence]:
    """Each sentence with a teacher's tags and tree, and any reliable lemmas of its own."""
    gsd = (replace(each, lemmas=[]) for each in read_splits(data / "ud-pt-gsd", *SPLITS))
    small = (read_splits(data / name, *splits) for name, splits in SMALL_TREEBANKS.items())
    tagged = read_splits(data / "pt-mac-morpho", *SPLITS)
    mac_morpho = with_words_of(bosque, (each for each in tagged if PAGE_HEADER not in each.forms))
    others = [held_out.removed_from(each) for each in (gsd, distinct(*small), mac_morpho)]
    teacher = Teacher(bosque, dev, others, vectors)
    text = HeldOut(bosque).removed_from(distinct(*others))
    labelled = teacher.label(list(map(with_bosque_marks, text)))
    for own, sentence in zip(text, labelled, strict=True):
        yield replace(sentence, forms=own.forms)
