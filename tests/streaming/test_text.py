"""Raw text as input: a file is a document."""

import pytest

from spacy_esl.errors import CorpusError
from spacy_esl.streaming import annotation, inputs
from spacy_esl.streaming.annotation import annotate_file

from ..components.helpers import TEXT
from .helpers import STORY, parse_lines


def texts(result):
    return [record["text"] for record in parse_lines(result.stdout)]


def test_a_speaker_is_found_in_an_earlier_paragraph(annotate_story, tmp_path):
    (tmp_path / "story.txt").write_text(STORY)
    assert 'Said by Mira: "The ovens are hot,"' in annotate_story(tmp_path / "story.txt").stdout


@pytest.mark.parametrize("text", [f"\n{TEXT}\r\n \r\n\nMira lifts\nthe\u2028jar.\n", "Owls hunt."])
def test_the_text_is_exactly_the_files(annotate, text):
    assert texts(annotate("--format", "jsonl", input=text.encode())) == [text]


@pytest.mark.parametrize(
    ("format", "texts"),
    [("text", ["a\nb", "c"]), ("lines", ["a", "b", "", "c"]), ("document", ["a\nb\n\nc\n"])],
)
def test_text_can_be_cut_in_three_ways(annotate, format, texts):
    result = annotate("--input-format", format, "--format", "jsonl", input="a\nb\n\nc\n")
    assert [record["text"] for record in parse_lines(result.stdout)] == texts


def test_empty_input_gives_empty_output(annotate):
    assert annotate("--format", "conllu", input=" \n\n").stdout == ""


@pytest.mark.parametrize(
    "pieces",
    [
        ["One.\n\nTwo.\n\n", "Three.\nFour.\n"],
        ["One ends.\n", "Two goes\non and on.\n"],
        ["no stop\nat all\n", "anywhere\n"],
        ["one line that is past the limit\n", "next\n"],
    ],
)
def test_a_long_text_is_cut_at_the_best_place(annotate, monkeypatch, pieces):
    monkeypatch.setattr(inputs, "MAX_TEXT_CHARACTERS", 20)
    result = annotate("--format", "jsonl", input="".join(pieces))
    assert texts(result) == pieces and result.stderr.count("cut into several Docs") == 1


@pytest.mark.filterwarnings("ignore:.*cut into several Docs")
def test_results_come_before_the_input_is_all_read(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_TEXT_CHARACTERS", len(TEXT) + 2)
    (tmp_path / "in.txt").write_bytes(f"{TEXT}\n\n".encode() * 3 + b"\x81")
    monkeypatch.setattr(annotation, "BATCH_WORDS", 1)
    passages = annotate_file(trained, tmp_path / "in.txt")
    assert next(passages).doc.text == f"{TEXT}\n\n"
    with pytest.raises(CorpusError, match="line 7"):
        list(passages)


SPOILED = b"Owls hunt.\n\nThe jar is\nnot caf\xe9\nfull.\n\nBats fly.\n"


def test_a_document_with_a_bad_byte_gives_nothing(annotate):
    result = annotate(input=SPOILED, status=1)
    assert not result.stdout and "line 4: " in result.stderr and "--encoding" in result.stderr


def test_a_paragraph_with_a_bad_byte_is_set_aside_whole(annotate, tmp_path):
    arguments = "--input-format", "text", "--format", "jsonl", "--rejected", tmp_path / "aside"
    assert texts(annotate(*arguments, input=SPOILED, status=3)) == ["Owls hunt.", "Bats fly."]
    (rejection,) = parse_lines((tmp_path / "aside").read_text())
    assert rejection["record"].startswith("The jar is\nnot caf")
    assert rejection["record"].rstrip().endswith("\nfull.")


def test_brat_gives_its_text_as_written(annotate, tmp_path):
    (tmp_path / "a.txt").write_text(STORY)
    (tmp_path / "a.ann").write_text("T1\tSpeaker 0 2\tMi\n")
    result = annotate(tmp_path / "a.ann", "--input-format", "brat", "--format", "jsonl")
    (record,) = parse_lines(result.stdout)
    assert (record["text"], record["tokens"][0]["end"]) == (STORY, 4)
