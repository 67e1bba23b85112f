from dataclasses import replace
from itertools import islice

import pytest
import spacy
from spacy.tokens import Doc, Token
from spacy.training import Example

from spacy_esl.corpus import Sentence, read_corpus, to_doc, write_conllx
from spacy_esl.errors import CorpusError, EslError
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import blank_pipeline, train_pipeline

from .. import grammar
from .helpers import NAMES, TEXT, analysis, assert_trees, examples, tags

DEV = grammar.sentences(30, seed=1)


def without(corpus, *columns):
    blank = {name: None if name == "heads" else [] for name in columns}
    return [replace(sentence, **blank, has_morphology=False) for sentence in corpus]


def has_crossing_arcs(doc):
    arcs = [sorted((token.i, token.head.i)) for token in doc]
    return any(a < c < b < d for a, b in arcs for c, d in arcs)


@pytest.mark.parametrize("algorithm", ["chu-liu-edmonds", "eisner"])
def test_each_decoder_learns_and_only_eisner_is_projective(quick_train, algorithm):
    settings = {"parser.algorithm": algorithm}
    nlp = quick_train(["parser"], settings=settings, templates="efi", gold_tags=True)
    assert evaluate(nlp, DEV, gold_tags=True)["dep_las"] > 0.95
    docs = nlp.pipe(to_doc(sentence, nlp.vocab, "tags") for sentence in grammar.sentences(100, 5))
    assert any(map(has_crossing_arcs, docs)) == (algorithm == "chu-liu-edmonds")


@pytest.mark.parametrize(
    ("missing", "written"),
    [(["xpos", "feats"], [1, 0, 0]), (["upos", "feats"], [0, 1, 0]), (["xpos"], [1, 0, 1])],
)
def test_the_tagger_writes_whatever_the_corpus_has(quick_train, missing, written):
    corpus = without(grammar.sentences(60), *missing)
    nlp = quick_train(["tagger", "parser"], corpus, preset="fast")
    doc = nlp(TEXT)
    assert list(map(bool, tags(doc)[0])) == written
    assert doc[0].dep_ == "nsubj"


def test_a_parser_trains_a_private_tagger_when_it_has_none(quick_train):
    nlp = quick_train(["parser"], templates="efi", preset="fast")
    for gold_tags in False, True:
        scores = evaluate(nlp, DEV, gold_tags=gold_tags)
        assert set(scores) == {"dep_uas", "dep_las"}
        assert scores["dep_las"] > 0.95
    misleading = [replace(s, upos=["DET"] * len(s), xpos=["DT"] * len(s)) for s in DEV]
    assert evaluate(nlp, misleading, gold_tags=True)["dep_las"] < 0.9


def test_a_parser_trains_on_the_tags_that_a_tagger_predicts(quick_train):
    settings = {"parser.train_tags": "predicted"}
    nlp = quick_train(["tagger", "parser"], settings=settings, templates="efi", preset="fast")
    assert evaluate(nlp, DEV)["dep_las"] > 0.95
    with pytest.raises(CorpusError, match="nothing before it gives tags"):
        quick_train(["parser"], settings=settings)


def test_a_treebank_without_tags_trains_a_parser(quick_train):
    nlp = quick_train(["parser"], without(grammar.sentences(80), "upos", "xpos", "feats"))
    assert evaluate(nlp, DEV)["dep_uas"] > 0.7


def test_an_unlabelled_treebank_trains(quick_train):
    nlp = quick_train(["tagger", "parser"], without(grammar.sentences(80), "deprels"))
    assert {token.dep_ for token in nlp(TEXT)} == {"ROOT", "dep"}
    assert evaluate(nlp, DEV)["dep_uas"] > 0.85


def test_a_conllx_treebank_trains(quick_train, tmp_path):
    path = tmp_path / "train.conll"
    with path.open("w") as stream:
        write_conllx(without(grammar.sentences(80), "upos", "feats"), stream)
    corpus = list(read_corpus(path))
    assert corpus[0].format == "conllx"
    nlp = quick_train(["tagger", "parser"], corpus, preset="fast")
    assert evaluate(nlp, corpus)["dep_las"] > 0.85


def test_a_corpus_without_trees_trains_only_a_tagger(quick_train):
    corpus = without(grammar.sentences(40), "heads", "deprels")
    assert "_" not in quick_train(["tagger"], corpus).get_pipe("esl_tagger").labels
    with pytest.raises(CorpusError, match="no trees"):
        quick_train(["parser"], corpus)


