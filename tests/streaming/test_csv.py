"""CSV and TSV: a record a row going in, and a row a quotation coming out."""

import csv
import io
import json

import pytest

from spacy_esl.corpus import Source
from spacy_esl.errors import CorpusError
from spacy_esl.streaming.inputs import Reading, read_records

from .helpers import STORY, parse_lines

CLEAN = 'id,text,score\n1,"Warm, crisp; ""fresh"".",5\n2,"Two\n\nlines",3\n3,,1\n'
ROWS = [
    ('Warm, crisp; "fresh".', {"id": "1", "score": "5"}),
    ("Two\n\nlines", {"id": "2", "score": "3"}),
    ("", {"id": "3", "score": "1"}),
]


def rewritten(delimiter, **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, **options).writerows(csv.reader(io.StringIO(CLEAN)))
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    """Gives each row's text and fields, or else the error that set it aside."""

    def run(content, name="in.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        records = read_records(Source(tmp_path / name), Reading(**options))
        return [str(r) if isinstance(r, CorpusError) else (r.text, r.fields) for r in records]

    return run


@pytest.mark.parametrize("name", ["in.csv", "in.TSV", "in.txt"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *map(rewritten, ";\t|"),
        rewritten(",", quoting=csv.QUOTE_ALL),
        "sep=;\n" + rewritten(";"),
        "Reviews, May\n\n" + CLEAN,
        "Reviews,,\n,,\n" + CLEAN,
        CLEAN.replace("\n3,", "\n\n,,\n3,") + ",,\n\n",
        CLEAN.replace("text", "Text"),
        CLEAN.replace("\n3,", "\nid,text,score\n3,"),
        CLEAN.replace(',"', ', "'),
        CLEAN.replace("score\n", "score,\n").replace("5\n", "5,\n").replace("3\n", "3,\n")[:-1]
        + ",",
        CLEAN.encode("utf-8-sig"),
        rewritten("\t").encode("utf-16"),
    ],
    ids=range(15),
)
def test_a_table_is_read_however_it_was_saved(read, content, name):
    assert read(content, name) == ROWS


def test_another_column_can_hold_the_text(read):
    assert read("Body,text\nHi,x\n", text_field="body") == [("Hi", {"text": "x"})]


def test_unnamed_and_repeated_columns_are_kept(read):
    assert read(",text,n,n\n0,Hi,1,2\n") == [("Hi", {"column_1": "0", "n": "1", "n_4": "2"})]


def test_in_a_lone_column_commas_are_text(read):
    rows = read('text\nWarm, crisp; good\n"Two\nlines"\n"Hot," she said.\n')
    assert [text for text, _ in rows] == ["Warm, crisp; good", "Two\nlines", '"Hot," she said.']


def test_tsv_may_leave_its_quotes_unescaped(read):
    texts = ['"Hot," she said.', '"Never closed', 'It is 5"', '"Open again', "Last"]
    content = "text\tid\n" + "".join(f"{text}\t{n}\n" for n, text in enumerate(texts))
    assert [text for text, _ in read(content, "in.tsv")] == texts


def test_a_cell_may_be_long(read):
    assert read("id,text\n1," + "word " * 50_000)[0][0] == "word " * 50_000


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"2,Warm, crisp,4", "this row 4"),
        (b"2,Warm, crisp,", "this row 4"),
        (b"Total,2", "this row 2"),
        (b'2,"Hot," she said,4', "stray quotes"),
        (b'2,"It is\nnot caf\xe9\nat all",4', "--encoding"),
    ],
)
def test_a_row_that_does_not_fit_is_set_aside_whole(read, row, cause):
    first, error, last = read(b"id,text,score\n1,Hi,5\n" + row + b"\n3,Bye,1\n")
    assert (first[0], last[0]) == ("Hi", "Bye") and "in.csv, line " in error and cause in error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Reviews\nid;body\n1;Hi\n", r"line 2: no column is named 'text' .*\(id, body\).*--text-f"),
        ("id,kind,body\n1,text,Hi\n2,text,Bye\n", "line 1: no column is named"),
        ("1,Hi there,5\n", "line 1: no column is named"),
        ("text,text\nHi,Bye\n", "line 1: several columns"),
        ('id,text\n1,"Hi\n2,"Bye"\n', "line 2: a quote is not closed"),
    ],
)
def test_a_table_in_doubt_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(CorpusError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "prose",
    [
        "Text\n\nIt begins.\n",
        "Sound, text, and pictures\nare here.\n",
        "Ana\tHello\nBo\tHi\n",
        "Over 1,000 came\nand 2,000 left.\n",
    ],
)
def test_prose_is_not_taken_for_a_table(read, prose):
    assert read(prose, "in.txt") == [(prose, {})]


def test_a_table_of_any_name_is_not_taken_for_prose(read):
    with pytest.raises(CorpusError, match="no column is named 'text'"):
        read("id,Review body\n1,Warm and crisp\n2,Cold\n", "in.txt")


def test_the_other_columns_reach_the_output(annotate):
    content = "ID,TEXT,Score\n7,Mira lifts Ines.,5\n"
    (record,) = parse_lines(annotate("--format", "jsonl", input=content).stdout)
    assert (record["ID"], record["Score"], record["text"]) == ("7", "5", "Mira lifts Ines.")
    assert "# newdoc id = 7\n" in annotate("--format", "conllu", input=content).stdout


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
def test_each_quotation_has_a_row_and_no_cell_is_a_formula(
    annotate_story, tmp_path, name, delimiter
):
    formulas = {"=a": "=1+1", "b": " @SUM(A1)", "c": "-2+3", "d": "\tx", "e": "+cmd"}
    records = [
        {"id": 1, "text": STORY + '\n"They are ready," she added.', "speaker": "mine"},
        {"id": 2, "text": "Nobody spoke.", "rare": True},
        {"id": 3, "text": '=Tom said, "We are closed."', "score": "-1.5"} | formulas,
    ]
    annotate_story("--output", tmp_path / name, input="\n".join(map(json.dumps, records)))
    with (tmp_path / name).open(newline="", encoding="utf-8") as stream:
        first, second, third = csv.DictReader(stream, delimiter=delimiter)
    assert [row["id"] for row in (first, second, third)] == ["1", "1", "3"]
    assert (
        first["quote"] == STORY[int(first["start"]) : int(first["end"])] == '"The ovens are hot,"'
    )
    assert (first["speaker"], first["speaker_name"], first["cue"]) == ("she", "Mira", "said")
    assert (first["input.speaker"], first["rare"], third["score"]) == ("mine", "", "-1.5")
    assert [third[key] for key in ("'=a", *"bcde")] == [f"'{each}" for each in formulas.values()]
    assert third["context"].startswith("'=Tom")


def test_a_pipeline_without_quotations_says_so(annotate):
    assert "a row for each quotation" in annotate("--format", "csv", input=STORY, status=1).stderr
