"""What is on a Doc outlasts each of spaCy's ways to copy, join, cut and save one."""

import json
from itertools import product
from pathlib import Path

import pytest
from spacy.tokens import Doc, DocBin

from spacy_esl.clusters import set_clusters
from spacy_esl.components.noun_chunks import NounChunks
from spacy_esl.extensions import (
    Word,
    get_multiwords,
    has_multiwords,
    set_multiwords,
    words_key,
)
from spacy_esl.quotation import Quotation
from spacy_esl.quotes import extend_quotes, set_quotes

from .test_resolving import ENGLISH
from .test_spans import COPIERS


def through_json(doc, underscore=None):
    return Doc(doc.vocab).from_json(json.loads(json.dumps(doc.to_json(underscore))))


def joined_alone(doc):
    return Doc.from_docs([doc])


WAYS = [*COPIERS, Doc.copy, through_json, joined_alone]


def story(name, possessive, subject):
    doc = ENGLISH(f'{name}\'s dog hid {possessive} key. "Gone," {subject} said, "for good." "Oh."')
    set_clusters(doc, [[(0, 1), (4, 5), (11, 12)]])
    interrupted = Quotation(((7, 11), (14, 19)), "direct", cue=(12, 13), speaker=(11, 12))
    set_quotes(doc, [interrupted, Quotation(((19, 23),), "direct")])
    return doc


def merged(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:3])
        retokenizer.merge(doc[4:6])
    return doc


def results(doc):
    clusters = [(each.name, [span.text for span in each]) for each in doc._.coref_clusters]
    quotes = [(each.text, each.type, str(each.cue), each.speaker_name) for each in doc._.quotes]
    return clusters, quotes, doc._.resolved_text


@pytest.mark.parametrize("merge", [False, True])
def test_any_two_copies_in_a_row_give_the_same_results(merge):
    doc = story("Mira", "her", "she")
    doc = merged(doc) if merge else doc
    expected = results(doc)
    assert expected[1:] == (
        [('"Gone," "for good."', "direct", "said", "Mira"), ('"Oh."', "direct", "None", None)],
        'Mira\'s dog hid Mira\'s key. "Gone," Mira said, "for good." "Oh."',
    )
    for first, second in product(WAYS, repeat=2):
        assert results(second(first(doc))) == expected


@pytest.mark.parametrize("way", WAYS)
def test_a_loaded_doc_can_have_its_noun_chunks_merged(way):
    doc = way(story("Mira", "her", "she"))
    assert not list(NounChunks(None, lambda _: [])(doc))
    assert results(merged(doc).copy()) == results(merged(story("Mira", "her", "she")))


@pytest.mark.parametrize("way", WAYS)
def test_joined_docs_keep_their_own_clusters_and_quotations(way):
    mira, tom = story("Mira", "her", "she"), merged(story("Tom", "his", "he"))
    docs = [mira, ENGLISH("Nothing happens."), tom, mira]
    clusters, quotes, texts = zip(*map(results, docs), strict=True)
    joined = way(Doc.from_docs([Doc.from_docs(docs[:2]), *map(through_json, docs[2:])]))
    expected = [c for each in clusters for c in each], [q for each in quotes for q in each]
    assert results(joined) == (*expected, " ".join(texts))
    extend_quotes(joined, [quote.in_tokens() for quote in joined._.quotes])
    assert results(joined)[1] == expected[1]


def test_clusters_that_are_set_on_a_joined_doc_may_cross_its_parts():
    doc = Doc.from_docs([story("Mira", "her", "she")] * 2)
    set_clusters(doc, [[(0, 1), (23, 24)]])
    assert results(doc)[0] == [("Mira", ["Mira", "Mira"])]


def test_a_span_as_a_doc_has_no_stray_clusters_or_quotations():
    part = story("Mira", "her", "she")[7:19].as_doc(copy_user_data=True)
    assert results(part) == ([], [], part.text)


def test_the_records_of_multiword_tokens_move_with_their_tokens():
    words = Doc(ENGLISH.vocab, ["Gosto", "de", "o", "mar"])
    set_multiwords(words, [(1, 3, "do")])
    joined = Doc.from_docs([words, words])
    assert get_multiwords(through_json(joined, ["esl_multiwords"])) == [(1, 3, "do"), (5, 7, "do")]
    part = joined[5:].as_doc(copy_user_data=True)
    assert has_multiwords(part) and get_multiwords(part) == [(0, 2, "do")]

    raw = Doc(ENGLISH.vocab, ["Gosto", "dele"])
    parts = [
        Word("de", "", "ADP", "", "case", 0, 1, "de"),
        Word("ele", "", "", "", "", -6, 0, "ele"),
    ]
    raw.user_data[words_key(6)] = [(*word, 4) for word in parts]
    joined = through_json(Doc.from_docs([raw, raw]), ["esl_words"])
    assert joined[3]._.words == raw[1]._.words == [parts[0], parts[1]._replace(head_offset=-1)]


def test_docs_stored_by_the_first_release_open_whole():
    stored = DocBin().from_disk(Path(__file__).parents[1] / "fixtures/format-1-docs.spacy")
    doc, raw, words = stored.get_docs(ENGLISH.vocab)
    assert results(doc) == (
        [("Mira", ["Mira", "her key", "she"])],
        [('"Gone," "for good."', "direct", "said", "Mira")],
        'Mira lost Mira\'s key. "Gone," Mira said, "for good."',
    )
    assert raw[1]._.words[1] == Word("ele", "", "PRON", "Number=Sing", "obl", -1, 0, lemma="")
    assert has_multiwords(words) and get_multiwords(words) == [(1, 3, "do")]
