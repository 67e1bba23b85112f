import gc
import importlib
import weakref

import pytest
from spacy.tokens import Doc

from spacy_esl import clusters
from spacy_esl.clusters import set_clusters
from spacy_esl.errors import EslError
from spacy_esl.extensions import ORIGINS_KEY

from .test_resolving import ENGLISH, marked
from .test_spans import COPIERS

STORY = "[1 Mira Okafor] lost [2 [1 her] key]. [1 She] found [2 it]"


def texts(doc):
    return [[span.text for span in cluster] for cluster in doc._.coref_clusters]


def test_clusters_are_ordered_and_replace_the_old_ones():
    doc = ENGLISH("a b c d e f")
    doc.spans["coref_clusters_9"] = doc.spans["coref_clusters_notes"] = [doc[0:1]]
    set_clusters(doc, [[(4, 5), (2, 3), (4, 5)], [], [doc[1:2], (1, 3)]], mains=[0, None, None])
    keys = ["coref_clusters_notes", "coref_clusters_1", "coref_clusters_2", ORIGINS_KEY]
    assert list(doc.spans) == keys
    assert texts(doc) == [["b c", "b"], ["c", "e"]]
    assert doc._.coref_clusters[1].main.text == "e"
    set_clusters(doc, [])
    assert (doc._.coref_clusters, doc._.resolved_text) == ([], doc.text)
    assert list(doc.spans) == keys[:1]


@pytest.mark.parametrize(
    ("given", "mains", "cause"),
    [
        ([[(2, 2)]], None, "not a mention"),
        ([[(0, 99)]], None, "not a mention"),
        ([[ENGLISH("Other")[:]]], None, "another Doc"),
        ([[(0, 1)]], [1], "no main mention"),
        ([[(0, 1)]], [], "1 clusters but 0"),
    ],
)
def test_bad_clusters_are_refused_and_the_old_ones_kept(given, mains, cause):
    doc = marked(STORY)
    with pytest.raises(EslError, match=cause):
        set_clusters(doc, given, mains)
    assert len(doc._.coref_clusters) == 2


def test_groups_set_by_hand_are_read_by_number():
    doc = ENGLISH("Mira met Tomas and she greeted him")
    doc.spans["coref_clusters_10"] = [doc[6:7], doc[2:3]]
    doc.spans["coref_clusters_2"] = [doc[0:1], doc[4:5]]
    doc.spans["coref_clusters_3"] = []
    assert texts(doc) == [["Mira", "she"], ["Tomas", "him"]]
    doc.spans["coref_clusters_10"].attrs["main"] = 0
    assert doc._.coref_clusters[1].main.text == "him"
    doc.spans["coref_clusters_10"].attrs["main"] = 2
    with pytest.raises(EslError, match="coref_clusters_10"):
        texts(doc)


@pytest.mark.parametrize("after", [*COPIERS, Doc.copy])
@pytest.mark.parametrize("merge", [False, True])
def test_clusters_survive_retokenizing_and_saving(merge, after):
    doc = marked(STORY)
    assert doc[-1]._.coref_cluster.name == "her key"
    if merge:
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[0:2])
    doc = after(doc)
    assert texts(doc) == [["Mira Okafor", "her", "She"], ["her key", "it"]]
    assert [span.text for span in doc.spans["coref_clusters_2"]] == ["her key", "it"]
    assert doc[-3]._.coref_cluster.main.text == "Mira Okafor"


def test_a_merged_token_belongs_to_the_mention_that_fills_it():
    doc = COPIERS[1](marked(STORY))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    assert doc[3]._.coref_cluster.key == "coref_clusters_2"


def test_tokens_and_spans_lead_to_the_smallest_mention_around_them():
    doc = marked(STORY)
    mira, key = doc._.coref_clusters
    expected = [mira, mira, None, mira, key, None, mira, None, key]
    assert [token._.coref_cluster for token in doc] == expected
    spans = doc[3:5], doc[3:4], doc[1:2], doc[1:3], doc[3:3]
    assert [span._.coref_cluster for span in spans] == [key, mira, mira, None, None]


def test_the_lookup_follows_edits():
    doc = marked(STORY)
    assert doc[2]._.coref_cluster is None
    doc.spans["coref_clusters_1"].append(doc[2:3])
    assert doc[2]._.coref_cluster.key == "coref_clusters_1"
    doc.spans["coref_clusters_2"] = [doc[5:6], doc[7:8]]
    assert doc[7]._.coref_cluster.key == "coref_clusters_2"
    del doc.spans["coref_clusters_2"]
    assert doc[7]._.coref_cluster is None


def test_a_loop_over_tokens_reads_the_clusters_once_and_leaks_nothing():
    doc = Doc(ENGLISH.vocab, words=["Mira", "sat"] * 600)
    set_clusters(doc, [[(i, i + 1), (i + 600, i + 601)] for i in range(600)])
    found = [token._.coref_cluster for token in doc]
    assert len(set(map(id, found))) == 600
    assert not doc.user_data
    reference = weakref.ref(doc)
    del doc, found
    gc.collect()
    assert reference() is None


def test_registering_twice_is_harmless():
    importlib.reload(clusters)
    assert list(map(type, marked(STORY)._.coref_clusters)) == [clusters.Cluster] * 2


@pytest.mark.parametrize(
    ("mentions", "name"),
    [
        (["she", "the pilot", "Mira", "Mira Okafor"], "Mira Okafor"),
        (["Dr. Mira Okafor", "Mira Okafor"], "Mira Okafor"),
        (["Okafor", "Dr. Okafor"], "Dr. Okafor"),
        (["the King", "Arthur"], "Arthur"),
        (["it", "us", "the US"], "the US"),
        (["he", "Mira's brother", "Tomas"], "Tomas"),
        (["she", "the pilot", "the woman"], "the pilot"),
        (["she", "Mira's"], "Mira"),
        (["he", "Tomas, who flew the mail"], "Tomas"),
        (["it", "a school in Lyon, France"], "a school in Lyon"),
        (["it", "the house in which we met"], "the house"),
        (["it", "the old mill by the river near the town"], "the old mill by the river"),
        (["it", "the Bank of Orkney (BO)"], "the Bank of Orkney"),
        (["grew", "it", "the growth"], "the growth"),
        (["she", "her"], "she"),
    ],
)
def test_the_representative(mentions, name):
    [cluster] = marked(" ".join(f"and [1 {text}]" for text in mentions))._.coref_clusters
    assert cluster.name == name
    assert name in cluster.main.text
