import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

import spacy_esl
from spacy_esl.components.base.analysis import analyse
from spacy_esl.corpus import Sentence, to_doc
from spacy_esl.errors import EslError
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import blank_pipeline
from spacy_esl.tasks.parsing.stacking import guide_trees

from .. import grammar
from .helpers import analysis, assert_trees, examples, scrambled

DEV = grammar.sentences(30, seed=1)
QUICK_GUIDE = {"algorithm": "arc-eager", "budget": 12}
BACKWARD_GUIDE = QUICK_GUIDE | {"direction": "right-to-left"}


def stack(algorithm, *guides):
    return {"parser.algorithm": algorithm, "parser.guides": list(guides)}


def nonsense(nlp, n_docs=20):
    """Randomly tagged Docs, whose trees hang on the finest of the weights."""
    rng = random.Random(0)
    tags = [rng.choices(["NOUN", "VERB", "DET", "ADP"], k=12) for _ in range(n_docs)]
    return [Doc(nlp.vocab, scrambled(rng, 12), pos=pos) for pos in tags]


def parse_nonsense(nlp):
    return list(map(analysis, nlp.pipe(nonsense(nlp))))


@pytest.fixture(scope="module", params=["second-order", "stack-lazy"])
def stacked(request, quick_train):
    settings = stack(request.param, QUICK_GUIDE, BACKWARD_GUIDE)
    return quick_train(["parser"], settings=settings, gold_tags=True)


def test_a_stacked_parser_learns(stacked):
    assert evaluate(stacked, DEV, gold_tags=True)["dep_las"] > 0.95
    for doc in stacked.pipe(nonsense(stacked)):
        assert_trees(doc)


@pytest.mark.parametrize("algorithm", ["arc-eager", "covington-nonprojective"])
def test_heads_that_the_guides_are_sure_of_are_kept_and_explained(quick_train, algorithm):
    guides = [guide | {"algorithm": algorithm} for guide in (QUICK_GUIDE, BACKWARD_GUIDE)]
    nlp = quick_train(["parser"], settings=stack("second-order", *guides), gold_tags=True)
    state = nlp.get_pipe("esl_parser").state
    state.task.update_facts(sure_margin=0.0)  # Whatever they agree on.
    n_kept = 0
    for doc in nlp.pipe(nonsense(nlp, 6)):
        assert_trees(doc)
        ((_, words),) = analyse(state, [doc], (), "esl_parser")
        pieces = state.task.pieces(words)
        first, second = guide_trees(pieces)
        if algorithm == "arc-eager":
            is_agreed = first == second
            assert np.array_equal(state.task.parse(pieces).heads[is_agreed], first[is_agreed])
            n_kept += is_agreed.sum()
        for token in doc:
            assert spacy_esl.explain(nlp, token, "head").choice == token.head
    assert n_kept > 10 or algorithm != "arc-eager"


def test_it_saves_and_loads_with_its_guides(stacked, tmp_path):
    stacked.to_disk(tmp_path)
    expected = parse_nonsense(stacked)
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(stacked)):
        guides = copy.get_pipe("esl_parser").state.task.guides
        assert [guide.backward for guide in guides] == [False, True]
        assert parse_nonsense(copy) == expected


def test_its_trees_depend_on_its_guides(stacked):
    copy = pickle.loads(pickle.dumps(stacked))
    for guide in copy.get_pipe("esl_parser").state.task.guides:
        guide.backward = not guide.backward
    assert parse_nonsense(copy) != parse_nonsense(stacked)


@pytest.mark.parametrize("algorithm", ["eisner", "arc-standard"])
def test_it_trains_on_trees_that_the_guide_did_not_memorise(algorithm):
    """Each pair of words is unique and its head is a coin toss, so only memory can beat chance."""
    rng = random.Random(0)
    corpus = [
        Sentence([f"a{i}", f"b{i}"], upos=["X", "X"], heads=rng.choice([[0, 1], [2, 0]]))
        for i in range(600)
    ]
    settings = stack(algorithm, "arc-eager") | {"parser.templates": "basic"}
    nlp = blank_pipeline("xx", ["parser"], gold_tags=True, settings=settings)
    parser, batch = nlp.get_pipe("esl_parser"), examples(nlp, corpus)
    parser.initialize(lambda: batch, labels={"templates": {"guide0/moves": ["s0.lower+b0.lower"]}})
    data, (guide,) = parser.training.data, parser.state.task.guides
    assert np.mean(guide.predict(data.words).heads == data.gold.heads) > 0.95
    assert np.mean(guide_trees(data.words)[0] == data.gold.heads) < 0.65

    # spaCy's own loop must meet the same trees.
    shown, learn = [], parser.state.task.tree_problems
    parser.state.task.tree_problems = lambda words, gold: shown.append(words) or learn(words, gold)
    parser.update(batch[:50])
    assert np.array_equal(guide_trees(shown[0])[0], guide_trees(data.words)[0][:100])


