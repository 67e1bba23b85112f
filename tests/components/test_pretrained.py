import pickle
import shutil

import pytest
import spacy
from spacy.language import Language

from spacy_esl.errors import ModelError

from .helpers import NAMES, TEXT, analysis, examples, tags, tree


@Language.component("test_host_tagger")
def host_tagger(doc):
    for token in doc:
        token.pos_, token.tag_ = "X", "HOST"
    return doc


def host(source, *names, lang="en"):
    nlp = spacy.blank(lang)
    for name in names:
        nlp.add_pipe(name, config={"pretrained": str(source)} if name in NAMES else {})
    return nlp


def test_all_components_together_equal_the_original(trained, model_dir):
    assert analysis(host(model_dir, *NAMES)(TEXT)) == analysis(trained(TEXT))


def test_a_parser_alone_tags_in_private(trained, model_dir):
    doc = host(model_dir, "esl_parser")(TEXT)
    assert tree(doc) == tree(trained(TEXT))
    assert set(tags(doc)) == {("", "", "")}


def test_the_hosts_tags_are_neither_read_nor_changed(trained, model_dir):
    doc = host(model_dir, "test_host_tagger", "esl_parser")(TEXT)
    assert tree(doc) == tree(trained(TEXT))
    assert {(token.pos_, token.tag_) for token in doc} == {("X", "HOST")}


def test_a_correction_after_our_own_tagger_reaches_the_parser(trained, model_dir):
    doc = host(model_dir, "esl_tagger", "test_host_tagger", "esl_parser")(TEXT)
    assert tree(doc) != tree(trained(TEXT))


def test_a_bad_source_fails_at_once(model_dir, quick_train, tmp_path):
    with pytest.raises(ModelError, match="language 'en', not 'xx'"):
        host(model_dir, "esl_tagger", lang="xx")
    with pytest.raises(ModelError, match="neither a pipeline's folder nor a bundled language"):
        host("zz", "esl_tagger")
    quick_train(["senter"]).to_disk(tmp_path)
    with pytest.raises(ModelError, match="has no esl_parser"):
        host(tmp_path, "esl_parser", lang="xx")


def test_a_missing_source_is_named_on_first_use(tmp_path):
    with pytest.raises(ModelError, match="absent"):
        host(tmp_path / "absent", "esl_tagger")(TEXT)


def test_weights_survive_initialize(trained, model_dir):
    nlp = host(model_dir, *NAMES)
    nlp.initialize()
    nlp.initialize(lambda: examples(nlp)[:2])
    assert analysis(nlp(TEXT)) == analysis(trained(TEXT))


def test_weights_are_saved_with_the_host_and_win(trained, model_dir, tmp_path):
    source = shutil.copytree(model_dir, tmp_path / "source")
    nlp = host(source, "esl_parser")
    nlp.to_disk(tmp_path / "host")
    pickled = pickle.dumps(nlp)
    expected = tree(trained(TEXT))
    (source / "esl_parser/model.esl").write_bytes(b"no longer a model")
    assert tree(spacy.load(tmp_path / "host")(TEXT)) == expected
    shutil.rmtree(source)
    assert tree(spacy.load(tmp_path / "host")(TEXT)) == expected
    assert tree(pickle.loads(pickled)(TEXT)) == expected


def test_components_can_be_sourced(trained):
    nlp = spacy.blank("en")
    for name in NAMES:
        nlp.add_pipe(name, source=trained)
    assert analysis(nlp(TEXT)) == analysis(trained(TEXT))


def test_a_source_may_have_renamed_its_components_but_not_lost_them(trained, tmp_path):
    source = spacy.blank("en")
    source.add_pipe("esl_tagger", "tags", source=trained)
    source.add_pipe("esl_parser", "trees", source=trained)
    source.to_disk(tmp_path)
    assert tree(host(tmp_path, "esl_parser")(TEXT)) == tree(trained(TEXT))
    shutil.rmtree(tmp_path / "tags")
    with pytest.raises(ModelError, match="lacks the esl_tagger that trees was trained after"):
        host(tmp_path, "esl_parser")(TEXT)
