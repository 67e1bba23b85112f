"""What holds for any model, on any text."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from unicodedata import normalize

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_esl.corpus import from_doc
from spacy_esl.extensions import LINKS_KEY, ORIGINS_KEY
from spacy_esl.learn.storage import seal

from ..components.helpers import TEXT, analysis, assert_trees, scrambled
from ..tiny import train_tiny

ACCENTED = ["café", "Zoë", "naïve-été", "São", "Việt", "한국어", "Ångström", "ÉTÉ", "é", "\u0958a"]
MARKS = [*'"""“”\'’«»「」.,!?()—:', "...", " said ", " she ", " He ", " her ", " I ", "n't"]
SPACES = [*" " * 12, "", "", "  ", "\n", "\n\n", "\t", "\r\n", "\u00a0", "\u2000", "\u2028", "\x1c"]
ODD = [
    "\0",
    "\ufeff",
    "\u200d",
    "\u202e",
    "\u0301",
    "\u0323\u0307",
    "İ",
    "ß",
    "👩🏽‍🔬",
    "_",
    "|",
    "ROOT",
]
PLANES = [(0x20, 0x250), (0x250, 0xD800), (0xE000, 0x110000)]


def arbitrary_text(rng):
    def piece():
        characters = (chr(rng.randrange(*rng.choice(PLANES))) for _ in range(rng.randint(1, 6)))
        kinds = scrambled(rng, 3), ACCENTED, MARKS, ODD, ["".join(characters)]
        return rng.choice(rng.choices(kinds, [5, 2, 4, 1, 2])[0])

    return "".join(rng.choice(SPACES) + piece() for _ in range(rng.randint(1, 40)))


TEXTS = ["", " \n ", "Yes", *(arbitrary_text(random.Random(seed)) for seed in range(40))]


def spans(doc):
    return {
        key: [(s.start, s.end, s.label_, s.id) for s in group] for key, group in doc.spans.items()
    }


def everything(doc):
    return analysis(doc), spans(doc)


@pytest.fixture(scope="module")
def docs(pipeline):
    return [pipeline(text) for text in TEXTS]


@pytest.fixture(scope="module")
def expected(docs):
    return list(map(everything, docs))


def test_the_text_is_unchanged(docs):
    assert [doc.text for doc in docs] == TEXTS


def test_trees_and_spans_are_valid(docs):
    assert any(
        (doc.has_annotation("DEP") and len(doc)) or doc.ents or any(doc.spans.values())
        for doc in docs
    )
    for doc in docs:
        if doc.has_annotation("DEP"):
            assert_trees(doc)
            assert all(sentence.heads.count(0) == 1 for sentence in from_doc(doc))
        for key, group in doc.spans.items():
            assert all(span.text.strip() for span in group)
            # Two layers of annotation may begin with the same span.
            ids = [span.label if key == ORIGINS_KEY else span.id for span in group]
            edges = [(span.start, span.end) for span in group]
            assert len(set(zip(edges, ids, strict=True))) == len(group) or key == LINKS_KEY


@pytest.mark.parametrize("name", ["documents", "bare-documents"])
def test_clusters_and_quotations_are_well_formed(name):
    docs = list(train_tiny(name).pipe(TEXTS))
    assert any(doc._.coref_clusters for doc in docs) and any(doc._.quotes for doc in docs)
    for doc in docs:
        mentions = [(span.start, span.end) for each in doc._.coref_clusters for span in each]
        assert len(set(mentions)) == len(mentions)
        assert doc._.coref_clusters or doc._.resolved_text == doc.text
        for quote in doc._.quotes:
            assert all(one.end <= other.start for one, other in pairwise(quote.parts))
            assert quote.speaker is not None or quote.speaker_name is None


@pytest.mark.parametrize("batch_size", [3, 1000])
def test_batched_equals_single(pipeline, expected, batch_size):
    assert list(map(everything, pipeline.pipe(TEXTS, batch_size=batch_size))) == expected


def test_saved_equals_loaded(pipeline, expected, tmp_path):
    pipeline.to_disk(tmp_path)
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(pipeline)):
        assert list(map(everything, copy.pipe(TEXTS))) == expected


def test_spans_survive_a_docbin(pipeline, docs):
    data = DocBin(store_user_data=True, docs=docs).to_bytes()
    copies = DocBin(store_user_data=True).from_bytes(data).get_docs(pipeline.vocab)
    assert list(map(spans, copies)) == list(map(spans, docs))


def test_decomposed_accents_get_the_same_analysis(pipeline):
    def outline(doc):
        labels = [(t.is_sent_start, t.tag_, str(t.morph), t.dep_, t.head.i) for t in doc]
        return [normalize("NFC", token.text) for token in doc], labels, spans(doc)

    texts = ["Zoë lifts the café. «Été», said Zoë-Inès.", *TEXTS]
    composed, decomposed = ([normalize(form, text) for text in texts] for form in ("NFC", "NFD"))
    docs = list(pipeline.pipe(decomposed))
    assert list(map(outline, docs)) == list(map(outline, pipeline.pipe(composed)))
    for doc, text in zip(docs, decomposed, strict=True):
        assert doc.text == text
        assert all(text[token.idx :].startswith(token.text) for token in doc)


def test_threads_may_share_a_pipeline(pipeline, expected, tmp_path, frequent_switches):
    pipeline.to_disk(tmp_path)
    fresh = spacy.load(tmp_path)  # So that they also race to fill its caches.

    def run(batch_size):
        return list(map(everything, fresh.pipe(TEXTS, batch_size=batch_size)))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, [4, 4, 1000])) == [expected] * 3


def test_a_word_preset_as_starting_no_sentence_starts_none(pipeline):
    words, starts = ["Stir", "well", ".", "Then", "serve"], [None, None, None, False, None]
    assert pipeline(Doc(pipeline.vocab, words, sent_starts=starts))[3].is_sent_start is False


@pytest.mark.parametrize("name", ["graph", "beam", "ensemble"])
@pytest.mark.parametrize("text", ["Hmm...   nearly all of the jam", " \n "])
def test_no_word_hangs_on_whitespace(name, text):
    assert_trees(train_tiny(name)(text))


@pytest.mark.parametrize("name", ["documents", "bare-documents"])
def test_tiny_documents_have_no_clusters(name):
    nlp, texts = train_tiny(name), ["", "Yes", "Mira sat. She read."]
    docs = list(nlp.pipe(texts))
    assert docs[0]._.coref_clusters == docs[1]._.coref_clusters == []
    assert list(map(everything, docs)) == [everything(nlp(text)) for text in texts]


def test_two_loads_of_one_pipeline_are_independent(pipeline, tmp_path):
    pipeline.to_disk(tmp_path)
    first, second = spacy.load(tmp_path), spacy.load(tmp_path)
    expected = everything(pipeline(TEXT))
    assert everything(first(TEXT)) == expected
    for _, component in first.pipeline:
        component.from_bytes(seal({}))
    assert everything(second(TEXT)) == expected
