"""Tagged lines, and columns of words, tags and chunk labels."""

import warnings

import pytest

from spacy_esl.corpus import Chunk, Sentence, read_corpus, write_chunks
from spacy_esl.errors import CorpusError

from .conftest import read, written
from .samples import SAMPLES

KNOWN = [("Owls", "NNS"), ("hunt", "VBP"), (".", ".")]


# A tag set that only its size gives away.
UNKNOWN = [(f"word{k}", f"t{k % 5}") for k in range(30)]


LAYOUTS = ["{}\t{}\n", "{} {} B-NP\n", "{}/{} ", "{}_{} "]


@pytest.mark.parametrize("separator", "_/")
@pytest.mark.parametrize("space", " \n")
def test_tagged_lines(save, separator, space):
    text = "Add|V 1/2|NUM a_b|N c|N d|N\n\nStir|V".replace("|", separator).replace(" ", space)
    assert list(read_corpus(save(text))) == [
        Sentence(["Add", "1/2", "a_b", "c", "d"], xpos=["V", "NUM", "N", "N", "N"]),
        Sentence(["Stir"], xpos=["V"]),
    ]


@pytest.mark.parametrize(
    "labels", ["I-NP I-NP B-NP O I-VP", "B-NP I-NP B-NP O B-VP", "B-NP L-NP U-NP O U-VP"]
)
def test_chunk_schemes(save, labels):
    rows = "".join(f"# SYM {label}\n" for label in labels.split())
    (sentence,) = read_corpus(save(rows))
    assert sentence.chunks == [(0, 2, "NP"), (2, 3, "NP"), (4, 5, "VP")]
    assert list(read_corpus(save(written(write_chunks, [sentence])))) == [sentence]


def test_conll_2003(save):
    path = save("-DOCSTART- -X- -X- O\n\nMira NNP I-NP I-PER\nsat VBD I-VP O\n")
    (sentence,) = read_corpus(path)
    assert (sentence.xpos, sentence.chunks) == (["NNP", "VBD"], [Chunk(0, 1, "PER")])
    assert sentence.comments == ["# newdoc"]
    assert next(read_corpus(path, chunk_column=2)).chunks == [(0, 1, "NP"), (1, 2, "VP")]


@pytest.mark.parametrize("text", ['"a"\t"N"\n""""\t"Q"', 'a\tN\n""""\tQ', 'a\tN\n"\tQ'])
def test_cells_that_a_spreadsheet_quoted(save, text):
    (sentence,) = read(save(text))
    assert (sentence.forms, sentence.xpos) == (["a", '"'], ["N", "Q"])


@pytest.mark.parametrize("pairs", [KNOWN, UNKNOWN, [("TO", "TO"), ("IN", "IN")], [("X", "n")]])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_words_before_their_tags_are_not(save, layout, pairs):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        (sentence,) = read_corpus(save("".join(layout.format(*pair) for pair in pairs)))
    assert sentence.forms == [word for word, _ in pairs]


@pytest.mark.parametrize("pairs", [KNOWN, UNKNOWN])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_tags_before_their_words_are_refused(save, layout, pairs):
    path = save("\n" + "".join(layout.format(tag, word) for word, tag in pairs), "a.txt")
    with pytest.raises(CorpusError, match=r"a.txt, line 2: the words look like tags"):
        read(path)


def test_titles_and_comments_are_not_words(save):
    assert read(save("Word\tTag\n# id = 1\n" + SAMPLES["tags"])) == read(save(SAMPLES["tags"]))


GERMAN = [
    ("Eulen", "Eule", "NN", "I-NC", "O"),
    ("jagten", "jagen", "VVFIN", "I-VC", "O"),
    ("Miras", "Mira", "NE", "I-NC", "I-PER"),
    ("Mäuse", "Maus", "NN", "I-NC", "O"),
]


def german(order):
    return "".join(" ".join(row[i] for i in order) + "\n" for row in GERMAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (german(range(5)), "columns 2 and 3 could each hold the tags"),
        ("-DOCSTART- -X- -X- -X- O\n\n" + german(range(5)), "columns 2 and 3 could each"),
        (german([0, 1, 4]), "the tags look like lemmas"),
        (german([0, 1]), "the tags look like lemmas"),
        ("1 Owls O\n2 hunt O\n3 Mira B-PER\n", "the words look like their numbers"),
    ],
)
def test_columns_in_doubt_are_refused(save, text, cause):
    with pytest.raises(CorpusError, match=rf"line 1: {cause}.*name the columns"):
        read(save(text))


@pytest.mark.parametrize("prefix", ["", "# global.columns = "])
@pytest.mark.parametrize("order", [range(5), (2, 0, 1, 3, 4), (3, 4, 2, 1, 0)])
def test_named_columns_are_read_as_named(save, prefix, order):
    titles = " ".join(("FORM", "LEMMA", "POS", "CHUNK", "NER")[i] for i in order)
    (sentence,) = read(save(f"{prefix}{titles}\n{german(order)}"))
    forms, lemmas, tags, _, _ = map(list, zip(*GERMAN, strict=True))
    named = [Chunk(2, 3, "PER")]
    assert sentence == Sentence(forms, lemmas, xpos=tags, chunks=named, entities=named)


def test_a_second_column_of_labels_is_not_read_as_tags(save):
    (sentence,) = read(save("Mira B-NP B-PER\nsat B-VP O\n"))
    named = [Chunk(0, 1, "PER")]
    assert sentence == Sentence(["Mira", "sat"], chunks=named, entities=named)
