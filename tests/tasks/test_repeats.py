import numpy as np

from spacy_esl.corpus import to_doc
from spacy_esl.pipelines import blank_pipeline, train_pipeline
from spacy_esl.tasks.tagging.tagger import Tagger
from spacy_esl.tasks.training import jackknife
from spacy_esl.tasks.words import Column, Words, bounds_of, without_repeats

from .. import grammar


def bare_and_gold(sentences):
    forms, tags = ([x for s in sentences for x in getattr(s, name)] for name in ("forms", "upos"))
    words = Words(bounds_of(list(map(len, sentences))), {"form": Column.of(forms)})
    return words, words.with_columns({"pos": Column.of(tags)})


def with_rare_words(n):
    """Each sentence ends in a word of its own, whose tag nothing else predicts."""
    sentences, random = grammar.sentences(n), np.random.default_rng(0)
    for sentence in sentences:
        sentence.forms[-1] = "".join(random.choice(list("bdfgklmnprst"), 8))
        sentence.upos[-1] = str(random.choice(["X", "SYM"]))
    return sentences


def test_copies_share_the_fold_that_they_would_have_alone():
    sentences = with_rare_words(100)
    alone = bare_and_gold(sentences)[0].folds(5)
    assert alone.tolist() == sorted(list(range(5)) * 20)
    assert bare_and_gold(sentences * 3)[0].folds(5).tolist() == alone.tolist() * 3


def test_a_few_repeats_change_nothing():
    sentences = with_rare_words(99)
    words, gold = bare_and_gold([*sentences, sentences[0]])
    assert words.folds(5).tolist() == sorted(list(range(5)) * 20)
    assert without_repeats(words, gold)[0] is words


def test_word_order_and_annotation_tell_sentences_apart():
    first, reordered, retagged = (with_rare_words(100) for _ in range(3))
    reordered[0].forms.reverse()
    retagged[0].upos[0] = "X"
    assert without_repeats(*bare_and_gold(first + reordered + retagged))[1].n_sentences == 102


def test_a_repeated_corpus_gives_the_same_design_and_rows():
    def designed(copies):
        words, gold = bare_and_gold(with_rare_words(100) * copies)
        tagger = Tagger(templates="basic")
        tagger.design(words, gold)
        layer = tagger.subtasks["pos"]
        return layer.facts, layer.rows(words, layer.all_features(), gold).tolist()

    (facts, rows), (repeated_facts, repeated_rows) = designed(1), designed(4)
    assert repeated_facts == facts
    assert repeated_rows == rows * 4


def test_jackknifing_learns_nothing_from_a_copy():
    words, gold = bare_and_gold(with_rare_words(150) * 3)
    tagged = jackknife(Tagger(templates="basic"), words, gold, 5)
    right = tagged["pos"].matches(gold["pos"])
    assert tagged["form"].to_list() == words["form"].to_list()
    assert right.mean() > 0.9
    assert right[words.bounds[1:] - 1].mean() < 0.7


def test_no_copy_of_a_training_sentence_is_held_out_as_dev():
    nlp = blank_pipeline("xx", ["tagger"], settings={"tagger.templates": "basic"})
    sentences = with_rare_words(410)
    for sentence in sentences:
        sentence.upos[:-1] = [""] * (len(sentence) - 1)
    train_pipeline(nlp, [to_doc(sentence, nlp.vocab) for sentence in sentences * 2])
    assert nlp.meta["performance"]["pos_acc"] < 0.75
