from pathlib import Path

import pytest
import spacy
from spacy.tokens import Span

import spacy_esl
from spacy_esl.corpus import read_corpus
from spacy_esl.errors import ModelError
from spacy_esl.evaluation import evaluate

from .components.helpers import tree

TEXT = "The baker opened the door. She didn't see the cat."
EWT = Path(__file__).parents[2] / "shared/data/ud-en-ewt/dev.conllu"


@pytest.fixture(scope="module")
def english():
    return spacy_esl.load("en")


def test_it_parses_raw_text(english):
    first, second = english(TEXT).sents
    assert (first.root.text, second.root.text) == ("opened", "see")
    assert " ".join(token.pos_ for token in first) == "DET NOUN VERB DET NOUN PUNCT"
    assert " ".join(token.dep_ for token in first) == "det nsubj ROOT det obj punct"


def test_it_runs_with_its_parser_left_out(english):
    whole = english(TEXT)
    for doc in english(TEXT, disable=["esl_parser"]), spacy_esl.load(exclude=["esl_parser"])(TEXT):
        assert not doc.has_annotation("DEP")
        assert doc.to_json()["spans"] == whole.to_json()["spans"]


def test_it_credits_its_data(english):
    assert english.meta["license"] == "CC BY-SA 4.0"
    assert "Silveira" in english.meta["sources"][0]["author"]


def test_annotate_uses_it_by_default(cli):
    assert "nsubj" in cli("annotate", input=TEXT).stdout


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


def test_it_gives_noun_chunks(english):
    assert [chunk.text for chunk in english(TEXT).noun_chunks] == [
        *("The baker", "the door", "She", "the cat")
    ]


def test_it_resolves_pronouns(english):
    doc = english("My aunt has a cat. She feeds him.")
    assert next(list(map(str, each)) for each in doc._.coref_clusters) == ["My aunt", "She"]
    doc = english("Mira bought a lamp. She likes it.")
    assert doc._.resolved_text == "Mira bought a lamp. Mira likes the lamp."
    doc = english("Mira opened the door. Tomas saw her, and he smiled.")
    assert doc._.resolved_text == "Mira opened the door. Tomas saw Mira, and Tomas smiled."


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
    clusters = english("My sister has a dog. She loves him.")._.coref_clusters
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


def test_its_confidence_is_calibrated():
    nlp = spacy_esl.load("en", config={"components": {"esl_parser": {"confidence": True}}})
    assert 0.9 < nlp(TEXT)[0]._.head_confidence < 1


def test_a_treebank_keeps_a_json_line_for_each_sentence(cli, dev_file, tmp_path):
    path = tmp_path / "document.conllu"
    path.write_text("# newdoc\n" + dev_file.read_text("utf-8"), "utf-8")
    command = "annotate", "--format", "jsonl", path
    assert len(cli(*command).stdout.splitlines()) == len(list(read_corpus(path)))
    assert len(cli(*command, "--input-format", "corpus").stdout.splitlines()) == 1


def test_the_table_says_who_spoke(cli):
    table = cli("annotate", input='Mira stood up. "I won," she said.').stdout
    assert 'Said by Mira: "I won,"' in table
