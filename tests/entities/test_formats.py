"""Entities in the files that people have."""

import json
import random

import pytest

from spacy_esl.corpus import Chunk, read_corpus
from spacy_esl.errors import CorpusError
from spacy_esl.metrics import score
from spacy_esl.metrics.scores import score_entity_types

TEXT = "Ana Quiro left Zemblo."
FORMS = ["Ana", "Quiro", "left", "Zemblo", "."]
SPANS = [(0, 9, "PER"), (15, 21, "LOC")]
ENTITIES = [Chunk(0, 2, "PER"), Chunk(3, 4, "LOC")]
IOB2 = "B-PER I-PER O B-LOC O"


def rows(template, labels=IOB2, head=""):
    pairs = enumerate(zip(FORMS, labels.split(), strict=True), 1)
    return head + "".join(template.format(n=n, w=w, l=label) + "\n" for n, (w, label) in pairs)


def objects(start="start", end="end"):
    return [{start: a, end: b, "label": label} for a, b, label in SPANS]


VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in SPANS]
RESULT = [{"type": "labels", "value": value} for value in VALUES] + [{"type": "relation"}]
TASK = {"id": 1, "data": {"text": TEXT}, "annotations": [{"result": RESULT}]}
FILES = {
    "iob1": rows("{w} NN I-NP {l}", "I-PER I-PER O I-LOC O", "-DOCSTART- -X- O O\n\n"),
    "iob2": rows("{w}\t{l}"),
    "bilou": rows("{w} NN {l}", "B-PER L-PER O U-LOC O"),
    "titled": rows("{w} {w} NN O {l}", head="word lemma pos chunk ner\n"),
    "universal": rows("{n}\t{w}\t{l}\t-\t-", head=f"# sent_id = 1\n# text = {TEXT}\n"),
    "conllu": rows("{n}\t{w}\t_\t_\t_\t_\t_\t_\t_\tname={l}"),
    "prodigy": json.dumps({"text": TEXT, "spans": objects(), "answer": "accept"}),
    "doccano": json.dumps({"id": 1, "text": TEXT, "label": SPANS, "Comments": []}),
    "doccano-relations": json.dumps(
        {"text": TEXT, "entities": objects("start_offset", "end_offset"), "relations": []}
    ),
    "with-quotes": json.dumps({"text": TEXT, "ents": objects(), "quotes": []}),
    "label-studio-lines": json.dumps(TASK),
    "label-studio": json.dumps([TASK], indent=2),
    "label-studio-min": json.dumps([{"text": TEXT, "label": VALUES}]),
}


def read(tmp_path, content):
    (tmp_path / "corpus").write_text(content)
    return list(read_corpus(tmp_path / "corpus"))


@pytest.mark.parametrize("name", FILES)
def test_each_layout(tmp_path, name):
    (sentence,) = read(tmp_path, FILES[name])
    assert (sentence.forms, sentence.entities, sentence.phrases) == (FORMS, ENTITIES, None)
    assert not sentence.mentions


def test_universal_ner_keeps_its_spacing(tmp_path):
    assert read(tmp_path, FILES["universal"])[0].text == TEXT


def test_phrases_are_not_entities(tmp_path):
    for labels in "B-NP I-NP O O O", "B-SN I-SN B-SV B-SN O":
        assert read(tmp_path, rows("{w} NN {l}", labels))[0].entities is None


def test_brat(tmp_path):
    notes = "T1\tPER 0 3;4 9\tAna Quiro\nT2\tLOC 15 21\tZemblo\nT3\tPER 0 3\tAna\n"
    for name, content in {"a.txt": TEXT, "a.ann": notes, "b.txt": "Rain.", "b.ann": ""}.items():
        (tmp_path / name).write_text(content)
    with pytest.warns(UserWarning, match="only the longest"):
        assert [sentence.entities for sentence in read_corpus(tmp_path)] == [ENTITIES, []]


@pytest.mark.parametrize("output", ["out.conllu", "out.jsonl", "out.spacy", "out.txt"])
@pytest.mark.parametrize("name", ["universal", "iob2", "prodigy", "with-quotes"])
def test_conversion_keeps_entities(cli, tmp_path, name, output):
    (tmp_path / "in").write_text(FILES[name])
    format = ["--format", "chunks"] if output == "out.txt" else []
    result = cli("convert", tmp_path / "in", tmp_path / output, *format)
    assert "entities" not in result.stderr.partition("no room")[2].partition("\n")[0]
    assert [sentence.entities for sentence in read_corpus(tmp_path / output)] == [ENTITIES]


def test_records_that_were_set_aside_are_left_out(tmp_path):
    records = [
        {"text": TEXT, "spans": objects(), "answer": "reject"},
        TASK | {"annotations": [{"result": [], "was_cancelled": True}]},
        {"text": "Rain.", "answer": "accept"},
    ]
    with pytest.warns(UserWarning, match="left out"):
        sentences = read(tmp_path, "\n".join(map(json.dumps, records)))
    assert [(each.text, each.entities) for each in sentences] == [("Rain.", [])]


def test_no_sentence_starts_inside_an_entity(tmp_path):
    (sentence,) = read(tmp_path, json.dumps({"text": "Ask Yo! Ltd.", "label": [[4, 11, "ORG"]]}))
    assert sentence.entities == [Chunk(1, 4, "ORG")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILES["universal"].replace("B-LOC", "LOC"), "line 6: 'LOC' is not a label"),
        (FILES["universal"].replace("4\t", "7\t"), "line 6: the number '7', expected 4"),
        (FILES["universal"].replace("\tB-LOC\t-\t-", ""), "line 6: expected a number, a word"),
        ("\n" + FILES["doccano"].replace("21", "99"), "line 2: .* is out of range"),
        (FILES["doccano"].replace('"LOC"', "3"), "line 1: an entity needs one label"),
        (FILES["doccano"].replace(', "LOC"', ""), "line 1: an entity must be"),
        (FILES["prodigy"].replace('"text"', '"body"'), 'line 1: .* needs a string "text"'),
        (FILES["label-studio"].replace("15", "14"), "line 2: .* holds ' Zemblo', not 'Zemblo'"),
        (FILES["label-studio"].replace('"result"', '"x"'), 'line 2: each of "annotations"'),
        (FILES["label-studio"].replace('"id": 1,', '"id": 1'), "line 4: not JSON"),
        (FILES["label-studio"][:-1], r"line \d+: not JSON"),
    ],
)
def test_bad_input_gets_file_line_and_cause(tmp_path, content, message):
    with pytest.raises(CorpusError, match=f"corpus, {message}"):
        read(tmp_path, content)


def test_scores_by_type_are_conllevals(tmp_path):
    conlleval, rng = pytest.importorskip("conlleval"), random.Random(0)
    labels, lines = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"], []
    for _ in range(100):
        for gold in rng.choices(labels, k=rng.randint(1, 12)):
            lines.append(f"word {gold} {gold if rng.random() < 0.8 else rng.choice(labels)}")
        lines.append("")
    (tmp_path / "both").write_text("\n".join(lines))
    sides = [list(read_corpus(tmp_path / "both", chunk_column=column)) for column in (1, 2)]
    official = conlleval.evaluate(lines)
    assert score(*sides)["ents_f"] == pytest.approx(official["overall"]["chunks"]["evals"]["f1"])
    for label, own in score_entity_types(*sides).items():
        theirs = official["slots"]["chunks"][label]["evals"]
        assert list(own.values()) == pytest.approx([theirs["prec"], theirs["rec"], theirs["f1"]])
