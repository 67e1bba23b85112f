import numpy as np

from spacy_esl.tasks.coref.marks import Marks
from spacy_esl.tasks.coref.mentions import Mentions
from spacy_esl.tasks.coref.text import Text
from spacy_esl.tasks.words import Column, Words

FACTS = {"frequent": {}, "word_classes": {}} | {
    name: [] for name in ("reads", "pronouns", "egos", "callers")
}


def records(text, speakers=None):
    """Of the mentions, which are the words that end in an underscore. A bar ends a sentence."""
    sentences = [sentence.split() for sentence in text.split("|")]
    forms = [word for sentence in sentences for word in sentence]
    columns = {"form": Column.of(form.rstrip("_") for form in forms)}
    if speakers:
        columns["speaker"] = Column.of(np.repeat(speakers, list(map(len, sentences))).tolist())
    words = Words(np.cumsum([0, *map(len, sentences)], dtype=np.int32), columns)
    starts = np.flatnonzero([form.endswith("_") for form in forms])
    return Mentions(Text(words, FACTS), Marks.of(starts, starts + 1, starts * 0)).records


def test_sides_alternate_in_quoted_dialogue():
    found = records("“ I_ won , ” said Mira_ . | “ I_ did . ” | “ You_ lost . ” | “ I_ won . ”")
    first, mira, again, reply, last = found
    assert first["speaker"] == again["speaker"] == last["speaker"] == mira["named"] != 0
    assert reply["speaker"] != reply["speaker_before"] == first["speaker"]
    assert found["voice"].tolist() == [1, -1, 1, -1, 1]
    assert reply["hearer"] == 1


def test_known_speakers_are_recognised_by_name():
    speakers = ["Mira Voss", "Tomas", "Ines"]
    mira, tomas, voss, jar = records("I_ won | I_ lost | Voss_ has jars_", speakers)
    assert tomas["speaker_before"] == mira["speaker"] == voss["named"]
    assert tomas["speaker_after"] == jar["speaker"]
    assert jar["named"] == 0
