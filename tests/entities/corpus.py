"""Made-up names in sentences whose other words give away their types."""

import random

from spacy_esl.corpus import Chunk, Sentence
from spacy_esl.corpus.formats.columns import iob2_labels


def names(n, seed):
    rng = random.Random(seed)
    return [
        "".join(rng.choice("bdfklmnprstvz") + rng.choice("aeiou") for _ in range(3)).title()
        for _ in range(n)
    ]


PLACES = names(200, seed="places")
FRAMES = [
    "Yesterday PER said that it rains .",
    "We flew to LOC with PER .",
    "The firm ORG hired PER .",
    "It rains in LOC today .",
    "Shares of ORG fell .",
    "We like PER .",  # These two say nothing of the type.
    "We like LOC .",
    "Nobody said that the firm fell .",
]


def sentences(n, seed=0, frames=FRAMES, places=None):
    rng, corpus = random.Random(seed), []
    for _ in range(n):
        forms, entities = [], []
        for word in rng.choice(frames).split():
            if len(word) < 3 or not word.isupper():
                forms.append(word)
                continue
            name = [rng.choice(places)] if places and word == "LOC" else names(1, rng.random())
            if word == "PER" and "said" not in forms and rng.random() < 0.5 and "like" not in forms:
                name += names(1, rng.random())
            if word == "ORG":
                name.append("Ltd")
            entities.append(Chunk(len(forms), len(forms) + len(name), word))
            forms += name
        corpus.append(Sentence(forms, entities=entities))
    return corpus


def save(corpus, path):
    """In Universal NER's columns."""
    lines = []
    for sentence in corpus:
        rows = enumerate(zip(sentence.forms, iob2_labels(sentence, sentence.entities), strict=True))
        lines += [f"{i + 1}\t{form}\t{label}\t-\t-" for i, (form, label) in rows] + [""]
    path.write_text("\n".join(lines))
    return path


def found(doc):
    return [(span.text, span.label_) for span in doc.ents]
