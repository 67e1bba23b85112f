import json
import os
import shutil
import subprocess
import sys

import pytest
import spacy

from .. import grammar


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def train(cli, train_file, tmp_path):
    def train(*arguments, corpus=train_file, output=tmp_path / "model", status=0):
        fixed = "--lang", "xx", "--train", corpus, "--output", output
        return cli("train", *fixed, *arguments, status=status)

    return train


def test_settings_and_dev_scores_are_shown_and_saved(train, dev_file, tmp_path):
    result = train(
        *("--components", "parser,tagger", "--dev", dev_file, "--algorithm", "eisner"),
        *("--set", "parser.templates=basic", "--set", "parser.tags=pos,tag"),
        *("--set", "parser.model.epochs=2"),
    )
    assert result.stdout == ""
    assert "esl_parser  epoch  2  dep_uas" in result.stderr
    assert "esl_parser  epoch  3" not in result.stderr
    nlp = spacy.load(tmp_path / "model")
    config = nlp.config["components"]["esl_parser"]
    assert nlp.pipe_names == ["esl_tagger", "esl_parser"]
    assert (config["algorithm"], config["templates"]) == ("eisner", "basic")
    assert config["tags"] == ["pos", "tag"]
    assert f"dep_las {100 * nlp.meta['performance']['dep_las']:.2f}" in result.stderr
    assert "kettle" not in nlp.vocab.strings


def test_without_dev_part_of_train_is_held_out(train, tmp_path):
    corpus = grammar.save(grammar.sentences(400), tmp_path / "large.conllu")
    assert "sents_f" in train("--components", "senter", corpus=corpus).stderr


def test_a_small_corpus_is_in_the_end_learned_whole_and_stays_calibrated(train, tmp_path):
    sentences = grammar.sentences(400)
    for sentence in sentences[180:200]:  # The first block that is held out.
        sentence.forms[0], sentence.upos[0], sentence.multiwords = "Alas", "INTJ", []
    corpus = grammar.save(sentences, tmp_path / "large.conllu")
    quick = "--set", "tagger.templates=basic", "--set", "tagger.tags=pos"
    assert "pos_acc 100" not in train("--components", "tagger", *quick, corpus=corpus).stderr
    nlp = spacy.load(tmp_path / "model", config={"components.esl_tagger.confidence": True})
    token = nlp(" ".join(sentences[180].forms))[0]
    assert token.pos_ == "INTJ" and token._.tag_confidence is not None


def test_gold_tags_are_trained_on_and_expected(cli, train, dev_file, tmp_path):
    train("--components", "parser", "--gold-tags", "--preset", "fast")
    evaluate = "evaluate", "--model", tmp_path / "model", "--json", dev_file
    assert json.loads(cli(*evaluate, "--gold-tags").stdout)["dep_las"] > 0.9
    assert "--gold-tags" in cli(*evaluate, status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--components stemmer", "Choose components from"),
        ("--preset slow", "accurate, fast"),
        ("--algorithm magic", "chu-liu-edmonds"),
        ("--lang klingon", "'klingon'"),
        ("--lang en.stop_words", "stop_words"),
        ("--set parser.templates", "KEY=VALUE"),
        ("--set parser.epochs=3", "parser.model.epochs"),
        ("--set templates=basic", "parser.*"),
        ("--set parser.templates=best", "'best'"),
        ('--set tagger.templates=["colour"]', "colour"),
        ("--set tagger.templates=[]", "template"),
        ("--set tagger.templates=3", "templates"),
        ("--set tagger.model.epochs=many", "epochs"),
        ("--set tagger.model.epochs=1.5", "epochs"),
        ("--set tagger.model.epochs=0", "epochs"),
        ("--set tagger.model.margin=NaN", "margin"),
        ("--set tagger.tags=lemma", "lemma"),
        ("--set tagger.features=[3]", "features"),
        ("--set tagger.overwrite=perhaps", "overwrite"),
        ("--set tagger.n_threads=0", "n_threads"),
        ("--set tagger.pretrained=nowhere", "nowhere"),
        ("--set tagger.templates=${x}", "templates"),
        ("--dev absent.conllu", "absent.conllu: No such file"),
        ("--encoding klingon", "klingon"),
    ],
)
def test_bad_options_get_one_message(train, tmp_path, arguments, message):
    last = train(*arguments.split(), status=1).stderr.splitlines()[-1]
    assert last.startswith("Error: ")
    assert message in last
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("heads", "last_gap", "message"),
    [("231", "\t", "line 1: the heads form a cycle"), ("202", " ", "line 3: ")],
)
def test_a_bad_corpus_leaves_the_old_model(train, model_dir, tmp_path, heads, last_gap, message):
    rows = zip("123", ["Owls", "hunt", "mice"], heads, ["\t", "\t", last_gap], strict=True)
    lines = [gap.join([i, form, *"_X__", head, "dep", *"__"]) for i, form, head, gap in rows]
    corpus = tmp_path / "bad.conllu"
    corpus.write_text("\n".join(lines) + "\n\n")
    output = shutil.copytree(model_dir, tmp_path / "model")
    assert f"bad.conllu, {message}" in train(corpus=corpus, status=1).stderr
    assert contents(output) == contents(model_dir)


def test_retraining_replaces_the_pipeline_and_keeps_other_files(train, model_dir, tmp_path):
    output = shutil.copytree(model_dir, tmp_path / "model")
    (output / "notes.txt").write_text("mine")
    train("--components", "senter")
    assert spacy.load(output).pipe_names == ["esl_senter"]
    assert (output / "notes.txt").read_text() == "mine"
    assert not (output / "esl_parser").exists()


def test_other_work_is_never_replaced(train, tmp_path):
    (tmp_path / "config.cfg").write_text("mine")
    assert "in the way" in train(output=tmp_path, status=1).stderr
    assert "Cannot write" in train(output=tmp_path / "config.cfg", status=1).stderr
    assert contents(tmp_path) == {"config.cfg": b"mine"}


def test_the_same_seed_gives_the_same_bytes_in_any_process(
    train_file, dev_file, model_dir, tmp_path
):
    arguments = ["--lang", "en", "--train", train_file, "--dev", dev_file, "--output", tmp_path]
    subprocess.run(
        [sys.executable, "-m", "spacy", "esl", "train", *arguments],
        env=os.environ | {"PYTHONHASHSEED": "2"},
        check=True,
    )
    first, second = contents(model_dir), contents(tmp_path)
    assert first.keys() == second.keys() >= {"esl_parser/model.esl"}
    assert [name for name in first if first[name] != second[name]] == []
