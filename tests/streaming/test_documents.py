"""Docs, JSON corpora and treebanks through `annotate`, with clusters and quotations."""

import json

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

import spacy_esl
from spacy_esl.clusters import set_clusters
from spacy_esl.corpus import read_corpus, read_docs, write_docbin
from spacy_esl.extensions import get_multiwords, get_words
from spacy_esl.streaming.annotation import Passage
from spacy_esl.streaming.writers import as_jsonl

from ..components.helpers import TEXT, analysis
from .helpers import parse_lines

STORY = 'Mira opened her  shop.\n\n"The ovens are hot," she said.\n'
WORDS = {"sentences": [["Mira", "sat"], ["She", "read"]], "speakers": [["Al", "Al"], ["-", "-"]]}
WHOLE = "--input-format", "docbin"
OFFSETS = {"text": "Mira sat.\n\nShe read.", "speakers": [[0, 9, "Al"]]}


@pytest.fixture(scope="module")
def english():
    return spacy_esl.load("en")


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
    ents = [(span.text, span.label_, span.kb_id_) for span in doc.ents]
    spans = [(span.start_char, span.text, span.label_) for span in doc.spans["mine"]]
    return doc.text, doc.user_data["id"], doc.user_data["blob"], doc.cats, ents, spans


@pytest.mark.parametrize("is_parsed", [False, True])
def test_a_doc_goes_through_as_that_doc(cli, english, through, is_parsed):
    given = with_own_data(english(STORY) if is_parsed else english.make_doc(STORY))
    docs = [english.make_doc(""), given, english.make_doc(" \n")]
    empty, doc, blank = through(lambda *each: cli("annotate", *each), docs, *WHOLE)
    assert (empty.text, blank.text) == ("", " \n")
    assert own_data(doc) == own_data(given) and "fields" not in doc.user_data
    assert analysis(doc) == analysis(english(STORY))
    assert [quote.speaker_name for quote in doc._.quotes] == ["Mira"]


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
    (doc,) = through(annotate, [given], "--gold-tags", *WHOLE)
    assert doc[0].pos_ == "INTJ" and through(annotate, [given])[0][0].pos_ != "INTJ"
    assert get_words(doc[5]) == get_words(given[5]) and len(get_words(doc[5])) == 2


def test_json_lines_have_a_docs_marked_sentences_with_its_fields(cli, english, tmp_path):
    write_docbin([with_own_data(english(STORY)), english.make_doc(STORY)], tmp_path / "in.spacy")
    command = "annotate", tmp_path / "in.spacy", "--format", "jsonl"
    result = cli(*command)
    first, second, unmarked = parse_lines(result.stdout)
    assert first["text"] + second["text"] == unmarked["text"] == STORY
    assert first["id"] == second["id"] == "a-1" and second["cats"] == {"news": 1.0}
    (span,) = second["spans"]["mine"]
    assert second["text"][span["start"] : span["end"]] == "said"
    assert (len(first["ents"]), second["ents"]) == (1, [])
    assert "quotes" not in second and unmarked["quotes"][0]["speaker_name"] == "Mira"
    assert result.stderr.count("Only a DocBin can hold the field 'blob'") == 1
    marked, _ = parse_lines(cli(*command, "--input-format", "docbin").stdout)
    assert marked["quotes"] == unmarked["quotes"]


def test_spans_across_sentences_do_not_stop_a_doc_from_being_split(annotate, trained, tmp_path):
    doc = Doc(trained.vocab, ["New", "York", "\n"], sent_starts=[True, True, True])
    doc.ents = doc.spans["mine"] = [Span(doc, 0, 2, "CITY")]
    doc.spans["speakers"] = [Span(doc, 0, 2, "Al")]
    write_docbin([doc], tmp_path / "in.spacy")
    result = annotate(tmp_path / "in.spacy", "--format", "jsonl")
    records = parse_lines(result.stdout)
    assert [each.get("speakers") for each in records] == [[[0, 3, "Al"]], [[0, 4, "Al"]], None]
    assert result.stderr.count("cross sentences") == 1 and '"mine"' in result.stderr
    assert [each["text"] for each in records] == ["New ", "York ", "\n "]
    assert not any(each.get("ents") or each["spans"]["mine"] for each in records)


@pytest.mark.parametrize("cats", [{}, {"news": 1.0}])
def test_a_converted_treebank_gives_a_doc_for_each_sentence(annotate, dev_file, tmp_path, cats):
    docs = list(read_docs(dev_file, spacy.blank("en").vocab, n_sentences=10))
    for doc in docs:
        doc.cats = cats
    write_docbin(docs, tmp_path / "in.spacy")
    annotate(tmp_path / "in.spacy", "--output", tmp_path / "a.spacy")
    annotate(dev_file, "--output", tmp_path / "b.spacy")
    ours, direct = (
        [(analysis(d), get_multiwords(d)) for d in load(tmp_path / name)]
        for name in ("a.spacy", "b.spacy")
    )
    assert ours == direct and len(ours) == len(list(read_corpus(dev_file)))
    assert all(doc.cats == cats for doc in load(tmp_path / "a.spacy"))


def test_a_lone_sentence_gets_no_clusters_or_speakers(cli, tmp_path):
    cli("annotate", "--output", tmp_path / "in.conllu", input=STORY.replace("\n\n", " "))
    command = "annotate", tmp_path / "in.conllu", "--format", "jsonl"
    result = cli(*command)
    assert [each.keys() & {"clusters", "quotes"} for each in parse_lines(result.stdout)] == [
        set()
    ] * 2
    assert result.stderr.count("--input-format corpus") == 1
    assert not cli(*command, "--disable", "coref,quotes").stderr
    (whole,) = parse_lines(cli(*command, "--input-format", "corpus").stdout)
    assert whole["quotes"][0]["speaker_name"] == "Mira"


