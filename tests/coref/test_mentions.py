"""What is recorded of each mention, and the features of arcs."""

import numpy as np

from spacy_esl.tasks.coref.facts import Facts, WordLists
from spacy_esl.tasks.coref.features import link_features
from spacy_esl.tasks.coref.mentions import Mentions
from spacy_esl.tasks.coref.pairs import Pairs
from spacy_esl.tasks.coref.spans import text_hashes
from spacy_esl.tasks.coref.text import CorefText
from spacy_esl.tasks.coref.trees import Walk
from spacy_esl.tasks.spans import SpanArray
from spacy_esl.tasks.words import Column, Words, bounds_of, yes_or_no

DIALOGUE = "“ I_ won , ” said Mira_ . | “ I_ did . ” | “ You_ lost . ” | “ I_ won . ”"


def document(text, speakers=None):
    """The words, and which are mentions: those that end in an underscore. A bar ends a sentence."""
    sentences = [sentence.split() for sentence in text.split("|")]
    forms, lengths = text.replace("|", "").split(), list(map(len, sentences))
    columns = {
        "form": Column.of(form.rstrip("_") for form in forms),
        "speaker": Column.of(np.repeat(speakers or [""] * len(lengths), lengths).tolist()),
        "document": yes_or_no(np.arange(len(forms)) == 0),
    }
    starts = np.flatnonzero([form.endswith("_") for form in forms])
    spans = SpanArray.of(starts, starts + 1, np.zeros_like(starts))
    return Words(bounds_of(lengths), columns, spans={"mentions": spans})


def mentions_of(words):
    example = document("I_ You_")
    pronouns = text_hashes(
        CorefText(example, WordLists(Facts())), example.spans["mentions"]
    ).tolist()
    return Mentions(CorefText(words, WordLists(Facts(pronouns=pronouns))), words.spans["mentions"])


def test_sides_alternate_in_quoted_dialogue():
    found = mentions_of(document(DIALOGUE)).to_array()
    first, mira, again, reply, last = found
    assert first["speaker"] == again["speaker"] == last["speaker"] == mira["named"] != 0
    assert reply["speaker"] != reply["speaker_before"] == first["speaker"]
    assert found["voice"].tolist() == [1, -1, 1, -1, 1]
    assert reply["hearer"] == 1


def test_known_speakers_are_recognised_by_name():
    words = document("I_ won | I_ lost | Voss_ has jars_", ["Mira Voss", "Tomas", "Ines"])
    mira, tomas, voss, jar = mentions_of(words).to_array()
    assert tomas["speaker_before"] == mira["speaker"] == voss["named"]
    assert tomas["speaker_after"] == jar["speaker"]
    assert jar["named"] == 0


def test_an_acronym_has_the_initials_of_its_name():
    words = document("The Ferry Pilots Union , or F.P.U. , met Union staff")
    spans = SpanArray.of([0, 6, 9], [4, 7, 10], [0, 0, 0])
    name, acronym, word = mentions_of(words.with_spans({"mentions": spans})).to_array()["initials"]
    assert name == acronym != word == 0


def test_a_documents_arcs_have_the_same_features_in_any_batch():
    documents = [
        document(DIALOGUE),
        document("“ Never , ” said Ines_ to Omar_ ."),
        document("I_ won | You_ lost , Mira_ | “ I_ know ”", ["Mira", "Tomas", ""]),
        document(DIALOGUE),
        document("I_ won | I_ lost", ["Tomas", "Mira"]),
    ]
    features = link_features(documents[0], [], with_clusters=True)

    def rows(words):
        mentions = mentions_of(words)
        is_first = np.diff(mentions.documents, prepend=-1) > 0
        chain = np.where(is_first, -1, np.arange(len(mentions)) - 1).astype(np.int32)
        walk = Walk(Pairs(mentions, features), chain)
        return walk.rows(np.arange(len(walk.antecedents), dtype=np.int32)).tolist()

    assert rows(Words.concatenate(documents)) == [row for each in documents for row in rows(each)]
