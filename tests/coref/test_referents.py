"""What mentions refer to, where they stand, and the arcs that this rules out."""

import numpy as np
import pytest

from spacy_esl.tasks.coref.facts import Facts, WordLists
from spacy_esl.tasks.coref.links import Links, true_clusters
from spacy_esl.tasks.coref.mentions import Mentions
from spacy_esl.tasks.coref.text import CorefText
from spacy_esl.tasks.features.spelling import hash_strings
from spacy_esl.tasks.spans import SpanArray
from spacy_esl.tasks.words import Column, Words, bounds_of, yes_or_no

MORPHS = {
    "he": "Gender=Masc|Number=Sing|Person=3",
    "she": "Gender=Fem|Number=Sing|Person=3",
    "her": "Gender=Fem|Number=Sing|Person=3",
    "herself": "Gender=Fem|Number=Sing|Person=3|Reflex=Yes",
}
FACTS = Facts(
    word_classes={"mr": "person:Masc", "mrs": "person:Fem", "Ana": "person:Fem"},
    reads=["pos", "morph", "dep"],
    proposes_by_fit=True,
    guessed_classes={"person:Fem": hash_strings(["Siobhan"]).astype("<u4").tobytes()},
)
PERSON, GROUP, THING = 1, 2, 3


def mentions_in(text, extents, **columns):
    """`text` has words as form/head/relation, and a bar between sentences."""
    sentences = [[word.split("/") for word in each.split()] for each in text.split("|")]
    forms, heads, deps = zip(*(word for sentence in sentences for word in sentence), strict=True)
    tags = [
        "PRON"
        if form in MORPHS
        else "PROPN"
        if form.istitle()
        else "NOUN"
        if dep != "ROOT"
        else "VERB"
        for form, dep in zip(forms, deps, strict=True)
    ]
    given = {"form": forms, "pos": tags, "dep": deps, "morph": [MORPHS.get(f, "_") for f in forms]}
    words = Words(
        bounds_of(list(map(len, sentences))),
        {name: Column.of(values) for name, values in (given | columns).items()}
        | {"document": yes_or_no(np.arange(len(forms)) == 0)},
        np.array(heads, np.int32),
    )
    spans = SpanArray.of(*zip(*extents, strict=True), [0] * len(extents))
    return Mentions(CorefText(words, WordLists(FACTS)), spans)


def arcs_of(mentions, clusters, history):
    """For the last mention, by antecedent: whether the arc is right, or None if that is unknown."""
    arcs = Links(mentions, np.array(clusters, np.int32), np.array(history, np.int32)).arcs
    return {
        antecedent: is_right if is_known else None
        for anaphor, antecedent, is_right, is_known in zip(*(a.tolist() for a in arcs), strict=True)
        if anaphor == len(mentions) - 1 and antecedent >= 0
    }


def test_titles_guesses_and_entity_types_say_what_is_meant():
    text = (
        "Mr/2/nmod:desc Oke/3/nsubj met/0/ROOT Siobhan/3/obj | Zeta/2/nsubj sold/0/ROOT jam/2/obj"
    )
    types = ["", "", "", "", "ORG", "", ""]
    found = mentions_in(text, [(0, 2), (3, 4), (4, 5), (6, 7)], entity=types).to_array()
    assert found["animacy"].tolist() == [PERSON, PERSON, GROUP, THING]
    assert found["sex"].tolist() == [*hash_strings(["Masc", "Fem"]).tolist(), 0, 0]


@pytest.mark.parametrize(("title", "is_offered"), [("Mr", True), ("Mrs", False)])
@pytest.mark.parametrize("start", [3, 4])
def test_names_with_clashing_titles_are_never_linked(title, is_offered, start):
    text = f"Mr/2/nmod:desc Oke/3/nsubj sat/0/ROOT | {title}/2/nmod:desc Oke/3/nsubj ran/0/ROOT"
    assert bool(arcs_of(mentions_in(text, [(0, 2), (start, 5)]), [0, 0], [-1, -1])) == is_offered


@pytest.mark.parametrize(("pronoun", "is_offered"), [("herself", True), ("her", False)])
def test_only_a_reflexive_object_can_mean_its_subject(pronoun, is_offered):
    mentions = mentions_in(f"Ana/2/nsubj saw/0/ROOT {pronoun}/2/obj", [(0, 1), (2, 3)])
    assert bool(arcs_of(mentions, [0, 0], [-1, -1])) == is_offered


def test_a_later_subject_commands_a_fronted_pronoun():
    text = "she/2/nsubj left/4/advcl Ana/4/nsubj wept/0/ROOT"
    assert mentions_in(text, [(0, 1), (2, 3)]).to_array()["binders"][:, 0].tolist() == [1, -1]


FOUR = "Ana/2/nsubj sat/0/ROOT | Siobhan/2/nsubj ran/0/ROOT" + " | she/2/nsubj ate/0/ROOT" * 2
FOUR_MENTIONS = [(0, 1), (2, 3), (4, 5), (6, 7)]


def test_a_pronoun_learns_not_to_follow_one_that_went_astray():
    mentions = mentions_in(FOUR, FOUR_MENTIONS)
    assert arcs_of(mentions, [0, 1, 1, 1], [-1, -1, 1, 2]) == {0: False, 1: True, 2: True}
    assert arcs_of(mentions, [0, 1, 1, 1], [-1, -1, 0, 2]) == {0: False, 1: True, 2: False}


def test_partial_annotation_says_nothing_of_unmarked_pronouns():
    clusters, history = [-1, 1, -1, 1], np.array([-1, -1, 1, 2], np.int32)
    assert arcs_of(mentions_in(FOUR, FOUR_MENTIONS), clusters, history)[2] is False
    mentions = mentions_in(FOUR, FOUR_MENTIONS, partial=["yes"] * 8)
    assert arcs_of(mentions, clusters, history) == {0: False, 1: True, 2: None}
    judged = Links(mentions, np.array(clusters, np.int32), history).is_judged
    assert judged.tolist() == [False, True, False, True]


def test_a_candidate_with_the_right_head_stands_for_a_missed_mention():
    mentions = mentions_in("Mr/2/nmod:desc Oke/3/nsubj met/0/ROOT Ana/3/obj", [(1, 2), (3, 4)])
    assert true_clusters(mentions, SpanArray.of([0], [2], [7])).tolist() == [7, -1]
