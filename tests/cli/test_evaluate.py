import json
import random

import pytest
import spacy
from udtools import udeval

from spacy_esl.evaluation import raw_texts

from .. import grammar
from ..metrics.test_udeval_agreement import OFFICIAL_NAMES


@pytest.fixture(scope="module")
def hard_corpus():
    """Unknown words and lost capitals, so that the model makes mistakes of every kind."""
    rng, corpus = random.Random(0), grammar.sentences(60, seed=4)
    for sentence in corpus:
        i = rng.randrange(len(sentence))
        if not any(token.start <= i < token.end for token in sentence.multiwords):
            sentence.forms[i] = rng.choice(["zorp", "Blick", "re-do", "inna"])
    return corpus


@pytest.mark.parametrize("raw", [False, True])
def test_scores_equal_udevals(cli, model_dir, hard_corpus, tmp_path, raw):
    gold, output = grammar.save(hard_corpus, tmp_path / "gold.conllu"), tmp_path / "out.conllu"
    text = "\n\n".join(raw_texts(hard_corpus)) if raw else gold.read_text()
    cli("annotate", "--model", model_dir, "--output", output, input=text)
    with gold.open() as first, output.open() as second:
        official = udeval.evaluate(*(udeval.load_conllu(f, "", {}) for f in (first, second)))
    report = json.loads(
        cli("evaluate", "--model", model_dir, "--json", *["--raw"] * raw, gold).stdout
    )
    ours = {name: report[name] for name in OFFICIAL_NAMES if name in report}
    assert ours == {name: official[OFFICIAL_NAMES[name]].f1 for name in ours}
    assert len(ours) == (8 if raw else 5)
    assert 0 < report["unknown_pos_acc"] < report["pos_acc"] < 1
    assert report["gold"] == (["text"] if raw else ["words", "sentences"])


def test_the_report_says_what_was_gold(cli, model_dir, dev_file):
    heading, *rows = cli(
        "evaluate", "--model", model_dir, "--gold-tags", dev_file
    ).stdout.splitlines()
    assert "gold words, sentences, tags. Punctuation is scored." in heading
    assert [row.split()[0] for row in rows] == ["UAS", "LAS"]


def test_what_cannot_be_scored_is_refused(cli, model_dir, dev_file, quick_train, tmp_path):
    both = cli("evaluate", "--model", model_dir, "--raw", "--gold-tags", dev_file, status=1)
    assert "either" in both.stderr
    quick_train(["senter"]).to_disk(tmp_path)
    assert "--raw" in cli("evaluate", "--model", tmp_path, dev_file, status=1).stderr


def test_chunks_are_scored_and_shown(cli, quick_train, tmp_path):
    model, gold = tmp_path / "model", grammar.save(grammar.sentences(20, 1), tmp_path / "gold.txt")
    quick_train(["tagger", "chunker"]).to_disk(model)
    report = json.loads(cli("evaluate", "--model", model, "--json", gold).stdout)
    assert report["chunks_f"] > 0.9
    assert "dep_uas" not in report
    rows = cli("annotate", "--model", model, input="The owls lift Ines.").stdout.splitlines()
    assert [row.split()[4] for row in rows[:4]] == ["CHUNK", "B-NP", "I-NP", "B-VP"]


def test_quotations_and_clusters_are_both_scored(cli, story_dir, tmp_path):
    text = 'Mira opened her shop. "The ovens are hot," she said.'
    clustered = {"text": text, "clusters": [[[0, 4], [12, 15], [43, 46]]]}
    quoted = clustered | {"quotes": [{"parts": [[22, 42]], "speaker": [43, 46]}]}
    corpus = f"{json.dumps(clustered)}\n{json.dumps(quoted)}\n"
    scores = json.loads(cli("evaluate", "-", "--json", "--model", story_dir, input=corpus).stdout)
    assert (scores["coref_conll_f"], scores["quotes_f"]) == (1, 1)
    assert (scores["gold"], scores["quotes_gold"]) == (["text"], ["text"])
    report = cli("evaluate", "-", "--model", story_dir, input=corpus).stdout
    assert "Coreference CoNLL F1" in report
    assert "with speakers" in report

    nlp = spacy.blank("en")
    nlp.add_pipe("esl_quotes", config={"pretrained": str(story_dir)})
    nlp.to_disk(tmp_path)
    scores = json.loads(cli("evaluate", "-", "--json", "--model", tmp_path, input=corpus).stdout)
    assert (scores["quotes_f"], scores["gold"], "coref_conll_f" in scores) == (1, ["text"], False)


@pytest.mark.parametrize("raw", [[], ["--raw"]])
def test_words_and_sentences_that_a_rule_made_are_neither_gold_nor_scored(cli, tmp_path, raw):
    record = {"text": "Mira came in. She sat down.", "clusters": [[[0, 4], [14, 17]]]}
    (tmp_path / "gold.jsonl").write_text(json.dumps(record))
    report = json.loads(cli("evaluate", "--json", *raw, tmp_path / "gold.jsonl").stdout)
    assert "coref_conll_f" in report and not report.keys() & {"token_f", "words_f", "sents_f"}
    assert report["gold"] == ["text"]
