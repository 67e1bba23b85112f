import io
import random
from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_esl.corpus import (
    Chunk,
    Mention,
    Sentence,
    SurfaceToken,
    copy_predictions,
    from_doc,
    read_corpus,
    read_docs,
    to_doc,
    write_conllu,
    write_docbin,
)
from spacy_esl.errors import CorpusError
from spacy_esl.extensions import Word, get_multiwords, words_key


def random_heads(n, rng):
    order = rng.sample(range(n), n)
    heads = [0] * n
    for rank in range(1, n):
        heads[order[rank]] = rng.choice(order[:rank]) + 1
    return heads


def test_doc_of_words(treebank):
    (doc,) = read_docs(treebank, Vocab(), n_sentences=5)
    assert doc.text == "Sie geht zu dem Hafen. Geht's? "
    assert get_multiwords(doc) == [(2, 4, "zum"), (6, 8, "Geht's")]
    assert [token.head.i for token in doc] == [1, 1, 4, 4, 1, 1, 6, 6, 6]
    first = doc[0]
    assert (first.tag_, first.pos_, first.lemma_, doc[1].dep_) == ("PPER", "PRON", "sie", "ROOT")


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [("none", []), ("tags", ["TAG", "POS", "MORPH"]), ("all", ["TAG", "POS", "MORPH", "DEP"])],
)
def test_annotation_levels(treebank, annotation, expected):
    doc = to_doc(read_corpus(treebank), Vocab(), annotation)
    assert [name for name in ("TAG", "POS", "MORPH", "DEP") if doc.has_annotation(name)] == expected
    assert [token.is_sent_start for token in doc] == [i in (0, 6) for i in range(9)]


def test_empty_features_are_known_only_in_a_corpus_with_morphology(treebank):
    _, featureless = read_docs(treebank, Vocab())
    assert featureless.has_annotation("MORPH", require_complete=True)
    assert not to_doc(Sentence(["Go"], upos=["VERB"]), Vocab()).has_annotation("MORPH")


def test_conllx_conventions_become_spacys():
    sentence = Sentence(
        list("abcd"),
        feats=["M|S", "", "", ""],
        heads=[0, 0, 2, 0],
        deprels=["P", "ROOT", "", "ROOT"],
    )
    doc = to_doc(sentence, Vocab())
    assert [(t.head.i, t.dep_) for t in doc] == [(1, "P"), (1, "ROOT"), (1, "dep"), (1, "dep")]
    assert str(doc[0].morph) == "M=Yes|S=Yes"


def test_a_cycle_never_reaches_spacy():
    with pytest.raises(CorpusError, match="'Owls hunt mice': the heads form a cycle"):
        to_doc(Sentence(["Owls", "hunt", "mice"], heads=[2, 3, 1]), Vocab())


def test_round_trip_through_docbin(treebank, tmp_path):
    path = tmp_path / "corpus.spacy"
    write_docbin(read_docs(treebank, Vocab(), n_sentences=2), path)
    for original, loaded in zip(read_corpus(treebank), read_corpus(path), strict=True):
        misc = [value.replace("Note=end", "") for value in original.misc]
        assert loaded == replace(original, deps=[], misc=misc, comments=[], empty_nodes=[])
    (bare,) = read_docs(path, Vocab(), annotation="none")
    assert len(get_multiwords(bare)) == 2
    assert not bare.has_annotation("DEP")


def test_damaged_docbin(save):
    with pytest.raises(CorpusError, match="not a DocBin"):
        list(read_docs(save("text", "bad.spacy"), Vocab()))


def test_crossing_arcs_keep_their_sentences():
    rng, vocab = random.Random(0), Vocab()
    for _ in range(20):
        sentences = [Sentence(["w"] * n, heads=random_heads(n, rng)) for n in (100, 1, 60)]
        doc = to_doc(sentences, vocab)
        assert [len(sentence) for sentence in doc.sents] == [100, 1, 60]
        for copy in doc, Doc(vocab).from_bytes(doc.to_bytes()):
            assert [s.heads for s in from_doc(copy)] == [s.heads for s in sentences]


def test_parsed_and_unparsed_sentences_share_a_doc():
    sentences = [Sentence(list("ab"), heads=[2, 0], deprels=["x", "root"]), Sentence(list("cd"))]
    assert from_doc(to_doc(sentences, Vocab())) == sentences


def test_chunks():
    sentences = [Sentence(["Go"], chunks=[]), Sentence(list("abc"), chunks=[Chunk(1, 3, "NP")])]
    doc = to_doc(sentences, Vocab())
    assert [(span.text, span.label_) for span in doc.spans["chunks"]] == [("b c", "NP")]
    assert from_doc(doc) == copy_predictions(doc, sentences) == sentences
    assert "chunks" not in to_doc(sentences, Vocab(), "tags").spans


