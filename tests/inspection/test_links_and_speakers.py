import json
import random
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin
from spacy.util import load_config

import spacy_esl
from spacy_esl.clusters import set_clusters
from spacy_esl.components.base.analysis import analyse
from spacy_esl.errors import EslError
from spacy_esl.learn.calibration import calibration_error
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from spacy_esl.quotation import Quotation
from spacy_esl.quotes import set_quotes
from spacy_esl.tasks.coref.pairs import Pairs
from spacy_esl.tasks.coref.trees import Walk
from spacy_esl.tasks.quotes.extraction import Extraction

PEOPLE = ["Mira", "Ines", "Tomas", "Pavel", "Omar"]
TEXT = 'Mira met Omar . " Lift the jar , " said Omar . They waved . " Not now . "'


def talk(vocab, rng):
    """Who "They" is, and who speaks without a tag, are the last named only three times in four."""
    words, clusters, quotations = [], {}, []
    for _ in range(3):
        at, (first, second) = len(words), rng.sample(PEOPLE, 2)
        words += TEXT.replace("Mira", "1").replace("Omar", second).replace("1", first).split()
        clusters.setdefault(first, []).append((at, at + 1))
        clusters.setdefault(second, []).extend([(at + 2, at + 3), (at + 11, at + 12)])
        clusters[second if rng.random() < 0.75 else first].append((at + 13, at + 14))
        other = at + 11 * (rng.random() < 0.75)
        quotations += [
            Quotation(((at + 4, at + 10),), "direct", (at + 10, at + 11), (at + 11, at + 12)),
            Quotation(((at + 16, at + 21),), "direct", None, (other, other + 1)),
        ]
    doc = Doc(vocab, words, sent_starts=[k % 21 in (0, 4, 13, 16) for k in range(len(words))])
    set_clusters(doc, [each for each in clusters.values() if len(each) > 1])
    set_quotes(doc, quotations)
    return doc


def talks(vocab, n, seed):
    rng = random.Random(seed)
    return [talk(vocab, rng) for _ in range(n)]


def bare(nlp, doc):
    return Doc(nlp.vocab, [t.text for t in doc], sent_starts=[t.is_sent_start for t in doc])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    options = {"templates": "basic", "confidence": True, "model.epochs": 3}
    settings = {f"{name}.{k}": v for name in ("coref", "quotes") for k, v in options.items()}
    nlp = blank_pipeline("xx", ["coref", "quotes"], settings=settings)
    train_pipeline(nlp, talks(corpus_vocab(nlp), 40, 0), talks(corpus_vocab(nlp), 80, 1))
    nlp.to_disk(path := tmp_path_factory.mktemp("talks"))
    return path


@pytest.fixture(scope="module")
def nlp(folder):
    return spacy.load(folder)


@pytest.fixture
def doc(nlp):
    return nlp(bare(nlp, talks(nlp.vocab, 1, 2)[0]))


def as_seen(nlp, name, doc):
    component = nlp.get_pipe(name)
    ((batch, words),) = analyse(component.state, [doc], (), name)
    return component.state.task, component.read_context(batch, words)


def assert_readable(why):
    assert [r for r in why.reasons if any("#" in value for value in r.features.values())] == []


def test_a_links_weights_add_up_to_the_decoders_margin(nlp, doc):
    task, words = as_seen(nlp, "esl_coref", doc)
    mentions, tree = task.resolve(words)
    scorer = task.models["links"].scorer
    walk = Walk(Pairs(mentions, scorer.features), tree)
    places = [*zip(mentions.spans.starts, mentions.spans.ends, strict=True), None]
    linked = [(mention, cluster) for cluster in doc._.coref_clusters for mention in cluster[1:]]
    assert len(linked) >= 5
    for mention, cluster in linked:
        number = places.index((mention.start, mention.end))
        arcs = slice(*walk.bounds[number : number + 2])
        offered = (places[k] for k in walk.antecedents[arcs])
        scores = dict(zip(offered, walk.scores(task.scorers)[arcs], strict=True))
        why = spacy_esl.explain(nlp, mention, "antecedent")
        ours, theirs = (span and (span.start, span.end) for span in (why.choice, why.runner_up))
        assert why.choice in cluster
        assert why.runner_up is None or why.runner_up not in cluster
        assert scores[ours] == max(scores.values())
        margin = sum(reason.weight for reason in why.reasons)
        assert margin == pytest.approx(scores[ours] - scores[theirs], abs=1e-3)
        assert_readable(why)


def test_a_speakers_weights_add_up_to_the_decoders_margin(nlp, doc):
    task, words = as_seen(nlp, "esl_quotes", doc)
    extraction, scorer = (
        Extraction(task, task.read(words)),
        task.models["pairs"].scorer,
    )
    extraction.quotations([])
    candidates = extraction.candidate_sets[0]
    scores = scorer.score(candidates.pair_rows(scorer.features))
    places = candidates.pieces[["start", "end"]].tolist()
    assert len(doc._.quotes) == 6
    for quote in doc._.quotes:
        (part,) = quote.parts
        number = places.index((part.start, part.end))
        own = slice(*candidates.pair_bounds[number : number + 2])
        speakers = [word if word >= 0 else None for word in candidates.pair_speakers[own]]
        by_speaker = dict(zip(speakers, scores[own, 0], strict=True))
        why = spacy_esl.explain(nlp, part[1], "speaker")
        assert why.choice == doc[quote.speaker.start : quote.speaker.end]
        margin = max(by_speaker.values()) - by_speaker[why.runner_up and why.runner_up.start]
        assert sum(reason.weight for reason in why.reasons) == pytest.approx(margin, abs=1e-3)
        assert_readable(why)


