import pytest

from bundle.noun_chunks import with_noun_chunks
from spacy_esl.corpus import Sentence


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
        ("Go/VERB/0/root !/PUNCT/1/punct", []),
    ],
)
def test_noun_chunks_from_trees(tree, expected):
    forms, tags, heads, relations = map(
        list, zip(*(w.split("/") for w in tree.split()), strict=True)
    )
    sentence = Sentence(forms, upos=tags, heads=list(map(int, heads)), deprels=relations)
    chunks = with_noun_chunks(sentence).chunks
    assert [" ".join(forms[start:end]) for start, end, _ in chunks] == expected