def test_contractions_and_whitespace(assert_valid):
    doc = Doc(
        Vocab(),
        words=["\n", "Gosto", "\t", "dele", "mesmo", "!"],
        spaces=[False, False, False, True, False, False],
        pos=["SPACE", "VERB", "SPACE", "PRON", "ADJ", "PUNCT"],
        heads=[1, 1, 1, 1, 3, 2],
        deps=["dep", "ROOT", "dep", "obl", "amod", "punct"],
    )
    doc.user_data[words_key(doc[3].idx)] = [
        (*Word("de", "", "ADP", "", "case", 0, 1), 4),
        (*Word("ele", "", "PRON", "NumType=Card|Number=Sing", "obl", -6, 0), 4),
    ]
    doc.spans["chunks"] = [Span(doc, 2, 5, "PP")]
    (sentence,) = from_doc(doc)
    assert sentence == Sentence(
        ["Gosto", "de", "ele", "mesmo", "!"],
        upos=["VERB", "ADP", "PRON", "ADJ", "PUNCT"],
        feats=["", "", "Number=Sing|NumType=Card", "", ""],
        heads=[0, 3, 1, 3, 1],
        deprels=["root", "case", "obl", "amod", "punct"],
        misc=["", "", "", "SpaceAfter=No", ""],
        multiwords=[SurfaceToken(1, 3, "dele")],
        chunks=[Chunk(1, 4, "PP")],
    )
    assert_valid([sentence])


def test_any_parse_of_messy_text_is_valid(assert_valid):
    rng, nlp = random.Random(0), spacy.blank("en")
    pieces = ["Bread", "e\u0301", "_", "#", ".", "'s", "\u200b", *" \n\t\r\xa0\u2003\u2028\x85\x1f"]
    sentences = []
    for _ in range(200):
        text = "".join(rng.choices(pieces, k=rng.randrange(20)))
        tokens = nlp(text)
        heads = random_heads(len(tokens), rng)
        doc = Doc(
            nlp.vocab,
            words=[token.text for token in tokens],
            spaces=[bool(token.whitespace_) for token in tokens],
            pos=["X"] * len(tokens),
            heads=[head - 1 if head else i for i, head in enumerate(heads)],
            deps=["dep" if head else "ROOT" for head in heads],
        )
        exported = from_doc(doc)
        assert " ".join(s.text for s in exported).split() == text.replace("e\u0301", "é").split()
        sentences += exported
    assert_valid(sentences)


def test_predictions_replace_all_gold_annotation(treebank, assert_valid):
    originals = list(read_corpus(treebank))
    doc = to_doc(originals, Vocab(), "none")
    for original, copy in zip(originals, copy_predictions(doc, originals), strict=True):
        kept = {name: getattr(original, name) for name in ("misc", "multiwords", "comments")}
        assert copy == Sentence(original.forms, **kept)

    guesses = [Sentence(s.forms, upos=["X"] * len(s), heads=[*range(len(s))]) for s in originals]
    copies = copy_predictions(to_doc(guesses, Vocab()), originals)
    assert (copies[1].heads, copies[1].deprels) == ([0, 1, 2], ["root", "dep", "dep"])
    assert_valid(copies)
    with pytest.raises(CorpusError, match="does not have the words"):
        copy_predictions(doc, originals[:1])


@pytest.mark.parametrize("space", ["\n\t", "  ", " \r\n ", "\u00a0", "\u2028", "\x0b\x0c", "\x85"])
def test_whitespace_never_reaches_an_export(trained, save, space):
    text = space.join(["", "Bread", "rises.", "Ovens warm.", ""])
    write_conllu(from_doc(trained(text)), stream := io.StringIO())
    rows = [line.split("\t") for line in stream.getvalue().splitlines() if line[:1].isdecimal()]
    assert [row[1] for row in rows] == ["Bread", "rises", ".", "Ovens", "warm", "."]
    assert {len(row) for row in rows} == {10}
    assert all(each.heads.count(0) == 1 for each in read_corpus(save(stream.getvalue())))


def test_a_contractions_words_keep_their_lemmas():
    doc = Doc(Vocab(), ["Gosto", "dele"], lemmas=["gostar", "ele"])
    doc.user_data[words_key(doc[1].idx)] = [
        (*Word("de", "", "ADP", "", "", 0, 0, "de"), 4),
        (*Word("ele", "", "PRON", "", "", 0, 1, "ele"), 4),
    ]
    (sentence,) = from_doc(doc)
    assert sentence.lemmas == ["gostar", "de", "ele"]
    assert from_doc(to_doc(sentence, Vocab()))[0].lemmas == sentence.lemmas


def test_exact_whitespace_survives_a_doc():
    sentences = [
        Sentence(
            ["Gosto", "de", "ele", "!"],
            heads=[0, 3, 1, 1],
            deprels=["root", "case", "obl", "punct"],
            misc=[r"SpacesAfter=\s\s", "", "", r"SpacesAfter=\n\n"],
            multiwords=[SurfaceToken(1, 3, "dele", r"SpacesAfter=\u00A0")],
            chunks=[Chunk(1, 3, "PP")],
            mentions=[Mention(2, 3, "1")],
            comments=["# newdoc"],
        ),
        Sentence(["Ele"], heads=[0], deprels=["root"], chunks=[], mentions=[Mention(0, 1, "1")]),
    ]
    doc = to_doc(sentences, Vocab(), keep_whitespace=True)
    assert doc.text == "Gosto  de ele\xa0!\n\nEle "
    assert from_doc(doc, keep_whitespace=True) == sentences
    assert len(to_doc(sentences, Vocab())) == 5
