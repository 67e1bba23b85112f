"""Reading vectors, and the codes that they give."""

import gzip

import numpy as np
import pytest
import spacy

from spacy_esl.corpus.unlabelled import read_unlabelled
from spacy_esl.corpus.vectors import read_vectors
from spacy_esl.errors import CorpusError
from spacy_esl.tasks.word_clusters.cooccurrence import count_vectors
from spacy_esl.tasks.word_clusters.table import WordClusters
from spacy_esl.tasks.word_clusters.vectors import Vectors
from spacy_esl.tasks.words import Column

from .. import grammar


def random_vectors(n, width=8):
    matrix = np.random.default_rng(0).normal(size=(n, width)).astype("f")
    return Vectors([(f"w{row}", row) for row in range(n)], matrix)


def test_a_form_falls_back_on_its_lower_case_and_then_on_zero():
    rows = [("Bill", 0), ("bill", 1), ("Oslo", 2), ("the", 3), ("The", 3), ("l’eau", 4)]
    vectors = Vectors(rows, np.eye(5, dtype="f"))
    assert set(vectors.rows) == {"Bill", "bill", "oslo", "the", "l'eau"}
    vectors.clusters = {"row": np.array([1, 2, 3, 4, 5])}
    forms = Column.of(["Bill", "bill", "BILL", "Oslo", "oslo", "THE", "l'eau", "new"])
    bill, small, upper, oslo, lower, *known, new = vectors.table({}).codes(forms)["row"]
    assert bill != small == upper
    assert oslo == lower
    assert all([bill, small, oslo, *known]) and new == 0


def test_a_words_own_labels_do_not_leak_into_its_codes():
    vectors, forms = random_vectors(300, 50), Column.of(f"w{row}" for row in range(300))
    labels = Column(["a", "b"], np.random.default_rng(1).integers(2, size=300))
    codes = vectors.table({"tag": (forms, labels)}).codes(forms)["vector_tag"]
    assert 0.4 < np.mean(codes - 1 == labels.ids) < 0.6

    signs = Column(["a", "b"], vectors.matrix[:, 0] > 0)
    table = vectors.table({"sign": (forms.take(slice(200)), signs.take(slice(200)))})
    agreement = np.mean((table.codes(forms)["vector_sign"] - 1 == signs.ids)[200:])
    assert max(agreement, 1 - agreement) > 0.8


def test_a_table_keeps_the_commonest_words_that_fit_in_four_megabytes():
    keys = np.arange(500_000, dtype=np.uint32)[::-1] * np.uint32(8000)
    keys[0], keys[-1] = Column.of(["common", "rare"]).hashes()
    table = WordClusters.of(keys, {name: np.ones(len(keys)) for name in "abcde"})
    assert len(table.to_bytes()) < 4_000_000
    assert table.codes(Column.of(["common", "rare"]))["e"].tolist() == [1, 0]


def test_files_and_pipelines_give_the_same_vectors(vector_file, tmp_path):
    _, *lines = vector_file.read_text("utf-8").splitlines()
    (tmp_path / "glove.txt.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    nlp = spacy.blank("xx")
    for word, *numbers in map(str.split, lines):
        nlp.vocab.set_vector(word, np.array(numbers, "f"))
    nlp.to_disk(tmp_path / "pipeline")
    sources = vector_file, tmp_path / "glove.txt.gz", tmp_path / "pipeline"
    assert len({read_vectors(source).table({}).digest for source in sources}) == 1


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"", "has no vectors"),
        (b"2 3\na 1 2 3\nb 1 2\n", "line 3: expected a word and 3 numbers, not 2"),
        (b"a 1 2 3\nb 1 2 3 4\n", "line 2: expected a word and 3 numbers, not 4"),
        (b"a 1 2 3\nb 1 x 3\n", "line 2: 'x' is not a number"),
        (b"a 1 2 3\nb 1 nan 1e99\n", "line 2: a number is not finite"),
        (b"3 2\na 1 2\n", "line 2: the file ends after 1 of its 3 vectors"),
        (b"Just some text\n", "line 1: 'some' is not a number"),
        (b"word\n", "line 1: expected a word and its vector"),
        (b"1 2\na \x00\x00\x80?\x00\x00\x80?\n", "line 2: byte 0x00 is not text"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, error):
    (tmp_path / "bad.vec").write_bytes(content)
    with pytest.raises(CorpusError, match=f"bad.vec.*{error}"):
        read_vectors(tmp_path / "bad.vec")


def test_what_has_no_vectors_is_refused(tmp_path):
    with pytest.raises(CorpusError, match="no such file, folder or installed pipeline"):
        read_vectors("en_core_web_none")
    with pytest.raises(CorpusError, match="holds no spaCy pipeline"):
        read_vectors(tmp_path)
    spacy.blank("xx").to_disk(tmp_path)
    with pytest.raises(CorpusError, match="has no word vectors"):
        read_vectors(tmp_path)


def test_words_that_are_used_alike_get_vectors_alike(tmp_path):
    (tmp_path / "text.txt").write_text(grammar.text(1500), "utf-8")
    nlp = spacy.blank("xx")
    vectors = count_vectors(read_unlabelled(tmp_path / "text.txt", nlp))
    assert "kettle" not in nlp.vocab.strings
    for words in grammar.ADJECTIVES, grammar.ADVERBS:
        rows = [vectors.rows[word] for word in words]
        nearest = np.argsort(-vectors.matrix @ vectors.matrix[rows[0]])[: len(rows)]
        assert set(nearest) == set(rows)
    assert count_vectors(read_unlabelled(tmp_path / "text.txt", nlp)).digest == vectors.digest


def test_unlabelled_text_may_be_json_lines_or_a_corpus(tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        words = read_unlabelled(tmp_path / name, spacy.blank("xx"))
        return words["form"].to_list(), words.bounds.tolist()

    expected = ["Owls", "watch", ".", "Go"], [0, 3, 4]
    assert read("plain.txt", "Owls watch.\n\nGo\n") == expected
    assert read("texts.jsonl", '{"text": "Owls watch.\\nGo"}\n') == expected
    with pytest.raises(CorpusError, match=r"bad\.jsonl, line 2: expected an object with a string"):
        read("bad.jsonl", '{"text": "Go"}\n{"body": "Go"}\n')
    (sentence,) = corpus = grammar.sentences(1)
    treebank = grammar.save(corpus, tmp_path / "a.conllu").read_text("utf-8")
    assert read("b.conllu", treebank)[0] == sentence.forms
