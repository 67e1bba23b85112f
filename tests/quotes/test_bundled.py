"""The bundled model on each kind of quotation. Retraining may cost it any few of them."""

from itertools import permutations, product
from statistics import mean

import spacy

from corpora.quote_samples import parse_sample

from .conftest import said

MARKED = [
    'The 12" pipe burst. ["Shut the valve,"] said <Mira>.',
    '<Mira> turned to Tomas. ["Bring the lamp."] He left.',
    'The gate creaked. ["Who goes there?"] <Tomas> asked.',
    '["The roof leaks,"] <Bo> said. ["Nobody cares."]',
    "[“The roof leaks,”] <the caretaker> said, [“and nobody cares.”]",
    '<Okafor> said [the decision was "a serious mistake."]',
    'Mira Sandoval stood up. ["I object,"] <she> said.',
    "[“I have waited enough”]—<she> turned to the door—[“and I am going home.”]",
    '<The mayor> said:["We will close the bridge on Monday."]',
    '["We will close the bridge on Monday,"]said <the mayor>.',
    '["Go home"]--<she> said it twice.',
]
TYPES = {
    "The treasurer said that the budget would balance by June.": ["indirect"],
    'Okafor said the decision was "a serious mistake."': ["mixed"],
    '"We are late, said Mira.': ["direct"],
    'Her novel "Winter Bees" mocks the so-called "experts" of the day.': [],
    "\"Grandpa said, 'Never lend a ladder,' and I never have,\" Bo said.": ["direct", "direct"],
}


def test_it_finds_quotations_and_their_speakers(english):
    def is_right(marked):
        _, text, key = parse_sample("", marked)
        found = [quote.in_characters() for quote in english(text)._.quotes]
        (expected,) = key.quotations
        parts = [part for each in found for part in each.parts]
        return parts == list(expected.parts) and found[0].speaker == expected.speaker

    assert mean(map(is_right, MARKED)) >= 0.8


def test_it_tells_the_types_apart(english):
    found = {text: [quote.type for quote in english(text)._.quotes] for text in TYPES}
    assert mean(found[text] == TYPES[text] for text in TYPES) >= 0.8


def test_speakers_take_turns_where_there_is_no_cue(english):
    def take_turns(first, second):
        lines = f'"Is it far?" asked {first}.', f'"Two miles," said {second}.', '"Uphill?"'
        doc = english("\n\n".join([*lines, '"All the way."']))
        return [speaker for _, speaker in said(doc)] == [first, second] * 2

    pairs = [("Greta", "Hal"), ("Tom", "Anna"), ("Maria", "Laura"), ("Peter", "John")]
    assert mean(take_turns(*pair) for pair in pairs) >= 0.75


def test_list_items_are_not_speech(english):
    leads = ["Acme closed two plants.", "The company blamed rising costs.", "Tom said it was late."]
    items = ["Review the budget", "Call Maria Lopez", "I will write to them", "You decide"]
    for lead, pair in product(leads, permutations(items, 2)):
        doc = english(f"Q3 Update\n\nAcme is in Ohio. {lead}\n\n- " + "\n- ".join(pair))
        assert not [quote.text for quote in doc._.quotes if quote.text.startswith("-")]
    assert len(english("- Is it far? asked Tom.\n- Two miles, said Ann.")._.quotes) == 2


def test_it_works_in_another_pipeline(english):
    nlp = spacy.blank("en")
    nlp.add_pipe("esl_quotes", config={"pretrained": "en"})
    text = '"I won," said Mira. She smiled.'
    doc = nlp(text)
    assert said(doc) == said(english(text)) != []
    assert not doc.has_annotation("TAG")
