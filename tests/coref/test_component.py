import pickle
import random
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_esl.calibrating import dev_data_in
from spacy_esl.clusters import set_clusters
from spacy_esl.corpus import from_doc, to_doc
from spacy_esl.errors import CorpusError, EslError, ModelError
from spacy_esl.evaluation import evaluate
from spacy_esl.extensions import set_name
from spacy_esl.pipelines import blank_pipeline, continue_training, train_pipeline

from .. import grammar
from .conftest import QUICK, train
from .stories import stories, story

TEXT = "Mira lifts the jar. Tomas opens the gate. She paints her boat. He finds the jar."
CLUSTERS = [["Mira", "She", "her"], ["the jar", "the jar"], ["Tomas", "He"]]


def texts(doc):
    return [[mention.text for mention in cluster] for cluster in doc._.coref_clusters]


def places(doc):
    return [[(m.start, m.end) for m in cluster] for cluster in doc._.coref_clusters]


def load(folder, **settings):
    return spacy.load(folder, config={"components": {"esl_coref": settings}})


def examples(nlp, n, seed, **options):
    docs = stories(nlp.vocab, n, seed, **options)
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


@pytest.fixture(params=["bare_dir", "parsed_dir"])
def folder(request):
    return request.getfixturevalue(request.param)


def test_it_resolves_new_documents(folder):
    nlp = spacy.load(folder)
    assert texts(nlp(TEXT)) == CLUSTERS
    assert nlp.evaluate(examples(nlp, 20, seed=2))["coref_conll_f"] > 0.9


def test_mentions_are_labelled_only_where_there_are_tags(bare_dir, parsed_dir):
    for folder, labels in (bare_dir, [""] * 3), (parsed_dir, ["NAME", "PRONOUN", "POSSESSIVE"]):
        assert [m.label_ for m in spacy.load(folder)(TEXT)._.coref_clusters[0]] == labels


def test_tiny_documents_and_batches_agree_with_single_calls(folder):
    nlp = spacy.load(folder)
    inputs = ["", "Yes", " \n ", TEXT, "Mira lifts the jar.", "She paints the jar.", TEXT]
    batched = [places(doc) for doc in nlp.pipe(inputs)]
    assert batched == [places(nlp(text)) for text in inputs]
    assert batched[:3] == [[], [], []]


def test_whitespace_changes_nothing(folder):
    doc = spacy.load(folder)("\n " + TEXT.replace(". ", ".\n\n").replace("the ", "the  "))
    assert [[" ".join(text.split()) for text in each] for each in texts(doc)] == CLUSTERS


@pytest.mark.parametrize(("gap", "is_crossed"), [("  ", True), ("\n\n", False)])
def test_a_mention_stops_at_a_blank_line_within_a_sentence(folder, gap, is_crossed):
    nlp = load(folder, singletons=True)
    doc = nlp.make_doc(TEXT.replace("the jar", f"the{gap}jar"))
    for token in doc[1:]:
        token.is_sent_start = token.nbor(-1).text == "."
    mentions = [text for cluster in texts(nlp(doc)) for text in cluster]
    assert "She" in mentions
    assert any(gap in text for text in mentions) == is_crossed


def test_clusters_survive_docbin_and_pickle(bare_dir):
    nlp = pickle.loads(pickle.dumps(spacy.load(bare_dir)))
    doc = nlp(TEXT)
    (saved,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("xx").vocab)
    assert texts(saved) == texts(pickle.loads(pickle.dumps(doc))) == CLUSTERS


def test_a_host_without_its_tagger_and_parser_gets_the_same_clusters(parsed_dir):
    host = spacy.blank("xx")
    host.add_pipe("esl_coref", config={"pretrained": str(parsed_dir)})
    doc = host(TEXT)
    assert texts(doc) == CLUSTERS
    assert not doc.has_annotation("DEP")


def test_it_refuses_to_run_without_the_parse_that_it_needs(parsed_dir):
    nlp = spacy.load(parsed_dir, disable=["esl_parser"])
    nlp.from_bytes(nlp.to_bytes())  # It no longer knows where its parser lies.
    with pytest.raises(ModelError, match=r"token\.dep_"):
        nlp(TEXT)


@pytest.mark.parametrize("how", ["disable", "exclude"])
@pytest.mark.parametrize("names", [["esl_parser"], ["esl_tagger", "esl_parser"]])
def test_a_saved_pipeline_runs_without_its_parser(parsed_dir, how, names):
    nlp = pickle.loads(pickle.dumps(spacy.load(parsed_dir, **{how: names})))
    doc, blank = nlp.pipe([TEXT, " "])
    assert texts(doc) == CLUSTERS
    assert texts(blank) == []
    assert not doc.has_annotation("DEP")


