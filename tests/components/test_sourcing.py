"""Components taken from one pipeline into another give what they gave at home."""

import gc
import pickle

import pytest
import spacy
from spacy.util import load_model_from_config

import spacy_esl
from spacy_esl.errors import ModelError
from spacy_esl.extensions import ORIGINS_KEY
from spacy_esl.pipelines import blank_pipeline, continue_training, train_pipeline

from ..coref.stories import stories
from .helpers import NAMES, TEXT, analysis, tags, tree
from .test_pretrained import host_tagger

ENGLISH = (
    'The baker opened her door to the two visitors. "I have not seen the cat that you lost," '
    "she said. They left without it, and she went back to work."
)
BUNDLED = spacy.util.load_config(spacy_esl.__path__[0] + "/pretrained/en/config.cfg")["nlp"]


def foreign_host():
    nlp = spacy.blank("en")
    nlp.add_pipe("test_host_tagger")
    return nlp


def test_a_parser_brings_its_tagger(trained, model_dir, tmp_path):
    host = foreign_host()
    host.add_pipe("esl_parser", "trees", source=spacy.load(model_dir))
    gc.collect()
    host.to_disk(tmp_path)
    for nlp in host, spacy.load(tmp_path), pickle.loads(pickle.dumps(host)):
        doc = nlp(TEXT)
        assert tree(doc) == tree(trained(TEXT))
        assert {token.tag_ for token in doc} == {"HOST"}


def test_so_it_does_from_a_config(trained, model_dir):
    config = foreign_host().config
    config["nlp"]["pipeline"].append("esl_parser")
    config["components"]["esl_parser"] = {"source": str(model_dir)}
    assert tree(load_model_from_config(config)(TEXT)) == tree(trained(TEXT))


def test_and_at_second_hand_or_when_the_tagger_was_disabled(trained, model_dir):
    source, middle = spacy.load(model_dir, disable="esl_tagger"), spacy.blank("en")
    for name in NAMES:
        middle.add_pipe(name, f"my_{name}", source=source)
    del source
    gc.collect()
    host = foreign_host()
    host.add_pipe("my_esl_parser", source=middle)
    assert tree(host(TEXT)) == tree(trained(TEXT))


def test_another_tagger_of_ours_is_not_mistaken_for_its_own(trained, nlp, quick_train):
    host = quick_train(["tagger"])
    assert host.add_pipe("esl_parser", source=nlp).state.upstream.private
    assert tree(host(TEXT)) == tree(trained(TEXT))


def test_nothing_is_copied_when_the_tagger_comes_too(trained, nlp):
    host = spacy.blank("en")
    for name in NAMES:
        assert host.add_pipe(name, source=nlp).to_bytes() == trained.get_pipe(name).to_bytes()


def test_the_source_is_unharmed(trained, nlp):
    foreign_host().add_pipe("esl_parser", source=nlp)
    assert analysis(nlp(TEXT)) == analysis(trained(TEXT))


def test_at_home_a_parser_without_its_tagger_reads_the_tags_it_is_given(trained, nlp):
    nlp.remove_pipe("esl_tagger")
    assert tree(nlp(TEXT)) == tree(trained(TEXT))
    assert tree(nlp(host_tagger(nlp.make_doc(TEXT)))) != tree(trained(TEXT))


def test_a_tagger_that_the_source_excluded_is_read_from_its_folder(trained, model_dir):
    host = foreign_host()
    host.add_pipe("esl_parser", source=spacy.load(model_dir, exclude="esl_tagger"))
    assert tree(host(TEXT)) == tree(trained(TEXT))


def test_a_parser_whose_tagger_is_nowhere_is_refused(trained):
    source = spacy.blank("en")
    source.add_pipe("esl_senter")
    source.add_pipe("esl_parser").from_bytes(trained.get_pipe("esl_parser").to_bytes())
    with pytest.raises(ModelError, match="trained after esl_tagger"):
        foreign_host().add_pipe("esl_parser", source=source)


def spans(doc):
    keys = doc.spans.keys() - {ORIGINS_KEY}  # All components share that group of bookkeeping.
    return {key: [(s.start, s.end, s.label_) for s in doc.spans[key]] for key in keys}


@pytest.fixture(scope="module")
def stock():
    return pytest.importorskip("en_core_web_sm").load()


@pytest.mark.parametrize("route", ["pretrained", "source"])
@pytest.mark.parametrize("name", BUNDLED["pipeline"])
def test_each_bundled_component_beside_spacys_own(english, stock, name, route):
    before, at_home = stock(ENGLISH), english(ENGLISH)
    how = {"source": english} if route == "source" else {"config": {"pretrained": "en"}}
    stock.add_pipe(name, first=name == "esl_senter" or None, **how)
    try:
        doc = stock(ENGLISH)
    finally:
        stock.remove_pipe(name)
    assert [token.is_sent_start for token in doc] == [token.is_sent_start for token in at_home]
    assert tags(doc) == tags(at_home if name == "esl_tagger" else before)
    assert tree(doc) == tree(at_home if name == "esl_parser" else before)
    assert [(e.text, e.label_) for e in doc.ents] == [(e.text, e.label_) for e in before.ents]
    assert spans(doc).items() <= spans(at_home).items()
    assert bool(doc.spans) == ("doc.spans" in english.get_pipe_meta(name).assigns)


def test_coreference_brings_its_tagger_and_parser_and_trains_further(tmp_path):
    settings = {f"{name}.templates": "basic" for name in ("tagger", "parser", "coref")}
    home = blank_pipeline("en", ["tagger", "parser", "coref"], preset="fast", settings=settings)
    train_pipeline(home, stories(home.vocab, 20, trees=True)).to_disk(tmp_path / "home")
    text = " ".join(story.text for story in stories(home.vocab, 2, seed=1))
    host = foreign_host()
    host.add_pipe("esl_coref", source=spacy.load(tmp_path / "home"))
    host.to_disk(tmp_path / "host")
    host = spacy.load(tmp_path / "host")
    assert spans(doc := host(text)) == spans(home(text)) != {}
    assert not doc.has_annotation("DEP")
    continue_training(host, stories(host.vocab, 10, seed=2), stories(host.vocab, 5, seed=3))
    assert host.meta["performance"]["coref_conll_f"] > 0.8
