import json
import pickle
import warnings
from dataclasses import replace

import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import Token

import spacy_esl
from spacy_esl.corpus import to_doc, write_docbin
from spacy_esl.errors import CorpusError, EslError
from spacy_esl.pipelines import continue_training, corpus_vocab

from .. import grammar
from ..components.helpers import examples
from ..paths import ROOT
from .corpus import sentences, with_rare_words, with_word

TEXT = "Mira lifts the zebras inna river."
LEMMAS = ["Mira", "lift", "the", "zebra", "in", "the", "river", "."]


def lemmas(doc):
    return [word.lemma for token in doc for word in token._.words]


@pytest.fixture(scope="module")
def folder(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lemmas")
    train = grammar.save(with_rare_words(sentences(100)), folder / "train.conllu")
    dev = grammar.save(sentences(30, seed=1), folder / "dev.conllu")
    quick = [f"--set={name}.templates=basic" for name in ("senter", "tagger", "parser")]
    files = "--train", train, "--dev", dev, "--output", folder / "model"
    cli("train", "--lang", "en", "--preset", "fast", *files, *quick)
    return folder


@pytest.fixture
def nlp(folder):
    return spacy.load(folder / "model")


def test_it_is_trained_by_default_only_if_the_corpus_has_lemmas(nlp, trained, quick_train):
    assert nlp.pipe_names.index("esl_lemmatizer") > nlp.pipe_names.index("esl_tagger")
    assert "esl_lemmatizer" not in trained.pipe_names
    with pytest.raises(CorpusError, match="no lemmas"):
        quick_train(["lemmatizer"])


def test_new_words_and_those_of_contractions_get_lemmas(nlp):
    doc = nlp(TEXT)
    assert lemmas(doc) == LEMMAS
    assert doc[4].lemma_ in ("in", "the")
    assert lemmas(pickle.loads(pickle.dumps(nlp))(TEXT)) == LEMMAS


def test_whitespace_is_its_own_lemma(nlp):
    assert [token.lemma_ for token in nlp("The \n owls")] == ["the", "\n ", "owl"]
    assert [token.lemma_ for token in nlp("  ")] == ["  "]


def test_batches_and_memory_zones_change_nothing(nlp):
    texts = [grammar.text(2, seed) + " Zorps" for seed in range(10)]
    with nlp.memory_zone():
        expected = [lemmas(nlp(text)) for text in texts]
    assert "zorp" not in nlp.vocab.strings
    assert list(map(lemmas, nlp.pipe(texts))) == expected


def test_lemmas_are_scored_and_exported(cli, folder):
    model = "--model", folder / "model"
    scores = json.loads(cli("evaluate", *model, "--json", folder / "dev.conllu").stdout)
    assert scores["lemma_acc"] > 0.97
    rows = cli("annotate", *model, "--format", "conllu", input=TEXT).stdout.splitlines()
    assert [row.split("\t")[2] for row in rows if row.split("\t")[0].isdigit()] == LEMMAS
    record = json.loads(cli("annotate", *model, "--format", "jsonl", input=TEXT).stdout)
    assert record["tokens"][3]["lemma"] == "zebra"
    assert "LEMMA" in cli("annotate", *model, "--format", "table", input=TEXT).stdout


@pytest.mark.parametrize(("overwrite", "lemma"), [(True, "lift"), (False, "raise")])
def test_overwrite(folder, overwrite, lemma):
    config = {"components.esl_lemmatizer.overwrite": overwrite}
    nlp = spacy.load(folder / "model", config=config)
    doc = nlp.make_doc(TEXT)
    doc[1].lemma_ = "raise"
    assert lemmas(nlp(doc)) == ["Mira", lemma, *LEMMAS[2:]]


def test_in_a_host_it_leaves_other_annotation_alone(folder):
    host = spacy.blank("en")
    host.add_pipe("esl_lemmatizer", config={"pretrained": str(folder / "model")})
    doc = host.make_doc(TEXT)
    doc[1].tag_ = "OWN"
    assert lemmas(host(doc)) == LEMMAS
    assert [token.tag_ for token in doc if token.tag_] == ["OWN"]


def test_confidence(folder):
    nlp = spacy.load(folder / "model", config={"components.esl_lemmatizer.confidence": True})
    doc = nlp(TEXT + "\n")
    assert lemmas(doc)[:-1] == LEMMAS
    assert all(0.5 < token._.lemma_confidence <= 1 for token in doc[:-1])
    assert doc[-1]._.lemma_confidence is None


def test_explaining(nlp):
    doc = nlp(TEXT)
    explanation = spacy_esl.explain(nlp, doc[3], "lemma", against="zebras")
    assert (explanation.choice, explanation.runner_up) == ("zebra", "zebras")
    assert explanation.margin > 0
    assert "#" not in explanation.table(None)
    assert spacy_esl.explain(nlp, doc[2], "lemma").runner_up is None
    with pytest.raises(EslError, match="No rule gives"):
        spacy_esl.explain(nlp, doc[3], "lemma", against="horse")


def test_only_some_sentences_need_lemmas(quick_train):
    corpus = [s if k % 3 == 0 else replace(s, lemmas=[]) for k, s in enumerate(sentences(90))]
    nlp = quick_train(["tagger", "lemmatizer"], corpus)
    nlp.update(examples(nlp, grammar.sentences(3, seed=5)))
    assert lemmas(nlp(TEXT)) == LEMMAS


def test_it_needs_no_tags(quick_train):
    corpus = [replace(s, upos=[], xpos=[], feats=[]) for s in sentences(60)]
    assert lemmas(quick_train(["lemmatizer"], corpus)(TEXT)) == LEMMAS


def test_a_user_feature_decides_between_lemmas(quick_train):
    def is_late(token):
        return token.i > 4

    Token.set_extension("is_late", getter=is_late, force=True)
    corpus = [with_word(sentence, "axes", "axe") for sentence in sentences(80)]
    for sentence in corpus:
        if (place := sentence.forms.index("axes")) > 4:
            sentence.lemmas[place] = "axis"
    settings = {"lemmatizer.features": ["_.is_late"]}
    settings["lemmatizer.templates"] = ["word.user:_.is_late+lemma", "rank"]
    nlp = quick_train(["lemmatizer"], corpus, settings)
    doc = nlp("Mira lifts the axes near the axes.")
    Token.remove_extension("is_late")
    assert (doc[3].lemma_, doc[6].lemma_) == ("axe", "axis")


def test_further_training_adds_rules_and_keeps_the_old(nlp):
    assert lemmas(nlp("Mira lifts the geese."))[3] != "goose"
    vocab = corpus_vocab(nlp)
    docs = [to_doc(with_word(s, "geese", "goose"), vocab) for s in sentences(8, seed=3)]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        continue_training(nlp, docs, names=["esl_lemmatizer"])
    assert lemmas(nlp("Mira lifts the geese."))[3] == "goose"
    assert lemmas(nlp(TEXT)) == LEMMAS


def test_stock_training(tmp_path):
    vocab = spacy.blank("xx").vocab
    write_docbin([to_doc(each, vocab) for each in sentences(60)], tmp_path / "corpus.spacy")
    overrides = dict.fromkeys(["paths.train", "paths.dev"], str(tmp_path / "corpus.spacy"))
    overrides |= {f"components.esl_{name}.templates": "basic" for name in ("tagger", "lemmatizer")}
    overrides["training.max_epochs"] = 6
    spacy_train(ROOT / "configs/lemmatizer.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-best")
    assert lemmas(nlp(TEXT)) == LEMMAS
    assert nlp.meta["performance"]["lemma_acc"] > 0.95