def test_sentences_are_scored_only_where_the_pipeline_sets_them(bare_dir, parsed_dir):
    gold = from_doc(story(Vocab(), random.Random(2), trees=True))
    assert evaluate(spacy.load(parsed_dir), gold, raw=True)["sents_f"] == 1
    scores = evaluate(spacy.load(bare_dir), gold, raw=True)
    assert scores["coref_conll_f"] > 0.5
    assert "sents_f" not in scores


def test_a_corpus_with_trees_gives_it_a_parser_of_its_own():
    nlp = train(n=20, trees=True, settings={"coref.model.budget": 12})
    assert [state.task.writes for state in nlp.get_pipe("esl_coref").state.upstream.private][1] == (
        "dep",
    )
    assert nlp(TEXT)._.coref_clusters[0][0].label_ == "NAME"


def test_singletons_follow_the_corpus_unless_set(bare_dir, tmp_path):
    train(singletons=True).to_disk(tmp_path)
    assert ["the gate"] in texts(spacy.load(tmp_path)(TEXT))
    assert texts(load(tmp_path, singletons=False)(TEXT)) == CLUSTERS
    assert texts(spacy.load(bare_dir)(TEXT)) == CLUSTERS


def test_a_users_mentions_replace_the_detectors(bare_dir):
    nlp = load(bare_dir, mentions="people", singletons=True)
    doc = nlp.make_doc(TEXT)
    doc.spans["people"] = [Span(doc, 0, 1, "PERSON", kb_id="Q1"), doc[10:11], doc[6:7]]
    other = nlp.make_doc(TEXT)
    other.spans["people"] = []
    given, other = nlp.pipe([doc, other])
    mira = given._.coref_clusters[0][0]
    assert (mira.label_, mira.kb_id_) == ("PERSON", "Q1")
    assert sorted(text for each in texts(given) for text in each) == ["Mira", "She", "opens"]
    assert texts(given)[0][:2] == ["Mira", "She"]
    assert texts(other) == []


def test_mentions_under_a_key_that_a_doc_lacks_are_an_error(bare_dir):
    nlp = load(bare_dir, mentions="poeple")
    doc = nlp.make_doc(TEXT)
    doc.spans["people"] = [doc[:1]]
    with pytest.raises(EslError, match=r"'poeple'.*only \['people'\]"):
        nlp(doc)
    assert texts(nlp("")) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("singletons", "flase"),
        ("cluster_features", "ture"),
        ("mentions", True),
        ("word_classes", ["person"]),
        ("root_loss", "1,5"),
        ("tags", ["poss"]),
        ("train_tags", "glod"),
        ("templates", "eif"),
    ],
)
def test_a_misspelt_setting_is_an_error(name, value):
    with pytest.raises(ValueError, match=name):
        spacy.blank("xx").add_pipe("esl_coref", config={name: value})


def test_no_mention_crosses_a_sentence(bare_dir):
    nlp = load(bare_dir, singletons=True)
    doc = nlp.make_doc(TEXT)
    for token in doc:
        token.is_sent_start = token.i == 0 or token.i % 5 == 3
    mentions = [mention for cluster in nlp(doc)._.coref_clusters for mention in cluster]
    assert mentions
    assert not any(token.is_sent_start for mention in mentions for token in mention[1:])


def test_showing_singletons_leaves_a_shared_model_alone(bare_dir):
    nlp, text = spacy.load(bare_dir), "Mira lifts the jar."
    other = load(bare_dir, singletons=True)
    other.get_pipe("esl_coref").model.attrs["state"] = nlp.get_pipe("esl_coref").state
    before = dict(vars(nlp.get_pipe("esl_coref").state.task))
    assert texts(other(text))
    assert not texts(nlp(text))
    assert vars(nlp.get_pipe("esl_coref").state.task).items() >= before.items()


def test_kept_clusters_grow_but_are_neither_split_nor_joined(bare_dir):
    doc = spacy.blank("xx")(TEXT)
    set_clusters(doc, [[(0, 1), (6, 7)], [(2, 4)], [(17, 19)]])
    found = texts(load(bare_dir, overwrite=False)(doc))
    assert found[0][:2] == ["Mira", "opens"]
    assert [cluster.count("the jar") for cluster in found if "the jar" in cluster] == [1, 1]
    assert any(cluster[:2] == ["Tomas", "He"] for cluster in found)
    assert texts(spacy.load(bare_dir)(doc)) == CLUSTERS


