"""A DocBin as input: each Doc keeps what its owner stored."""

import json

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from spacy_esl.clusters import set_clusters
from spacy_esl.corpus import read_docs, write_docbin
from spacy_esl.extensions import get_multiwords, get_words

from ..components.helpers import TEXT, analysis
from .helpers import STORY, parse_lines


@pytest.fixture
def through(tmp_path):
    """Gives the Docs that a command makes of some."""

    def run(command, docs, *arguments):
        write_docbin(docs, tmp_path / "in.spacy")
        command(tmp_path / "in.spacy", "--output", tmp_path / "out.spacy", *arguments)
        return load(tmp_path / "out.spacy")

    return run


def load(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def with_own_data(doc):
    doc.user_data |= {"id": "a-1", "blob": b"\xff", ("._.", "mine", doc[-3].idx, None): 7}
    doc.cats, doc.ents = {"news": 1.0}, [Span(doc, 0, 1, "PERSON", kb_id="Q1")]
    doc.spans["gap"] = [doc[2:2]]
    doc.spans["mine"] = [Span(doc, len(doc) - 3, len(doc) - 2, "LATE")]
    return doc


def own_data(doc):
    ents = [(span.text, span.label_, span.kb_id_) for span in doc.ents[:1]]
    spans = [(span.start_char, span.text, span.label_) for span in doc.spans["mine"]]
    return doc.text, doc.user_data["id"], doc.user_data["blob"], doc.cats, ents, spans


@pytest.mark.parametrize("is_parsed", [False, True])
def test_a_doc_goes_through_as_that_doc(cli, english, through, is_parsed):
    given = with_own_data(english(STORY) if is_parsed else english.make_doc(STORY))
    docs = [english.make_doc(""), given, english.make_doc(" \n")]
    empty, doc, blank = through(lambda *each: cli("annotate", *each), docs)
    assert (empty.text, blank.text) == ("", " \n")
    assert own_data(doc) == own_data(given) and "fields" not in doc.user_data
    assert analysis(doc) == analysis(english(STORY))
    ours, theirs = ([q.in_tokens() for q in each._.quotes] for each in (doc, english(STORY)))
    assert ours == theirs != []
    assert str(doc._.coref_clusters) == str(english(STORY)._.coref_clusters)


def test_a_docs_analysis_is_not_read(cli, through, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "FOUND", "pattern": "Mira"}])
    nlp.to_disk(tmp_path / "model")
    gold = {"tags": ["A", "B"], "lemmas": ["a", "b"], "heads": [1, 1], "deps": ["x", "ROOT"]}
    given = Doc(nlp.vocab, ["Mira", "sat"], ents=["B-GOLD", "O"], **gold)
    set_clusters(given, [[(0, 1), (1, 2)]])
    given.spans["chunks"] = given.spans["quotes"] = [given[:1]]
    (doc,) = through(lambda *each: cli("annotate", "--model", tmp_path / "model", *each), [given])
    assert not doc.spans and not any(map(doc.has_annotation, ["TAG", "LEMMA", "DEP"]))
    assert [span.label_ for span in doc.ents] == ["FOUND"]


def test_a_docs_gold_tags_are_kept_if_asked(annotate, trained, through):
    given = trained(TEXT)
    given[0].pos_ = "INTJ"
    (doc,) = through(annotate, [given], "--gold-tags")
    assert doc[0].pos_ == "INTJ" and through(annotate, [given])[0][0].pos_ != "INTJ"
    assert get_words(doc[5]) == get_words(given[5]) and len(get_words(doc[5])) == 2


def test_json_lines_have_a_docs_fields_and_spans(annotate, trained, tmp_path):
    write_docbin([with_own_data(trained(STORY))], tmp_path / "in.spacy")
    result = annotate(tmp_path / "in.spacy", "--format", "jsonl")
    (record,) = parse_lines(result.stdout)
    assert (record["id"], record["blob"], record["cats"]) == ("a-1", "/w==", {"news": 1.0})
    (span,) = record["spans"]["mine"]
    assert STORY[span["start"] : span["end"]] == "said" and not result.stderr


def test_a_converted_treebank_keeps_its_sentences_and_multiwords(annotate, dev_file, through):
    docs = list(read_docs(dev_file, spacy.blank("en").vocab, n_sentences=10))
    for given, doc in zip(docs, through(annotate, docs), strict=True):
        assert [each.text for each in doc.sents] == [each.text for each in given.sents]
        assert get_multiwords(doc) == get_multiwords(given)


def test_a_speaker_with_no_name_spoils_only_its_doc(cli, english, tmp_path):
    docs = [english.make_doc(STORY) for _ in range(3)]
    docs[1].spans["speakers"] = [docs[1][:2]]
    write_docbin(docs, tmp_path / "in.spacy")
    result = cli("annotate", tmp_path / "in.spacy", "--format", "jsonl", status=3)
    assert len(parse_lines(result.stdout)) == 2 and "in.spacy, Doc 2: each span" in result.stderr


def test_sentences_that_a_rule_made_are_found_afresh(cli, tmp_path):
    line = json.dumps({"text": "He met Dr. Smith. the dog ran", "clusters": []})
    cli("convert", "-", tmp_path / "in.spacy", "--lang", "en", input=line)
    (converted,) = parse_lines(cli("annotate", tmp_path / "in.spacy", "--format", "jsonl").stdout)
    (direct,) = parse_lines(cli("annotate", "--format", "jsonl", input=line).stdout)
    assert converted["sents"] == direct["sents"]
