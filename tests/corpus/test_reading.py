import gzip
import io
import random
import re

import pytest

from spacy_esl.corpus import (
    Chunk,
    Sentence,
    Source,
    is_treebank,
    read_corpus,
    write_chunks,
    write_conllu,
    write_conllx,
)
from spacy_esl.errors import CorpusError


def written(write, sentences):
    stream = io.StringIO()
    write(sentences, stream)
    return stream.getvalue()


def test_conllu_columns(treebank):
    first, second = read_corpus(treebank)
    assert first.forms == ["Sie", "geht", "zu", "dem", "Hafen", "."]
    assert first.heads == [2, 0, 5, 5, 2, 2]
    assert first.feats[1] == ""
    assert (first.text, second.text) == ("Sie geht zum Hafen.", "Geht's?")
    assert (second.file, second.line) == (str(treebank), 13)


def test_conllu_round_trip(treebank):
    assert written(write_conllu, read_corpus(treebank)) == treebank.read_text()


def test_folder(save, tmp_path):
    for name, text in {"b": "two/B", "a": "one_A", "README.md": "Prose", ".x": "Junk"}.items():
        save(text, name)
    assert [s.forms for s in read_corpus(tmp_path)] == [["one"], ["two"]]


def test_standard_input_survives_detection(treebank, monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO(gzip.compress(treebank.read_bytes())))
    monkeypatch.setattr("sys.stdin", stdin)
    source = Source("-")
    assert is_treebank(source)
    assert list(read_corpus(source)) == list(read_corpus(treebank))
    assert not stdin.closed


@pytest.mark.parametrize(
    "text",
    ["", "Owls hunt.\r\n", "# Title\n\n1 cup of rice", "1\tStir\twell", "a_B c_D", "#1\n#2\n"],
)
def test_raw_text_is_not_a_treebank(save, text):
    source = Source(save(text))
    assert not is_treebank(source)
    assert source.text() == text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0\troot\t0:root", "5\troot\t_", "line 5: the heads form a cycle: 2 -> 5 -> 2"),
        ("2\tnsubj", "1\tnsubj", "line 4: the heads form a cycle: 1 -> 1"),
        ("2\tnsubj", "7\tnsubj", "line 4: head 7 is out of range"),
        ("2\tnsubj", "-1\tnsubj", "line 4: HEAD '-1'"),
        ("2\tnsubj", "_\tnsubj", "line 4: HEAD '_'"),
        ("2\tpunct", "0\tpunct", "line 11: a second root"),
        ("\tNote=end", "", "line 11: expected 10 tab-separated columns, found 9"),
        ("Sie\tsie", "Sie sie", "line 4: expected 10 tab-separated columns, found 9"),
        ("\tAPPR", "\t", "line 8: column 5 is empty"),
        ("ADP", "PREP", "line 8: UPOS 'PREP'"),
        ("3-4", "3-9", "line 7: the range runs past"),
        ("3-4", "3-3", "line 7: the range 3-3 must cover"),
        ("3-4", "4-5", "line 7: the range 4-5 must come just before"),
        ("4\tdem", "4-5\tx" + "\t_" * 8 + "\n4\tdem", "line 9: the range 4-5 overlaps"),
        ("2.1", "4.1", "line 6: ID '4.1', expected 3"),
        ("5\tHafen", "# A note\n5\tHafen", "line 10: a comment in a sentence"),
    ],
)
def test_malformed_treebanks(treebank, save, old, new, message):
    with pytest.raises(CorpusError, match=re.escape(f"corpus, {message}")):
        list(read_corpus(save(treebank.read_text().replace(old, new, 1))))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n\n", "the corpus is empty"),
        ("Just some prose.", "line 1: 'Just some prose.' does not begin"),
        ("a_B/C d_E/F", "ambiguous"),
        ("a_B c_D\ne_F g", "line 2: expected word_TAG, found 'g'"),
        ("(S (N Owls)\n   (V hunt))\n", "line 1: these are bracketed trees"),
        ('[\n  {"text": "a"}\n]', "line 1: not JSON"),
        ("word,tag\nOwls,N\n", "line 1: 'word,tag' does not begin"),
        ("a D B-NP\nb N I-NP\nc O\n", "line 3: expected 3 columns, found 2"),
        ("a D B-NP\nb N I-NP\nc N NP\n", "line 3: 'NP' is not a chunk label"),
        (gzip.compress(b"a_B c_D\n", mtime=0)[:-6], "damaged"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_other_refusals(save, content, message):
    with pytest.raises(CorpusError, match=re.escape(message)):
        list(read_corpus(save(content)))


def test_missing_file(tmp_path):
    with pytest.raises(CorpusError, match="absent: No such file"):
        list(read_corpus(tmp_path / "absent"))


def test_annotation_that_is_not_wanted_is_not_checked(treebank, save):
    path = save(treebank.read_text().replace("2\tnsubj", "9\tnsubj"))
    sentence = next(read_corpus(path, annotation="tags"))
    assert (sentence.heads, sentence.upos[0]) == (None, "PRON")


@pytest.mark.parametrize(("head", "heads"), [("_", None), ("0", [0])])
def test_unparsed_and_unlabelled(save, head, heads):
    (sentence,) = read_corpus(save(f"1 _ _ SYM _ _ {head} _ _ _", tabs=True))
    assert sentence == Sentence(["_"], upos=["SYM"], heads=heads)


def test_conllx(save):
    path = save(
        "1 Chove chover v v-fin PR|3S 0 STA _ _\n2 ! ! punc punc _ 0 PUNC 1 P\n\n", tabs=True
    )
    (sentence,) = read_corpus(path)
    assert (sentence.upos, sentence.xpos, sentence.heads) == (["", ""], ["v-fin", "punc"], [0, 0])
    assert written(write_conllx, [sentence]) == path.read_text()


def test_conllx_of_eight_columns_keeps_universal_tags(save):
    (sentence,) = read_corpus(save("1 Go _ VERB VB _ 0 ROOT", tabs=True))
    assert (sentence.format, sentence.upos) == ("conllx", ["VERB"])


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


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
def test_damaged_files_load_or_are_refused(treebank, save):
    rng = random.Random(0)
    outcomes = set()
    for _ in range(400):
        data = bytearray(treebank.read_bytes())
        start = rng.randrange(len(data))
        data[start : start + rng.randrange(4)] = rng.choices(
            b"\t\n _-.#019\xff", k=rng.randrange(3)
        )
        try:
            sentences = list(read_corpus(save(bytes(data))))
        except CorpusError:
            outcomes.add("refused")
        else:
            assert list(read_corpus(save(written(write_conllu, sentences)))) == sentences
            outcomes.add("loaded")
    assert outcomes == {"loaded", "refused"}
