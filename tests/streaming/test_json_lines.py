"""JSON Lines as input: a record a line, with its fields."""

import gzip
import json

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_esl.corpus import read_docs

from ..components.helpers import TEXT
from .helpers import parse_lines

RECORD = {"id": "a-1", "text": TEXT, "source": {"page": 3}, "note": "two\nlines"}
WORDS = {"sentences": [["Mira", "sat"], ["She", "read"]], "speakers": [["Al", "Al"], ["-", "-"]]}
OFFSETS = {"text": "Mira sat.\n\nShe read.", "speakers": [[0, 9, "Al"]]}


def test_a_records_fields_are_kept_in_each_format(annotate, trained, tmp_path):
    path = tmp_path / "in.jsonl.gz"
    path.write_bytes(gzip.compress(json.dumps(RECORD).encode()))
    (record,) = parse_lines(annotate(path, "--format", "jsonl").stdout)
    assert record.items() >= RECORD.items() and record["tokens"][1]["dep"] == "ROOT"
    assert annotate(path, "--format", "conllu").stdout.splitlines()[:3] == [
        "# newdoc id = a-1",
        '# meta::source = {"page": 3}',
        '# meta::note = "two\\nlines"',
    ]
    assert annotate(path).stdout.startswith("# id = a-1\n")
    annotate(path, "--output", tmp_path / "out.spacy")
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(trained.vocab)
    assert doc.user_data["fields"] | {"text": doc.text} == RECORD


def test_fields_whose_names_the_analysis_takes_are_not_lost(annotate):
    given = {"body": TEXT, "text": 1, "tokens": 16, "input": "mine", "sentences": [["a"]]}
    arguments = "--format", "jsonl", "--text-field", "body"
    (record,) = parse_lines(annotate(*arguments, input=json.dumps(given)).stdout)
    assert (record["text"], record["sentences"]) == (TEXT, [["a"]])
    assert record["input"] == {"text": 1, "tokens": 16, "input": "mine"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": 2, "text": "cut', "not JSON"),
        (b'{"id": 2, "text": null}', "a string under 'text'"),
        (b'{"id": 2, "text": "\\ud800"}', "lone surrogate"),
        (b'{"id": ' + b"[" * 100_000, "too deep"),
        (b'{"id": 2, "text": "caf\xe9"}', "byte 0xe9"),
    ],
    ids=range(5),
)
@pytest.mark.parametrize("place", [0, 1])
def test_a_bad_record_is_reported_and_set_aside(annotate, tmp_path, line, cause, place):
    lines = ['{"id": 1, "text": "Zoë"}'.encode(), b'{"id": 3, "text": ""}']
    lines.insert(place, line)
    output = tmp_path / "out.jsonl"
    result = annotate("--output", output, input=b"\n".join(lines), status=3)
    assert [record["id"] for record in parse_lines(output.read_text("utf-8"))] == [1, 3]
    (rejection,) = parse_lines((tmp_path / "out.jsonl.rejected").read_text())
    assert f"line {place + 1}: " in rejection["error"] and cause in rejection["error"]
    assert rejection["error"] in result.stderr
    assert rejection["record"].encode()[:20] == line[:20]


def test_input_with_no_good_record_is_a_failure(annotate, tmp_path):
    output = tmp_path / "out.jsonl"
    output.write_text("before")
    result = annotate("--output", output, input='{"body": "Hello"}', status=1)
    assert "No record could be annotated" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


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
