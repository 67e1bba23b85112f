"""The invented treebank, with lemmas."""

import random
from dataclasses import replace

from .. import grammar


def lemma_of(form, upos, xpos):
    if upos == "PROPN":
        return form
    return form.lower().removesuffix("s") if xpos in ("NNS", "VBZ") else form.lower()


def sentences(n, seed=0):
    return [
        replace(each, lemmas=list(map(lemma_of, each.forms, each.upos, each.xpos)))
        for each in grammar.sentences(n, seed)
    ]


def with_word(sentence, form, lemma):
    """The sentence with this word in the place of its last noun."""
    place = max(k for k, tag in enumerate(sentence.upos) if tag in ("NOUN", "PROPN"))
    forms, lemmas = list(sentence.forms), list(sentence.lemmas)
    forms[place], lemmas[place] = form, lemma
    return replace(sentence, forms=forms, lemmas=lemmas)


def with_rare_words(corpus):
    """Every third sentence has a plural of its own."""
    nouns = iter(stems(len(corpus)))
    return [
        sentence if k % 3 else with_word(sentence, (noun := next(nouns)) + "s", noun)
        for k, sentence in enumerate(corpus)
    ]


def stems(n, seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choice("bdlmpr") + rng.choice("aiou") for _ in range(3)) for _ in range(n)]