def test_kept_clusters_keep_their_labels_and_their_main_mention(bare_dir):
    doc = spacy.blank("xx")(TEXT)
    set_clusters(doc, [[Span(doc, 0, 1, "PERSON", kb_id="Q1"), (12, 13)]], mains=[1])
    cluster = load(bare_dir, overwrite=False)(doc)._.coref_clusters[0]
    assert [mention.text for mention in cluster] == CLUSTERS[0]
    assert (cluster[0].label_, cluster[0].kb_id_, cluster.main.text) == ("PERSON", "Q1", "her")


def dialogue(vocab, rng):
    """Only the speakers say whose each "I" is."""
    speakers = rng.choices(["Mira", "Tomas"], k=8)
    doc = Doc(vocab, ["I", "agree", "."] * 8, sent_starts=[True, False, False] * 8)
    doc.spans["speakers"] = [Span(doc, 3 * i, 3 * i + 3, name) for i, name in enumerate(speakers)]
    turns = [[i for i, each in enumerate(speakers) if each == name] for name in set(speakers)]
    set_clusters(doc, [[(3 * i, 3 * i + 1) for i in own] for own in turns if len(own) > 1])
    return doc


def test_known_speakers_tell_one_i_from_another():
    nlp, rng = blank_pipeline("xx", ["coref"], settings=QUICK), random.Random(0)
    train_pipeline(nlp, [dialogue(nlp.vocab, rng) for _ in range(40)])
    for gold in (dialogue(nlp.vocab, rng) for _ in range(5)):
        assert places(nlp(gold.copy())) == places(gold)
    gold.spans["speakers"] = [gold[:3]]
    with pytest.raises(EslError, match="needs a name"):
        nlp(gold)


def test_the_speakers_pronouns_are_learned_without_tags():
    vocab, rng, docs = spacy.blank("xx").vocab, random.Random(0), []
    for _ in range(20):
        speakers = rng.choices([0, 1], k=12)
        words = [word for _ in speakers for word in ("eu", "vejo", "te", "isso")]
        doc = Doc(vocab, words, sent_starts=[True, False, False, False] * 12)
        doc.spans["speakers"] = [
            Span(doc, 4 * i, 4 * i + 4, "AB"[s]) for i, s in enumerate(speakers)
        ]
        places = [[4 * i + 2 * (s != own) for i, s in enumerate(speakers)] for own in (0, 1)]
        places[1 - speakers[5]].remove(22)  # This "you" means nobody in particular.
        set_clusters(doc, [[(i, i + 1) for i in own] for own in (*places, range(3, 48, 4))])
        docs.append(doc)
    nlp = train_pipeline(blank_pipeline("xx", ["coref"], settings=QUICK), docs, [])
    task = nlp.get_pipe("esl_coref").state.task
    mentions, _ = task.resolve(dev_data_in(nlp, nlp.get_pipe("esl_coref"), docs[:1]).words)
    for role, word in ("ego", "eu"), ("caller", "te"):
        found = mentions.spans.starts[mentions.to_array()[role] != 0]
        assert {docs[0][int(i)].text for i in found} == {word}


def test_documents_that_were_marked_only_for_quotations_teach_it_nothing():
    def trained(n_others):
        nlp = blank_pipeline("xx", ["coref"], settings=QUICK)
        others = stories(nlp.vocab, n_others, 1)
        for doc in others:
            set_clusters(doc, [])
            doc.spans["quotes"] = []
        return train_pipeline(nlp, stories(nlp.vocab, 5) + others, []).get_pipe("esl_coref")

    assert trained(0).to_bytes() == trained(5).to_bytes()


def test_a_distant_name_is_still_reached(bare_dir):
    filler = "Tomas opens the gate. He finds the lamp. " * 200
    doc = spacy.load(bare_dir)(f"Mira lifts the jar. {filler}Mira paints the boat.")
    assert ["Mira", "Mira"] in texts(doc)


def test_a_corpus_without_coreference_is_refused():
    nlp = blank_pipeline("xx", ["coref"])
    with pytest.raises(CorpusError, match=r"no coreference.*Entity="):
        train_pipeline(nlp, [to_doc(sentence, nlp.vocab) for sentence in grammar.sentences(5)])


@pytest.mark.parametrize("n_sentences", [2, 3, 12])
def test_one_document_is_learned_by_heart(n_sentences):
    nlp = blank_pipeline("xx", ["coref"], settings=QUICK)
    gold = story(nlp.vocab, random.Random(4), n_sentences)
    assert places(train_pipeline(nlp, [gold])(gold.copy())) == places(gold) != []


