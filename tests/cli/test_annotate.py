import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from spacy.tokens import DocBin

from spacy_esl.corpus import read_corpus
from spacy_esl.errors import CorpusError
from spacy_esl.streaming.annotation import annotate as annotate_files

from .. import grammar
from ..components.helpers import TEXT, analysis, scrambled


def test_the_table_has_a_row_for_each_word(annotate):
    rows = [line.split() for line in annotate(input="Mira lifts Ines.").stdout.splitlines()]
    assert rows[0] == ["ID", "WORD", "UPOS", "XPOS", "HEAD", "RELATION", "FEATURES"]
    assert rows[1] == ["1", "Mira", "PROPN", "NNP", "2", "nsubj", "Number=Sing"]
    assert len(rows) == 6


def test_blank_lines_separate_docs(annotate):
    text = f"\n{TEXT}\r\n \r\n\nMira lifts\nthe\u2028jar."
    first, second = map(json.loads, annotate("--format", "jsonl", input=text).stdout.splitlines())
    assert (first["text"], second["text"]) == (TEXT, "Mira lifts\nthe\u2028jar.")
    assert [word["text"] for word in first["tokens"][5]["words"]] == ["in", "the"]


def test_a_docbin_holds_the_whole_analysis(annotate, trained, tmp_path):
    annotate("--output", tmp_path / "new/out.spacy", input=TEXT)
    (doc,) = DocBin().from_disk(tmp_path / "new/out.spacy").get_docs(trained.vocab)
    assert analysis(doc) == analysis(trained(TEXT))


def test_empty_input_gives_empty_output(annotate):
    assert annotate("--format", "conllu", input=" \n\n").stdout == ""


def test_output_is_valid_conllu(annotate, tmp_path):
    rng = random.Random(0)
    texts = [" ".join(scrambled(rng, 30)) for _ in range(20)]
    text = "\n\n".join([TEXT, "Bread rises.\n\tOvens warm.", "# 1 _ | cafe\u0301", *texts])
    annotate("--output", tmp_path / "out.conllu", input=text)
    validator = Path(sys.executable).with_name("udvalidate")
    command = [validator, "--lang", "ud", "--level", "2", tmp_path / "out.conllu"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_conllu_keeps_its_words_and_its_annotation_is_not_read(annotate, dev_file, tmp_path):
    gold = list(read_corpus(dev_file))
    wrong = [replace(s, upos=["X"] * len(s), heads=[1] * len(s), feats=[]) for s in gold]
    output = annotate("--format", "conllu", grammar.save(wrong, tmp_path / "in.conllu")).stdout
    assert output == annotate("--format", "conllu", input=dev_file.read_text()).stdout
    (tmp_path / "out.conllu").write_text(output)
    for ours, theirs in zip(read_corpus(tmp_path / "out.conllu"), gold, strict=True):
        for name in "forms", "multiwords", "comments", "misc", "upos":
            assert getattr(ours, name) == getattr(theirs, name)


def test_gold_tags_are_kept(annotate, tmp_path):
    (sentence,) = grammar.sentences(1)
    sentence.upos[0] = "INTJ"
    path = grammar.save([sentence], tmp_path / "in.conllu")
    assert "INTJ" in annotate("--gold-tags", path).stdout
    assert "INTJ" not in annotate(path).stdout
    grammar.save([replace(sentence, upos=[], xpos=[])], path)
    assert "line 1: gold tags" in annotate("--gold-tags", path, status=1).stderr


def test_results_come_before_the_input_is_all_read(trained, tmp_path):
    (tmp_path / "in.txt").write_bytes(f"{TEXT}\n\n".encode() * 3 + b"\x81")
    passages = annotate_files(trained, [tmp_path / "in.txt"], batch_words=20)
    assert next(passages).doc.text == TEXT
    with pytest.raises(CorpusError, match="line 7"):
        list(passages)


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["absent.txt"], "", "absent.txt: No such file"),
        ([], b"Mira lifts the jar.\n\ncaf\x81", "line 3: the bytes 81"),
        (["--format", "yaml"], TEXT, "table, conllu"),
        (["--model", "absent"], TEXT, "'absent' is neither"),
        (["--gold-tags"], TEXT, "does not begin CoNLL-U"),
    ],
)
def test_a_failed_run_leaves_the_old_output(annotate, tmp_path, arguments, text, message):
    output = tmp_path / "out"
    output.write_text("before")
    (line,) = annotate("--output", output, *arguments, input=text, status=1).stderr.splitlines()
    assert message in line
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


@pytest.mark.parametrize("file", ["config.cfg", "meta.json", "tokenizer", "esl_tagger/model.esl"])
def test_a_damaged_model_gets_one_message(annotate, model_dir, tmp_path, file):
    model = shutil.copytree(model_dir, tmp_path / "model")
    (model / file).write_text("[oops")
    (line,) = annotate("--model", model, input=TEXT, status=1).stderr.splitlines()
    assert line.startswith("Error: Cannot load")


def test_a_closed_pipe_ends_quietly(model_dir, tmp_path):
    (tmp_path / "in.txt").write_text(f"{grammar.text(5)}\n\n" * 100)
    command = [sys.executable, "-m", "spacy_esl", "annotate", "--model", model_dir, "in.txt"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as child:
        assert child.stdout.readline().startswith(b"ID")
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)
