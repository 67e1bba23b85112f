import json
import pickle
import shutil

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

import spacy_esl
from spacy_esl.calibrating import calibrate_pipeline
from spacy_esl.corpus import to_doc
from spacy_esl.errors import ModelError
from spacy_esl.inspection.inspector import Inspector
from spacy_esl.learn.calibration import Calibration, Evidence, calibration_error
from spacy_esl.streaming.passage import Passage
from spacy_esl.streaming.writers import as_jsonl

from .. import grammar
from .conftest import hard_sentences, train_hard

TEXT = "Mira lifts  the zorp jar slowly old. The owls the seal watch in gladly!"
NAMES = ("esl_tagger", "esl_parser")
ON = {"components": {name: {"confidence": True} for name in NAMES}}


def confidences(doc):
    return [(token._.tag_confidence, token._.head_confidence) for token in doc]


def test_calibration_recovers_known_probabilities():
    random = np.random.default_rng(0)
    margins, kinds = random.exponential(2, 20_000), random.integers(2, size=20_000, dtype=np.int32)
    margins[:2000] = np.inf
    probabilities = 1 / (1 + np.exp(1.5 * kinds - np.minimum(margins, 6)))
    evidence = Evidence([margins], ["easy", "hard"], kinds)
    estimates = Calibration.fit(evidence, random.random(len(margins)) < probabilities)(evidence)
    assert np.abs(estimates - probabilities).mean() < 0.015


@pytest.mark.parametrize("right", [[True], [True] * 30, [False] * 30])
def test_calibration_is_never_certain(right):
    evidence = Evidence([np.full(len(right), np.inf)], ["any"], np.zeros(len(right), np.int32))
    probability = Calibration.fit(evidence, np.array(right))(evidence)[0]
    assert probability == pytest.approx((sum(right) + 1) / (len(right) + 2), abs=1e-3)


def test_calibration_error_by_hand():
    confidence, right = np.array([0.95, 1.0, 0.25, 0.25]), np.array([True, False, True, False])
    assert calibration_error(confidence, right) == pytest.approx((0.95 + 0.5) / 4)


@pytest.mark.parametrize("preset", ["accurate", "fast"])
def test_confidence_tracks_accuracy_on_new_text(preset, stacked_dir):
    settings = {"tagger.confidence": True, "parser.confidence": True}
    if preset == "fast":
        nlp = train_hard(["tagger", "parser"], settings, preset="fast")
    else:
        nlp = spacy.load(stacked_dir, config=ON)
    gold = hard_sentences(300, seed=2)
    tokens = [t for doc in nlp.pipe(to_doc(s, nlp.vocab, "none") for s in gold) for t in doc]
    truth = [token for sentence in gold for token in to_doc(sentence, nlp.vocab)]
    answers = [[(t.tag, t.head.i) for t in each] for each in (tokens, truth)]
    rights = np.equal(*(np.array(each, dtype=np.uint64) for each in answers)).T
    for probabilities, right in zip(np.array(confidences(tokens)).T, rights, strict=True):
        assert calibration_error(probabilities, right) < 0.04
        assert probabilities[right].mean() > probabilities[~right].mean() + 0.1


def test_it_is_not_worked_out_unless_asked_for(stacked, stacked_dir, monkeypatch):
    sure = spacy.load(stacked_dir, config=ON)(TEXT)
    assert [pair == (None, None) for pair in confidences(sure)] == [t.is_space for t in sure]
    monkeypatch.delattr(Inspector, "with_confidence")
    plain = stacked(TEXT)
    assert not plain.user_data
    assert plain.to_json() == sure.to_json()


def test_it_survives_every_way_of_saving(stacked_dir):
    nlp = spacy.load(stacked_dir, config=ON)
    expected = confidences(doc := nlp(TEXT))
    from_bytes, borrowed = spacy.blank("xx"), spacy.blank("xx")
    for name in NAMES:
        from_bytes.add_pipe(name, config={"confidence": True})
        borrowed.add_pipe(name, config={"confidence": True, "pretrained": str(stacked_dir)})
    for copy in (from_bytes.from_bytes(nlp.to_bytes()), borrowed, pickle.loads(pickle.dumps(nlp))):
        assert confidences(copy(TEXT)) == expected
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (loaded,) = DocBin(store_user_data=True).from_bytes(data).get_docs(nlp.vocab)
    assert confidences(loaded) == expected


def test_json_lines_have_it(stacked_dir):
    doc = spacy.load(stacked_dir, config=ON)(TEXT)
    tokens = json.loads(as_jsonl.render(Passage(doc)))["tokens"]
    assert [(t.get("tag_confidence"), t.get("head_confidence")) for t in tokens] == confidences(doc)


