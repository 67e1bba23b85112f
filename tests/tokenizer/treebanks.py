"""Invented treebanks, each written in a way that a tokenizer must learn."""

import random

from spacy_esl.corpus import Sentence, SurfaceToken, to_doc
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline

from .. import grammar

NO_SPACE = "SpaceAfter=No"


def _vocabulary(letters, lengths, n, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.choice(lengths))) for _ in range(n)]


def unspaced(n, seed=0):
    """Words of one to three Chinese characters, with nothing between them."""
    rng = random.Random(seed)
    words = _vocabulary([chr(0x4E00 + i) for i in range(300)], [1, 2, 2, 3], 60, seed=0)
    rows = ([*rng.choices(words, k=rng.randint(4, 9)), "。"] for _ in range(n))
    return [Sentence(forms, misc=[NO_SPACE] * len(forms)) for forms in rows]


def spaced(n, seed=0):
    """The grammar's sentences, with a word that has a space and one that has a clitic "-ko"."""
    rng, corpus = random.Random(seed), []
    for sentence in grammar.sentences(n, seed):
        forms = [form for form in sentence.forms if form != "of"]
        forms.insert(2, rng.choice(["ad hoc", f"{rng.randint(1, 99)} {rng.randint(100, 999)}"]))
        forms[1:2] = forms[1], "-ko"
        misc = ["", NO_SPACE, *[""] * (len(forms) - 4), NO_SPACE, ""]
        corpus.append(Sentence(forms, misc=misc))
    return corpus


def with_articles(n, seed=0):
    """Nouns, which seldom recur and end in "um", may have the article "ha" joined to them."""
    rng, corpus = random.Random(seed), []
    for _ in range(n):
        forms, multiwords = [], []
        for stem in _vocabulary("bdeiklorst", [3, 4, 5], 4, rng.random()):
            forms.append(rng.choice(["halt", "has", "sees"]))
            if rng.random() < 0.5:
                multiwords.append(SurfaceToken(len(forms), len(forms) + 2, f"ha{stem}um"))
                forms.append("ha")
            forms.append(f"{stem}um")
        misc = [*[""] * len(forms), NO_SPACE, ""]
        corpus.append(Sentence([*forms, "now", "."], misc=misc, multiwords=multiwords))
    return corpus


def train(corpus, lang="xx", components=("tokenizer",)):
    nlp = blank_pipeline(lang, components, settings={"tokenizer.budget": 8})
    vocab = corpus_vocab(nlp)
    return train_pipeline(nlp, [to_doc(sentence, vocab) for sentence in corpus])


def texts(doc):
    return [token.text for token in doc]