def test_partial_annotation_is_not_learned_as_a_label():
    nlp = blank_pipeline("xx", ["tagger", "parser"])
    docs = []
    for number, sentence in enumerate(grammar.sentences(120)):
        gaps = range(number % 4, len(sentence), 4)
        for i in gaps:
            sentence.upos[i] = sentence.xpos[i] = ""
        docs.append(to_doc(sentence, nlp.vocab))
        array = docs[-1].to_array(["HEAD", "DEP"])
        array[[i for i in gaps if sentence.deprels[i] in ("det", "amod")]] = 0
        docs[-1].from_array(["HEAD", "DEP"], array)
        starts = docs[-1].to_array("SENT_START")
        starts[1:] = starts.dtype.type(2**64 - 1)
        starts[0] = 1
        docs[-1].from_array(["SENT_START"], starts)
    train_pipeline(nlp, docs)
    assert "" not in nlp.get_pipe("esl_tagger").labels + nlp.get_pipe("esl_parser").labels
    assert min(evaluate(nlp, DEV).values()) > 0.9


def test_one_short_sentence_trains(quick_train):
    corpus = [Sentence(["Hush"], upos=["INTJ"], heads=[0], deprels=["root"])]
    assert_trees(quick_train(["senter", "tagger", "parser"], corpus, templates="efi")(TEXT))


@pytest.mark.parametrize("name", NAMES)
def test_zero_examples_are_refused(name):
    with pytest.raises(CorpusError, match="nothing to train on"):
        spacy.blank("xx").add_pipe(name).initialize(list)


def test_a_cyclic_doc_is_refused():
    nlp = spacy.blank("xx")
    gold = Doc(nlp.vocab, ["Owls", "hunt", "mice"], heads=[1, 2, 0], deps=["dep"] * 3)
    with pytest.raises(CorpusError, match=r"Owls hunt mice.*cycle"):
        nlp.add_pipe("esl_parser").initialize(lambda: [Example(gold, gold)])


def test_a_runaway_tag_set_is_refused_with_its_size(quick_train):
    corpus = [
        Sentence([f"w{i}" for i in range(10)], xpos=[f"N{row + i}" for i in range(10)])
        for row in range(0, 3000, 10)
    ]
    with pytest.raises(CorpusError, match=r"3,?000"):
        quick_train(["tagger"], corpus)


@spacy.registry.misc("test_is_marked")
def is_marked(doc):
    return [token._.test_mark for token in doc]


@pytest.mark.parametrize("feature", ["ent_type", "_.test_mark", "@test_is_marked"])
def test_a_users_feature_decides_what_nothing_else_could(feature, tmp_path):
    Token.set_extension("test_mark", default=False, force=True)
    nlp = blank_pipeline("xx", ["tagger"], settings={"tagger.features": [feature]})

    def marked(number, with_tags):
        marks = [bool(number >> bit & 1) for bit in range(6)]
        expected = ["YES" if mark else "NO" for mark in marks]
        ents = ["B-THING" if mark else "O" for mark in marks]
        doc = Doc(nlp.vocab, ["la"] * 6, ents=ents, tags=expected if with_tags else None)
        for token, mark in zip(doc, marks, strict=True):
            token._.test_mark = mark
        return doc

    train_pipeline(nlp, [marked(number, True) for number in range(50)]).to_disk(tmp_path)
    assert tags(spacy.load(tmp_path)(marked(53, False))) == tags(marked(53, True))


def test_an_unknown_feature_is_named(quick_train):
    with pytest.raises(EslError, match="colour"):
        quick_train(["tagger"], settings={"tagger.features": ["colour"]})


def test_spacys_own_loop_trains_every_component():
    nlp = blank_pipeline("xx", ["senter", "tagger", "parser"])
    batch = examples(nlp)
    nlp.initialize(lambda: batch)
    losses = [nlp.update(batch) for _ in range(5)]
    assert all(losses[-1][name] < losses[0][name] for name in NAMES)
    assert min(evaluate(nlp, DEV, raw=True).values()) > 0.9


def test_a_loaded_model_learns_more_without_forgetting(trained, nlp):
    corpus = grammar.sentences(60, seed=3)
    for sentence in corpus:
        sentence.deprels = [{"obl": "nmod"}.get(name, name) for name in sentence.deprels]
    text = "Mira lifts the jar near Ines."
    assert nlp(text)[5].dep_ == "obl"
    optimizer = nlp.resume_training()
    for _ in range(10):
        nlp.update(examples(nlp, corpus), sgd=optimizer)
    assert " ".join(token.dep_ for token in nlp(text)) == "nsubj ROOT det obj case nmod punct"
    assert tags(nlp(TEXT)) == tags(trained(TEXT))
    reloaded = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert analysis(reloaded(TEXT)) == analysis(nlp(TEXT))


