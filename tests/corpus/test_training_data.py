"""What `train` says of a corpus that it cannot learn from."""

import re

import pytest
import spacy

from spacy_esl.corpus import read_corpus

from .conftest import with_tabs
from .samples import SAMPLES

ROWS = "1 Owls _ NOUN N _ {} nsubj _ _\n2 hunt _ VERB V _ {} root _ _\n3 mice _ X N _ {} obj _ _\n"


@pytest.fixture
def train(cli, tmp_path):
    def train(path, components="tagger,parser", status=1):
        arguments = "--components", components, "--train", path, "--output", tmp_path / "model"
        return cli("train", "--lang", "en", *arguments, status=status).stderr

    return train


def test_a_cyclic_tree_is_named(train, save):
    message = train(save(ROWS.format(2, 3, 1), tabs=True))
    assert "line 1: the heads form a cycle: 1 -> 2 -> 3 -> 1 (Owls -> hunt -> mice)" in message


def test_one_line_with_spaces_for_tabs_is_located(train, save):
    lines = with_tabs(ROWS.format(2, 0, 2)).splitlines()
    message = train(save("\n".join([*lines[:2], lines[2].replace("\t", " ")])))
    assert "corpus, line 3: expected 10 tab-separated columns, found 1; the sentence" in message


def test_unparsed_conllu_trains_a_tagger_and_can_be_parsed(cli, train, save, model_dir, tmp_path):
    path = save("1 Kettles _ NOUN _ _ _ _ _ _\n2 sing _ VERB _ _ _ _ _ _\n", tabs=True)
    train(path, "tagger", status=0)
    tagged = spacy.load(tmp_path / "model")("Kettles sing")
    assert [(token.pos_, token.tag_, str(token.morph)) for token in tagged] == [
        ("NOUN", "", ""),
        ("VERB", "", ""),
    ]
    assert "no trees to learn" in train(path, "parser")
    output = cli("annotate", "--model", model_dir, "--format", "conllu", path).stdout
    (parsed,) = read_corpus(save(output))
    assert parsed.heads.count(0) == 1
    assert all(parsed.deprels)


@pytest.mark.parametrize(
    ("row", "component"),
    [
        ("1 a _ X N{} _ 0 root _ _\n2 b _ X N{} _ 1 dep _ _", "tagger"),
        ("1 a _ X N Id={} 0 root _ _\n2 b _ X N Id={} 1 dep _ _", "tagger"),
        ("1 a _ X N _ 0 root _ _\n2 b _ X N _ 1 dep{} _ _", "parser"),
        ("a N B-NP{}\nb N B-NP{}", "chunker"),
    ],
)
def test_a_runaway_label_set_is_refused_with_its_size(cli, train, save, row, component):
    path = save("".join(row.format(i, i) + "\n\n" for i in range(1200)), tabs=True)
    assert re.search(r"1,?[012]\d\d (different|types)", train(path, component))
    assert "is it the right column?" in cli("check", path, status=1).stdout


@pytest.mark.parametrize(
    ("component", "sample", "expected"),
    [
        ("coref", "conllu", "Entity="),
        ("coref", "slash", "CoNLL-2012"),
        ("quotes", "corefud", "brat"),
        ("chunker", "conllu", "chunks"),
        ("parser", "conll2012", "HEAD"),
        ("tagger", "cluster-words", "tags"),
    ],
)
def test_a_corpus_without_what_is_to_be_learned_is_refused(
    train, save, tmp_path, component, sample, expected
):
    assert expected in train(save(SAMPLES[sample]), component).partition("Error: ")[2]
    assert not (tmp_path / "model").exists()
