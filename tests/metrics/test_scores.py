import numpy as np
import pytest

from spacy_esl.corpus import Chunk, Sentence
from spacy_esl.errors import CorpusError, EslError
from spacy_esl.metrics import Counts, bootstrap_difference, count_sentences, score

WORDS = ["Old", "owls", "hunt", "mice"]
SEGMENTATION = {"token_f": 1, "words_f": 1, "sents_f": 1}


def test_only_what_the_gold_has_is_scored():
    gold = Sentence(WORDS, heads=[2, 3, 0, 3])
    predicted = Sentence(WORDS, upos=["X"] * 4, heads=[3, 3, 0, 3], deprels=["dep"] * 4)
    assert score([gold], [predicted]) == SEGMENTATION | {"dep_uas": 0.75}


def test_unparsed_gold_is_left_out_and_an_unparsed_prediction_is_wrong():
    parsed, bare = Sentence(WORDS, heads=[2, 3, 0, 3]), Sentence(WORDS)
    assert score([parsed, bare], [parsed, parsed])["dep_uas"] == 1
    assert score([parsed, parsed], [parsed, bare])["dep_uas"] == 0.5


def test_root_matches_a_treebanks_own_name_for_it():
    gold = Sentence(["Owls", "hunt"], heads=[2, 0], deprels=["SUBJ", "STA"])
    predicted = Sentence(["Owls", "hunt"], heads=[2, 0], deprels=["OBJ", "root"])
    assert score([gold], [predicted])["dep_las"] == 0.5


def test_a_chunk_needs_both_ends_and_its_label():
    gold = Sentence(WORDS, chunks=[Chunk(0, 2, "NP"), Chunk(2, 3, "VP"), Chunk(3, 4, "NP")])
    chunks = [Chunk(0, 1, "NP"), Chunk(1, 2, "NP"), Chunk(2, 3, "PP"), Chunk(3, 4, "NP")]
    expected = {"chunks_p": 1 / 4, "chunks_r": 1 / 3, "chunks_f": 2 / 7}
    assert score([gold], [Sentence(WORDS, chunks=chunks)]) == SEGMENTATION | expected


def test_chunks_are_compared_across_tokenizations():
    gold = Sentence(["barn-owls", "hunt"], chunks=[Chunk(1, 2, "VP")])
    predicted = Sentence(["barn", "-", "owls", "hunt"], chunks=[Chunk(3, 4, "VP")])
    assert score([gold], [predicted])["chunks_f"] == 1


def test_unknown_words():
    gold, predicted = Sentence(WORDS, xpos=list("JNVN")), Sentence(WORDS, xpos=list("JNVV"))
    assert score([gold], [predicted], {"Old", "hunt"})["unknown_tag_acc"] == 0.5
    assert "unknown_tag_acc" not in score([gold], [predicted], set(WORDS))


def test_counts_follow_the_gold_sentences():
    gold = [Sentence(WORDS[:3], xpos=list("JNV")), Sentence(["mice"], xpos=["N"])]
    predicted = [Sentence(["Old", "owls", "hunt", "mi", "ce"], xpos=list("JVVNN"))]
    counts = count_sentences(gold, predicted)["tag_acc"]
    assert counts.correct.tolist() == [2, 0]
    assert counts.gold.tolist() == [3, 1]
    assert counts.predicted.tolist() == [3, 2]


def test_different_texts_are_refused():
    gold = [Sentence(["Yes"], file="gold", line=1), Sentence(WORDS, file="gold", line=3)]
    with pytest.raises(CorpusError, match=r"gold, line 3\) where the prediction ends"):
        score(gold, gold[:1])
    with pytest.raises(CorpusError, match="no gold sentences"):
        score([], [])


def test_bootstrap_matches_the_normal_approximation():
    rng = np.random.default_rng(0)
    total = np.full(500, 20)
    second = rng.integers(5, 18, size=500)
    gain = rng.integers(-1, 3, size=500)
    systems = Counts(second + gain, total, total), Counts(second, total, total)
    result = bootstrap_difference(*systems, n_samples=2000)
    mean, margin = gain.mean() / 20, 1.96 * gain.std() / 20 / 500**0.5
    assert result == pytest.approx((mean, mean - margin, mean + margin), abs=0.15 * margin)
    assert result == bootstrap_difference(*systems, n_samples=2000)
    assert result != bootstrap_difference(*systems, n_samples=2000, seed=1)


def test_bootstrap_of_f1_counts_spurious_predictions():
    ones = np.ones(10, dtype=np.int64)
    exact, eager = Counts(ones, ones, ones), Counts(ones, ones, 3 * ones)
    assert bootstrap_difference(exact, eager) == (0.5, 0.5, 0.5)
    with pytest.raises(EslError, match="same gold"):
        bootstrap_difference(exact, eager[:5])
