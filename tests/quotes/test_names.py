"""Naming speakers. The quotations are marked up by hand, so that no trained model is involved."""

from itertools import product

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin

from corpora.quote_samples import parse_sample
from spacy_esl.clusters import set_clusters
from spacy_esl.corpus.formats.quotations import make_doc
from spacy_esl.corpus.raw_text import TextReader
from spacy_esl.errors import EslError
from spacy_esl.naming.chain import GOES_ON, JOINS, REPLIES, Scores, marginals
from spacy_esl.quotes import PREDICTED, THRESHOLD_KEY, set_quotes
from spacy_esl.resolving.certainty import write_links

TEXTS = TextReader(spacy.blank("en").vocab, "en")
STOOD = 'Mira Sandoval stood up. ["I object,"] <she> {said}.'


def predicted(*paragraphs):
    """A Doc whose speakers are as if a model had chosen them."""
    _, text, key = parse_sample("", "\n\n".join(paragraphs))
    doc = make_doc(TEXTS, text, key.quotations)
    set_quotes(doc, [quote.in_tokens() for quote in doc._.quotes], PREDICTED)
    return doc


def names(doc):
    return [quote.speaker_name for quote in doc._.quotes]


@pytest.mark.parametrize(
    ("before", "speaker", "name"),
    [
        ("Police held Omar Vance and Peter Lund.", "Mr. Lund", "Peter Lund"),
        ("They met Peter Lund and Anna Lund.", "Ms. Lund", "Anna Lund"),
        ("They met Peter Lund and Anna Lund.", "Lund", "Lund"),
        ("They met Peter Lund and Anna Lund.", "Anna", "Anna Lund"),
        ("They met Peter Lund.", "Mrs. Lund", "Mrs. Lund"),
        ("They met Anna Lund, or Miss Lund.", "Mrs. Lund", "Mrs. Lund"),
        ("They met Peter Lund. Then Peter saw Mr. Lund.", "Mr. Lund", "Mr. Lund"),
        ("It rained.", "Mayor Anna Lund", "Anna Lund"),
        ("It rained.", "the club's coach, Anna Lund", "Anna Lund"),
        ("They met Anna Lund.", "Lund's lawyer", "Lund's lawyer"),
        ("They met Anna Lund.", "a lawyer for Lund", "a lawyer for Lund"),
        ("It rained.", "the Bank of Ghana", "the Bank of Ghana"),
        ("It rained.", "The Bank of Ghana", "The Bank of Ghana"),
        ("It rained.", "Secretary General Anna Lund", "Anna Lund"),
        ("It rained.", "Workers Aid Network", "Workers Aid Network"),
        ("They met Anna Lund.", "Anna and Peter", "Anna and Peter"),
    ],
)
def test_a_named_speaker_gets_their_own_full_name(before, speaker, name):
    assert names(predicted(f'{before} ["No,"] {{said}} <{speaker}>.')) == [name]


def test_a_predicted_cluster_never_makes_a_named_speaker_someone_else():
    doc = predicted('Omar Vance left. ["No,"] <Lund> {said}.')
    set_clusters(doc, [[(0, 2, "NAME"), (8, 9, "NAME")]])
    write_links(doc, [(0, 9, 99)], 0.5)
    assert names(doc) == ["Lund"]


@pytest.mark.parametrize(("percent", "name"), [(90, "Veltron"), (20, "The company")])
def test_a_cluster_names_a_speaker_only_if_the_link_is_likely(percent, name):
    doc = predicted("Veltron shut. <The company> {said} [costs rose].")
    set_clusters(doc, [[(0, 1, "NAME"), (3, 5, "NOMINAL")]])
    write_links(doc, [(0, 5, percent)], 0.5)
    assert names(doc) == [name]


def test_clusters_set_by_hand_are_sure():
    doc = predicted('Tom met Bill. ["No,"] <he> {said}.')
    set_clusters(doc, [[(2, 3), (8, 9)]])
    assert names(doc) == ["Bill"]


