"""CoNLL-U as input: its words stay, and its annotation is not read."""

import json
from dataclasses import replace

import pytest

from spacy_esl.corpus import read_corpus

from .. import grammar
from .helpers import STORY, parse_lines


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


def test_an_untagged_sentence_does_not_take_its_newdoc_with_it(annotate, tmp_path):
    first, second = grammar.sentences(2)
    untagged = replace(first, upos=[], xpos=[], comments=["# newdoc id = a"])
    path = grammar.save([untagged, second], tmp_path / "in.conllu")
    output = annotate("--gold-tags", "--format", "conllu", path, status=3).stdout
    assert output.startswith("# newdoc id = a\n") and output.count("# text") == 1


@pytest.mark.parametrize("name", ["in.conllu", "in.spacy"])
def test_each_document_is_one_record_with_its_speakers(annotate_story, tmp_path, name):
    lines = "\n".join(json.dumps({"id": key, "text": STORY}) for key in "ab")
    annotate_story("--output", tmp_path / name, input=lines)
    result = annotate_story(tmp_path / name, "--format", "jsonl")
    records = parse_lines(result.stdout)
    assert [record["quotes"][0]["speaker_name"] for record in records] == ["Mira", "Mira"]
    assert not result.stderr


def test_a_treebanks_ids_reach_json_lines(annotate, dev_file):
    assert (
        "# sent_id = 2"
        in parse_lines(annotate(dev_file, "--format", "jsonl").stdout)[1]["comments"]
    )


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


def test_a_treebank_under_a_title_is_not_taken_for_prose(annotate, dev_file):
    result = annotate(input="My treebank\n\n" + dev_file.read_text(), status=1)
    assert "--input-format conllu" in result.stderr


def test_a_treebank_with_no_good_sentence_gives_the_cause(annotate):
    result = annotate(input="# sent_id = 1\n1,Owls,_,_,_,_,0,root,_,_\n", status=1)
    assert "line 2: expected 10" in result.stderr
