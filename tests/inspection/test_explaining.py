import json
import random
import re
import tracemalloc
from math import inf

import numpy as np
import pytest
from spacy.tokens import Doc

import spacy_esl
from spacy_esl.components.base.analysis import analyse
from spacy_esl.corpus import read_corpus, to_doc
from spacy_esl.decode.first_order import decode_matrix
from spacy_esl.errors import EslError
from spacy_esl.inspection.derivations import Alternatives
from spacy_esl.inspection.formatting import FeatureFormatter
from spacy_esl.inspection.task_formatters import formatter_for
from spacy_esl.tasks.features.spelling import SPELLING
from spacy_esl.tasks.parsing.arcs import ArcRows
from spacy_esl.tasks.parsing.graph.search import CompetitorSearch
from spacy_esl.tasks.parsing.parser import ALGORITHMS
from spacy_esl.tasks.words import Column, Words, bounds_of

from ..paths import DEMO
from .conftest import hard_sentences, train_hard

TEXT = "She saw the duck with a telescope, and the old-fashioned men will book 12 rooms."


@pytest.fixture(scope="module")
def english():
    return spacy_esl.load("en", exclude=["esl_chunker", "esl_coref", "esl_quotes"])


def as_seen(nlp, name, doc):
    """A component's task, and the words that it is given."""
    state = nlp.get_pipe(name).state
    ((_, words),) = analyse(state, [doc], (), name)
    return state.task, words


def decoders_margins(nlp, doc):
    """Straight from the compiled decoder, which knows nothing of explanations."""
    parser, words = as_seen(nlp, "esl_parser", doc)
    pieces = parser.pieces(words)
    if parser.kind == "graph-parser":
        return parser.search(CompetitorSearch, *parser.prune(pieces)).margins()[1]
    scorers = [parser.models[name].scorer for name in ("moves", "labels")]
    return Alternatives(parser.decoder(pieces, scorers), parser.beam, inf).margins()[1]


def check_heads(nlp, doc):
    """Returns how many margins could be checked."""
    margins = decoders_margins(nlp, doc)
    for token, margin in zip(doc, margins, strict=True):
        why = spacy_esl.explain(nlp, token, "head")
        assert why.choice == token.head
        assert why.runner_up is None or why.runner_up != token.head
        assert "#" not in "".join(value for r in why.reasons for value in r.features.values())
        if np.isfinite(margin):
            assert sum(reason.weight for reason in why.reasons) == why.margin
            assert why.margin == pytest.approx(margin, abs=1e-3)
    return np.isfinite(margins).sum()


def test_the_bundled_parsers_weights_add_up_to_its_decoders_margin(english):
    # A head that it is sure of has no competitor, and so the words are also shuffled.
    shuffled = " ".join(random.Random(0).sample(TEXT.split(), 12))
    assert sum(check_heads(english, english(text)) for text in (TEXT, shuffled)) >= 5


@pytest.mark.parametrize(
    "settings",
    [{"algorithm": name} for name in ALGORITHMS]
    + [{"algorithm": "arc-eager", "direction": "right-to-left"}]
    + [{"algorithm": "stack-lazy", "beam": 3}],
    ids=lambda settings: " ".join(map(str, settings.values())),
)
def test_every_parsers_weights_add_up_to_its_decoders_margin(settings):
    settings = {f"parser.{key}": value for key, value in settings.items()}
    nlp = train_hard(["parser"], settings, n_dev=2, gold_tags=True)
    rng, n_checked = random.Random(0), 0
    for sentence in hard_sentences(3, seed=5):
        tokens = rng.sample(list(to_doc(sentence, nlp.vocab)), len(sentence))
        fields = {"words": "text", "tags": "tag_", "pos": "pos_", "morphs": "morph"}
        columns = {key: [str(getattr(t, name)) for t in tokens] for key, name in fields.items()}
        doc = Doc(nlp.vocab, **columns, sent_starts=[1] + [-1] * (len(tokens) - 1))
        n_checked += check_heads(nlp, nlp(doc))
    assert n_checked >= 5


def test_the_runner_up_is_the_best_tree_with_another_head():
    nlp = train_hard(["tagger", "parser"], {"parser.algorithm": "chu-liu-edmonds"}, n_dev=2)
    n_checked = 0
    for sentence in hard_sentences(6, seed=5):
        doc = nlp(to_doc(sentence, nlp.vocab, "none"))
        parser, words = as_seen(nlp, "esl_parser", doc)
        inputs, arcs = parser.prune(parser.pieces(words))
        scorer, deps = parser.models["arcs"].scorer, np.arange(1, len(doc) + 1)
        rows = ArcRows(inputs, scorer.features).rows(
            arcs.batch_heads, arcs.deps, None, arcs.standings
        )
        scores = np.full((len(doc) + 1,) * 2, -1e4)
        scores[arcs.heads, arcs.deps + 1] = scorer.score(rows)[:, 0]
        best = decode_matrix(scores, "chu-liu-edmonds")
        for token in doc:
            banned = scores.copy()
            banned[best[token.i], token.i + 1] = -1e4
            second = decode_matrix(banned, "chu-liu-edmonds")
            if (margin := scores[best, deps].sum() - banned[second, deps].sum()) < 1e3:
                assert spacy_esl.explain(nlp, token, "head").margin == pytest.approx(margin)
                n_checked += 1
    assert n_checked >= 10