def test_a_pronoun_is_named_up_to_the_threshold():
    doc = predicted(STOOD)
    (quote,) = doc._.quotes
    assert (quote.speaker_name, quote.is_named) == ("Mira Sandoval", True)
    doc.spans["quotes"].attrs[THRESHOLD_KEY] = quote.name_confidence + 0.001
    (quote,) = doc._.quotes
    assert (quote.speaker_name, quote.is_named, quote.name_confidence) == ("she", False, None)


def test_a_pronoun_never_gets_a_name_of_the_other_gender():
    doc = predicted('Mr. Lund stood up. ["I object,"] <she> {said}.')
    doc.spans["quotes"].attrs[THRESHOLD_KEY] = 0
    assert names(doc) == ["she"]


def test_speakers_take_turns():
    doc = predicted(
        '["Is it far?"] {asked} <a1:Greta>.',
        '["Two miles,"] {said} <b1:Hal>.',
        '[a:"Uphill?"]',
        '[b:"All the way."]',
    )
    assert names(doc) == ["Greta", "Hal", "Greta", "Hal"]


def test_a_guess_has_no_name_but_a_given_speaker_has():
    paragraphs = "Then <a:Tom>, Bill, Sam and Ned came in.", "It was late.", '[a:"Well."]'
    doc = predicted(*paragraphs)
    assert names(doc) == [None]
    set_quotes(doc, [quote.in_tokens() for quote in doc._.quotes])
    assert names(doc) == ["Tom"]


def test_the_narrator_has_the_name_that_others_call_them():
    exchange = ['["Come in, Hastie,"] {said} <Mr. Lund>.', '["Thank you,"] <I> {said}.']
    assert names(predicted(*exchange * 3)) == ["Mr. Lund", "Hastie"] * 3
    assert names(predicted(exchange[1])) == ["I"]


def test_names_survive_copying():
    doc = predicted(STOOD, "Then <a:Tom>, Bill, Sam and Ned came in.", "Rain.", '[a:"Well."]')
    (saved,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)
    copies = saved, Doc(doc.vocab).from_json(doc.to_json()), Doc.from_docs([doc])
    assert [names(each) for each in copies] == [["Mira Sandoval", None]] * 3


def test_to_dict_counts_characters():
    entry = predicted(STOOD)._.quotes[0].to_dict()
    assert 0.5 < entry.pop("name_confidence") < 1
    assert entry == {
        "text": '"I object,"',
        "type": "direct",
        "parts": [{"start": 24, "end": 35, "text": '"I object,"'}],
        "cue": {"start": 40, "end": 44, "text": "said"},
        "speaker": {"start": 36, "end": 39, "text": "she"},
        "speaker_name": "Mira Sandoval",
    }


def test_the_component_sets_the_threshold(quoter, monkeypatch):
    text = parse_sample("", STOOD).text
    assert names(quoter(text)) == ["Mira Sandoval"]
    monkeypatch.setattr(quoter.get_pipe("esl_quotes"), "name_threshold", 1.0)
    assert names(quoter(text)) == ["she"]
    with pytest.raises(EslError, match="name_threshold must be from 0 to 1"):
        spacy.blank("en").add_pipe("esl_quotes", config={"name_threshold": 50})


def test_marginals_equal_those_of_enumeration():
    random, n_turns, n_people = np.random.default_rng(0), 3, 3
    scores = Scores(*(random.normal(size=(n_turns, 3)) for _ in range(3)))
    states = [(s, a) for s, a in product(range(n_people), repeat=2) if s != a or s == 0]

    def moves_between(last, state):
        joins = state[1] == last[0] and (state[0] != last[1] or state[0] == 0)
        possible = {GOES_ON: state == last, REPLIES: state == last[::-1], JOINS: joins}
        return [move for move, is_possible in possible.items() if is_possible]

    expected, turns = np.zeros((3, n_turns, 3)), np.arange(n_turns)
    for path in product(states, repeat=n_turns):
        speakers, addressed = zip(*path, strict=True)
        for moves in product(*map(moves_between, path, path[1:])):
            places = (0, turns, speakers), (1, turns, addressed), (2, turns[1:], moves)
            weight = np.exp(sum(np.array(scores)[place].sum() for place in places))
            for place in places:
                expected[place] += weight
    total = expected[0, 0].sum()
    found, log_total = marginals(scores)
    assert np.allclose(found, expected / total) and np.isclose(log_total, np.log(total))
