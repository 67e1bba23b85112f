import pytest
import spacy

from spacy_esl.extensions import get_speakers, set_speakers
from spacy_esl.transcripts import mark_turns

NLP = spacy.blank("en")
CHAT = "Ana: I sent the plan.\nBo: I read your plan."


def speakers(text):
    doc = NLP(text)
    mark_turns([doc])
    return [span.label_ for span in get_speakers(doc)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CHAT, ["Ana", "Bo"]),
        ("Q: Is it safe?\n\nA: Yes.\n\nQ: Why?\n\nA: It was tested.", ["Q", "A", "Q", "A"]),
        ("[0:01] DR. LEE: How is it?\n[0:04] PATIENT: Fine.\nMostly.", ["DR. LEE", "PATIENT"]),
        ("Speaker 1 (00:12): hi all\nSpeaker 2 (00:15): can you hear", ["Speaker 1", "Speaker 2"]),
        ("Date: 3 May\nZuri: are you in?\nKwame: yes I am", ["Zuri", "Kwame"]),
    ],
)
def test_a_transcript_has_turns(text, expected):
    assert speakers(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "From: Ana\nTo: Bo\nSubject: I sent you the plan.",
        "Colour: Red.\nSize: Large.\nMaterial: Cotton.",
        "Make: Volvo\nModel: 240\nMake: Saab\nModel: 900",
        "Note: We close at five.\nWarning: You may be towed.",
        "Ana: I sent the plan.\nAna: I sent it again.",
        "He had two rules: be early, and this one: be kind.",
        "Ana: I won.\nBo: I lost.\n\n" + "The match was played in the rain. " * 5,
    ],
)
def test_headings_and_forms_are_no_transcript(text):
    assert speakers(text) == []


def test_given_speakers_are_kept():
    doc = NLP(CHAT)
    set_speakers(doc, [(0, len(doc), "Chair")])
    mark_turns([doc])
    assert [span.label_ for span in get_speakers(doc)] == ["Chair"]


def test_each_turn_is_its_speakers_quotation(quoter):
    doc = quoter('Ana: Is it done?\nBo: Yes. "It works," said Cy.\nAna: Good.')
    assert [(quote.speaker_name, quote.text) for quote in doc._.quotes] == [
        ("Ana", "Is it done?"),
        ("Bo", 'Yes. "It works," said Cy.'),
        ("Cy", '"It works,"'),
        ("Ana", "Good."),
    ]
