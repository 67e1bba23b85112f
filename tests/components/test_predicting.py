import random

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_esl.corpus import from_doc, to_doc
from spacy_esl.errors import ModelError
from spacy_esl.evaluation import evaluate

from .. import grammar
from .helpers import NAMES, TEXT, analysis, assert_trees, scrambled, tags, tree, word_analysis


def test_new_text_is_analysed_as_the_grammar_has_it(trained):
    scores = evaluate(trained, grammar.sentences(50, seed=2), raw=True)
    assert len(scores) == 8
    assert min(scores.values()) > 0.97


@pytest.mark.parametrize("name", NAMES)
def test_an_untrained_component_says_what_to_do(name):
    nlp = spacy.blank("xx")
    nlp.add_pipe(name)
    for run in nlp, lambda text: list(nlp.pipe([text])):
        with pytest.raises(ModelError, match=r"not trained.*spacy-esl train"):
            run("Snow fell")


def test_a_parser_whose_tagger_is_disabled_runs_it_privately(trained):
    doc, whole = trained(TEXT, disable=["esl_tagger"]), trained(TEXT)
    assert doc.to_array(["HEAD", "DEP"]).tolist() == whole.to_array(["HEAD", "DEP"]).tolist()
    assert not doc.has_annotation("POS")


def test_a_parser_that_cannot_find_its_tagger_says_so(trained):
    nlp = spacy.blank("xx")
    nlp.add_pipe("esl_parser").from_bytes(trained.get_pipe("esl_parser").to_bytes())
    with pytest.raises(ModelError, match=r"needs token\.pos_"):
        nlp(TEXT)


@pytest.mark.parametrize("text", ["", " \n ", "Yes", "Hmm...   nearly all of the jam", "\n\na\n"])
def test_odd_texts_get_trees(trained, text):
    doc = trained(text)
    assert doc.text == text
    assert_trees(doc)


def test_spaces_never_change_the_analysis_of_words(trained):
    rng = random.Random(0)
    gaps = [" ", " ", "  ", "\t", "     ", "\u00a0"]
    for _ in range(60):
        words = scrambled(rng, rng.randint(1, 25))
        spaced = rng.choice(["", "\n\n", *gaps]) + "".join(
            word + rng.choice(gaps) for word in words
        )
        doc = trained(spaced)
        assert_trees(doc)
        assert word_analysis(doc) == word_analysis(trained(" ".join(words))), repr(spaced)


@pytest.mark.parametrize(("batch_size", "n_threads"), [(1000, 1), (7, 1), (1000, 3), (2, 4)])
def test_batches_and_threads_change_nothing(trained, nlp, batch_size, n_threads):
    rng = random.Random(1)
    texts = ["", " ", *(" ".join(scrambled(rng, rng.randint(0, 30))) for _ in range(30)), "\n"]
    for _, component in nlp.pipeline:
        component.n_threads = n_threads
    batched = nlp.pipe(texts, batch_size=batch_size)
    assert list(map(analysis, batched)) == [analysis(trained(text)) for text in texts]


def test_two_processes_change_nothing(trained):
    texts = [grammar.text(3, seed) for seed in range(6)]
    shared = trained.pipe(texts, n_process=2, batch_size=2)
    assert list(map(analysis, shared)) == [analysis(trained(text)) for text in texts]


def test_annotating_twice_changes_nothing(trained):
    doc = trained(TEXT)
    before = analysis(doc)
    assert analysis(trained(doc)) == before


@pytest.mark.parametrize("disable", [[], ["esl_senter"]])
def test_preset_sentence_starts_hold(trained, disable):
    rng = random.Random(2)
    for _ in range(40):
        words = scrambled(rng, 20)
        preset = [True, *rng.choices([None, None, True, False], k=19)]
        doc = trained(Doc(trained.vocab, words, sent_starts=list(preset)), disable=disable)
        assert_trees(doc)
        assert all(
            want in (None, bool(t.is_sent_start)) for want, t in zip(preset, doc, strict=True)
        )


def test_the_parser_finds_sentences_when_none_are_marked(trained):
    doc = trained(TEXT, disable=["esl_senter"])
    assert [sentence[0].text for sentence in doc.sents] == ["Mira", "The"]


def test_a_kept_tag_stays_and_reaches_the_parser(nlp):
    def run():
        doc = nlp.make_doc("The owls watch the seal.")
        for token, pos in zip(doc, ["DET", "VERB", "NOUN"], strict=False):
            token.pos_ = pos
        return nlp(doc)

    overwritten = run()
    nlp.get_pipe("esl_tagger").overwrite = False
    kept = run()
    assert [token.pos_ for token in overwritten[:3]] == ["DET", "NOUN", "VERB"]
    assert [token.pos_ for token in kept] == ["DET", "VERB", "NOUN", "DET", "NOUN", "PUNCT"]
    assert tree(kept) != tree(overwritten)