def check_tags(nlp, doc, question):
    """Returns how many margins could be checked."""
    tagger, words = as_seen(nlp, "esl_tagger", doc)
    words = tagger.predict(words)
    layer = next(each for each in tagger.subtasks.values() if question in each.writes)
    _, competitors, margins = layer.lattice(words, *layer.label_sets(words)).decode_with_margins()
    n_checked = 0
    for token, competitor, margin in zip(doc, competitors, margins, strict=True):
        why = spacy_esl.explain(nlp, token, question)
        assert why.choice == (token.tag_ if question == "tag" else str(token.morph) or "_")
        assert "#" not in "".join(value for r in why.reasons for value in r.features.values())
        if competitor < 0:
            assert (why.runner_up, why.margin, why.reasons) == (None, inf, ())
        elif margin < layer.facts.reach and why.runner_up in layer.labels[competitor].split("\t"):
            assert sum(reason.weight for reason in why.reasons) == pytest.approx(margin, abs=1e-3)
            n_checked += 1
    return n_checked


@pytest.mark.parametrize("question", ["tag", "morph"])
def test_a_tags_weights_add_up_to_the_lattices_margin(english, quick_train, question):
    text = " ".join(random.Random(0).choices([*TEXT.split(), "put", "have", "you"], k=80))
    nlp = quick_train(["tagger"], list(read_corpus(DEMO / "train.conllu")))
    assert check_tags(nlp, nlp(text), question) >= 3
    # The bundle has more kinds of feature, but may be too sure for any margin to be exact.
    check_tags(english, english(text), question)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("The owls watch", ["mixed case", "Xx in mixed case", "Title, first"]),
        ("the owls watch", ["all lower", "x in all lower", "any case"]),
        ("THE OWLS WATCH", ["all upper", "X in all upper", "any case"]),
        ("🦉 owls watch", ["all lower", "emoji in all lower", "no letters"]),
    ],
)
def test_the_features_of_casing_are_put_into_words(trained, text, values):
    tagger, words = as_seen(trained, "esl_tagger", trained(text))
    layer = next(each for each in tagger.subtasks.values() if each.facts.knows_casing)
    formatter, derived = formatter_for(layer, words), layer.derived(words)
    names = "casing", "cased_shape", "cased_use", "cased_seen", "cased_guess"
    *shown, seen, guess = (formatter.format(name, int(derived[name][0])) for name in names)
    assert shown == values
    if text[0].isalpha():
        assert seen == f"{{{guess}}}" and guess.startswith("DET")


def test_values_are_those_of_the_words_that_they_name(english):
    doc = english(TEXT)
    known = {"lower": "lower_", "pos": "pos_", "tag": "tag_", "suffix3": "suffix_"}
    n_checked = 0
    for token in doc:
        why = spacy_esl.explain(english, token, "head")
        for _, part, features in why.reasons:
            names = re.fullmatch(r"([a-z]+) → ([a-z]+)", part)
            if not names:
                continue
            head, dep = (next(t for t in doc if t.text == name) for name in names.groups())
            expected = {"direction": "head before" if head.i < dep.i else "head after"}
            for role, word in (("head", head), ("dep", dep)):
                expected |= {f"{role}.{k}": getattr(word, name) for k, name in known.items()}
                expected[f"{role}.pos[1]"] = word.nbor().pos_
            if abs(head.i - dep.i) <= 5:
                side = "right" if head.i < dep.i else "left"
                expected["distance"] = f"{abs(head.i - dep.i)} {side}"
            for name in expected.keys() & features.keys():
                assert features[name] == expected[name]
                n_checked += 1
    assert n_checked > 100


def test_every_piece_of_spelling_can_be_read():
    words = Words(bounds_of([1]), {"form": Column.of(["Anglo-Saxon3"])})
    values = [
        FeatureFormatter(words).format(name, int(words.attribute(name)[0])) for name in SPELLING
    ]
    assert values == [
        *("Anglo-Saxon3", "anglo-saxon3", "Xx-Xxd", "UPPER", "{letter, digit, hyphen}", "12+"),
        *("a", "an", "ang", "angl", "anglo", "3", "n3", "on3", "xon3", "axon3", "saxon3"),
        *("anglo-saxon", "anglo-saxo", "anglo-sax", "saxon3"),
    ]


