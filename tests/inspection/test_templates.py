import json
import shutil

import numpy as np
import pytest

from spacy_esl.inspection.importance_scorer import ImportanceScorer
from spacy_esl.learn import Choices, LabelSets, classify
from spacy_esl.learn.scorer import Scorer, padding
from spacy_esl.learn.tree_summary import summarize_tree
from spacy_esl.pipelines.templates import ModelTemplates

from .. import grammar


@pytest.mark.parametrize("n_labels", [1, 5])
def test_importance_is_what_each_template_gave(n_labels):
    random = np.random.default_rng(0)
    table = random.integers(-127, 128, 1024 + padding(n_labels), dtype=np.int8)
    scorer = Scorer("ab", ["a", "b", "ab"], n_labels, table, 0.5)
    rows = random.integers(9, size=(50, 2), dtype=np.uint32)
    ranked = np.argsort(-scorer.score(rows), kind="stable").astype(np.int32).T
    weights = [scorer.contributions(rows, labels) for labels in ranked[:2]]
    expected = np.abs(weights[0] - sum(weights[1:])).sum(axis=0)
    counter = ImportanceScorer(scorer)
    assert np.array_equal(counter.score(rows), scorer.score(rows))
    assert np.array_equal(counter.totals(), expected)
    classify(counter, rows, LabelSets([range(n_labels)], n_labels), np.zeros(50, dtype=np.int32))
    assert np.array_equal(counter.totals(), expected * min(n_labels, 2))


def test_a_summary_has_the_trees_splits_and_counts():
    rows = np.array([[10, 7]] * 30 + [[20, 7]] * 12 + [[20, 8]] * 8 + [[10, 8]] * 20, np.uint32)
    labels = np.array([0] * 30 + [1] * 12 + [2] * 8 + [0] * 20, dtype=np.int32)
    tree = summarize_tree(Choices.among_labels(["a", "b"], rows, labels, 3))
    assert ModelTemplates("model", {}, tree).drawing().splitlines()[1:] == [
        "all cases  →  1  (71% of 70)",
        "├─ a = 10  →  1  (100% of 50)",
        "└─ a = 20  →  2  (60% of 20)",
        "   ├─ b = 7  →  2  (100% of 12)",
        "   └─ b = 8  →  3  (100% of 8)",
    ]


def test_without_a_tree_templates_are_merged():
    drawing = ModelTemplates("model", {"a+b": 0.5, "c": 0.3, "b+c+d": 0.2}, None).drawing()
    assert drawing.splitlines() == [
        "model: no tree was saved, so these are templates, merged where they agree",
        "├─ b",
        "│  ├─ a  ● 50.0%",
        "│  └─ c",
        "│     └─ d  ● 20.0%",
        "└─ c  ● 30.0%",
    ]


def test_training_ranks_every_template_and_saves_readable_trees(cli, model_dir, trained):
    models = {
        m["name"]: m for m in json.loads(cli("templates", "--model", model_dir, "--json").stdout)
    }
    for name, component in trained.pipeline:
        for model, templates in component.templates.items():
            assert set(models.get(f"{name}/{model}", {"shares": ()})["shares"]) == set(templates)
    shares = list(models["esl_parser/guide0/moves"]["shares"].values())
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(1, abs=0.01)
    trees = cli("templates", "--model", model_dir, "--tree").stdout
    assert all(answer in trees for answer in ("→  NOUN/NN ", "→  SHIFT ", "→  yes "))
    assert "#" not in trees


def test_an_uncalibrated_model_is_ranked_on_a_text(cli, stacked_dir, tmp_path):
    ignored = shutil.ignore_patterns("calibration.json")
    model = shutil.copytree(stacked_dir, tmp_path / "model", ignore=ignored)
    command = "templates", "--model", model, "--component", "tagger"
    result = cli(*command)
    assert "unranked" in result.stdout
    assert "name a file of text" in result.stderr
    (text := tmp_path / "sample.txt").write_text(grammar.text(20))
    ranked = cli(*command, text).stdout
    assert "%" in ranked
    assert "esl_parser" not in ranked
    assert "esl_parser/arcs" in cli(*command[:-1], "tag", status=1).stderr


def test_the_bundled_trees_name_their_answers(cli):
    drawn = cli("templates", "--tree").stdout
    assert "all cases  →  no edge" in drawn
    assert "→  label " not in drawn
