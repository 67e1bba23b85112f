import json
import pickle
import random
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from spacy_esl.corpus import Chunk, to_doc
from spacy_esl.errors import CorpusError, EslError, ModelError
from spacy_esl.pipelines import blank_pipeline, train_pipeline

from .. import grammar
from .helpers import scrambled

TEXT = "Mira lifts the old jar near the river."
CHUNKS = [("Mira", "NP"), ("lifts", "VP"), ("the old jar", "NP"), ("the river", "NP")]
QUICK = {"chunker.templates": "basic"}
NOUN_CHUNKS = [text for text, label in CHUNKS if label == "NP"]


def chunks(doc, key="chunks"):
    return [(span.text, span.label_) for span in doc.spans[key]]


def noun_chunks(doclike):
    return [span.text for span in doclike.noun_chunks]


def reloaded(nlp, folder, **settings):
    nlp.to_disk(folder)
    return spacy.load(folder, config={"components": {"esl_chunker": settings}})


def fit_docs(docs, **settings):
    settings = {f"chunker.{k}": v for k, v in settings.items()} | QUICK
    return train_pipeline(blank_pipeline("xx", ["chunker"], settings=settings), docs)


def entity_docs(n=80):
    """Docs with no tags, whose names are entities."""
    vocab = spacy.blank("xx").vocab
    docs = [to_doc(sentence, vocab, "none") for sentence in grammar.sentences(n)]
    for doc in docs:
        doc.ents = [Span(doc, t.i, t.i + 1, "PERSON") for t in doc if t.text in grammar.NAMES]
    return docs


@pytest.fixture(scope="module", params=["segment", "viterbi"])
def chunker(request, quick_train):
    settings = {"chunker.decoder": request.param, "chunker.templates": "efi"}
    settings |= {"chunker.model.budget": 24}
    return quick_train(["tagger", "chunker"], grammar.sentences(150), settings)


def test_it_chunks_raw_text(chunker):
    assert chunks(chunker(TEXT)) == CHUNKS
    assert chunker.get_pipe("esl_chunker").labels == ("NP", "VP")


def test_chunks_never_overlap_or_cross_sentences(chunker):
    rng = random.Random(0)
    for _ in range(30):
        words = scrambled(rng, rng.randint(1, 40))
        starts = [i == 0 or rng.random() < 0.1 for i in range(len(words))]
        doc = chunker(Doc(chunker.vocab, words, sent_starts=starts))
        spans = list(doc.spans["chunks"])
        assert all(first.end <= second.start for first, second in pairwise(spans))
        assert not any(token.is_sent_start for span in spans for token in span[1:])


def test_whitespace_is_never_at_the_edge_of_a_chunk(chunker):
    doc = chunker("\n Mira  lifts\tthe old\njar  near the river.\n")
    assert [(" ".join(text.split()), label) for text, label in chunks(doc)] == CHUNKS
    assert not any(span[0].is_space or span[-1].is_space for span in doc.spans["chunks"])


def test_docs_without_words_get_an_empty_group(chunker):
    docs = list(chunker.pipe(["", " \n", TEXT, ""]))
    assert list(map(chunks, docs)) == [[], [], CHUNKS, []]
    assert chunks(chunker("")) == chunks(chunker("\n")) == []


def test_a_contraction_joins_the_chunk_of_one_of_its_words(chunker):
    assert chunks(chunker("Mira lifts the jar inna river."))[-1] == ("inna river", "NP")


def test_a_contraction_in_two_chunks_goes_to_the_first(quick_train):
    corpus = [
        replace(s, chunks=s.chunks + [Chunk(m.start, m.start + 1, "PP") for m in s.multiwords])
        for s in grammar.sentences(120)
    ]
    doc = quick_train(["chunker"], corpus)("Mira lifts the jar inna  river.")
    assert chunks(doc)[-2:] == [("inna", "PP"), ("river", "NP")]


def test_existing_chunks_are_replaced_or_kept(chunker, tmp_path):
    def run(nlp, *spans):
        doc = nlp.make_doc(TEXT)
        doc.spans["chunks"] = [Span(doc, *span) for span in spans]
        return chunks(nlp(doc))

    assert run(chunker, (2, 4, "VP")) == CHUNKS
    keeper = reloaded(chunker, tmp_path, overwrite=False)
    assert run(keeper) == CHUNKS
    kept = run(keeper, (2, 4, "NP"))
    assert kept[:3] == [*CHUNKS[:2], ("the old", "NP")] and kept[-1] == CHUNKS[-1]
    kept = run(keeper, (1, 3, "ODD"), (2, 5, "ODD"))
    assert kept == [CHUNKS[0], ("lifts the", "ODD"), ("the old jar", "ODD"), CHUNKS[3]]


def test_noun_chunks_are_opt_in_and_survive_saving(chunker, tmp_path):
    with pytest.raises(NotImplementedError):
        noun_chunks(chunker(TEXT))
    nlp = reloaded(chunker, tmp_path / "first", noun_chunks=True, spans_key="phrases")
    for each in nlp, reloaded(nlp, tmp_path / "second"), pickle.loads(pickle.dumps(nlp)):
        doc = each(TEXT)
        assert chunks(doc, "phrases") == CHUNKS and "chunks" not in doc.spans
        for same in doc, doc.copy(), Doc(each.vocab).from_bytes(doc.to_bytes()):
            assert noun_chunks(same) == NOUN_CHUNKS
        assert noun_chunks(doc[1:5]) == ["the old jar"]
    with pytest.raises(ModelError, match="run esl_chunker"):
        noun_chunks(nlp.make_doc(TEXT))


