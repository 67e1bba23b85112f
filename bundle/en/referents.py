"""Guess what words refer to from their vectors, for those that coreference's word list lacks.

One ridge regression tells people, groups and regions from things. It learns from the list, from
GUM's entity types and from the silver entities. Another gives people a sex, by the list and GAP.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

import numpy as np
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from corpora.gum import usable_gum
from corpora.pronouns import read_gap
from spacy_esl._util.arrays import Floats
from spacy_esl.corpus.vectors import read_rows
from spacy_esl.tasks.features.spelling import hash_strings
from spacy_esl.tasks.word_classes import default_list, parse_classes

N_WORDS = 200_000  # The commonest of the vectors.
N_SILVER_FILES = 40
N_SURNAMES = 1200  # About as many as there are known first names.
PENALTY = 0.5
LEAST_LEAD = 0.15  # Of the best class over the next.
UNSURE = "?"
THING = "thing"
KEPT_CLASSES = ("person", "group", "region", "animal")
GUM_TYPES = {"person": "person", "organization": "group", "animal": "animal"}
# In `Entity=`, a mention opens with its type and, four fields on, its head's place in it.
GUM_MENTION = re.compile(r"\(\d+-(\w+)-[^-]+-[^-]+-[^-]+-(\d+)")
SILVER_TYPES = {"PERSON": "person", "ORG": "group", "GPE": "region", "LOC": "region"}
SILVER_TYPES |= dict.fromkeys(("FAC", "EVENT", "PRODUCT", "WORK_OF_ART", "DATE", "LAW"), THING)

Labelled = Iterable[tuple[str, str]]  # Occurrences of words, each with a label.


def guess_classes(data: Path, vectors: str) -> dict[str, bytes]:
    """By class, the hashes of its words. Things in lower case are left out, being the default."""
    rows, matrix = read_rows(vectors)
    places = dict(islice(((word, row) for word, row in rows if _is_word(word)), N_WORDS))
    matrix = matrix[list(places.values())]
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-6)
    words = list(places)
    listed = parse_classes(default_list("en").read_text("utf-8").splitlines(), "en.txt")
    names, nouns = list(_silver_names(data)), list(_gum_nouns(data))
    known = {word: each.partition(":")[0] for word, each in listed.items()}
    known = {word: each if each in KEPT_CLASSES else THING for word, each in known.items()}
    classes = _predict(words, matrix, _commonest([*names, *nouns]) | known)

    sexes = _commonest(_gap_first_names(data))
    surnames = Counter(word for word, label in names if label == "person" and word not in sexes)
    sexes |= {word: "" for word, _ in surnames.most_common(N_SURNAMES)}
    sexes |= {
        word: each.partition(":")[2] for word, each in listed.items() if known[word] == "person"
    }
    by_class = defaultdict(list)
    for word, name, sex in zip(words, classes, _predict(words, matrix, sexes), strict=True):
        if name == "person" and sex in ("Masc", "Fem"):
            by_class[f"{name}:{sex}"].append(word)
        elif name in KEPT_CLASSES or (name == THING and not word.islower()):
            by_class[name].append(word)
    return {
        name: np.sort(hash_strings(own)).astype("<u4").tobytes() for name, own in by_class.items()
    }


def _is_word(word: str) -> bool:
    return word.replace("-", "").isalpha() and (word.islower() or word.istitle() or len(word) < 6)


def _predict(words: list[str], matrix: Floats, labels: Mapping[str, str]) -> list[str]:
    """Each word's label by ridge regression on its row of float32[n_words, width], or `UNSURE`."""
    names = sorted(set(labels.values()))
    seen = [row for row, word in enumerate(words) if word in labels]
    targets = np.eye(len(names))[[names.index(labels[words[row]]) for row in seen]]
    inputs = matrix[seen] - (centre := matrix[seen].mean(axis=0))
    gram = inputs.T @ inputs + PENALTY * np.eye(inputs.shape[1])
    weights = np.linalg.solve(gram, inputs.T @ targets).astype(np.float32)
    scores = matrix @ weights - centre @ weights + targets.mean(axis=0)
    ranked = np.sort(scores, axis=1)
    is_sure = ranked[:, -1] - ranked[:, -2] >= LEAST_LEAD
    return np.where(is_sure, np.array(names)[scores.argmax(axis=1)], UNSURE).tolist()


def _commonest(occurrences: Labelled) -> dict[str, str]:
    """Each word's commonest label."""
    return {word: label for (word, label), _ in reversed(Counter(occurrences).most_common())}


def _silver_names(data: Path) -> Labelled:
    """The head of each entity, which for a person is the surname."""
    for path in sorted((data / "silver-en-web/train").glob("*.spacy"))[:N_SILVER_FILES]:
        for doc in DocBin().from_disk(path).get_docs(Vocab()):
            for entity in doc.ents:
                label = SILVER_TYPES.get(entity.label_)
                if label and entity.root.text[0].isupper():
                    yield entity.root.text, label


def _gum_nouns(data: Path) -> Iterator[tuple[str, str]]:
    """The common nouns that head a mention, with its type."""
    for sentence in usable_gum(data / "ud-en-gum/train.conllu.gz"):
        for start, misc in enumerate(sentence.misc):
            for kind, head in GUM_MENTION.findall(misc):
                word = start + int(head) - 1
                if word < len(sentence) and sentence.upos[word] == "NOUN":
                    yield sentence.forms[word].lower(), GUM_TYPES.get(kind, THING)


def _gap_first_names(data: Path) -> Labelled:
    for question in read_gap(data / "coref-en-gap/development.tsv.gz"):
        for extent in question.candidates:  # Both names suit the pronoun.
            first, *rest = question.text[slice(*extent)].split()
            if rest:
                yield first, "Fem" if question.is_feminine else "Masc"
