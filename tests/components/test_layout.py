"""Layout decides sentences, and typography and case decide as little as possible."""

import random
import textwrap

import pytest
from spacy.tokens import Doc

from spacy_esl.corpus import Sentence
from spacy_esl.tasks.folding import fold

from .. import grammar
from .helpers import TEXT, tags, tree, word_analysis

BLOCKS = ["The old jar", "Mira lifts the seal", "1. Open the gate", "2. Paint the lamp"]
PAGE = "{}\r\n\r\n{}\r\n{}\r\n{}\r\n".format(*BLOCKS)


def sentences(doc):
    return [" ".join(sentence.text.split()) for sentence in doc.sents]


@pytest.mark.parametrize("name", ["esl_senter", "esl_parser"])
def test_layout_ends_sentences_for_any_components_splitter(trained, english, name):
    for nlp in trained, english:
        doc = nlp.make_doc(PAGE)
        if name == "esl_parser":
            doc = nlp.get_pipe("esl_tagger")(doc)
        assert sentences(nlp.get_pipe(name)(doc)) == BLOCKS


def test_preset_starts_win_over_layout(trained):
    doc = trained.make_doc(PAGE)
    for token in doc[1:]:
        token.is_sent_start = token.text == "lifts"
    assert [sentence[0].text for sentence in trained(doc).sents] == ["The", "lifts"]


def test_wrapped_prose_is_analysed_as_if_unwrapped(trained):
    text = grammar.text(12)
    for width in range(25, 100, 5):
        assert word_analysis(trained(textwrap.fill(text, width))) == word_analysis(trained(text))


def test_a_file_has_the_sentences_of_its_paragraphs(english):
    rng = random.Random(0)
    words = [*grammar.text(10).split(), "\n", "\n", "1.", "-", '"', "(", "Mr.", "..."]
    paragraphs = [" ".join(["So", *rng.choices(words, k=rng.randint(0, 30))]) for _ in range(40)]
    paragraphs = [each.replace("\n \n", "\n") for each in paragraphs]
    expected = [sentence for each in paragraphs for sentence in sentences(english(each))]
    assert sentences(english("\n\n".join(paragraphs))) == expected


@pytest.mark.parametrize("is_one_sentence", [False, True])
def test_no_span_crosses_a_blank_line(english, is_one_sentence):
    doc = english.make_doc(
        'Ines Moreau\n\nInes Moreau is a pilot. She met the old\n\nharbour master. "Go," said Tom'
        '\n\nTom Hale\n\nTom Hale said, "No."'
    )
    for token in doc[1:] if is_one_sentence else ():
        token.is_sent_start = False
    doc = english(doc)
    spans = [*doc.noun_chunks, *(span for cluster in doc._.coref_clusters for span in cluster)]
    spans += [quote.speaker for quote in doc._.quotes if quote.speaker]
    assert spans
    assert [span.text for span in spans if "\n" in span.text] == []


def test_a_script_without_spaces_is_split_with_or_without_them(quick_train):
    rng = random.Random(0)
    corpus = []
    for _ in range(300):
        forms = [*rng.choices("山水人看大小有天", k=rng.randint(3, 8)), "。"]
        corpus.append(Sentence(forms, misc=["SpaceAfter=No"] * len(forms)))
    nlp = quick_train(["senter"], corpus)
    for space in False, True:
        doc = Doc(nlp.vocab, list("人看山。天有水。"), [False, False, False, space] * 2)
        assert sentences(nlp(doc)) == ["人看山。", "天有水。"]


@pytest.mark.parametrize(
    ("noisy", "clean"),
    [
        ("Mira", "Mira"),
        ("li\xadfts\u200b", "lifts"),
        ("\ufeffﬁnds", "finds"),
        ("n’t", "n't"),
        ("𝐣𝐚𝐫", "jar"),
        ("Ｍ２", "M2"),
        ("’", "’"),
        ("\u200b", "\u200b"),
        ("می\u200cروم", "می\u200cروم"),
        ("x²", "x²"),
    ],
)
def test_folding_undoes_typography_and_keeps_spelling(noisy, clean):
    assert fold(noisy) == clean


def test_typography_changes_neither_the_analysis_nor_the_text(trained):
    clean = "Mira finds the old jar. The owls watch the seal!"
    text = "Mira\u200b ﬁnds the\u2060 o\xadld jar. The owls wa\xadtch the seal!"
    doc = trained(text)
    assert doc.text == text
    assert (tags(doc), tree(doc)) == (tags(trained(clean)), tree(trained(clean)))


@pytest.mark.parametrize("change", [str.lower, str.upper])
def test_case_does_not_change_the_tags(trained, change):
    text = TEXT.replace("inna", "near the").replace("ovva", "near the")
    assert tags(trained(change(text))) == tags(trained(text))
