"""The bundled pipeline. It is retrained often, so its answers are judged by the share right."""

from itertools import compress, product
from statistics import mean

import pytest
import spacy
from spacy.tokens import Span

import spacy_esl
from spacy_esl.corpus import read_corpus, to_doc
from spacy_esl.errors import ModelError
from spacy_esl.evaluation import evaluate

from .components.helpers import assert_trees, tree
from .paths import DATA, DEMO

TEXT = "The baker opened the door. She didn't see the cat."
EWT = DATA / "ud-en-ewt/dev.conllu"
PEOPLE = [("My aunt", "she"), ("Her uncle", "he"), ("Maria", "she"), ("Thomas", "he")]
ACTS = ["stood up", "opened the door", "came home late"]


def test_it_parses_raw_text(english):
    scores = evaluate(english, list(read_corpus(DEMO / "train.conllu")), raw=True)
    assert min(scores["sents_f"], scores["pos_acc"]) > 0.93
    assert scores["dep_las"] > 0.85
    assert_trees(english(TEXT))


def test_it_runs_with_its_parser_left_out(english):
    whole = english(TEXT)
    for doc in english(TEXT, disable=["esl_parser"]), spacy_esl.load(exclude=["esl_parser"])(TEXT):
        assert not doc.has_annotation("DEP")
        assert doc.to_json()["spans"] == whole.to_json()["spans"]


def test_it_credits_its_data(english):
    assert english.meta["license"] == "CC BY-SA 4.0"
    assert "Silveira" in english.meta["sources"][0]["author"]


def test_annotate_uses_it_by_default(cli, english):
    rows = cli("annotate", "--format", "conllu", input=TEXT).stdout.splitlines()
    tags = [row.split("\t")[3] for row in rows if row.partition("\t")[0].isdigit()]
    assert tags == [word.pos for token in english(TEXT) for word in token._.words]


def test_its_parser_joins_another_english_pipeline(english):
    host = spacy.blank("en")
    host.add_pipe("esl_parser", config={"pretrained": "en"})
    assert tree(host(TEXT)) == tree(english(TEXT))
    with pytest.raises(ModelError, match="language"):
        spacy.blank("pt").add_pipe("esl_parser", config={"pretrained": "en"})


@pytest.mark.skipif(not EWT.exists(), reason="needs the EWT treebank")
def test_it_scores_what_its_meta_says(english):
    scores = evaluate(english, list(read_corpus(EWT)))
    for name in "pos_acc", "dep_uas", "dep_las":
        assert scores[name] == pytest.approx(english.meta["performance"][name], abs=0.002)


def test_its_noun_chunks_end_in_the_nouns_of_subjects_and_objects(english):
    docs = list(english.pipe(sentence.text for sentence in read_corpus(DEMO / "train.conllu")))
    ends = {chunk[-1] for doc in docs for chunk in doc.noun_chunks}
    assert mean(t in ends for doc in docs for t in doc if t.dep_ in ("nsubj", "obj")) > 0.85


def test_it_resolves_pronouns(english):
    def is_resolved(name, pronoun, act):
        doc = english(f"{name} {act}. Then {pronoun} smiled.")
        return doc._.resolved_text.lower().endswith(f"{name.split()[-1].lower()} smiled.")

    assert mean(is_resolved(*person, act) for person, act in product(PEOPLE, ACTS)) >= 0.75


def test_the_table_says_who_spoke(cli):
    names = ["Maria", "Anna", "Laura", "Sarah"]
    texts = {name: f'{name} stood up. "I won," she said.' for name in names}
    tables = {name: cli("annotate", input=text).stdout for name, text in texts.items()}
    assert mean(f'Said by {name}: "I won,"' in tables[name] for name in names) >= 0.75


def test_a_corrected_tag_reaches_its_parser():
    nlp = spacy_esl.load("en", config={"components": {"esl_tagger": {"overwrite": False}}})

    def is_root(text, pos):
        doc = nlp.make_doc(text)
        doc[0].pos_ = pos
        assert nlp(doc)[0].pos_ == pos
        return doc[0].dep_ == "ROOT"

    texts = ["Seal jars tightly", "Water plants daily", "Ship parts early", "Pack lunches first"]
    as_verbs, as_nouns = (sum(is_root(text, pos) for text in texts) for pos in ("VERB", "NOUN"))
    assert as_verbs > as_nouns


@pytest.mark.parametrize(
    "turns",
    [
        ("I like tea.", "I like coffee."),
        ("I think you are wrong.", "I think you are right."),
        ("Did you take my book?", "Yes, I took your book, and I like it."),
    ],
)
def test_no_cluster_goes_against_the_known_speakers(english, turns):
    doc, cut = english.make_doc(" ".join(turns)), len(english.make_doc(turns[0]))
    doc.spans["speakers"] = [Span(doc, 0, cut, "Ana"), Span(doc, cut, len(doc), "Bob")]
    persons = {"i": 0, "my": 0, "you": 1, "your": 1}
    for cluster in english(doc)._.coref_clusters:
        own = [mention for mention in cluster if mention.text.lower() in persons]
        assert len({persons[each.text.lower()] ^ (each.start >= cut) for each in own}) <= 1


def test_i_never_becomes_he_in_one_voice(english):
    texts = [f"My {relative} has a dog. She loves him." for relative in ("sister", "aunt", "wife")]
    clusters = [cluster for doc in english.pipe(texts) for cluster in doc._.coref_clusters]
    assert clusters
    assert not any({"My", "him"} <= set(map(str, cluster)) for cluster in clusters)


def test_its_coreference_does_not_depend_on_the_host(english):
    host = pytest.importorskip("en_core_web_sm").load()
    text = "The mayor opened a new bridge. She said it cost the city too much. The city disagreed."
    own = tree(host(text))
    host.add_pipe("esl_coref", config={"pretrained": "en"})
    doc, alone = host(text), english(text)
    assert tree(doc) == own
    assert str(doc._.coref_clusters) == str(alone._.coref_clusters) != "[]"


def test_it_is_sure_of_plain_sentences():
    nlp = spacy_esl.load("en", config={"components": {"esl_parser": {"confidence": True}}})
    docs = nlp.pipe(sentence.text for sentence in read_corpus(DEMO / "dev.conllu"))
    assert 0.9 < mean(token._.head_confidence for doc in docs for token in doc) < 1


@pytest.mark.skipif(not EWT.exists(), reason="needs the EWT treebank")
def test_its_confidence_is_calibrated():
    nlp = spacy_esl.load("en", config={"components": {"esl_parser": {"confidence": True}}})
    sentences = list(read_corpus(EWT))[::10]
    gold = [token for sentence in sentences for token in to_doc(sentence, nlp.vocab)]
    docs = nlp.pipe(to_doc(sentence, nlp.vocab, "none") for sentence in sentences)
    tokens = [token for doc in docs for token in doc]
    confidence = [token._.head_confidence for token in tokens]
    is_right = [ours.head.i == theirs.head.i for ours, theirs in zip(tokens, gold, strict=True)]
    assert mean(confidence) == pytest.approx(mean(is_right), abs=0.03)
    assert mean(compress(confidence, is_right)) > mean(confidence)


def test_a_treebanks_document_is_one_json_line(cli, dev_file, tmp_path):
    path = tmp_path / "document.conllu"
    path.write_text("# newdoc\n" + dev_file.read_text("utf-8"), "utf-8")
    assert len(cli("annotate", "--format", "jsonl", path).stdout.splitlines()) == 1
