"""`esl_ner` as an app and the commands meet it."""

import json
import pickle
import random
from itertools import product

import numpy as np
import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import Span

import spacy_esl
from spacy_esl.corpus import Chunk, Sentence, read_corpus, to_doc
from spacy_esl.errors import CorpusError, EslError
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import blank_pipeline, continue_training, corpus_vocab, train_pipeline

from ..paths import ROOT
from . import corpus
from .corpus import found

TEXT = "We flew to Zemblo with Ana Quiro. Shares of Wexo Ltd fell."
ENTITIES = [("Zemblo", "LOC"), ("Ana Quiro", "PER"), ("Wexo Ltd", "ORG")]
DRUGS = ["She took DRUG today .", "A dose of DRUG helps ."]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entities")
    sizes = {"train": 300, "dev": 150, "test": 150}
    return {
        name: corpus.save(corpus.sentences(size, seed=name), folder / f"{name}.iob2")
        for name, size in sizes.items()
    }


@pytest.fixture(scope="module")
def model(cli, files):
    """Trained with no components named."""
    folder = files["train"].with_name("model")
    corpora = "--train", files["train"], "--dev", files["dev"]
    quick = "--set", "ner.model.budget=24", "--set", "senter.templates=basic"
    cli("train", "--lang", "en", *corpora, *quick, "--output", folder)
    return folder


@pytest.fixture(scope="module")
def shared(model):
    return spacy.load(model)


def with_settings(model, **settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("esl_ner", config={"pretrained": str(model), **settings})
    return nlp


def train(source, **settings):
    settings = {f"ner.{key}": value for key, value in {"templates": "basic", **settings}.items()}
    return train_pipeline(blank_pipeline("en", ["ner"], settings=settings), source)


def test_a_corpus_with_entities_trains_a_recogniser_by_default(shared):
    assert shared.pipe_names == ["esl_senter", "esl_ner"]
    assert found(shared(TEXT)) == ENTITIES
    assert all(token.ent_iob for token in shared(TEXT))
    assert set(shared.get_pipe("esl_ner").labels) == {"PER", "ORG", "LOC"}


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_text_in_one_case(shared, case):
    assert found(shared(case(TEXT))) == [(case(text), label) for text, label in ENTITIES]


def test_batches_pickles_and_empty_texts(shared):
    texts = [TEXT, "", " \n", "We like Zemblo.", TEXT]
    assert list(map(found, shared.pipe(texts))) == [found(shared(text)) for text in texts]
    assert found(pickle.loads(pickle.dumps(shared))(TEXT)) == ENTITIES


def test_a_name_keeps_its_type_through_its_own_text(shared):
    clues = {"LOC": "It rains in {} today.", "PER": "Yesterday {} said that it rains."}
    follows_clue = []
    for name, label in product(corpus.names(10, seed=5), clues):
        clue, vague = clues[label].format(name), f"We like {name}."
        for text in f"{clue} {vague}", f"{vague} {clue}":
            first, second = found(shared(text))
            assert first == second
            follows_clue.append(first == (name, label))
        assert found(list(shared.pipe([clue, vague]))[1]) == found(shared(vague))
    assert np.mean(follows_clue) > 0.7


def test_no_entity_crosses_a_blank_line(shared):
    doc = shared.make_doc("We flew to Zemblo with Ana\n\nQuiro.")
    for token in doc[1:]:
        token.is_sent_start = False
    assert not any("\n" in span.text for span in shared(doc).ents)
    assert ("Ana\nQuiro", "PER") in found(shared("We flew to Zemblo with Ana\nQuiro."))


def test_a_rulers_entities_are_kept_and_constrain_the_rest(model):
    nlp = with_settings(model)
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "BRAND", "pattern": "Quiro", "id": "q"}])
    doc = nlp(TEXT)
    assert [each for each in found(doc) if "Quiro" in each[0]] == [("Quiro", "BRAND")]
    assert {ENTITIES[0], ENTITIES[2]} < set(found(doc))
    assert (doc.ents[-2].text, doc.ents[-2].id_) == ("Quiro", "q")


