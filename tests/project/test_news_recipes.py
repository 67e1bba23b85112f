"""The parts of the Portuguese and Indonesian recipes."""

from dataclasses import replace

import numpy as np

from bundle.id_esl_news.conventions import with_whole_plurals, with_whole_tokens
from bundle.news.corpora import cached, with_types
from bundle.news.overlap import HeldOut
from bundle.news.teacher import Teacher
from bundle.pt_esl_news.mac_morpho import with_words_of
from bundle.pt_esl_news.punctuation import with_bosque_marks
from spacy_esl.corpus import Chunk, Sentence
from spacy_esl.corpus.sentence import NO_SPACE, SurfaceToken
from spacy_esl.learn import induction
from spacy_esl.tasks.word_clusters.vectors import Vectors

from .. import grammar


def sentence(text, **columns):
    return Sentence(text.split(), **columns)


def test_a_held_out_sentence_is_found_however_it_is_split():
    held_out = HeldOut(map(sentence, ["Gatos de a vila comem peixe fresco ontem .", "Sim , é ."]))
    repeats = ["gatos da vila comem peixe fresco ontem", "Sim, é."]
    others = ["Não , é .", "Vila comem peixe fresco dizem todos aqueles homens velhos"]
    kept = held_out.removed_from(map(sentence, repeats + others))
    assert [" ".join(each.forms) for each in kept] == others


def test_mac_morpho_is_split_where_the_treebank_mostly_is():
    split = sentence("de o em os", multiwords=[SurfaceToken(0, 2, "do"), SurfaceToken(2, 4, "nos")])
    tagged = sentence("nos Rio do Sul", xpos=["PROPESS", "NPROP", "NPROP", "NPROP"])
    (found,) = with_words_of([split, sentence("nos nos")], [tagged])
    assert found.forms == ["nos", "Rio", "de", "o", "Sul"]
    assert found.xpos == ["PROPESS", *["NPROP"] * 4]


def test_marks_are_written_as_in_bosque():
    restyled = with_bosque_marks(sentence('fim " , disse — " não " e “ sim ” …'))
    assert " ".join(restyled.forms) == "fim » , disse -- « não » e « sim » ..."


def test_every_second_sentence_has_its_plurals_joined():
    spaced = sentence(
        "Lihat kuda - kuda itu .",
        heads=[0, 1, 2, 2, 4, 1],
        deprels=["root", "obj", "punct", "compound:plur", "det", "punct"],
    )
    spaced.misc[3] = NO_SPACE
    first, second = with_whole_plurals([spaced, spaced])
    assert first.text == "Lihat kuda - kudaitu ."
    assert second.text == "Lihat kuda-kudaitu ."
    assert second.heads == [0, 1, 2, 1]
    assert second.deprels == ["root", "obj", "det", "punct"]


def test_lemmas_are_those_of_hosts_and_names_keep_their_case():
    newer = sentence(
        "ku ambil kuda nya Pelita pembalap ia",
        lemmas=["aku", "ambil", "kuda", "dia", "lita", "penbalap", "dia"],
        upos=["PRON", "VERB", "NOUN", "PRON", "PROPN", "NOUN", "PRON"],
        multiwords=[SurfaceToken(0, 2, "kuambil"), SurfaceToken(2, 4, "kudanya")],
    )
    whole = with_whole_tokens(newer)
    assert whole.forms == ["kuambil", "kudanya", "Pelita", "pembalap", "ia"]
    assert whole.lemmas == ["ambil", "kuda", "Pelita", "", "dia"]


def test_only_types_with_a_new_name_are_kept():
    marked = sentence("Ana ontem", entities=[Chunk(0, 1, "PESSOA"), Chunk(1, 2, "TEMPO")])
    assert with_types([marked], {"PESSOA": "PER"})[0].entities == [Chunk(0, 1, "PER")]


def test_the_teacher_labels_in_the_treebanks_conventions(tmp_path, monkeypatch):
    def single_features(choices, features, settings, beside, fits):
        return list(filter(fits, ((name,) for name in features)))

    monkeypatch.setattr(induction, "search_templates", single_features)
    treebank, new = grammar.sentences(80), grammar.sentences(20, seed=1)
    foreign = [
        replace(each, upos=[tag.lower() for tag in each.upos], deprels=each.xpos) for each in new
    ]
    rows = zip(grammar.NOUNS, range(10), strict=True)
    vectors = Vectors(rows, np.random.default_rng(0).standard_normal((10, 4)))
    teacher = Teacher(treebank, new, [foreign], vectors)
    cached(tmp_path / "silver.conllu.gz", lambda: teacher.label(foreign))
    labelled = cached(tmp_path / "silver.conllu.gz", list)
    for column in "upos", "heads", "deprels":
        ours, gold = (np.hstack([getattr(s, column) for s in each]) for each in (labelled, new))
        assert np.mean(ours == gold) > 0.85