def test_a_kept_tag_may_be_one_that_was_never_trained(nlp):
    nlp.get_pipe("esl_tagger").overwrite = False
    doc = nlp.make_doc("Mira lifts the jar.")
    doc[0].pos_, doc[3].tag_ = "INTJ", "ODD"
    doc[1].set_morph("Mood=Imp")
    nlp(doc)
    assert (doc[0].pos_, doc[3].tag_, str(doc[1].morph)) == ("INTJ", "ODD", "Mood=Imp")
    assert all(token.pos_ and token.tag_ for token in doc)


@pytest.mark.parametrize(
    ("word", "head", "label"), [(3, 0, "appos"), (3, 3, "ROOT"), (3, 1, "iobj"), (1, 3, "acl")]
)
def test_a_kept_arc_constrains_the_tree(nlp, word, head, label):
    nlp.get_pipe("esl_parser").overwrite = False
    doc = nlp.make_doc("Mira lifts the jar.")
    doc[word].head, doc[word].dep_ = doc[head], label
    nlp(doc)
    assert tree(doc)[word] == (head, label)
    assert len(list(doc.sents)) == 1
    assert_trees(doc)


def test_a_contraction_keeps_its_token_and_gains_words(trained):
    doc = trained(TEXT)
    token = doc[5]
    assert (doc.text, token.text, token.head.text) == (TEXT, "inna", "river")
    assert [(word.text, word.pos, word.dep, word.head_offset) for word in token._.words] == [
        ("in", "ADP", "case", 1),
        ("the", "DET", "det", 1),
    ]
    assert [word.text for word in doc[0]._.words] == ["Mira"]
    assert [multiword.form for multiword in from_doc(doc)[0].multiwords] == ["inna"]


def test_words_that_arrive_split_are_not_split_again(trained):
    (sentence,) = grammar.sentences(1)
    sentence.forms[1] = "inna"
    doc = trained(to_doc(sentence, trained.vocab, "none"))
    assert [word.text for token in doc for word in token._.words] == sentence.forms


def test_contractions_survive_a_docbin(trained):
    doc = trained(TEXT)
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    (copy,) = DocBin().from_bytes(data).get_docs(spacy.blank("xx").vocab)
    assert analysis(copy) == analysis(doc)


def test_labels_outlive_a_memory_zone(trained, nlp):
    expected = analysis(trained(TEXT))
    for other in "zorp blick", "quax":
        with nlp.memory_zone():
            assert analysis(nlp(TEXT)) == expected
            assert all(pos for pos, _, _ in tags(nlp(other)))
    assert "zorp" not in nlp.vocab.strings
    assert analysis(nlp(TEXT)) == expected


@pytest.mark.parametrize("n", [1000, 2500])
def test_a_very_long_sentence_gets_one_tree(trained, n):
    starts = [True] + [False] * (n - 1)
    doc = trained(Doc(trained.vocab, scrambled(random.Random(3), n), sent_starts=starts))
    (sentence,) = from_doc(doc)  # This refuses a cycle.
    assert sentence.heads.count(0) == [token.dep_ for token in doc].count("ROOT") == 1
    assert len(list(doc.sents)) == 1


def test_docs_of_different_vocabs_share_a_batch(trained):
    texts = [TEXT, "Ines opens the zorp.", "The blick lifts Tomas."]
    docs = trained.pipe(spacy.blank("xx")(text) for text in texts)
    assert list(map(analysis, docs)) == [analysis(trained(text)) for text in texts]


@pytest.mark.parametrize(
    ("start", "end", "forms", "heads"),
    [
        (5, 7, ["in", "the", "old river", "."], [7, 7, 2, 2]),
        (4, 7, ["inna old river", "."], [2, 2]),
    ],
)
def test_contractions_follow_a_merge(trained, start, end, forms, heads):
    doc = trained("Mira lifts the jar inna old river.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start:end])
    (sentence,) = from_doc(doc)
    assert (sentence.forms[4:], sentence.heads[4:]) == (forms, heads)
    assert {word.head_offset for word in doc[4]._.words} == {doc[4].head.i - 4}
    assert from_doc(trained.get_pipe("esl_parser")(doc))[0].forms == sentence.forms


def test_a_contraction_that_is_split_by_hand_loses_its_words(trained):
    doc = trained(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[5], ["in", "na"], [doc[6], doc[6]])
    assert from_doc(doc)[0].forms[5:] == ["in", "na", "river", "."]


def test_a_contraction_may_be_cut_off_from_its_head(trained):
    (sentence,) = from_doc(trained(TEXT)[2:6].as_doc(copy_user_data=True))
    assert sentence.forms == ["the", "old", "jar", "in", "the"]
    assert sentence.heads.count(0) == 1


def test_arcs_may_be_preset_in_a_text_of_several_sentences(nlp):
    nlp.get_pipe("esl_parser").overwrite = False
    doc = nlp.make_doc("Mira lifts the jar. The owls watch the seal.")
    doc[5].head, doc[5].dep_ = doc[6], "amod"
    doc.from_array(["SENT_START"], np.zeros(len(doc), dtype="uint64"))
    assert [sentence.start for sentence in nlp(doc).sents] == [0, 5]
    assert tree(doc)[5] == (6, "amod")
