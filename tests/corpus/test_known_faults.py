"""Kinds of fault that other tools have had with their training data and their exports."""

import io
import itertools
import re

import pytest
import spacy

from spacy_esl.corpus import Sentence, from_doc, read_corpus, to_doc, write_conllu
from spacy_esl.corpus.trees import find_fault
from spacy_esl.errors import CorpusError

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


def test_heads_are_accepted_just_when_all_reach_the_root():
    for heads in itertools.product(range(-1, 6), repeat=4):
        reached = {0}
        for _ in heads:
            reached |= {i for i, head in enumerate(heads, 1) if head in reached}
        assert (find_fault(heads) is None) == (len(reached) == 5)
    with pytest.raises(CorpusError, match="'Owls hunt mice': the heads form a cycle"):
        to_doc(Sentence(["Owls", "hunt", "mice"], heads=[2, 3, 1]), spacy.blank("xx").vocab)


def test_one_line_with_spaces_for_tabs_is_located(train, save):
    lines = with_tabs(ROWS.format(2, 0, 2)).splitlines()
    message = train(save("\n".join([*lines[:2], lines[2].replace("\t", " ")])))
    assert "corpus, line 3: expected 10 tab-separated columns, found 1; the sentence" in message


@pytest.mark.parametrize("sample", ["conllu", "corefud", "conllx", "tags", "columns"])
def test_any_row_that_lacks_a_column_is_located(save, sample):
    lines = (SAMPLES[sample] * 2).split("\n")
    for i, line in enumerate(lines):
        if "\t" in line:
            path = save("\n".join([*lines[:i], line.rpartition("\t")[0], *lines[i + 1 :]]))
            with pytest.raises(CorpusError, match=rf"line {i + 1}: expected \d+ .*columns, found"):
                list(read_corpus(path))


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


def test_ranges_and_empty_nodes_are_not_words(cli, treebank, tmp_path):
    cli("convert", treebank, tmp_path / "a.spacy")
    first, _ = read_corpus(tmp_path / "a.spacy")
    assert (first.forms[2:5], first.heads) == (["zu", "dem", "Hafen"], [2, 0, 5, 5, 2, 2])
    assert first.multiwords == [(2, 4, "zum", "", "")]


@pytest.mark.parametrize("space", ["\n\t", "  ", " \r\n ", "\u00a0", "\u2028", "\x0b\x0c", "\x85"])
def test_whitespace_never_reaches_an_export(trained, save, space):
    text = space.join(["", "Bread", "rises.", "Ovens warm.", ""])
    write_conllu(from_doc(trained(text)), stream := io.StringIO())
    rows = [line.split("\t") for line in stream.getvalue().splitlines() if line[:1].isdecimal()]
    assert [row[1] for row in rows] == ["Bread", "rises", ".", "Ovens", "warm", "."]
    assert {len(row) for row in rows} == {10}
    assert all(each.heads.count(0) == 1 for each in read_corpus(save(stream.getvalue())))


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
