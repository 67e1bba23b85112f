"""A small invented treebank, with contractions, crossing arcs, morphology and chunks."""

import random

from spacy_esl.corpus import Chunk, Sentence, SurfaceToken, write_chunks, write_conllu

# "seal" and "watch" are both nouns and verbs, so that context matters.
NOUNS = ["owl", "baker", "jar", "kettle", "lamp", "gate", "pilot", "river", "seal", "watch"]
VERBS = ["find", "paint", "lift", "follow", "open", "seal", "watch"]
ADJECTIVES = ["old", "green", "quiet", "heavy"]
ADVERBS = ["slowly", "tightly", "gladly"]
NAMES = ["Mira", "Tomas", "Ines"]
CONTRACTIONS = {"in": "inna", "of": "ovva"}  # Each with "the".


class _Builder:
    """Words in order. Each is [form, UPOS, XPOS, features, head's index, relation]."""

    def __init__(self, rng):
        self.rng, self.words, self.chunks, self.multiwords = rng, [], [], []

    def add(self, form, upos, xpos, feats="", relation=""):
        self.words.append([form, upos, xpos, feats, None, relation])
        return len(self.words) - 1

    def attach(self, word, head, relation):
        self.words[word][4:] = head, relation

    def noun_phrase(self, preposition=None):
        rng, first = self.rng, len(self.words)
        if preposition:
            self.add(preposition, "ADP", "IN", relation="case")
        start = len(self.words)
        if rng.random() < 0.15:
            head = self.add(rng.choice(NAMES), "PROPN", "NNP", "Number=Sing")
        else:
            self.add("the", "DET", "DT", "Definite=Def", "det")
            if preposition in CONTRACTIONS:
                self.multiwords.append(SurfaceToken(first, first + 2, CONTRACTIONS[preposition]))
            if rng.random() < 0.4:
                self.add(rng.choice(ADJECTIVES), "ADJ", "JJ", relation="amod")
            if rng.random() < 0.3:
                head = self.add(rng.choice(NOUNS) + "s", "NOUN", "NNS", "Number=Plur")
            else:
                head = self.add(rng.choice(NOUNS), "NOUN", "NN", "Number=Sing")
        for word in self.words[first:head]:
            word[4] = head
        self.chunks.append(Chunk(start, head + 1, "NP"))
        return head

    def clause(self):
        rng = self.rng
        subject = self.noun_phrase()
        singular = self.words[subject][3] == "Number=Sing"
        form = rng.choice(VERBS) + "s" * singular
        verb = self.add(form, "VERB", "VBZ" if singular else "VBP", "Tense=Pres")
        self.chunks.append(Chunk(verb, verb + 1, "VP"))
        self.attach(subject, verb, "nsubj")
        self.attach(thing := self.noun_phrase(), verb, "obj")
        if rng.random() < 0.3:
            self.attach(self.add(rng.choice(ADVERBS), "ADV", "RB"), verb, "advmod")
        if rng.random() < 0.3:  # After an adverb, this arc crosses.
            self.attach(self.noun_phrase("of"), thing, "nmod")
        if rng.random() < 0.4:
            self.attach(self.noun_phrase(rng.choice(["in", "near"])), verb, "obl")
        return verb

    def sentence(self):
        root = self.clause()
        self.attach(root, -1, "root")
        if self.rng.random() < 0.2:
            conjunction = self.add("and", "CCONJ", "CC")
            self.attach(second := self.clause(), root, "conj")
            self.attach(conjunction, second, "cc")
        self.attach(self.add(self.rng.choice("..!"), "PUNCT", "."), root, "punct")
        forms, upos, xpos, feats, heads, deprels = map(list, zip(*self.words, strict=True))
        return Sentence(
            [forms[0].capitalize(), *forms[1:]],
            upos=upos,
            xpos=xpos,
            feats=feats,
            heads=[head + 1 for head in heads],
            deprels=deprels,
            misc=[""] * (len(forms) - 2) + ["SpaceAfter=No", ""],
            chunks=self.chunks,
            multiwords=self.multiwords,
        )


def sentences(n, seed=0):
    rng = random.Random(seed)
    return [_Builder(rng).sentence() for _ in range(n)]


def text(n, seed=0):
    return " ".join(sentence.text for sentence in sentences(n, seed))


def save(corpus, path):
    """As chunk columns if the name ends in .txt, and otherwise as CoNLL-U."""
    with path.open("w", encoding="utf-8") as stream:
        (write_chunks if path.suffix == ".txt" else write_conllu)(corpus, stream)
    return path
