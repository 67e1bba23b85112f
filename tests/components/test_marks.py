"""A text's style of punctuation need not be the corpus's."""

from dataclasses import replace

import pytest
from spacy.tokens import Doc

import spacy_esl
from spacy_esl.corpus import Sentence, to_doc
from spacy_esl.pipelines import blank_pipeline, continue_training, train_pipeline
from spacy_esl.tasks.marks import find_substitutes, substituted
from spacy_esl.tasks.words import Column, Words, bounds_of

from .helpers import tags, tree

# Only the mark says which word heads it.
OPENED = Sentence(
    ["owls", "«", "seals"],
    upos=["NOUN", "PUNCT", "NOUN"],
    heads=[0, 3, 1],
    deprels=["root", "punct", "appos"],
)
CLOSED = replace(OPENED, forms=["owls", "»", "seals"], heads=[0, 1, 1])
SIGNED = replace(
    OPENED, forms=["owls", "+", "seals"], upos=["NOUN", "SYM", "NOUN"], heads=[3, 3, 0]
)
SIGNED = replace(SIGNED, deprels=["nmod", "cc", "root"])


def trained(algorithm):
    settings = {"parser.algorithm": algorithm, "parser.train_tags": "gold"}
    nlp = blank_pipeline("xx", ["tagger", "parser"], settings=settings)
    return train_pipeline(nlp, [to_doc(each, nlp.vocab) for each in [OPENED, CLOSED, SIGNED] * 3])


def analysed(nlp, mark):
    doc = nlp(Doc(nlp.vocab, ["owls", mark, "seals"], sent_starts=[True, False, False]))
    assert doc[1].text == doc[1]._.words[0].text == mark
    return tags(doc), tree(doc)


@pytest.mark.parametrize("algorithm", ["arc-eager", "eisner"])
def test_other_marks_give_the_same_analysis(algorithm):
    nlp = trained(algorithm)
    nlp = blank_pipeline("xx", ["tagger", "parser"]).from_bytes(nlp.to_bytes())
    assert analysed(nlp, "«") != analysed(nlp, "»")
    for own, others in ("«", '“ „ "'), ("»", "” ›"):
        for other in others.split():
            assert analysed(nlp, other) == analysed(nlp, own)


def test_a_mark_that_is_taught_later_is_read_as_itself():
    nlp = trained("arc-eager")
    taught = replace(SIGNED, forms=["owls", "“", "seals"])
    corpus = [to_doc(each, nlp.vocab) for each in [OPENED, CLOSED, taught] * 3]
    continue_training(nlp, corpus)
    assert analysed(nlp, "“") == analysed(nlp, "+") != analysed(nlp, "«")


def test_straight_quotation_marks_open_and_close_within_each_sentence():
    expected = ["a « b » c « d", "« e »", "f » , g « h » .", "i »"]
    sentences = [text.translate(str.maketrans("«»", '""')).split() for text in expected]
    forms = Column.of(form for sentence in sentences for form in sentence)
    words = Words(bounds_of(list(map(len, sentences))), {"form": forms})
    read = substituted(words, find_substitutes({"«", "»"}.__contains__))
    assert read["form"].to_list() == " ".join(expected).split()


@pytest.mark.parametrize("question", ["head", "pos"])
def test_an_explanation_names_the_texts_own_mark(question):
    nlp = trained("eisner")
    doc = nlp(Doc(nlp.vocab, ["owls", "„", "seals"], sent_starts=[True, False, False]))
    parts = {reason.part for reason in spacy_esl.explain(nlp, doc[1], question).reasons}
    assert any("„" in part for part in parts) and not any("«" in part for part in parts)
