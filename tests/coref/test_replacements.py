"""The probabilities that a trained resolver gives, and what it learns from partial clusters."""

import numpy as np
import pytest
import spacy

from spacy_esl.clusters import cluster_spans, set_clusters
from spacy_esl.corpus import from_doc
from spacy_esl.errors import EslError
from spacy_esl.evaluation import evaluate
from spacy_esl.extensions import LINKS_KEY, set_partial_clusters
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from spacy_esl.resolving import use_word_list
from spacy_esl.resolving.certainty import THRESHOLD, read_links

from .conftest import QUICK
from .stories import stories

TEXT = "Mira lifts the jar. Tomas opens the gate. She paints her boat. He finds the jar."


@pytest.fixture(autouse=True)
def pronouns(tmp_path):
    (path := tmp_path / "xx.json").write_text('{"subjects": "he she", "other_pronouns": "his her"}')
    use_word_list("xx", path)
    yield
    use_word_list("xx", None)


def load(folder, **settings):
    return spacy.load(folder, config={"components": {"esl_coref": settings}})


def test_sure_pronouns_are_replaced(parsed_dir):
    doc = load(parsed_dir)(TEXT)
    assert [(r.pronoun.text, r.text) for r in doc._.replacements] == [
        ("She", "Mira"),
        ("He", "Tomas"),
    ]
    assert all(THRESHOLD <= each.confidence <= 1 for each in doc._.replacements)
    assert doc.spans[LINKS_KEY].attrs["threshold"] == THRESHOLD


def test_the_threshold_is_a_setting(parsed_dir):
    assert load(parsed_dir, threshold=0.9)(TEXT).spans[LINKS_KEY].attrs["threshold"] == 0.9
    with pytest.raises(EslError, match="from 0 to 1"):
        load(parsed_dir, threshold=70)


def test_links_are_the_same_in_a_batch_and_with_any_whitespace(parsed_dir):
    nlp = load(parsed_dir)
    alone = read_links(nlp(TEXT))
    _, batched, spaced = nlp.pipe(["Ines finds her map.", TEXT, "\n" + TEXT])
    assert read_links(batched) == alone != []
    assert read_links(spaced) == [(start + 1, end + 1, chance) for start, end, chance in alone]


def test_kept_clusters_keep_their_probabilities(parsed_dir):
    doc = load(parsed_dir)(TEXT)
    before = read_links(doc)
    assert read_links(load(parsed_dir, overwrite=False).get_pipe("esl_coref")(doc)) == before


def test_evaluate_scores_the_replacements(parsed_dir):
    nlp = load(parsed_dir)
    (gold,) = stories(corpus_vocab(nlp), 1, seed=3, trees=True)
    scores = evaluate(nlp, from_doc(gold))
    assert scores["replacements_precision"] == scores["replacements_coverage"] == 1


def test_a_pronoun_that_is_a_toss_up_gets_a_low_probability():
    def tossed(docs, random):
        """The last pronoun of each story goes to any person of the story."""
        for doc in docs:
            clusters = cluster_spans(doc)
            people = [each for each in clusters if len(each[0]) == 1]
            for own in people:
                if doc[-5:-4] in own:
                    own.remove(doc[-5:-4])
                    people[random.integers(len(people))].append(doc[-5:-4])
                    break
            set_clusters(doc, clusters)
            yield doc

    nlp, random = blank_pipeline("xx", ["coref"], settings=QUICK), np.random.default_rng(0)
    train, dev, test = (
        list(tossed(stories(corpus_vocab(nlp), n, seed), random))
        for seed, n in enumerate((120, 30, 20))
    )
    train_pipeline(nlp, train, dev)
    links = [(end == 36, chance) for doc in test for _, end, chance in read_links(nlp(doc.text))]
    tosses, others = ([chance for is_toss, chance in links if is_toss == x] for x in (True, False))
    assert np.mean(tosses) < np.mean(others) - 15


def test_partial_clusters_do_not_teach_that_the_rest_are_no_mentions():
    nlp = blank_pipeline("xx", ["coref"], settings=QUICK)
    whole, partial = stories(corpus_vocab(nlp), 30), stories(corpus_vocab(nlp), 90, seed=1)
    for doc in partial:
        set_clusters(doc, [each for each in cluster_spans(doc) if len(each[0]) == 1][:1])
        set_partial_clusters(doc)
    train_pipeline(nlp, whole + partial, stories(corpus_vocab(nlp), 10, seed=2))
    found = [[mention.text for mention in cluster] for cluster in nlp(TEXT)._.coref_clusters]
    assert found == [["Mira", "She", "her"], ["the jar", "the jar"], ["Tomas", "He"]]
