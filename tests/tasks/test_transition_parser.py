import pickle
from functools import cache

import numpy as np
import pytest
import spacy

from spacy_esl.decode.transitions import SYSTEMS
from spacy_esl.decode.trees import is_projective, is_tree
from spacy_esl.errors import EslError
from spacy_esl.tasks.parsing.features import ParserFeatures
from spacy_esl.tasks.parsing.grammar import Grammar, learn_grammar
from spacy_esl.tasks.parsing.parser import make_parser
from spacy_esl.tasks.parsing.transition.context import add_nonlocal_context
from spacy_esl.tasks.parsing.transition.parser import DIRECTIONS
from spacy_esl.tasks.task import Task
from spacy_esl.tasks.training import fit
from spacy_esl.tasks.words import UNKNOWN_HEAD, Column, Words, bounds_of

CROSSING = (
    "a/DET/2/det letter/NOUN/3/nsubj came/VERB/0/ROOT from/ADP/5/case Oslo/PROPN/2/nmod "
    "today/ADV/3/advmod"
)
SENTENCES = [
    "the/DET/2/det otter/NOUN/3/nsubj swims/VERB/0/ROOT ././3/punct",
    "otters/NOUN/2/nsubj eat/VERB/0/ROOT small/ADJ/4/amod crabs/NOUN/2/obj",
    "she/PRON/2/nsubj sleeps/VERB/0/ROOT on/ADP/5/case a/DET/5/det raft/NOUN/2/obl",
    "rain/NOUN/0/ROOT",
]
CROSSING_SYSTEMS = ("covington-nonprojective", "stack-eager", "stack-lazy", "two-planar")


def treebank(sentences):
    rows = [[word.split("/") for word in sentence.split()] for sentence in sentences]
    forms, tags, heads, labels = zip(*(word for row in rows for word in row), strict=True)
    columns = {"form": Column.of(forms), "pos": Column.of(tags), "dep": Column.of(labels)}
    return Words(bounds_of(list(map(len, rows))), columns, np.array(heads).astype(np.int32))


def trained(gold, algorithm="arc-eager", **options):
    parser = make_parser(algorithm, **{"templates": "basic", "epochs": 8} | options)
    return fit(parser, gold.without(["dep"]), gold)


def parsed(parser, gold):
    return parser.predict(gold.without(["dep"]))


def annotation(words):
    return words.heads.tolist(), words["dep"].to_list()


@cache
def toy_parser(algorithm, direction, beam):
    return trained(treebank(SENTENCES * 5), algorithm, direction=direction, beam=beam)


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("algorithm", SYSTEMS)
class TestEverySetting:
    def test_learns_its_corpus_and_survives_saving(self, algorithm, direction, beam):
        gold = treebank(SENTENCES)
        parser = Task.from_state(toy_parser(algorithm, direction, beam).to_state())
        assert annotation(parsed(parser, gold)) == annotation(gold)

    def test_makes_a_tree_of_any_words(self, algorithm, direction, beam):
        random, known = np.random.default_rng(0), treebank(SENTENCES)
        bounds = bounds_of([1, 2, 3, 7, 30, 200])
        columns = {
            name: known[name].take(random.integers(len(known), size=bounds[-1]))
            for name in ("form", "pos")
        }
        words = toy_parser(algorithm, direction, beam).predict(Words(bounds, columns))
        for heads in np.split(words.heads, bounds[1:-1]):
            assert is_tree(heads)
            assert np.count_nonzero(heads == 0) == 1
        assert np.array_equal(words["dep"].equals("ROOT"), words.heads == 0)


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("algorithm", SYSTEMS)
def test_a_crossing_tree_is_learned_or_lifted(algorithm, direction):
    gold = treebank([CROSSING] * 10)
    result = parsed(trained(gold, algorithm, direction=direction), gold).heads[:6]
    assert not is_projective(gold.heads[:6])
    assert result.tolist() == [2, 3, 0, 5, 2 if algorithm in CROSSING_SYSTEMS else 3, 3]


def test_a_parser_can_be_sent_to_another_process():
    gold = treebank(SENTENCES)
    parser = pickle.loads(pickle.dumps(toy_parser("arc-eager", DIRECTIONS[0], 1)))
    assert annotation(parsed(parser, gold)) == annotation(gold)


