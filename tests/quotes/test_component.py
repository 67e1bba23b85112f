import json
import pickle
import random

import pytest
import spacy
from spacy import displacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from corpora.quote_samples import parse_sample, read_samples
from spacy_esl.clusters import set_clusters
from spacy_esl.corpus import read_docs
from spacy_esl.errors import CorpusError
from spacy_esl.evaluation import evaluate_on_text
from spacy_esl.pipelines import blank_pipeline, continue_training, train_pipeline
from spacy_esl.quotation import Quotation
from spacy_esl.quotes import set_quotes

from .conftest import said, write_corpus

WON = '"I won," said Mira. She smiled.'
LAMP = 'Mira turned to Tomas. "Bring the lamp." He left.'


@pytest.fixture(params=["quoter", "english"])
def nlp(request):
    return request.getfixturevalue(request.param)


def test_an_inch_mark_does_not_open_speech(quoter):
    doc = quoter('The 12" pipe burst. "Shut the valve," said Mira.')
    assert said(doc) == [(['"Shut the valve,"'], "Mira")]
    assert (doc._.quotes[0].type, doc._.quotes[0].cue.text) == ("direct", "said")


def test_a_quotation_runs_over_paragraphs(quoter):
    doc = quoter('Tomas, a pilot, said: "The fog is thick.\n\n"We stay ashore," he added.')
    speech = " ".join(quote.text for quote in doc._.quotes)
    assert "The fog is thick" in speech and "We stay ashore" in speech
    set_clusters(doc, [[(0, 1), (len(doc) - 3, len(doc) - 2)]])
    assert {quote.speaker_name for quote in doc._.quotes} == {"Tomas"}


def test_a_quotation_needs_no_cue(quoter):
    assert [(quote.text, quote.cue) for quote in quoter(LAMP)._.quotes] == [
        ('"Bring the lamp."', None)
    ]


@pytest.mark.parametrize("starts", [None, [0, 4], [0, 4, 10], [0, 5, 9]])
def test_sentence_boundaries_do_not_cut_off_the_cue(quoter, starts):
    doc = quoter.make_doc('The gate creaked. "Who goes there?" Tomas asked.')
    for token in doc if starts else ():
        token.is_sent_start = token.i in starts
    assert said(quoter(doc)) == [(['"Who goes there?"'], "Tomas")]


def test_a_quotation_goes_on_after_its_tag(quoter):
    doc = quoter('"The roof leaks," Bo said. "Nobody cares."')
    assert said(doc) == [(['"The roof leaks,"', '"Nobody cares."'], "Bo")]


def test_indirect_speech_has_no_marks(quoter):
    (quote,) = quoter("The treasurer said that the budget would balance by June.")._.quotes
    assert quote.text.removeprefix("that ") == "the budget would balance by June"
    assert (quote.type, quote.speaker.text) == ("indirect", "The treasurer")


def test_mixed_speech_has_some(quoter):
    (quote,) = quoter('Okafor said the decision was "a serious mistake."')._.quotes
    assert (quote.text, quote.type) == ('the decision was "a serious mistake."', "mixed")


def test_titles_and_scare_quotes_are_not_speech(quoter):
    assert not quoter('Her novel "Winter Bees" mocks the so-called "experts" of the day.')._.quotes


def test_a_quotation_may_lie_inside_another(quoter):
    outer, inner = quoter(
        "\"Grandpa said, 'Never lend a ladder,' and I never have,\" Bo said."
    )._.quotes
    assert (outer.speaker.text, outer.parts[0].start) == ("Bo", 0)
    assert (inner.text, inner.speaker.text) == ("'Never lend a ladder,'", "Grandpa")


