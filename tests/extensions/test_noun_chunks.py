import pickle

import pytest
import spacy
from spacy.tokens import Doc

from bundle.en.noun_chunks import with_noun_chunks
from spacy_esl.components.noun_chunks import restore_noun_chunks, use_noun_chunks
from spacy_esl.corpus import Sentence
from spacy_esl.errors import ModelError

from .test_spans import through_docbin

TEXT = "Mira bought two tickets in Lisbon."


def parsed(tree, lang="xx", tagged=True):
    """A Doc from words written as form/POS/head/label, where the root's head is 0."""
    forms, tags, heads, labels = zip(*(word.split("/") for word in tree.split(" ")), strict=True)
    vocab = spacy.blank(lang).vocab
    use_noun_chunks(vocab)
    heads = [int(head) - 1 if int(head) else i for i, head in enumerate(heads)]
    return Doc(vocab, forms, pos=list(tags) if tagged else None, heads=heads, deps=list(labels))


def texts(doclike):
    return [span.text for span in doclike.noun_chunks]


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "She/PRON/2/nsubj sat/VERB/0/root on/ADP/7/case the/DET/7/det very/ADV/6/advmod "
            "old/ADJ/7/amod wall/NOUN/2/obl of/ADP/9/case Tarn/PROPN/7/nmod",
            ["She", "the very old wall", "Tarn"],
        ),
        (
            "Mira/PROPN/5/nmod:poss Voss/PROPN/1/flat 's/PART/1/case tea/NOUN/5/compound "
            "cups/NOUN/0/root and/CCONJ/7/cc Ines/PROPN/5/conj Roth/PROPN/7/flat",
            ["Mira Voss 's tea cups", "Ines Roth"],
        ),
        (
            "salt/NOUN/4/compound and/CCONJ/3/cc pepper/NOUN/1/conj pots/NOUN/0/root",
            ["salt and pepper pots"],
        ),
        (
            "Vi/VERB/0/root um/DET/3/det barco/NOUN/1/obj muito/ADV/5/advmod velho/ADJ/3/amod "
            "de/ADP/7/case Ana/PROPN/3/nmod Reis/PROPN/7/flat:name",
            ["um barco muito velho", "Ana Reis"],
        ),
        (
            "o/DET/2/det guia/NOUN/0/root ,/PUNCT/4/punct cansado/ADJ/2/amod",
            ["o guia"],
        ),
        (
            "dua/NUM/2/nummod perahu/NOUN/6/nsubj kayu/NOUN/2/compound kami/PRON/2/nmod:poss "
            "itu/DET/2/det tenggelam/VERB/0/root",
            ["dua perahu kayu kami itu"],
        ),
        (
            "people/NOUN/0/root fond/ADJ/1/amod of/ADP/4/case owls/NOUN/2/obl",
            ["people", "owls"],
        ),
        (
            "There/PRON/2/expl are/VERB/0/root at/ADP/4/case least/ADJ/5/nmod ten/NUM/6/nummod "
            "jars/NOUN/2/nsubj",
            ["at least ten jars"],
        ),
        (
            "an/DET/3/det \n/SPACE/1/dep owl/NOUN/0/root \n/SPACE/3/dep",
            ["an \n owl"],
        ),
        ("Go/VERB/0/root !/PUNCT/1/punct", []),
    ],
)
def test_noun_chunks_from_trees(tree, expected):
    forms, tags, heads, relations = map(
        list, zip(*(w.split("/") for w in tree.split(" ")), strict=True)
    )
    sentence = Sentence(forms, upos=tags, heads=list(map(int, heads)), deprels=relations)
    chunks = with_noun_chunks(sentence).chunks
    assert [" ".join(forms[start:end]) for start, end, _ in chunks] == expected
    assert texts(parsed(tree)) == expected


def test_a_tree_without_tags_has_chunks_and_a_doc_without_a_tree_says_so():
    doc = parsed("Owls//2/nsubj hunt//0/ROOT the//4/det mice//2/obj", tagged=False)
    assert texts(doc) == ["Owls", "the mice"]
    with pytest.raises(ModelError, match="a parser"):
        texts(Doc(doc.vocab, ["Owls"]))


def test_a_very_deep_tree_is_one_chunk():
    n = 5000
    words = [f"cat/NOUN/{i + 2}/nmod:poss" for i in range(n)]
    assert [len(span) for span in parsed(" ".join([*words, "toy/NOUN/0/root"])).noun_chunks] == [
        n + 1
    ]


def test_another_schemes_trees_keep_the_languages_own_chunks():
    doc = parsed("Sit/VERB/0/ROOT on/ADP/1/prep mats/NOUN/2/pobj today/NOUN/1/npadvmod", "en")
    assert texts(doc) == ["mats"]
    restore_noun_chunks(doc.vocab, ["nsubj", "obj"])
    assert doc.vocab.get_noun_chunks is doc.noun_chunks_iterator
    restore_noun_chunks(doc.vocab, ["nsubj", "dobj", "pobj"])
    assert doc.vocab.get_noun_chunks is spacy.blank("en").vocab.get_noun_chunks


@pytest.mark.parametrize("host", ["blank", "sourced", "en_core_web_sm"])
def test_the_parser_gives_chunks_that_outlast_copying(english, host):
    if host == "en_core_web_sm":
        nlp = pytest.importorskip(host).load(exclude=["parser", "ner"])
    else:
        nlp = spacy.blank("en")
    source = spacy.blank("en") if host == "sourced" else nlp
    source.add_pipe("esl_parser", config={"pretrained": "en"})
    if host == "sourced":
        nlp.add_pipe("esl_parser", source=source)
    doc, chunks = nlp(TEXT), list(english(TEXT).noun_chunks)
    assert len(chunks) > 1
    copies = doc.copy(), doc[:].as_doc(), through_docbin(doc), pickle.loads(pickle.dumps(doc))
    for same in doc, *copies, Doc(nlp.vocab).from_json(doc.to_json()):
        assert texts(same) == [chunk.text for chunk in chunks]
    assert texts(doc[1:]) == [chunk.text for chunk in chunks if chunk.start >= 1]
