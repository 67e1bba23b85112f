"""The stand-in for en_core_web_sm, as apps and other people's packages use it."""

import pickle
from functools import partial

import pytest
from spacy import displacy
from spacy.language import Language
from spacy.matcher import DependencyMatcher, Matcher

import spacy_esl

from .paths import ROOT

FOLDER = ROOT / "pipelines/en_esl_web"
TEXT = (
    "Microsoft bought a small company in Canada on Monday. "
    "The company makes software for hospitals. Doctors did not visit Germany."
)

pytestmark = pytest.mark.skipif(not FOLDER.exists(), reason="needs pipelines/en_esl_web")
load = partial(spacy_esl.load, str(FOLDER))


@pytest.fixture(scope="module")
def shared():
    return load()


@pytest.fixture
def nlp(shared):
    """It loses whatever a test adds to it."""
    names = shared.component_names
    yield shared
    for name in set(shared.component_names) - set(names):
        shared.remove_pipe(name)


def entities(doc):
    return {(span.text, span.label_) for span in doc.ents}


def test_it_has_the_usual_names_labels_and_tokens(nlp):
    peer = pytest.importorskip("en_core_web_sm").load()
    assert nlp.pipe_names == peer.pipe_names[1:]
    assert nlp.disabled == peer.disabled
    assert set(nlp.get_pipe("ner").labels) == set(peer.get_pipe("ner").labels)
    assert set(nlp.get_pipe("parser").labels) <= set(peer.get_pipe("parser").labels)
    assert set(nlp.get_pipe("tagger").labels) >= set(peer.get_pipe("tagger").labels) - {"_SP"}
    text = f"{TEXT}  We can't e-mail Ana’s colour-blind\ncousin."
    for ours, theirs in zip(nlp(text), peer(text), strict=True):
        assert (ours.text, ours.norm_) == (theirs.text, theirs.norm_)
    attributes = ["TAG", "POS", "MORPH", "LEMMA", "DEP", "ENT_TYPE", "SENT_START"]
    assert (nlp(TEXT).to_array(attributes) == peer(TEXT).to_array(attributes)).mean() > 0.95
    assert list(map(str, nlp(TEXT).noun_chunks)) == list(map(str, peer(TEXT).noun_chunks))


@pytest.mark.parametrize(
    ("disabled", "kept"),
    [
        (["ner", "parser"], ["TAG", "LEMMA"]),
        (["tagger", "parser"], ["ENT_TYPE", "LEMMA"]),
        (["tok2vec", "tagger", "attribute_ruler", "lemmatizer", "ner"], ["HEAD", "DEP"]),
    ],
)
def test_disabling_components_leaves_the_others_results(nlp, disabled, kept):
    doc = nlp(TEXT, disable=disabled)
    assert doc.to_array(kept).tolist() == nlp(TEXT).to_array(kept).tolist()
    assert doc.has_annotation("DEP") == ("parser" not in disabled)


def test_the_splitter_can_take_the_parsers_place():
    nlp = load(exclude=["parser"])
    nlp.enable_pipe("senter")
    assert len(list(pickle.loads(pickle.dumps(nlp))(TEXT).sents)) == 3


def test_an_entity_ruler_comes_first(nlp):
    ruler = nlp.add_pipe("entity_ruler", before="ner")
    ruler.add_patterns([{"label": "MARKET", "pattern": "Canada"}])
    assert entities(nlp(TEXT)) >= {("Canada", "MARKET"), ("Microsoft", "ORG"), ("Monday", "DATE")}


def test_an_attribute_rulers_lemma_is_kept():
    nlp = load(exclude=["parser", "ner"])
    nlp.get_pipe("attribute_ruler").add([[{"LOWER": "doctors"}]], {"LEMMA": "physician"})
    assert {"physician", "buy"} <= {token.lemma_ for token in nlp(TEXT)}


@Language.component("start_after_semicolons")
def start_after_semicolons(doc):
    for token in doc[:-1]:
        if token.text == ";":
            doc[token.i + 1].is_sent_start = True
    return doc


def test_an_apps_own_sentence_starts_hold(nlp):
    nlp.add_pipe("start_after_semicolons", before="parser")
    assert [each[0].text for each in nlp("It rained; we left. They stayed.").sents] == [
        *("It", "we", "They")
    ]


def test_matchers_find_lemmas_and_relations(nlp):
    doc, by_words, by_arcs = nlp(TEXT), Matcher(nlp.vocab), DependencyMatcher(nlp.vocab)
    by_words.add("deal", [[{"ENT_TYPE": "ORG"}, {"LEMMA": "buy", "POS": "VERB"}]])
    assert [span.text for span in by_words(doc, as_spans=True)] == ["Microsoft bought"]
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "make"}}
    thing = {"LEFT_ID": "verb", "REL_OP": ">>", "RIGHT_ID": "thing"}
    for label in "dobj", "pobj":
        by_arcs.add(label, [[verb, thing | {"RIGHT_ATTRS": {"DEP": label}}]])
    assert {doc[tokens[1]].text for _, tokens in by_arcs(doc)} == {"software", "hospitals"}


def test_displacy_draws_trees_and_entities(nlp):
    assert ">dobj<" in displacy.render(nlp(TEXT), style="dep")
    assert ">GPE<" in displacy.render(nlp(TEXT), style="ent")


def test_textacy_finds_triples(nlp):
    extract = pytest.importorskip("textacy.extract")
    triples = extract.subject_verb_object_triples(nlp(TEXT))
    found = {tuple(part[-1].text for part in triple) for triple in triples}
    assert found >= {("Microsoft", "bought", "company"), ("company", "makes", "software")}


def test_pytextrank_ranks_phrases(nlp):
    pytest.importorskip("pytextrank")
    nlp.add_pipe("textrank")
    assert {"software", "Microsoft"} <= {each.text for each in nlp(TEXT)._.phrases if each.rank}


def test_negspacy_finds_what_is_negated(nlp):
    pytest.importorskip("negspacy.negation")
    nlp.add_pipe("negex")
    assert [span.text for span in nlp(TEXT).ents if span._.negex] == ["Germany"]


def test_coreference_and_quotations_take_a_line_each(nlp):
    text = 'Maria Lopez opened the shop. "The ovens are hot," she said.'
    before = nlp(text).to_array(["TAG", "HEAD", "DEP", "ENT_TYPE"]).tolist()
    nlp.add_pipe("esl_coref", config={"pretrained": "en"})
    nlp.add_pipe("esl_quotes", config={"pretrained": "en"})
    doc = nlp(text)
    assert [quote.speaker_name for quote in doc._.quotes] == ["Maria Lopez"]
    assert doc.to_array(["TAG", "HEAD", "DEP", "ENT_TYPE"]).tolist() == before