def test_chunks_follow_retokenizing(chunker, tmp_path):
    nlp = reloaded(chunker, tmp_path, noun_chunks=True)
    doc = nlp(TEXT)
    with doc.retokenize() as retokenizer:
        for chunk in doc.noun_chunks:
            retokenizer.merge(chunk)
    assert len(doc) < len(nlp.make_doc(TEXT))
    for same in doc, pickle.loads(pickle.dumps(doc)):
        assert (chunks(same), noun_chunks(same)) == (CHUNKS, NOUN_CHUNKS)


def test_a_pretrained_chunker_tags_privately(chunker, tmp_path):
    chunker.to_disk(tmp_path)
    host = spacy.blank("xx")
    host.add_pipe("esl_chunker", config={"pretrained": str(tmp_path), "noun_chunks": True})
    doc = host(TEXT)
    assert noun_chunks(doc) == NOUN_CHUNKS
    assert not doc.has_annotation("POS")


@pytest.mark.parametrize("decoder", ["segment", "viterbi"])
def test_it_learns_entities_even_from_partly_annotated_docs(decoder):
    docs = entity_docs()
    for doc in docs[::2]:  # Were these words taken to be outside, names would be half unlearned.
        doc.set_ents([], outside=[doc[-1:]], default="missing")
    for doc in docs[1::4]:
        doc.set_ents([], default="missing")
    nlp = fit_docs(docs, ents=True, decoder=decoder)
    doc = nlp("The baker follows Tomas near Ines.")
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("Tomas", "PERSON"), ("Ines", "PERSON")]
    assert doc[0].ent_iob_ == "O"
    examples = [Example(nlp.make_doc(gold.text), gold) for gold in entity_docs(20)]
    scores = nlp.evaluate(examples)
    assert scores["ents_f"] == scores["chunks_f"] == 1


def test_entities_from_a_ruler_are_kept():
    nlp = fit_docs(entity_docs(), ents=True, overwrite=False)
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "PLACE", "pattern": "near Ines"}])
    doc = nlp("The baker follows Tomas near Ines.")
    assert [(e.text, e.label_) for e in doc.ents] == [("Tomas", "PERSON"), ("near Ines", "PLACE")]


@pytest.mark.parametrize("gold_tags", [False, True])
def test_the_dev_score_is_of_predictions(gold_tags):
    nlp = blank_pipeline("xx", ["chunker"], gold_tags=gold_tags, settings=QUICK)
    train = [to_doc(sentence, nlp.vocab) for sentence in grammar.sentences(60)]
    dev = [to_doc(replace(s, chunks=s.chunks[:1]), nlp.vocab) for s in grammar.sentences(20, 1)]
    assert 0.2 < train_pipeline(nlp, train, dev).meta["performance"]["chunks_f"] < 0.6


def test_bad_corpora_and_settings_are_explained():
    with pytest.raises(EslError, match="segment, viterbi"):
        fit_docs([], decoder="beam")
    with pytest.raises(CorpusError, match="set ents = true"):
        fit_docs(entity_docs(5))
    with pytest.raises(CorpusError, match=r"labelled NP.*only PERSON"):
        fit_docs(entity_docs(), ents=True, noun_chunks=True)
    doc = spacy.blank("xx")(TEXT)
    doc.spans["chunks"] = [Span(doc, 0, 2, "NP"), Span(doc, 1, 3, "NP")]
    with pytest.raises(CorpusError, match="'Mira lifts' and 'lifts the' overlap"):
        fit_docs([doc])
    doc.spans["chunks"] = [doc[0:2]]
    with pytest.raises(CorpusError, match="has no label"):
        fit_docs([doc])


@pytest.mark.parametrize("decoder", ["segment", "viterbi"])
@pytest.mark.parametrize("templates", ["quadratic", ["pos+pos[1]", "pos+pos[-1]", "word"]])
def test_other_templates(quick_train, decoder, templates):
    settings = {"chunker.templates": templates, "chunker.decoder": decoder}
    nlp = quick_train(["chunker"], settings=settings, gold_tags=True)
    (sentence,) = grammar.sentences(1, seed=5)
    doc = nlp(to_doc(sentence, nlp.vocab, "tags"))
    assert [Chunk(s.start, s.end, s.label_) for s in doc.spans["chunks"]] == sentence.chunks


def test_the_commands_take_column_files(cli, tmp_path):
    train = grammar.save(grammar.sentences(100), tmp_path / "train.txt")
    test = grammar.save(grammar.sentences(20, seed=1), tmp_path / "test.txt")
    model = tmp_path / "model"
    options = "--lang", "xx", "--components", "chunker", "--set", "chunker.templates=basic"
    cli("train", *options, "--gold-tags", "--train", train, "--output", model)
    result = cli("evaluate", "--model", model, "--gold-tags", "--json", test)
    assert json.loads(result.stdout)["chunks_f"] > 0.97


def test_stock_spacy_train(tmp_path):
    vocab = spacy.blank("xx").vocab
    docs = [to_doc(sentence, vocab) for sentence in grammar.sentences(120)]
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "corpus.spacy")
    overrides = dict.fromkeys(["paths.train", "paths.dev"], str(tmp_path / "corpus.spacy"))
    overrides |= {"training.max_epochs": 6, "components.esl_chunker.templates": "basic"}
    spacy_train(Path(__file__).parents[2] / "configs/chunker.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-best")
    assert chunks(nlp(TEXT)) == CHUNKS
    assert nlp.meta["performance"]["chunks_f"] > 0.7
