"""Invented documents, in which a pronoun means the last person named who has its gender."""

import random

from spacy.tokens import Doc

from spacy_esl.clusters import set_clusters

PEOPLE = {"Mira": "f", "Ines": "f", "Lena": "f", "Tomas": "m", "Pavel": "m", "Omar": "m"}
PRONOUNS = {"f": ("She", "her"), "m": ("He", "his")}
VERBS = ["lifts", "paints", "opens", "finds", "follows"]
THINGS = ["jar", "kettle", "lamp", "gate", "boat", "drum", "rope", "coat", "bell", "map"]


def story(vocab, rng, n_sentences=8, trees=False, singletons=False):
    rows, clusters, named, things = [], {}, {}, rng.sample(THINGS, 5)

    def mention(entity, start, end):
        clusters.setdefault(entity, []).append((start, end))

    for number in range(n_sentences):
        at, waiting = len(rows), sorted(named)
        if waiting and (number >= n_sentences - 2 or rng.random() < 0.4):
            person = named.pop(rng.choice(waiting))
            subject = PRONOUNS[PEOPLE[person]][0], "PRON", "_"
        else:
            person = rng.choice(sorted(PEOPLE))
            named[PEOPLE[person]] = person
            subject = person, "PROPN", "_"
        thing, owned = rng.choice(things), rng.random() < 0.3
        owner = (PRONOUNS[PEOPLE[person]][1], "PRON", "Poss=Yes") if owned else ("the", "DET", "_")
        rows += [
            (*subject, at + 1, "nsubj"),
            (rng.choice(VERBS), "VERB", "_", at + 1, "ROOT"),
            (*owner, at + 3, "nmod:poss" if owned else "det"),
            (thing, "NOUN", "_", at + 1, "obj"),
            (".", "PUNCT", "_", at + 1, "punct"),
        ]
        mention(person, at, at + 1)
        mention(thing, at + 2, at + 4)
        if owned:
            mention(person, at + 2, at + 3)
    words, pos, morphs, heads, deps = map(list, zip(*rows, strict=True))
    spaces = [i % 5 != 3 for i in range(len(words))]
    starts = {"sent_starts": [i % 5 == 0 for i in range(len(words))]}
    parse = {"pos": pos, "morphs": morphs, "heads": heads, "deps": deps}
    doc = Doc(vocab, words, spaces, **(parse if trees else starts))
    set_clusters(doc, [each for each in clusters.values() if singletons or len(each) > 1])
    return doc


def stories(vocab, n, seed=0, **options):
    rng = random.Random(seed)
    return [story(vocab, rng, **options) for _ in range(n)]
