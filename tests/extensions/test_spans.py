import pickle
import random

import pytest
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_esl.corpus import Chunk, Sentence, SurfaceToken, from_doc, to_doc
from spacy_esl.errors import EslError
from spacy_esl.extensions import get_multiwords, set_multiwords
from spacy_esl.spans import anchor_spans, read_spans, write_spans


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin(store_user_data=True).from_bytes(data).get_docs(doc.vocab))


COPIERS = [lambda doc: doc, through_docbin, lambda doc: pickle.loads(pickle.dumps(doc))]


@pytest.mark.parametrize("copy", COPIERS)
def test_spans_keep_their_characters_through_any_retokenizing(copy):
    rng = random.Random(0)
    for _ in range(30):
        doc = Doc(Vocab(), words=["abcd"] * 12, spaces=[rng.random() < 0.7 for _ in range(12)])
        ranges = [sorted(rng.sample(range(13), 2)) for _ in range(6)]
        write_spans(doc, "x", [Span(doc, *pair, "L", kb_id="K", span_id="7") for pair in ranges])
        offsets = [(span.start_char, span.end_char) for span in doc.spans["x"]]
        split, merged = doc[rng.randrange(12)], rng.randrange(10)
        with doc.retokenize() as retokenizer:
            retokenizer.split(split, ["ab", "cd"], heads=[(split, 0)] * 2)
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[merged : merged + rng.randint(2, 4)])
        doc = copy(doc)
        for span, (start, end) in zip(read_spans(doc, "x"), offsets, strict=True):
            assert list(span) == [t for t in doc if t.idx < end and t.idx + len(t) > start]
            assert (span.label_, span.kb_id_, span.id_) == ("L", "K", "7")


def test_an_absent_group_has_no_spans_and_an_empty_span_stays_empty():
    doc = Doc(Vocab(), words=["Owls", "hunt"])
    assert read_spans(doc, "x") == []
    doc.spans["x"] = [doc[1:1], doc[2:2]]
    assert [(span.start, span.end) for span in read_spans(doc, "x")] == [(1, 1), (2, 2)]


@pytest.mark.parametrize("copy", COPIERS)
def test_a_plain_group_can_be_read_past_the_docs_new_end_and_anchored(copy):
    doc = Doc(Vocab(), words=["Barn", "owls", "hunt", "mice"])
    doc.spans["x"] = [doc[2:4]]
    doc.spans["x"].attrs["note"] = 1
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    assert read_spans(doc, "x") == [doc[1:3]]
    anchor_spans(doc)
    doc = copy(doc)
    assert [span.text for span in doc.spans["x"]] == ["hunt mice"]
    assert doc.spans["x"].attrs == {"note": 1}


def treebank_doc():
    forms = ["Ana", "Lima", "gosta", "de", "o", "mar"]
    sentence = Sentence(forms, multiwords=[SurfaceToken(3, 5, "do")], chunks=[Chunk(4, 6, "NP")])
    return to_doc(sentence, Vocab())


@pytest.mark.parametrize("copy", COPIERS)
@pytest.mark.parametrize(
    ("merged", "multiwords", "chunk"),
    [((0, 2), [(2, 4, "do")], (3, 5)), ((3, 5), [], (3, 5)), ((4, 6), [], (4, 5))],
)
def test_a_treebanks_multiwords_and_chunks_follow_merges(merged, multiwords, chunk, copy):
    doc = treebank_doc()
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[slice(*merged)])
    [sentence] = from_doc(copy(doc))
    assert [token[:3] for token in sentence.multiwords] == multiwords
    assert sentence.chunks == [Chunk(*chunk, "NP")]


def test_multiwords_follow_a_split():
    doc = treebank_doc()
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[1], ["Li", "ma"], heads=[doc[0]] * 2)
    assert get_multiwords(doc) == [(4, 6, "do")]


def test_multiwords_saved_without_offsets_are_read_and_bad_ones_refused():
    doc = treebank_doc()
    doc.user_data = {("._.", "esl_multiwords", None, None): [(3, 5, "do")]}
    assert get_multiwords(doc) == [(3, 5, "do")]
    with pytest.raises(EslError, match="not in the Doc"):
        set_multiwords(doc, [(5, 7, "do")])