def test_presets_vote_block_and_may_be_overwritten(model, shared):
    def preset(label):
        doc = shared.make_doc("We like Kelvo. We like Kelvo.")
        doc.set_ents([Span(doc, 2, 3, label)], default="missing")
        return doc

    for label in "PER", "LOC":
        assert found(shared(preset(label))) == [("Kelvo", label)] * 2
    replacing = with_settings(model, overwrite=True).get_pipe("esl_ner")
    assert "BRAND" not in dict(found(replacing(preset("BRAND")))).values()
    doc = shared.make_doc(TEXT)
    doc.set_ents([], blocked=[doc[3:4]], default="missing")
    assert found(shared(doc)) == ENTITIES[1:]


def test_precision_and_recall_are_balanced_on_dev_and_can_be_moved(tmp_path):
    rng = random.Random(0)

    def doubtful(n):
        """The vaguer the cue, the less often a name is marked, and mostly it is not."""
        for _ in range(n):
            cue = rng.randrange(20)
            entities = [Chunk(1, 2, "PER")] if rng.random() < cue / 40 else []
            yield Sentence([f"cue{cue}", *corpus.names(1, rng.random()), "."], entities=entities)

    nlp, dev = blank_pipeline("en", ["ner"], settings={"ner.templates": "basic"}), [*doubtful(200)]
    vocab = corpus_vocab(nlp)
    train_pipeline(nlp, [to_doc(s, vocab) for s in doubtful(300)], [to_doc(s, vocab) for s in dev])
    scores = evaluate(nlp, dev)
    assert scores["ents_p"] == pytest.approx(scores["ents_r"], rel=0.1)
    assert scores["ents_f"] == pytest.approx(nlp.meta["performance"]["ents_f"], abs=0.02)
    nlp.to_disk(tmp_path)
    fewer, more = (evaluate(with_settings(tmp_path, recall_bias=b), dev) for b in (-0.5, 0.5))
    assert fewer["ents_r"] < scores["ents_r"] < more["ents_r"]


def test_confidence_is_near_the_share_that_is_right(model, files):
    nlp = with_settings(model, confidence=True)
    confidence, right = [], []
    for sentence in read_corpus(files["test"]):
        for span in nlp(to_doc(sentence, nlp.vocab, "none")).ents:
            confidence.append(span._.ent_confidence)
            right.append((span.start, span.end, span.label_) in sentence.entities)
    confidence, right = np.array(confidence), np.array(right)
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.06)
    assert confidence[~right].mean() < confidence[right].mean() - 0.1
    assert nlp(TEXT)[0]._.ent_confidence is None


def test_explanations(shared, cli, model):
    doc = shared("It rains in Kelvo today. We like Kelvo.")
    explanation = spacy_esl.explain(shared, doc.ents[1], "entity", against="PER")
    assert (explanation.choice, explanation.runner_up) == ("LOC", "PER")
    assert explanation.margin > 0
    assert "(the document)" in [reason.part for reason in explanation.reasons]
    assert spacy_esl.explain(shared, doc[1], "entity").choice == "O"
    with pytest.raises(EslError, match="is not known"):
        spacy_esl.explain(shared, doc[3], "entity", against="DRUG")
    shown = cli("explain", "--model", model, "--word", "Quiro", TEXT).stdout
    assert shown.startswith("Entity type of Quiro: PER, not ")


def test_an_explanations_margin_is_the_decoders(shared):
    """With one entity, and a rival that differs only in its type."""
    ner, doc = shared.get_pipe("esl_ner"), shared("We like Kelvo.")
    ((_, words),) = ner.predict([shared.make_doc(doc.text)])
    task = ner.state.task
    margin = task.decoding(words.without(["chunk"])).margins[2] * task.facts.reach
    reasons = spacy_esl.explain(shared, doc[2], "entity").reasons
    weights = [reason.weight for reason in reasons if reason.part != "(the document)"]
    assert sum(weights) == pytest.approx(margin, abs=1e-2)