def test_results_survive_serialization(nlp):
    doc = nlp(WON)
    expected = said(doc)
    assert expected
    (loaded,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    copies = [doc, loaded, doc.copy(), pickle.loads(pickle.dumps(doc))]
    copies += nlp.pipe([WON, WON], n_process=2)
    assert [said(each) for each in copies] == [expected] * 6
    assert "direct" in displacy.render(doc, style="span", options={"spans_key": "quotes"})


def test_results_follow_retokenizing(quoter):
    doc = quoter('New York froze. "Stay home," said Mira Sandoval.')
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
        retokenizer.merge(doc[10:12])
    assert said(doc) == [(['"Stay home,"'], "Mira Sandoval")]


def test_a_saved_pipeline_predicts_the_same(quoter, tmp_path):
    quoter.to_disk(tmp_path)
    texts = [sample.text for sample in read_samples("en-news")][:5]
    expected = list(map(said, quoter.pipe(texts)))
    assert all(expected)
    assert list(map(said, spacy.load(tmp_path).pipe(texts))) == expected
    assert list(map(said, pickle.loads(pickle.dumps(quoter)).pipe(texts))) == expected


def test_documents_in_a_batch_do_not_affect_each_other(nlp):
    choose = random.Random(0)
    words = next(read_samples("en-news")).text.split(" ") + list('"""“”\'\'«»—') * 4
    texts = ["", " \n", '"', '"Open', 'shut," Bo said.', "— Yes", "Al said", "that it rained."]
    texts += [" ".join(choose.choices(words, k=choose.randrange(30))) for _ in range(40)]
    for sample in list(read_samples("en-news"))[:4]:
        texts += [sample.text[start : start + 150] for start in range(0, 600, 150)]

    def found(doc):
        return [quote.in_characters() for quote in doc._.quotes]

    assert list(map(found, nlp.pipe(texts))) == [found(nlp(text)) for text in texts]


def test_given_quotations_are_kept_and_get_speakers(quoter, monkeypatch):
    doc = quoter.make_doc('"No," said Bo. "Yes," said Al.\n\n"Maybe," said Cy.')
    set_quotes(doc, [Quotation(((0, 4),), "mixed"), Quotation(((7, 11),), "", None, (5, 6))])
    monkeypatch.setattr(quoter.get_pipe("esl_quotes"), "overwrite", False)
    assert said(quoter(doc)) == [(['"No,"'], "Bo"), (['"Yes,"'], "Bo"), (['"Maybe,"'], "Cy")]
    assert doc._.quotes[0].type == "mixed"


def test_given_spans_keep_their_labels_and_ids(quoter, monkeypatch):
    doc = quoter.make_doc('"No," said Bo.\n\n"Maybe," said Cy.')
    doc.spans["quotes"] = [Span(doc, 0, 4, "REFUSAL", kb_id="Q1", span_id="1")]
    doc.spans["quotes"].attrs["checked"] = True
    monkeypatch.setattr(quoter.get_pipe("esl_quotes"), "overwrite", False)
    assert said(quoter(doc)) == [(['"No,"'], "Bo"), (['"Maybe,"'], "Cy")]
    kept = doc.spans["quotes"][0]
    assert (kept.label_, kept.kb_id_, kept.id_) == ("REFUSAL", "Q1", "1")
    assert doc.spans["quotes"].attrs == {"checked": True}


def test_quotations_that_share_a_speaker_keep_their_own_labels(quoter, monkeypatch):
    doc = quoter.make_doc('"No," said Bo. "Never."')
    doc.spans["quotes"] = [Span(doc, 0, 4, span_id="a"), Span(doc, 7, 11, span_id="b")]
    doc.spans["quote_speakers"] = [Span(doc, 5, 6, key.upper(), span_id=key) for key in "ab"]
    monkeypatch.setattr(quoter.get_pipe("esl_quotes"), "overwrite", False)
    assert [quote.speaker.label_ for quote in quoter(doc)._.quotes] == ["A", "B"]


def test_a_few_examples_are_learned_under_spacys_loop(tmp_path):
    marked = ['["Sit,"] {said} <Ana>.', '<Rui> {said} that [it was late]. It was a "joke".']
    marked += ['The wall read ["Go home!"] in red.']
    corpus = write_corpus(tmp_path / "few.jsonl", [parse_sample("", each) for each in marked])
    nlp = spacy.blank("xx")
    nlp.add_pipe("esl_quotes", config={"templates": "basic"})
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in read_docs(corpus, nlp.vocab)]
    nlp.initialize(lambda: examples)
    for _ in range(20):
        nlp.update(examples)
    assert nlp.evaluate(examples)["quotes_f"] == 1
    assert said(nlp(examples[2].text)) == [(['"Go home!"'], None)]


def test_training_goes_on_with_a_new_speech_verb(quoter, tmp_path):
    lines = [
        f"<{name}> {{quoth}} [the {thing} was lost]."
        for name, thing in [("Al", "key"), ("Bo", "war")]
    ]
    corpus = write_corpus(tmp_path / "more.jsonl", [parse_sample("", line) for line in lines * 10])
    nlp = pickle.loads(pickle.dumps(quoter))
    assert not said(nlp("Cy quoth the boat was lost."))
    continue_training(nlp, corpus)
    assert said(nlp("Cy quoth the boat was lost.")) == [(["the boat was lost"], "Cy")]
    assert said(nlp(WON)) == [(['"I won,"'], "Mira")]