@pytest.mark.parametrize("content", [WORDS, OFFSETS], ids=["words", "offsets"])
@pytest.mark.parametrize(
    "arguments", [(), ("--input-format", "clusters"), ("--input-format", "corpus")]
)
def test_a_json_corpus_keeps_its_fields_and_speakers(annotate, content, arguments):
    fields = {"doc_key": "nw/a#1", "genre": "news"}
    line = json.dumps(fields | content)
    (record,) = parse_lines(annotate(*arguments, "--format", "jsonl", input=line).stdout)
    assert record.items() >= fields.items()
    assert record.get("input", record)["speakers"] == content["speakers"]
    assert record["speakers"] == [[0, 8 if content is WORDS else 9, "Al"]]
    assert record["text"] == content.get("text", "Mira sat She read ")
    rows = annotate(*arguments, "--format", "conll2012", input=line).stdout.splitlines()
    assert rows[0] == "#begin document (nw/a); part 1"
    assert [row.split("\t")[9] for row in (rows[1], rows[-3])] == ["Al", "-"]


@pytest.mark.parametrize(
    ("good", "bad"),
    [(OFFSETS, {"speakers": [[0, 99, "Al"]]}), (WORDS, {"speakers": [["Al"]]})],
    ids=["offsets", "words"],
)
def test_bad_speakers_spoil_only_their_record(annotate, good, bad):
    lines = "\n".join(map(json.dumps, [good, good | bad, {"text": "Hi", "speakers": ["Al", "Bo"]}]))
    result = annotate("--format", "jsonl", input=lines, status=3)
    assert len(parse_lines(result.stdout)) == 2 and "input, line 2: " in result.stderr


@pytest.mark.parametrize("names", [["a.jsonl"], ["a.spacy", "b.jsonl"]])
def test_what_counts_words_is_never_read_as_counting_characters(annotate, tmp_path, names):
    path = tmp_path / "in.jsonl"
    path.write_text(json.dumps(WORDS | {"clusters": [[[0, 1], [2, 3]]], "input": "mine"}))
    for name in names:
        annotate(path, "--input-format", "corpus", "--output", path := tmp_path / name)
    record = json.loads(path.read_text())
    assert "clusters" not in record and record["speakers"] == [[0, 8, "Al"]]
    assert record["input"]["clusters"] == [[[0, 1], [2, 3]]] and record["input"]["input"] == "mine"


@pytest.mark.filterwarnings('ignore:.*"speakers" is not read')
@pytest.mark.parametrize(
    ("content", "names"), [(WORDS, ["Al"]), (OFFSETS | {"speakers": ["Al"]}, [])]
)
def test_a_result_is_a_corpus_whatever_its_speakers_were(cli, tmp_path, content, names):
    cli("annotate", "--output", tmp_path / "out.jsonl", input=json.dumps(content))
    (doc,) = read_docs(tmp_path / "out.jsonl", spacy.blank("en").vocab)
    assert [span.label_ for span in doc.spans.get("speakers", ())] == names


@pytest.mark.parametrize("contents", [(WORDS, OFFSETS), (OFFSETS, WORDS)])
def test_records_of_words_and_of_text_may_be_mixed(annotate, contents):
    result = annotate("--format", "jsonl", input="\n".join(map(json.dumps, contents)))
    assert [each["text"][:8] for each in parse_lines(result.stdout)] == ["Mira sat"] * 2


@pytest.mark.parametrize(
    "fields", [{"doc_id": "book", "id": "a"}, {"doc_key": None, "id": "a"}, {"doc_id": "a"}]
)
def test_annotating_and_converting_name_a_document_alike(cli, annotate, fields):
    line = json.dumps(fields | OFFSETS | {"clusters": []})
    converted = cli("convert", "-", "-", "--format", "conllu", input=line)
    for result in annotate("--format", "conllu", input=line), converted:
        assert "# newdoc id = a\n" in result.stdout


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


def test_a_marked_doc_gives_a_doc_for_each_sentence(cli, english, through):
    docs = through(lambda *each: cli("annotate", *each), [with_own_data(english(STORY))])
    assert "".join(doc.text for doc in docs) == STORY
    assert [doc.user_data["id"] for doc in docs] == ["a-1"] * 2


def test_brat_gives_its_text_as_written(annotate, tmp_path):
    (tmp_path / "a.txt").write_text(STORY)
    (tmp_path / "a.ann").write_text("T1\tSpeaker 0 2\tMi\n")
    result = annotate(tmp_path / "a.ann", "--input-format", "brat", "--format", "jsonl")
    (record,) = parse_lines(result.stdout)
    assert (record["text"], record["tokens"][0]["end"]) == (STORY, 4)


def test_json_lines_have_the_confidence_in_links_and_speakers(english):
    on = {"confidence": True}
    doc = spacy_esl.load("en", config={"components": {"esl_coref": on, "esl_quotes": on}})(STORY)
    record = json.loads(as_jsonl.render(Passage(doc)))
    links = [mention._.link_confidence for mention in doc._.coref_clusters[0]]
    assert [each["link_confidence"] for each in record["clusters"][0]] == links and links[1] > 0
    assert record["quotes"][0]["speaker_confidence"] == doc._.quotes[0].speaker_confidence > 0
    assert "confidence" not in as_jsonl.render(Passage(english(STORY)))