def test_a_gazetteer_finds_unseen_names_and_is_saved_as_hashes(tmp_path):
    unseen = corpus.names(20, seed=9)
    gazetteer = tmp_path / "places.txt"
    gazetteer.write_text("\n".join([*corpus.PLACES, "", *unseen[:10], "Upper Wexo's End"]))
    sentences = corpus.sentences(250, frames=corpus.FRAMES[-3:], places=corpus.PLACES)
    path = corpus.save(sentences, tmp_path / "train.iob2")
    train(path, gazetteers=[str(gazetteer)]).to_disk(tmp_path / "model")
    gazetteer.unlink()
    nlp = spacy.load(tmp_path / "model")
    labels = [nlp(f"We like {name}.").ents[0].label_ for name in unseen]
    assert labels == ["LOC"] * 10 + ["PER"] * 10
    saved = b"".join(f.read_bytes() for f in (tmp_path / "model").rglob("*") if f.is_file())
    assert not any(text.encode() in saved for text in (str(tmp_path), unseen[0], "Wexo"))
    with pytest.raises(EslError, match=r"places\.txt"):
        train(path, gazetteers=[str(gazetteer)])


def only_drugs(n):
    """Sentences that have other names too, but mark only drugs."""
    sentences = corpus.sentences(n, frames=[*DRUGS, *corpus.FRAMES[:5]])
    for sentence in sentences:
        sentence.entities = [each for each in sentence.entities if each.label == "DRUG"]
    return sentences


def test_each_file_teaches_only_the_types_that_it_marks(tmp_path):
    corpus.save(corpus.sentences(100), tmp_path / "a.iob2")
    corpus.save(only_drugs(300), tmp_path / "b.iob2")
    assert found(train(tmp_path)(f"{TEXT} She took Xolam today.")) == [*ENTITIES, ("Xolam", "DRUG")]


def test_training_further_on_a_new_type_keeps_the_others(model, tmp_path):
    path = corpus.save(only_drugs(200), tmp_path / "drugs.iob2")
    nlp = continue_training(spacy.load(model), path, path, names=["esl_ner"])
    assert found(nlp(f"{TEXT} She took Xolam today.")) == [*ENTITIES, ("Xolam", "DRUG")]


def test_a_corpus_without_entities_is_refused(dev_file):
    with pytest.raises(CorpusError, match="no entities to learn"):
        train(dev_file)


def test_evaluate_and_check_report_by_type(cli, model, files):
    scores = json.loads(cli("evaluate", "--model", model, "--json", files["test"]).stdout)
    assert 0.8 < scores["ents_f"] < scores["ents_per_type"]["ORG"]["f"]
    assert "chunks_f" not in scores
    assert "\nORG " in cli("evaluate", "--model", model, files["test"]).stdout
    assert "PER entities" in cli("check", files["test"]).stdout


@pytest.mark.parametrize("suffix", ["conllu", "jsonl", "spacy"])
def test_annotates_output_reads_back_with_its_entities(cli, model, tmp_path, suffix):
    cli("annotate", "--model", model, "--output", tmp_path / f"out.{suffix}", input=TEXT)
    sentences = read_corpus(tmp_path / f"out.{suffix}")
    spans = [(" ".join(s.forms[a:b]), label) for s in sentences for a, b, label in s.entities]
    assert spans == ENTITIES


@pytest.mark.parametrize(("format", "mark"), [("table", "I-ORG"), ("html", ">ORG</text>")])
def test_outputs_for_reading_show_entities(cli, model, files, format, mark):
    assert mark in cli("annotate", "--model", model, "--format", format, files["test"]).stdout


def test_stock_spacy_train(cli, files, tmp_path):
    cli("convert", files["dev"], tmp_path / "corpus.spacy")
    overrides = dict.fromkeys(["paths.train", "paths.dev"], str(tmp_path / "corpus.spacy"))
    overrides |= {"training.max_epochs": 6, "components.esl_ner.templates": "basic"}
    spacy_train(ROOT / "configs/ner.cfg", tmp_path, overrides=overrides | {"nlp.lang": "en"})
    nlp = with_settings(tmp_path / "model-best", confidence=True)
    assert found(nlp(TEXT)) == ENTITIES
