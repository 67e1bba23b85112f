import gzip
import json
import random
import weakref

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_esl.clusters import set_clusters
from spacy_esl.pipelines.saving import Snapshot
from spacy_esl.streaming import Job, annotator
from spacy_esl.streaming import inputs as records
from spacy_esl.streaming.inputs import Record
from spacy_esl.streaming.writers import as_jsonl

from .. import grammar
from ..components.helpers import TEXT
from .helpers import parse_lines, write_records

RECORD = {"id": "a-1", "text": TEXT, "source": {"page": 3}, "note": "two\nlines"}


@Language.component("test_coref_of_ends")
def link_first_and_last_names(doc):
    set_clusters(doc, [[(token.i, token.i + 1) for token in doc if token.is_title]])
    return doc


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


def test_a_treebanks_ids_reach_json_lines(annotate, dev_file):
    assert (
        "# sent_id = 2"
        in parse_lines(annotate(dev_file, "--format", "jsonl").stdout)[1]["comments"]
    )


@pytest.mark.parametrize(
    ("format", "texts"),
    [("text", ["a\nb", "c"]), ("lines", ["a", "b", "", "c"]), ("document", ["a\nb\n\nc\n"])],
)
def test_text_can_be_cut_in_three_ways(annotate, format, texts):
    result = annotate("--input-format", format, "--format", "jsonl", input="a\nb\n\nc\n")
    assert [record["text"] for record in parse_lines(result.stdout)] == texts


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


def test_a_bad_sentence_is_set_aside_until_it_is_mended(annotate, dev_file, tmp_path):
    blocks = dev_file.read_text().split("\n\n")
    blocks[1] = blocks[1].replace("\n2\t", "\n9\t")
    output, aside = tmp_path / "out.conllu", tmp_path / "aside.jsonl"
    annotate("--output", output, "--rejected", aside, input="\n\n".join(blocks), status=3)
    assert [each["record"] for each in parse_lines(aside.read_text())] == [blocks[1]]
    partial = output.read_text().split("\n\n")
    annotate("--output", output, "--rejected", aside, dev_file)
    whole = output.read_text().split("\n\n")
    assert partial == whole[:1] + whole[2:] and not aside.exists()


def test_input_with_no_good_record_is_a_failure(annotate, tmp_path):
    output = tmp_path / "out.jsonl"
    output.write_text("before")
    result = annotate("--output", output, input='{"body": "Hello"}', status=1)
    assert "No record could be annotated" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


def test_text_with_no_blank_line_is_cut_with_a_warning(annotate, monkeypatch):
    monkeypatch.setattr(records, "MAX_PARAGRAPH_CHARACTERS", 2 * len(TEXT) + 2)
    result = annotate("--format", "jsonl", input=f"{TEXT}\n" * 3)
    assert [record["text"] for record in parse_lines(result.stdout)] == [f"{TEXT}\n{TEXT}", TEXT]
    assert result.stderr.count("no blank line") == 1


def test_clusters_come_with_character_offsets(cli, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("test_coref_of_ends")
    nlp.to_disk(tmp_path)
    text = "so Mira sat and  She read\n\nnobody"
    first, second = parse_lines(
        cli("annotate", "--model", tmp_path, "--format", "jsonl", input=text).stdout
    )
    mentions = [{"start": 3, "end": 7, "text": "Mira"}, {"start": 17, "end": 20, "text": "She"}]
    assert (first["clusters"], second["clusters"]) == ([mentions], [])
    table = cli("annotate", "--model", tmp_path, input=text).stdout
    assert "\nCluster 1: Mira [3:7], She [17:20]\n" in table


def test_new_words_do_not_pile_up(model_dir, monkeypatch):
    monkeypatch.setattr(annotator, "MAX_NEW_STRINGS", 300)
    worker, rng = annotator.Annotator(Snapshot(str(model_dir)), as_jsonl, False), random.Random(0)
    first = weakref.ref(worker.pipeline())
    ceiling, results = len(first().vocab.strings) + 300, set()
    for _ in range(4):
        new_words = " ".join(rng.randbytes(5).hex() for _ in range(100))
        order = annotator.Order(0, [Record("", 1, TEXT), Record("", 2, new_words)])
        results.add(worker(order).pieces[0])
        assert len(worker.pipeline().vocab.strings) <= ceiling
    assert first() is None and len(results) == 1


def test_progress_is_shown_after_each_batch(model_dir, tmp_path):
    counts = []
    job = Job(str(model_dir), batch_words=1, progress=lambda now: counts.append(now.n_tokens))
    job.to_file([write_records(tmp_path / "in.jsonl", 5)], tmp_path / "out")
    written = parse_lines((tmp_path / "out").read_text())
    assert len(set(counts)) == 5 and counts[-1] == sum(len(each["tokens"]) for each in written)


def test_sentences_are_numbered_across_batches(model_dir, tmp_path):
    (tmp_path / "in.txt").write_text("\n\n".join(grammar.text(1, seed) for seed in range(3)))
    Job(str(model_dir), "conllu", batch_words=1).to_file([tmp_path / "in.txt"], tmp_path / "out")
    lines = (tmp_path / "out").read_text().splitlines()
    assert [line[-1] for line in lines if line.startswith("# sent_id")] == ["1", "2", "3"]