@pytest.mark.parametrize("guide", ["arc-eager", "eisner"])
def test_a_fold_may_lack_a_feature_that_the_guide_uses(quick_train, guide):
    corpus = grammar.sentences(25)
    corpus[5:] = [replace(sentence, feats=[], has_morphology=False) for sentence in corpus[5:]]
    for sentence in corpus[:5]:
        sentence.upos = ["PRON" if tag == "DET" else tag for tag in sentence.upos]
    nlp = quick_train(["parser"], corpus, stack("arc-eager", guide), gold_tags=True)
    templates = nlp.get_pipe("esl_parser").templates
    assert any(
        "morph" in each for name in templates if "guide0" in name for each in templates[name]
    )
    assert evaluate(nlp, corpus, gold_tags=True)["dep_uas"] > 0.9


def test_second_order_parts_each_have_templates_with_a_third_word(quick_train):
    settings = stack("second-order") | {"parser.model.budget": 16}
    nlp = quick_train(["parser"], settings=settings, templates="efi", gold_tags=True)
    templates = nlp.get_pipe("esl_parser").templates
    assert not any("other" in template for template in templates["arcs"])
    for part in "siblings", "grandparents":
        assert 1 <= len(templates[part]) <= 4
        assert all("other" in template for template in templates[part])
    crossing = [
        sentence
        for sentence in grammar.sentences(150, seed=5)
        if "advmod nmod" in " ".join(d for d in sentence.deprels if d in ("advmod", "nmod", "cc"))
    ]
    docs = nlp.pipe(to_doc(sentence, nlp.vocab, "tags") for sentence in crossing)
    heads = [[0 if t.head == t else t.head.i + 1 for t in doc] for doc in docs]
    # A projective parser would get none of these wholly right.
    assert np.mean([ours == gold.heads for ours, gold in zip(heads, crossing, strict=True)]) > 0.5


def test_a_third_word_decides_what_an_arc_cannot(quick_train):
    """The last word hangs on the first or the second, by the form of the one before it."""
    corpus = [
        Sentence(["a", "b", clue, "d"], upos=["X"] * 4, heads=[0, 1, 2, head])
        for clue, head in [("yes", 2), ("no", 1)] * 20
    ]
    arcs = ["head.lower+dep.lower"]
    scores = []
    for templates in arcs, [*arcs, "head.lower+dep.lower+other.lower"]:
        nlp = quick_train(["parser"], corpus, stack("second-order"), templates, gold_tags=True)
        scores.append(evaluate(nlp, corpus, gold_tags=True)["dep_uas"])
    assert scores == [7 / 8, 1]


@pytest.mark.parametrize(
    ("guide", "message"),
    [
        ("arc-eagre", "arc-eagre"),
        ({"beam": 2}, "A guide is an algorithm"),
        ({"algorithm": ["arc-eager"]}, "algorithm must be one of"),
        ({"algorithm": "eisner", "beam": 2}, "beam does not apply"),
        (QUICK_GUIDE | {"budget": "many"}, "budget must be a whole number"),
        (QUICK_GUIDE | {"epochs": 1.5}, "epochs must be a whole number"),
        (QUICK_GUIDE | {"margin": 1e38}, "margin must be a number"),
    ],
)
def test_a_bad_guide_is_refused_before_training(guide, message):
    with pytest.raises(EslError, match=message):
        blank_pipeline("xx", ["parser"], settings=stack("second-order", guide))


def test_a_setting_of_the_wrong_type_is_named_briefly():
    with pytest.raises(EslError, match=r"^Bad settings for parser: guides[^{]*$"):
        blank_pipeline("xx", ["parser"], settings={"parser.guides": 3})


@pytest.mark.parametrize(
    ("algorithm", "templates", "message"),
    [
        ("eisner", ["dep.pos", "dep.pos+other.pos"], "Only second-order"),
        ("second-order", ["dep.pos+other_side"], "Arcs need a template"),
        ("second-order", ["dep.pos", "other.poss"], r"Try one of: other\.pos"),
    ],
)
def test_misplaced_templates_are_refused(quick_train, algorithm, templates, message):
    with pytest.raises(EslError, match=message):
        quick_train(["parser"], DEV[:5], stack(algorithm), templates, gold_tags=True)


def test_one_written_template_can_still_cross_arcs(quick_train):
    corpus = [Sentence(list("abcd"), upos=["X"] * 4, heads=[3, 0, 2, 2])] * 20
    templates = ["head.lower+dep.lower"]
    nlp = quick_train(["parser"], corpus, stack("second-order"), templates, gold_tags=True)
    assert evaluate(nlp, corpus, gold_tags=True)["dep_uas"] == 1


def test_quadratic_templates_read_the_guides(quick_train):
    settings = stack("arc-standard", QUICK_GUIDE)
    nlp = quick_train(["parser"], DEV[:5], settings, "quadratic", gold_tags=True)
    assert "s0.guide0_head" in nlp.get_pipe("esl_parser").templates["moves"]