def test_reading_a_heads_offset_takes_no_memory_for_each_word_of_the_corpus():
    n_words = 200_000
    forms = Column(["owl"], np.zeros(n_words, np.int32))
    offsets = np.full(n_words, -19, np.int32)
    words = Words(bounds_of([20] * (n_words // 20)), {"form": forms}, numbers={"head": offsets})
    value = int(words.attribute("head")[0])
    tracemalloc.start()
    try:
        assert FeatureFormatter(words).format("head", value) == "-19"
        assert tracemalloc.get_traced_memory()[1] < 20 * n_words
    finally:
        tracemalloc.stop()


def test_any_competitor_can_be_named(english):
    doc = english("She saw the duck with a telescope.")
    telescope, runner_up = doc[6], spacy_esl.explain(english, doc[6], "head")
    for competitor in doc:
        if competitor != telescope.head:
            why = spacy_esl.explain(english, telescope, "head", against=competitor)
            assert why.runner_up == competitor
            assert (why == runner_up) == (competitor == runner_up.runner_up)
    why = spacy_esl.explain(english, doc[2], "pos", against="VERB")
    assert (why.choice, why.runner_up) == (doc[2].pos_, "VERB")
    assert "tag dictionary" in why.note


def test_an_ensemble_explains_by_its_votes():
    members = ["arc-eager", "planar", "stack-eager"]
    settings = {
        "ensemble.members": members,
        "ensemble.weights": [1, 2, 2.5],
        "ensemble.choose": False,
    }
    nlp = train_hard(["tagger", "ensemble"], settings, n_dev=2)
    ensemble, text = nlp.get_pipe("esl_ensemble"), "old the slowly jar of lifts Mira in seal"
    votes = {}
    for member in members:
        with ensemble.alone(member):
            votes[member] = [token.head.i for token in nlp(text)]
    contested = [
        (token, why)
        for token in nlp(text)
        if (why := spacy_esl.explain(nlp, token, "head")).reasons
    ]
    assert contested
    for token, why in contested:
        signs = {why.choice.i: 1, why.runner_up.i: -1}
        weights = ensemble.weights.items()
        assert why.margin == sum(w * signs.get(votes[name][token.i], 0) for name, w in weights)


def test_contractions_whitespace_and_later_changes(trained):
    doc = trained("Mira lifts.  The owls watch the jar inna river.")
    inna, space = doc[9], doc[3]
    for word, text in enumerate(["in", "the"]):
        why = spacy_esl.explain(trained, inna, "head", word=word)
        assert why.choice == doc[10]
        assert why.headline.startswith(f"Head of {text}: river")
    with pytest.raises(EslError, match="with a word in it"):
        spacy_esl.explain(trained, space, "pos")
    doc[0].pos_ = "X"
    assert "The Doc has something else" in spacy_esl.explain(trained, doc[0], "pos").note


def test_bad_questions_are_refused(english):
    doc = english("Dogs bark. Cats purr.")
    for target, question, against, cause in [
        (doc[0], "colour", None, "can explain pos, tag, morph, .*head"),
        ("Dogs", "pos", None, "Only a Token"),
        (doc[0:2], "head", None, "a token at a time"),
        (doc[0], "pos", doc[0].pos_, "is the choice"),
        (doc[0], "pos", "NOUM", "not known"),
        (doc[0], "head", doc[0].head, "was chosen"),
        (doc[0], "head", doc[4], "same sentence"),
        (doc[0], "head", "bark", "must be a Token"),
    ]:
        with pytest.raises(EslError, match=cause):
            spacy_esl.explain(english, target, question, against)


def test_the_command(cli, stacked_dir):
    command = "explain", "--model", stacked_dir, "-"
    text = "The owls watch the seal."
    records = list(map(json.loads, cli(*command, "--json", input=text).stdout.splitlines()))
    assert [record["question"] for record in records] == ["pos", "head"] * 6
    watch = records[4]
    assert watch["token"] == {"start": 9, "end": 14, "text": "watch"}
    assert watch["margin"] == sum(reason["weight"] for reason in watch["reasons"])
    table = cli(*command, "--word", "3", "--why", "pos", "--top", "2", input=text).stdout
    weights = list(map(float, re.findall(r"^ *([-+][\d.]+)", table, re.MULTILINE)))
    assert len(weights) == 3
    assert sum(weights) == pytest.approx(watch["margin"], abs=0.02)
    assert "no token 'cat'" in cli(*command, "--word", "cat", input=text, status=1).stderr
    assert "not UTF-8" in cli(*command, input=b"caf\xe9", status=1).stderr


def test_a_files_name_is_not_silently_taken_for_the_text(cli, stacked_dir, tmp_path):
    (story := tmp_path / "story.txt").write_text("The owls watch.")
    command = "explain", "--model", stacked_dir, "--word", 1
    assert f"explain - < {story}" in cli(*command, story).stderr
    assert not cli(*command, "The owls watch the seal. " * 20).stderr