def test_an_unlabelled_treebank_gives_plain_labels():
    gold = treebank(SENTENCES * 5)
    result = parsed(trained(gold.with_columns({"dep": gold["absent"]})), gold)
    assert result.heads.tolist() == gold.heads.tolist()
    assert set(result["dep"].to_list()) == {"ROOT", "dep"}


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("algorithm", ["arc-eager", "stack-lazy"])
def test_unknown_heads_do_not_outvote_known_ones(algorithm, beam):
    gold = treebank(SENTENCES * 30)
    hidden = np.arange(len(gold)) >= len(gold) // 6
    partial = gold.with_heads(np.where(hidden, np.int32(UNKNOWN_HEAD), gold.heads))
    assert annotation(parsed(trained(partial, algorithm, beam=beam), gold)) == annotation(gold)


def test_a_corpus_with_nothing_to_choose_still_trains():
    parser = trained(treebank(["rain/NOUN/0/ROOT"]), templates="efi")
    assert is_tree(parsed(parser, treebank(SENTENCES[:1])).heads)


@pytest.mark.parametrize("templates", ["efi", "basic", ["s0.hint+b0.hint"]])
def test_a_users_column_can_decide_the_tree(templates):
    gold = treebank(["x/X/2/first x/X/0/ROOT", "x/X/0/ROOT x/X/1/second"] * 40)
    gold = gold.with_columns({"hint": Column.of(map(str, gold.heads))})
    parser = trained(gold, templates=templates, features=["hint"], budget=8)
    assert annotation(parsed(parser, gold)) == annotation(gold)
    assert parser.score(parsed(trained(gold), gold), gold)["dep_uas"] == 0.5


def test_written_templates_are_for_moves():
    written = ["b0.pos+s0.pos", "distance(s0,b0)+label(s0)"]
    parser = trained(treebank(SENTENCES * 5), templates=written)
    assert parser.templates["moves"] == written
    with pytest.raises(EslError, match=r"unknown feature 's9\.pos'"):
        trained(treebank(SENTENCES), templates=["s9.pos"])


def test_quadratic_templates_learn_a_corpus():
    gold = treebank(SENTENCES * 3)
    parser = trained(gold, templates="quadratic")
    assert "b0.pos+s0.pos" in parser.templates["moves"]
    assert annotation(parsed(parser, gold)) == annotation(gold)


def test_training_repeats_exactly_and_a_fold_model_keeps_the_templates():
    gold = treebank(SENTENCES * 10)
    parser = trained(gold, templates="efi", budget=12)
    assert fit(parser.blank(), gold.without(["dep"]), gold).to_state() == parser.to_state()


def test_a_words_nonlocal_context_ends_at_punctuation():
    words = treebank(["oh/X/3/a ,/P/3/a go/VERB/0/ROOT in/ADP/3/a the/DET/3/a sea/NOUN/3/a"])
    grammar = learn_grammar(words) | {"closed": ["P", "ADP", "DET"]}
    features = ParserFeatures(words, Grammar(grammar))
    add_nonlocal_context(features, list(range(len(grammar["classes"]) + 1)))
    values = features.derived
    _, comma, _, adposition, article, _ = words.attribute("lower").tolist()
    assert values["stop_before"].tolist() == [0, 0, comma, comma, comma, comma]
    assert values["reach_after"].tolist() == [0, 4, 3, 2, 1, 0]
    assert values["function_before"].tolist() == [0, 0, 0, 0, adposition, article]
    assert values["function_edge_before"][-1] == adposition


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"algorithm": "eisner", "beam": 4}, "beam does not apply to eisner"),
        ({"algorithm": "eisner", "direction": "right-to-left"}, "direction does not apply"),
        ({"algorithm": "planar", "direction": "up"}, "direction must be"),
        ({"algorithm": "planar", "beam": 0}, "beam must be from 1"),
    ],
)
def test_bad_settings_are_refused_at_once(config, message):
    with pytest.raises(EslError, match=message):
        spacy.blank("en").add_pipe("esl_parser", config=config)
