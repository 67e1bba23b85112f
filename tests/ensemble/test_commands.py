"""`spacy-esl vote` and `spacy-esl crossval`."""

import json

import pytest

from spacy_esl.corpus import read_corpus
from spacy_esl.evaluation import crossval
from spacy_esl.pipelines import blank_pipeline

from .. import grammar

CYCLIC_MAJORITY = [[2, 3, 0], [2, 0, 1], [0, 3, 1]]
QUICK_PARSER = ["--components", "parser", "--gold-tags", "--set", "parser.templates=basic"]


def block(heads, labels=None, forms=("owls", "lift", "jars"), tags="NOUN\t_"):
    labels = labels or ["obj" if head else "root" for head in heads]
    rows = enumerate(zip(forms, heads, labels, strict=True), 1)
    return "".join(f"{i}\t{f}\t_\t{tags}\t_\t{h}\t{d}\t_\t_\n" for i, (f, h, d) in rows) + "\n"


def column(output, number):
    return [line.split("\t")[number] for line in output.splitlines() if "\t" in line]


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"{name}.conll" for name in "abcd"[: len(texts)]]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return write


def test_agreeing_files_come_back_unchanged(cli, dev_file):
    assert cli("vote", dev_file, dev_file).stdout == dev_file.read_text()


def test_heads_and_labels_are_voted_and_weighed(cli, files):
    paths = files(
        block([3, 0, 2], ["amod", "root", "obl"]),
        block([2, 0, 2], ["nsubj", "root", "obj"]),
        block([2, 0, 2], ["nsubj", "root", "obj"]),
    )
    assert cli("vote", *paths).stdout == paths[1].read_text()
    assert cli("vote", "--weights", "3,1,1", *paths).stdout == paths[0].read_text()


def test_a_broken_majority_is_repaired_unless_raw(cli, files):
    paths = files(*(block(heads) + block([2, 0, 2]) for heads in CYCLIC_MAJORITY))
    repaired = cli("vote", "--method", "majority", *paths)
    assert column(repaired.stdout, 6)[:3] == ["2", "3", "0"]
    assert "1 of 2 sentences (50.0%)" in repaired.stderr
    raw = cli("vote", "--method", "majority", "--raw", *paths)
    assert column(raw.stdout, 6)[:3] == ["2", "3", "1"]


def test_a_parser_may_leave_several_roots_or_a_cycle(cli, files):
    paths = files("# sent_id = 1\n" + block([0, 0, 2]), block([2, 3, 2]), block([2, 0, 2]))
    assert column(cli("vote", *paths).stdout, 6) == ["2", "0", "2"]


def test_conllx_without_labels_stays_so(cli, files):
    texts = [block(heads, "___", tags="N\tNN") for heads in ([3, 0, 2], [2, 0, 2], [2, 0, 2])]
    assert cli("vote", "--method", "eisner", *files(*texts)).stdout == texts[1]


def test_the_first_difference_in_tokens_is_named(cli, files, tmp_path):
    same, other = block([2, 0, 2]), block([2, 0, 2], forms=["owls", "open", "jars"])
    paths = files(same * 3, same * 3, same + other * 2)
    message = cli("vote", "--output", tmp_path / "out", *paths, status=1).stderr
    assert "sentence 2: word 2 is 'lift'" in message
    assert "'open' in " + f"{paths[2]}, line 5" in message
    assert not (tmp_path / "out").exists()
    assert "ends before sentence 2" in cli("vote", *files(same * 2, same), status=1).stderr
    assert "no heads" in cli("vote", *files(same, block("___", "___")), status=1).stderr


def test_files_in_different_schemes_draw_a_warning(cli, files):
    paths = files(block([2, 0, 2]), block([2, 0, 2], ["SBJ", "ROOT", "OBJ"]))
    assert "different label schemes" in cli("vote", *paths).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "borda"], "must be one of"),
        (["--weights", "1"], "each of the 2"),
        (["--weights", "1,-1"], "positive"),
        (["--weights", "1,x"], "takes numbers"),
        (["--raw"], "needs --method majority"),
    ],
)
def test_bad_vote_options(cli, dev_file, options, message):
    assert message in cli("vote", *options, dev_file, dev_file, status=1).stderr


def test_no_fold_is_trained_on_its_own_sentences():
    corpus = grammar.sentences(30)
    for number, sentence in enumerate(corpus):
        sentence.xpos = [f"fold{number // 10}"] * len(sentence)
    settings = {"tagger.templates": "basic"}
    folds = crossval.cross_validate(
        lambda: blank_pipeline("xx", ["tagger"], settings=settings), corpus, 3
    )
    seen = []
    for number, fold in enumerate(folds):
        seen += fold.gold
        tags = {tag for sentence in fold.systems["pipeline"] for tag in sentence.xpos}
        assert tags and tags <= {"fold0", "fold1", "fold2"} - {f"fold{number}"}
    assert seen == corpus


def test_jobs_and_the_cache_change_no_score(cli, dev_file, tmp_path, monkeypatch):
    command = ["crossval", dev_file, "--folds", 3, "--json", *QUICK_PARSER]
    serial = json.loads(cli(*command, "--jobs", 1).stdout)
    assert serial["n_words"] == sum(map(len, read_corpus(dev_file)))
    assert serial["scores"]["dep_las"] > 0.7
    assert json.loads(cli(*command, "--jobs", 2, "--cache", tmp_path).stdout) == serial

    monkeypatch.setattr(crossval, "train_pipeline", lambda *_, **__: pytest.fail("Trained again"))
    assert json.loads(cli(*command, "--cache", tmp_path).stdout) == serial
    with pytest.raises(pytest.fail.Exception):
        cli(*command, "--cache", tmp_path, "--algorithm", "eisner")


def test_an_ensembles_members_are_scored_alone_too(cli, dev_file, train_file):
    output = cli(
        *("crossval", dev_file, "--folds", 2, "--components", "ensemble", "--gold-tags"),
        *("--set", "ensemble.members=planar,eisner", "--set", "ensemble.choose=false"),
        *("--dev", train_file, "--templates-from", train_file),
    ).stdout
    assert "Alone, planar: dep_uas" in output
    assert "The majority was not a tree in" in output


def test_too_many_folds(cli, dev_file):
    assert "(40), not 41" in cli("crossval", dev_file, "--folds", 41, status=1).stderr


def test_the_cache_is_not_used_once_a_member_has_changed(cli, dev_file, nlp, tmp_path):
    member, cache = tmp_path / "member", tmp_path / "cache"
    options = "--components", "ensemble", "--set", f"ensemble.members={member}", "--dev", dev_file
    for version in ("1.0.0", "2.0.0"):
        nlp.meta["version"] = version
        nlp.to_disk(member)
        cli("crossval", dev_file, "--folds", 2, "--jobs", 1, *options, "--cache", cache)
    assert len(list(cache.iterdir())) == 4