@pytest.mark.parametrize("templates", ["basic", ["anaphor.word+antecedent.word", "same_text"]])
def test_other_templates_train(templates):
    nlp = train(n=20, settings={"coref.templates": templates, "coref.cluster_features": False})
    learned = nlp.get_pipe("esl_coref").templates["links"]
    assert "same_text" in learned
    assert not any(name.startswith("cluster_") for name in learned)
    assert 2 in [cluster.count("the jar") for cluster in texts(nlp(TEXT))]


def test_it_trains_under_spacys_loop():
    nlp = blank_pipeline("xx", ["coref"], settings=QUICK)
    data = examples(nlp, 60, seed=0)
    nlp.initialize(lambda: data)
    losses = [nlp.update(data[i : i + 10]) for _ in range(4) for i in range(0, 60, 10)]
    assert losses[-1]["esl_coref"] < losses[0]["esl_coref"]
    assert texts(nlp(TEXT)) == CLUSTERS


def test_examples_for_other_components_neither_train_nor_score_it(parsed_dir):
    nlp = spacy.load(parsed_dir)
    before = nlp.get_pipe("esl_coref").to_bytes()
    tagged = Example.from_dict(nlp.make_doc(TEXT), {"pos": [token.pos_ for token in nlp(TEXT)]})
    assert nlp.update([tagged])["esl_coref"] == 0
    assert nlp.get_pipe("esl_coref").to_bytes() == before
    assert nlp.evaluate([tagged])["coref_conll_f"] is None
    set_name(tagged.reference, "a document that has no clusters")
    assert nlp.update([tagged])["esl_coref"] > 0


def test_dev_data_without_coreference_is_set_aside():
    nlp = blank_pipeline("xx", ["coref"], settings=QUICK)
    with pytest.warns(UserWarning, match="nothing for esl_coref to find"):
        train_pipeline(nlp, stories(nlp.vocab, 3), [nlp.make_doc(TEXT)])
    assert nlp.meta["performance"] == {}


def test_its_config_trains_with_the_stock_command(tmp_path):
    overrides = {"components.esl_coref.model.budget": 24, "training.eval_frequency": 1}
    for split, n, seed in ("train", 60, 0), ("dev", 10, 1):
        DocBin(docs=stories(Vocab(), n, seed)).to_disk(tmp_path / f"{split}.spacy")
        overrides[f"paths.{split}"] = str(tmp_path / f"{split}.spacy")
    spacy_train(Path(__file__).parents[2] / "configs/coref.cfg", tmp_path, overrides=overrides)
    assert texts(spacy.load(tmp_path / "model-best")(TEXT)) == CLUSTERS


def test_training_continues_on_new_documents(bare_dir):
    nlp = spacy.load(bare_dir)
    docs = stories(nlp.vocab, 40, seed=3)
    for doc in docs:  # A scheme in which only people are mentions.
        set_clusters(doc, [each for each in doc._.coref_clusters if len(each[0]) == 1])
    assert texts(continue_training(nlp, docs)(TEXT)) == [CLUSTERS[0], CLUSTERS[2]]


def test_a_word_list_is_read_once_and_kept_in_the_model(tmp_path):
    path = tmp_path / "classes.txt"
    path.write_text("# People\n[person:Fem]\nMira Ines Lena Zofia\n[person:Masc]\nTomas Pavel Omar")
    nlp = train(n=20, settings={"coref.word_classes": str(path)})
    nlp.to_disk(tmp_path / "model")
    path.write_text("Mira\n")
    facts = spacy.load(tmp_path / "model").get_pipe("esl_coref").state.task.facts
    assert facts.word_classes["Zofia"] == "person:Fem"
    with pytest.raises(EslError, match=r"classes\.txt, line 1"):
        train(n=5, settings={"coref.word_classes": str(path)})
    path.write_text("[person]\nMira\n[person:Fme]\nInes\n")
    with pytest.raises(EslError, match=r"line 3.*not :Fme"):
        train(n=5, settings={"coref.word_classes": str(path)})


def test_another_packages_clusters_are_not_hidden():
    doc = spacy.blank("xx")(TEXT)
    doc._.coref_clusters = [[(0, 4), (42, 45)]]
    assert doc._.coref_clusters == [[(0, 4), (42, 45)]]


def test_a_page_shows_clusters_across_paragraphs(cli, bare_dir):
    text = "Mira lifts the jar.\n\nShe paints the boat."
    page = cli("annotate", "--model", bare_dir, "--format", "html", input=text).stdout
    apart = cli(
        "annotate", "--model", bare_dir, "--format", "html", "--input-format", "text", input=text
    )
    assert page.count("<article") == 1 < apart.stdout.count("<article")
