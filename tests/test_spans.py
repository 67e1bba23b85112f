import pickle
import random

import pytest
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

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
