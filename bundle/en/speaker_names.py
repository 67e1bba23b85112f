"""Fit the weights with which speakers are named, and write them into the package.

The pipeline finds each quotation and its tag. LitBank's speakers, OntoGUM's clusters and our own
samples then say who spoke. The weights maximize the probability of that, which calibrates them.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import srsly
from scipy.optimize import minimize
from scipy.sparse import csr_array
from spacy.language import Language
from spacy.vocab import Vocab

import spacy_esl
from corpora.gum import usable_gum
from corpora.quotations import Article
from corpora.quote_samples import read_samples
from spacy_esl._util.arrays import Doubles
from spacy_esl.corpus import group_documents, to_doc
from spacy_esl.naming.cast import Cast, Tag, Turn
from spacy_esl.naming.chain import Scores, marginals
from spacy_esl.naming.evidence import RULED_OUT, Evidence, Scene
from spacy_esl.naming.people import Person
from spacy_esl.naming.speakers import WEIGHTS
from spacy_esl.quotation import Key, Range, overlap
from spacy_esl.quotes import answer_key

from .quotations import books, printed

PRIOR = 0.5  # The precision of a Gaussian around 0, for each weight.
DIGITS = 3


class Instance(NamedTuple):
    scene: Scene
    penalties: Doubles  # [n_turns, n_people]: RULED_OUT for those who are known not to speak.


def articles(data: Path) -> Iterator[Article]:
    random = Random(0)
    for split in "train", "dev":
        yield from (printed(book, random) for book in books(data, split))
        for document in group_documents(usable_gum(data / f"en-ontogum/{split}.conllu")):
            doc = to_doc(document, Vocab())
            yield Article("", doc.text, Key([], answer_key(doc).clusters))
    yield from read_samples("en-news")
    yield from read_samples("en-stories")


class Answers:
    """Who an article's annotation says that each speaker is."""

    def __init__(self, cast: Cast, key: Key) -> None:
        self.cast, self.key, self.prose = cast, key, cast.prose
        # Each mention's last word is compared, since a gold mention may hold others.
        self.by_end = {end: n for n, cluster in enumerate(key.clusters) for _, end in cluster}
        self.by_end |= {e: n for n, c in enumerate(key.clusters) for s, e in c if e - s < 25}
        known = [(p, each.end - 1) for p in cast.people for each in p.mentions]
        known += [(each.person, each.word) for each in cast.narrated if each.person]
        votes: dict[Person, Counter[int]] = {}
        for person, word in known:
            if (cluster := self.by_end.get(self._characters(word, word + 1)[1])) is not None:
                votes.setdefault(person, Counter())[cluster] += 1
        self.clusters = {person: each.most_common(1)[0][0] for person, each in votes.items()}

    def speakers(self, turn: Turn) -> set[Person | None] | None:
        """Those whom it is right to choose, or None if that is not known."""
        speaker = self._gold_speaker(turn)
        if speaker is None:
            return None
        if (cluster := self.by_end.get(speaker[1])) is not None:
            right = {person for person, own in self.clusters.items() if own == cluster}
            named = {person for person in right if person.mentions}
            if turn.tag == Tag.DESCRIPTION:
                return named or {turn.person, *right}
            return right if named else {None, *right}
        named = {
            person
            for person in self.cast.people
            if any(self._characters(m.start, m.end)[1] == speaker[1] for m in person.mentions)
        }
        return set(named) or None

    def _gold_speaker(self, turn: Turn) -> Range | None:
        if turn.tag != Tag.NONE:
            return self._characters(turn.head, turn.head + 1)
        part = self._characters(*turn.quotation.parts[0])
        gold = (q for q in self.key.quotations if any(overlap(part, each) for each in q.parts))
        return next((each.speaker for each in gold), None)

    def _characters(self, start: int, end: int) -> Range:
        span = self.prose.doc[self.prose.tokens[start] : self.prose.tokens[end - 1] + 1]
        return span.start_char, span.end_char


def instances(nlp: Language, data: Path) -> Iterator[Instance]:
    for article in articles(data):
        doc = nlp(article.text)
        quotations = [quote.in_tokens() for quote in doc._.quotes]
        cast = Cast(doc, quotations, [False] * len(quotations))
        answers = Answers(cast, article.key)
        for scene in Evidence(cast).scenes():
            penalties = np.zeros((len(scene.turns), len(scene.people)))
            for row, number, features in zip(penalties, scene.turns, scene.speakers, strict=True):
                if right := answers.speakers(cast.turns[number]):
                    right = right.intersection(scene.people) or {None}
                    is_right = np.array([person in right for person in scene.people])
                    if any(
                        f is not None for f, kept in zip(features, is_right, strict=True) if kept
                    ):
                        row[~is_right] = RULED_OUT
            if penalties.any():
                yield Instance(scene, penalties)


def fit(training: Sequence[Instance]) -> dict[str, float]:
    """The weights that make the known speakers likeliest, given the tags."""
    cells = [
        cell or {}
        for scene, _ in training
        for table in (scene.speakers, scene.addressed, scene.moves)
        for row in table
        for cell in row
    ]
    names = sorted({name for cell in cells for name in cell})
    numbers = {name: number for number, name in enumerate(names)}
    entries = [(v, k, numbers[name]) for k, cell in enumerate(cells) for name, v in cell.items()]
    values, rows, columns = zip(*entries, strict=True)
    features = csr_array((values, (rows, columns)), shape=(len(cells), len(names)))
    fixed = [scene.scores({}) for scene, _ in training]
    bounds = np.cumsum([table.size for scores in fixed for table in scores])[:-1]

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        tables = iter(np.split(features @ weights, bounds))
        total, differences = PRIOR * weights @ weights / 2, []
        for base, (_, penalties) in zip(fixed, training, strict=True):
            scores = Scores(*(table + next(tables).reshape(table.shape) for table in base))
            free, log_free = marginals(scores)
            held, log_held = marginals(scores._replace(speakers=scores.speakers + penalties))
            total += log_free - log_held
            differences += [(a - b).ravel() for a, b in zip(free, held, strict=True)]
        return total, features.T @ np.concatenate(differences) + PRIOR * weights

    result = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", tol=1e-5)
    return dict(zip(names, result.x.round(DIGITS).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds en-litbank and en-ontogum")
    parser.add_argument("--model", default="en", help="the pipeline that finds the quotations")
    options = parser.parse_args()
    srsly.write_json(WEIGHTS, fit(list(instances(spacy_esl.load(options.model), options.data))))


if __name__ == "__main__":
    main()