def test_examples_for_other_components_neither_train_nor_score_it(quoter):
    nlp = pickle.loads(pickle.dumps(quoter))
    example = Example.from_dict(nlp.make_doc('"The roof leaks," said Mira Sandoval.'), {})
    assert nlp.update([example])["esl_quotes"] == 0
    assert nlp.evaluate([example])["quotes_f"] is None
    example.reference.spans["quotes"] = []
    assert nlp.update([example])["esl_quotes"] > 0


def test_a_corpus_may_have_spans_alone():
    nlp, docs = blank_pipeline("xx", ["quotes"], settings={"quotes.model.budget": 4}), []
    for words in (["«", "Sim", ".", "»", "Saiu"], ["Leu", "«", "Os", "Rios", "»", "ontem"]):
        docs.append(Doc(nlp.vocab, words))
        docs[-1].spans["quotes"] = [Span(docs[-1], 0, 4)] if words[0] == "«" else []
    train_pipeline(nlp, docs)
    assert [said(nlp(doc.text)) for doc in docs] == [[(["« Sim . »"], None)], []]


def test_a_corpus_without_quotations_is_refused():
    nlp = blank_pipeline("xx", ["quotes"])
    with pytest.raises(CorpusError, match="no quotations to learn"):
        train_pipeline(nlp, [nlp.make_doc('"Hello," she said.')])


def test_written_templates_are_for_the_pairs(tmp_path):
    corpus = write_corpus(tmp_path / "pt.jsonl", read_samples("pt-test"))
    written = ["distance+link", "speaker.word"]
    nlp = blank_pipeline(
        "pt", ["quotes"], settings={"quotes.templates": written, "quotes.model.budget": 4}
    )
    templates = train_pipeline(nlp, corpus).get_pipe("esl_quotes").templates
    assert sorted(templates["pairs"]) == written


def test_portuguese_conventions(tmp_path):
    """A test on model-labelled samples, and no score."""
    files = [write_corpus(tmp_path / name, read_samples(name)) for name in ("pt-train", "pt-test")]
    nlp = train_pipeline(blank_pipeline("pt", ["quotes"]), files[0])
    gold = list(read_docs(files[1], nlp.vocab))
    assert [[parts for parts, _ in said(nlp(doc.text))] for doc in gold] == [
        [parts for parts, _ in said(doc)] for doc in gold
    ]
    assert evaluate_on_text(nlp, nlp.get_pipe("esl_quotes"), gold)["quotes_f"] == 1
    assert nlp(gold[1].text)._.quotes[1].cue.text == "disse"


def test_the_commands_train_score_and_annotate(cli, tmp_path):
    corpus, model = (
        write_corpus(tmp_path / "pt.jsonl", read_samples("pt-train")),
        tmp_path / "model",
    )
    options = "--lang", "pt", "--components", "quotes", "--set", "quotes.templates=basic"
    cli("train", *options, "--train", corpus, "--output", model)
    scores = json.loads(cli("evaluate", "--model", model, "--json", corpus).stdout)
    assert scores["quotes_f"] > 0.9 and scores["gold"] == ["text"]
    assert scores["speaker_names_precision"] >= scores["speaker_names_coverage"] > 0.9
    assert "intersection over union" in cli("evaluate", "--model", model, corpus).stdout

    text = "A ponte fechou.\n\n«Não há perigo», disse Rita.\n"
    output = cli("annotate", "--model", model, "--format", "jsonl", input=text).stdout
    record = json.loads(output.splitlines()[-1])
    (quote,) = record["quotes"]
    spans = [*quote["parts"], quote["cue"], quote["speaker"]]
    texts = [record["text"][span["start"] : span["end"]] for span in spans]
    assert texts == ["«Não há perigo»", "disse", "Rita"]
    assert (quote["type"], quote["speaker_name"]) == ("direct", "Rita")
    (tmp_path / "output.jsonl").write_text(output, "utf-8")
    again = cli("evaluate", "--model", model, "--json", tmp_path / "output.jsonl")
    assert json.loads(again.stdout)["quotes_f"] == 1


def test_any_batch_can_be_learned_from(quoter):
    """Those with no quotations, no candidates or no speakers included."""
    nlp, choose = pickle.loads(pickle.dumps(quoter)), random.Random(0)
    symbols = [*'""“”\'—.,:', "said", "Bo", "it", "\n\n"]

    def span(doc):
        return tuple(sorted(choose.sample(range(len(doc) + 1), 2)))

    for _ in range(40):
        doc = Doc(nlp.vocab, ["So", *choose.choices(symbols, k=choose.randrange(12))])
        roles = [choose.choice([None, span(doc)]) for _ in range(2)]
        set_quotes(doc, [Quotation((span(doc),), "", *roles) for _ in range(choose.randrange(4))])
        assert nlp.update([Example(nlp.make_doc(doc.text), doc)])["esl_quotes"] >= 0
