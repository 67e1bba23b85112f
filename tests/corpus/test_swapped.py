import warnings

import pytest

from spacy_esl.corpus import read_corpus

KNOWN = [("Owls", "NNS"), ("hunt", "VBP"), (".", ".")]
# A tag set that only its size gives away.
UNKNOWN = [(f"word{k}", f"t{k % 5}") for k in range(30)]
LAYOUTS = ["{}\t{}\n", "{} {} B-NP\n", "{}/{} ", "{}_{} "]


@pytest.mark.parametrize("pairs", [KNOWN, UNKNOWN])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_tags_before_their_words_are_warned_of(save, layout, pairs):
    path = save("\n" + "".join(layout.format(tag, word) for word, tag in pairs), "a.txt")
    with pytest.warns(UserWarning, match="a.txt, line 2: the words look like tags"):
        list(read_corpus(path))


@pytest.mark.parametrize("pairs", [KNOWN, UNKNOWN, [("TO", "TO"), ("IN", "IN")], [("X", "n")]])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_words_before_their_tags_are_not(save, layout, pairs):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        (sentence,) = read_corpus(save("".join(layout.format(*pair) for pair in pairs)))
    assert sentence.forms == [word for word, _ in pairs]