def test_what_was_given_has_none(stacked_dir):
    nlp = spacy.load(stacked_dir, config=ON)
    for name in NAMES:
        nlp.get_pipe(name).overwrite = False
    doc = Doc(nlp.vocab, ["Mira", "lifts", "the", "jar"], sent_starts=[1, -1, -1, -1])
    doc[0].pos_ = "NOUN"
    doc[2].head, doc[2].dep_ = doc[1], "det"
    missing = np.equal(confidences(nlp(doc)), None)
    assert np.argwhere(missing).tolist() == [[0, 0], [2, 1]]


def test_a_contraction_is_as_sure_as_all_its_words(model_dir):
    nlp = spacy.load(model_dir, config=ON)
    text = "Mira lifts the jar inna river."
    words = nlp(Doc(nlp.vocab, text.replace("inna", "in the").replace(".", " .").split()))
    product = words[4]._.tag_confidence * words[5]._.tag_confidence
    assert nlp(text)[4]._.tag_confidence == pytest.approx(product, abs=1e-3)


def test_calibrating_later_gives_the_same_and_leaves_the_weights(cli, stacked_dir, tmp_path):
    model = shutil.copytree(stacked_dir, tmp_path / "model")
    files = {path: path.read_bytes() for path in model.glob("esl_*/*")}
    for name in NAMES:
        (model / name / "calibration.json").unlink()
    with pytest.raises(ModelError, match="spacy-esl calibrate"):
        spacy.load(model, config=ON)(TEXT)
    cli("calibrate", "--model", model, grammar.save(hard_sentences(300, 1), tmp_path / "d.conllu"))
    assert {path: path.read_bytes() for path in model.glob("esl_*/*")} == files


def test_a_corpus_without_answers_calibrates_nothing(cli, stacked_dir, tmp_path):
    (bare := tmp_path / "bare.conllu").write_text("1\tHi" + "\t_" * 8 + "\n\n")
    assert "no annotation" in cli("calibrate", "--model", stacked_dir, bare, status=1).stderr


def test_a_small_corpus_replaces_no_calibration(cli, stacked_dir, tmp_path):
    model = shutil.copytree(stacked_dir, tmp_path / "model")
    tagger, parser = (model / name / "calibration.json" for name in NAMES)
    good = tagger.read_bytes()
    small = grammar.save(hard_sentences(8, 3), tmp_path / "small.conllu")
    result = cli("calibrate", "--model", model, small, status=1)
    assert "esl_tagger, and replacing a calibration takes 200" in result.stderr
    parser.unlink()
    assert (
        "esl_parser, so its confidence will be rough"
        in cli("calibrate", "--model", model, small).stderr
    )
    assert parser.exists()
    assert tagger.read_bytes() == good


def test_only_what_the_corpus_marks_is_measured(tmp_path):
    text = 'Mira sat. "The ovens are hot," she said. ' * 40
    quotes = [
        {"parts": [[k + 10, k + 30]], "speaker": [k + 31, k + 34]} for k in range(0, 1640, 41)
    ]
    (corpus := tmp_path / "dev.jsonl").write_text(
        f"{json.dumps({'text': text, 'quotes': quotes})}\n" * 6
    )
    with pytest.warns(UserWarning, match="esl_quotes, so its confidence will be rough"):
        assert list(calibrate_pipeline(spacy_esl.load("en"), corpus)) == ["esl_quotes"]


def test_a_bad_file_is_reported(stacked_dir, tmp_path):
    model = shutil.copytree(stacked_dir, tmp_path / "model")
    path = model / "esl_tagger/calibration.json"
    good = path.read_text()
    for bad in (good[:50], "[]", good.replace('"curve": [', '"curve": [7, ')):
        path.write_text(bad)
        with pytest.raises(ModelError, match=r"calibration\.json"):
            spacy.load(model)
    shutil.copy(model / "esl_parser/calibration.json", path)
    with pytest.warns(UserWarning, match="another model"):
        assert spacy.load(model).get_pipe("esl_tagger").state.statistics is None


@pytest.mark.parametrize("has_dev", [True, False])
def test_under_spacys_loop_it_follows_the_weights(has_dev, dev_file, tmp_path):
    nlp = spacy.blank("xx")
    tagger = nlp.add_pipe("esl_tagger", config={"templates": "basic", "confidence": True})
    nlp.config["initialize"]["components"] = (
        {"esl_tagger": {"dev": str(dev_file)}} if has_dev else {}
    )
    docs = [to_doc(sentence, nlp.vocab) for sentence in grammar.sentences(60)]
    examples = [Example(doc, doc) for doc in docs]
    nlp.initialize(lambda: examples)
    if not has_dev:
        with pytest.warns(UserWarning, match="will be rough"):
            calibrate_pipeline(nlp, dev_file)
    untrained = nlp("the jar")[1]._.tag_confidence
    tagger.update(examples)
    nlp.to_disk(tmp_path)
    assert (tmp_path / "esl_tagger/calibration.json").exists() == has_dev
    if has_dev:
        assert spacy.load(tmp_path)("the jar")[1]._.tag_confidence > untrained