ENDLESS = Sentence(["la"] * 1001, upos=["NOUN"] * 1001, heads=list(range(1001)))


@pytest.mark.parametrize("preset", ["accurate", "fast"])
def test_a_corpus_of_overlong_sentences_is_refused(quick_train, preset):
    with pytest.raises(CorpusError, match="up to 1,000 words"):
        quick_train(["parser"], [ENDLESS], preset=preset, gold_tags=True)


@pytest.mark.filterwarnings("ignore:.*cannot learn labels")
def test_a_batch_of_overlong_sentences_teaches_nothing(nlp):
    assert nlp.get_pipe("esl_parser").update(examples(nlp, [ENDLESS])) == {"esl_parser": 0}


def test_a_dev_set_without_trees_gives_the_parser_no_score():
    nlp = blank_pipeline("xx", ["parser"], preset="fast", gold_tags=True)
    corpora = DEV, without(DEV, "heads", "deprels")
    train_pipeline(nlp, *([to_doc(each, nlp.vocab) for each in corpus] for corpus in corpora))
    assert nlp.meta["performance"] == {}


@pytest.mark.parametrize("algorithm", ["eisner", "arc-eager"])
def test_only_a_root_is_ever_labelled_root(algorithm):
    nlp = blank_pipeline("xx", ["parser"], gold_tags=True, settings={"parser.algorithm": algorithm})
    words = ["Owls", "hunt", "mice"]
    gold = Doc(nlp.vocab, words, heads=[1, 1, 1], deps=["nsubj", "ROOT", "ROOT"])
    assert_trees(train_pipeline(nlp, [gold] * 5)(Doc(nlp.vocab, words, sent_starts=[1, -1, -1])))


@pytest.mark.filterwarnings("error")
def test_a_roots_own_label_is_not_a_new_one(nlp):
    gold = Doc(nlp.vocab, ["Mira", "lifts"], heads=[1, 1], deps=["nsubj", "root"])
    assert "esl_parser" in nlp.get_pipe("esl_parser").update([Example(gold, gold)])


@pytest.mark.filterwarnings("error")
def test_only_a_streamed_sample_is_warned_of():
    nlp = blank_pipeline("xx", ["senter"], settings={"senter.templates": "basic"})
    batch = examples(nlp, grammar.sentences(100))
    nlp.initialize(lambda: batch)
    with pytest.warns(UserWarning, match="max_epochs"):
        nlp.initialize(lambda: islice(batch, 100))


@pytest.mark.parametrize("components", [["parser"], ["tagger", "parser"]])
def test_a_parser_that_reads_no_tags_still_sees_a_contractions_words(quick_train, components):
    nlp = quick_train(components, DEV, {"parser.tags": []}, preset="fast")
    assert [word.text for word in nlp(TEXT)[5]._.words] == ["in", "the"]


@pytest.mark.parametrize(
    "settings", [{"parser.train_tags": "gold"}, {"parser.tags": [], "parser.features": ["pos"]}]
)
def test_update_tells_apart_sentences_that_differ_only_in_what_is_given(settings):
    kinds = [(["NOUN", "VERB"], [2, 0]), (["VERB", "NOUN"], [0, 1])]
    corpus = [Sentence(["seal", "watch"], upos=upos, heads=heads) for upos, heads in kinds * 10]
    settings = settings | {"parser.templates": "basic"}
    nlp = blank_pipeline("xx", ["parser"], preset="fast", settings=settings)
    batch = examples(nlp, corpus)
    nlp.initialize(lambda: batch)
    for _ in range(5):
        nlp.update(batch)
    assert evaluate(nlp, corpus, gold_tags=True)["dep_uas"] == 1


@pytest.mark.parametrize("preset", ["accurate", "fast"])
@pytest.mark.parametrize("copies", [1, 300])
def test_a_couple_of_sentences_are_learned_by_heart(preset, copies):
    def sentence(text, pos, heads, labels):
        return Sentence(text.split(), upos=pos.split(), heads=heads, deprels=labels.split())

    corpus = [
        sentence("Owls like dark barns", "NOUN VERB ADJ NOUN", [2, 0, 4, 2], "nsubj root amod obj"),
        sentence("Stir warm jam now", "VERB ADJ NOUN ADV", [0, 3, 1, 1], "root amod obj advmod"),
    ]
    nlp = blank_pipeline("en", ["tagger", "parser"], preset=preset)
    train_pipeline(nlp, [to_doc(each, nlp.vocab) for each in corpus * copies], [])
    scores = evaluate(nlp, corpus)
    assert scores["pos_acc"] == scores["dep_las"] == 1