def test_competitors_can_be_named(nlp, doc):
    name, quoted = doc[32], doc[25:31]
    for target, question, competitor in (name, "antecedent", 13), (quoted, "speaker", 21):
        assert spacy_esl.explain(nlp, target, question, against=target).runner_up is None
        why = spacy_esl.explain(nlp, target, question, against=doc[competitor])
        assert why.choice.text == name.text
        assert why.runner_up.start == competitor
        with pytest.raises(EslError, match="is the choice"):
            spacy_esl.explain(nlp, target, question, against=why.choice)
        with pytest.raises(EslError, match="was no candidate"):
            spacy_esl.explain(nlp, target, question, against=doc[-3])
        with pytest.raises(EslError, match="is in no"):
            spacy_esl.explain(nlp, doc[1:3], question)


def test_confidence_tracks_accuracy_and_survives_a_plain_docbin(nlp):
    gold = talks(nlp.vocab, 150, 3)
    docs = DocBin(docs=nlp.pipe(bare(nlp, doc) for doc in gold)).to_bytes()
    links, speakers = [], []
    for doc, truth in zip(DocBin().from_bytes(docs).get_docs(nlp.vocab), gold, strict=True):
        for first, *later in doc._.coref_clusters:
            assert first._.link_confidence is None
            # Further on, a right link may lead to a cluster that has gone wrong before.
            for mention in (each for each in later if each.start < 21):
                cluster = truth[mention.start]._.coref_cluster
                links.append(
                    (mention._.link_confidence, bool(cluster) and cluster[0].text == first.text)
                )
        for ours, theirs in zip(doc._.quotes, truth._.quotes, strict=True):
            cluster = truth[ours.speaker.start]._.coref_cluster or [ours.speaker]
            speakers.append((ours.speaker_confidence, cluster[0].text == theirs.speaker.text))
    for probabilities, right in (np.array(each).T for each in (links, speakers)):
        assert calibration_error(probabilities, right) < 0.08
        assert probabilities[right == 1].mean() > probabilities[right == 0].mean() + 0.03


def test_what_was_given_has_none(folder):
    kept = {name: {"overwrite": False} for name in ("esl_coref", "esl_quotes")}
    nlp = spacy.load(folder, config={"components": kept})
    doc = bare(nlp, talks(nlp.vocab, 1, 2)[0])
    set_clusters(doc, [[(0, 1), (13, 14)]])
    set_quotes(doc, [Quotation(((4, 10),), "direct", None, (0, 1))])
    doc = nlp(doc)
    assert [doc[k : k + 1]._.link_confidence is None for k in (11, 13)] == [False, True]
    assert [quote.speaker_confidence is None for quote in doc._.quotes] == [True] + [False] * 5
    assert not nlp("nothing")._.quotes


def test_the_command_explains_each_once(cli, folder):
    lines = cli("explain", "--model", folder, "--why", "speaker", "--json", TEXT).stdout
    assert [json.loads(line)["choice"]["text"] for line in lines.splitlines()] == ["Omar"] * 2


def test_a_quote_stands_for_its_words(nlp, doc):
    quote = doc._.quotes[0]
    why = spacy_esl.explain(nlp, quote, "speaker", against=quote)
    assert (why.choice.start, why.runner_up) == (quote.speaker.start, None)


@pytest.mark.parametrize("name", ["coref", "quotes"])
def test_the_stock_command_calibrates(name, tmp_path):
    options = {"templates": "basic", "confidence": True}
    overrides = {f"components.esl_{name}.{key}": value for key, value in options.items()}
    overrides |= {"training.max_epochs": 2, "training.eval_frequency": 1}
    for split, seed in ("train", 0), ("dev", 1):
        DocBin(docs=talks(spacy.blank("xx").vocab, 20, seed)).to_disk(tmp_path / f"{split}.spacy")
        overrides[f"paths.{split}"] = str(tmp_path / f"{split}.spacy")
    config = load_config(Path(__file__).parents[2] / f"configs/{name}.cfg")
    config["components"][f"esl_{name}"]["confidence"] = False
    config.to_disk(tmp_path / "config.cfg")
    spacy_train(tmp_path / "config.cfg", tmp_path, overrides=overrides)
    doc = spacy.load(tmp_path / "model-best")(TEXT)
    probabilities = [quote.speaker_confidence for quote in doc._.quotes]
    probabilities += [cluster[-1]._.link_confidence for cluster in doc._.coref_clusters]
    assert probabilities
    assert all(0 < probability < 1 for probability in probabilities)
