"""Our scores against the official scorer's."""

import io
import random
from dataclasses import replace
from itertools import pairwise

import pytest
from udtools import udeval

from spacy_esl.corpus import Sentence, SurfaceToken, read_corpus, write_conllu
from spacy_esl.metrics import score

from ..paths import DATA

BOSQUE = DATA / "ud-pt-bosque/dev.conllu"
OFFICIAL_NAMES = {
    "token_f": "Tokens",
    "words_f": "Words",
    "sents_f": "Sentences",
    "tag_acc": "XPOS",
    "pos_acc": "UPOS",
    "morph_acc": "UFeats",
    "lemma_acc": "Lemmas",
    "dep_uas": "UAS",
    "dep_las": "LAS",
}
FEATURES = ["", "Case=Nom", "Case=Nom|Style=Rare", "Case=Acc|Number=Sing", "Number=Sing|Case=Acc"]


def assert_agreement(gold, predicted):
    def load(sentences):
        stream = io.StringIO()
        write_conllu(sentences, stream)
        return udeval.load_conllu(io.StringIO(stream.getvalue()), "memory", {})

    official = udeval.evaluate(load(gold), load(predicted))
    ours = score(gold, predicted)
    assert ours == {name: official[OFFICIAL_NAMES[name]].f1 for name in ours}
    return ours


def random_pieces(sequence, rate, rng):
    cuts = [i for i in range(1, len(sequence)) if rng.random() < rate]
    return [sequence[start:end] for start, end in pairwise([0, *cuts, len(sequence)])]


def randomly_annotated(forms, multiwords, rng):
    n = len(forms)
    order = sorted(range(n), key=lambda i: i + 2 * rng.random())
    heads = [0] * n
    for rank in range(1, n):
        heads[order[rank]] = rng.choice(order[max(rank - 2, 0) : rank]) + 1
    return Sentence(
        forms,
        lemmas=rng.choices(["a", "A", ""], k=n),
        upos=rng.choices(["NOUN", "PUNCT"], k=n),
        xpos=rng.choices(["N", "V", ""], k=n),
        feats=rng.choices(FEATURES, k=n),
        heads=heads,
        deprels=[rng.choice(["obl", "obl:agent", "punct"]) if head else "root" for head in heads],
        multiwords=multiwords,
    )


def random_analysis(text, rng):
    sentences = []
    for tokens in random_pieces(random_pieces(text, 0.6, rng), 0.2, rng):
        forms, multiwords = [], []
        for token in tokens:
            if rng.random() < 0.25:
                words = rng.choices(["a", "A", "b", "ab"], k=rng.randint(2, 3))
                multiwords.append(SurfaceToken(len(forms), len(forms) + len(words), token))
                forms += words
            else:
                forms.append(" ".join(token) if rng.random() < 0.1 else token)
        sentences.append(randomly_annotated(forms, multiwords, rng))
    return sentences


@pytest.mark.parametrize("same_words", [True, False])
def test_random_analyses(same_words):
    for seed in range(150):
        rng = random.Random(seed)
        text = "".join(rng.choices("abA", k=80))
        gold = random_analysis(text, rng)
        if same_words:
            predicted = [randomly_annotated(s.forms, s.multiwords, rng) for s in gold]
        else:
            predicted = random_analysis(text, rng)
        assert assert_agreement(gold, predicted).keys() == OFFICIAL_NAMES.keys()


@pytest.mark.skipif(not BOSQUE.exists(), reason="needs the Bosque treebank")
def test_real_treebank():
    rng = random.Random(0)
    gold = list(read_corpus(BOSQUE))[:400]
    predicted = []
    for sentence in gold:
        if rng.random() < 0.7:
            tags = [tag if rng.random() < 0.9 else "X" for tag in sentence.upos]
            predicted.append(replace(sentence, upos=tags))
        else:
            unsplit = [token.form for token in sentence.tokens()]
            predicted += [randomly_annotated(p, [], rng) for p in random_pieces(unsplit, 0.1, rng)]
    scores = assert_agreement(gold, predicted)
    assert 0.5 < scores["dep_las"] < scores["words_f"] < 1
