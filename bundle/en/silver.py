"""Write a model-labelled Universal Dependencies corpus for the bundle to learn from.

`en_core_web_trf` has labelled text in its own scheme, and with it UD English-EWT's. Our tagger and
parser, stacked on those labels, learn from EWT to translate them, and then translate the rest.
"""

import argparse
import gzip
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, DocBin, Token
from spacy.vocab import Vocab

from spacy_esl.cli.messages import format_scores, say
from spacy_esl.corpus import Sentence, read_corpus, write_conllu
from spacy_esl.corpus.sentence import NO_SPACE
from spacy_esl.tasks.folding import folded
from spacy_esl.tasks.parsing.graph.parser import GraphParser
from spacy_esl.tasks.parsing.stacking import with_guide
from spacy_esl.tasks.tagging.tagger import Tagger
from spacy_esl.tasks.task import Task
from spacy_esl.tasks.training import jackknife, train
from spacy_esl.tasks.words import NO_FEATURES, ROOT, Column, Words, bounds_of

from .content_heads import with_content_heads
from .conventions import agreeing

FOLDERS = "ud-en-ewt and silver-en-web"
TAGGER_FEATURES = ["trf_tag", "trf_pos", "trf_morph", "trf_dep", "trf_head", "trf_entity"]
PARSER_FEATURES = ["trf_entity"]
TAG_FOLDS = 3
KEY_LENGTH = 8  # Characters by which a text's place in the treebank is looked up.
LONGEST_SENTENCE = 80  # Words. A longer one is seldom really one sentence.

Labelled = list[Token]  # The transformer's token for each word of a sentence.


class StackedParser(GraphParser):
    """Its words come with the transformer's tree, rearranged and as it was."""

    @property
    def n_guides(self) -> int:
        return 2


class Teacher(NamedTuple):
    tagger: Task
    parser: Task

    def annotate(self, words: Words) -> Words:
        return self.parser.predict(self.tagger.predict(words))


class Treebank:
    """Finds the transformer's tokens for a treebank's words."""

    def __init__(self, path: Path) -> None:
        self.sentences = list(read_corpus(path))
        self.labelled: dict[int, Labelled] = {}
        texts = ["".join("".join(each.forms).split()) for each in self.sentences]
        self._text, self._starts = "".join(texts), [0, *accumulate(map(len, texts))]
        self._numbers = {start: number for number, start in enumerate(self._starts)}
        self._by_key = defaultdict(list)
        for start in self._starts:
            for length in range(1, KEY_LENGTH + 1):
                self._by_key[self._text[start : start + length]].append(start)

    def claim(self, doc: Doc) -> bool:
        """Whether the Doc is a run of the treebank's sentences, which then have its tokens."""
        text = "".join(doc.text.split())
        starts = [
            start
            for start in self._by_key.get(text[:KEY_LENGTH], ())
            if self._text.startswith(text, start) and start + len(text) in self._numbers
        ]
        for start in starts:
            by_character = [token for token in doc for _ in "".join(token.text.split())]
            for number in range(self._numbers[start], self._numbers[start + len(text)]):
                lengths = (len("".join(form.split())) for form in self.sentences[number].forms)
                offsets = accumulate(lengths, initial=self._starts[number] - start)
                self.labelled[number] = [_top(by_character[a:b]) for a, b in pairwise(offsets)]
        return bool(starts)

    def words_and_gold(self) -> tuple[Words, Words]:
        """The sentences that were found, with the transformer's annotation and with their own."""
        numbers = sorted(self.labelled)
        sentences = [self.sentences[number] for number in numbers]
        words = stacked([each.forms for each in sentences], [self.labelled[n] for n in numbers])
        fields = {"pos": "upos", "tag": "xpos", "morph": "feats", "dep": "deprels"}
        columns = {
            name: Column.of(chain.from_iterable(getattr(each, field) for each in sentences))
            for name, field in fields.items()
        }
        columns["morph"] = columns["morph"].map(lambda feats: feats or NO_FEATURES)
        columns["dep"] = columns["dep"].map(lambda label: ROOT if label == "root" else label)
        heads = np.concatenate([each.heads or () for each in sentences], dtype=np.int32)
        return words, Words(words.bounds, {"form": words["form"], **columns}, heads)


def stacked(forms: Sequence[Sequence[str]], sentences: Sequence[Labelled]) -> Words:
    """The words, with the transformer's tags as features and its trees as guides."""
    tokens = list(chain.from_iterable(sentences))
    trees = []
    for own in sentences:
        places = {token.i: place for place, token in enumerate(own)}
        heads = [-1 if each.dep_ == ROOT else places.get(each.head.i, -1) for each in own]
        labels = [each.dep_ for each in own]
        lemmas, types = [each.lemma_ for each in own], [each.ent_type_ for each in own]
        rearranged = with_content_heads(heads, labels, lemmas, types)
        trees.append([(rearranged.heads, rearranged.labels), (heads, labels)])
    columns = {
        "form": Column.of(chain.from_iterable(forms)),
        "trf_tag": Column.of(each.tag_ for each in tokens),
        "trf_pos": Column.of(each.pos_ for each in tokens),
        "trf_morph": Column.of(str(each.morph) for each in tokens),
        "trf_dep": Column.of(label for tree in trees for label in tree[0][1]),
        "trf_head": Column.of(each.head.tag_ for each in tokens),
        "trf_entity": Column.of(each.ent_type_ for each in tokens),
    }
    words = folded(Words(bounds_of(list(map(len, sentences))), columns))
    for number, guide in enumerate(zip(*trees, strict=True)):
        all_heads = np.concatenate([heads for heads, _ in guide], dtype=np.int32) + 1
        all_labels = Column.of(label for _, labels in guide for label in labels)
        words = with_guide(words, number, Words(words.bounds, {"dep": all_labels}, all_heads))
    return words


def train_teacher(training: tuple[Words, Words], dev: tuple[Words, Words]) -> Teacher:
    words, gold = training
    tagger = Tagger(features=TAGGER_FEATURES, epochs=6)
    tagger.design(words, gold)
    say(f"Tagger on dev: {format_scores(train(tagger, words, gold, dev))}")
    words = jackknife(tagger, words, gold, TAG_FOLDS)
    parser = StackedParser(algorithm="second-order", features=PARSER_FEATURES)
    parser.design(words, gold)
    scores = train(parser, words, gold, (tagger.predict(dev[0]), dev[1]))
    say(f"Parser on dev: {format_scores(scores)}")
    return Teacher(tagger, parser)


def translated(teacher: Teacher, docs: Iterable[Doc]) -> Iterator[Sentence]:
    """The Docs' sentences, with the teacher's tags, morphology and trees."""
    found = ([each for each in span if not each.is_space] for doc in docs for span in doc.sents)
    sentences = [each for each in found if 0 < len(each) <= LONGEST_SENTENCE]
    forms = [[token.text for token in each] for each in sentences]
    words = teacher.annotate(stacked(forms, sentences))
    assert words.heads is not None
    columns = words["pos"], words["tag"], words["morph"].map(lambda feats: feats.strip(NO_FEATURES))
    upos, xpos, feats = (column.to_list() for column in columns)
    labels = words["dep"].map(lambda label: "root" if label == ROOT else label).to_list()
    for number, (start, end) in enumerate(pairwise(words.bounds.tolist())):
        yield Sentence(
            forms[number],
            upos=upos[start:end],
            xpos=xpos[start:end],
            feats=feats[start:end],
            heads=words.heads[start:end].tolist(),
            deprels=labels[start:end],
            misc=["" if _is_spaced(token) else NO_SPACE for token in sentences[number]],
        )


def write_silver(data: Path, output: Path) -> None:
    ewt, dev = (Treebank(data / f"ud-en-ewt/{name}.conllu") for name in ("train", "dev"))
    for doc in _docs(data / "silver-en-web/dev-web.spacy"):
        dev.claim(doc)
    files = sorted((data / "silver-en-web/train").glob("*.spacy"))
    others = [[doc for doc in _docs(file) if not ewt.claim(doc)] for file in files]
    training, held_out = ewt.words_and_gold(), dev.words_and_gold()
    say(f"EWT has the transformer's labels on {len(training[0]):,} + {len(held_out[0]):,} words.")
    teacher = train_teacher(training, held_out)
    sentences = chain.from_iterable(translated(teacher, docs) for docs in others)
    with gzip.open(output, "wt", compresslevel=3, encoding="utf-8") as stream:
        write_conllu(agreeing(_distinct(sentences), ewt.sentences), stream)


def _docs(file: Path) -> Iterator[Doc]:
    return DocBin().from_disk(file).get_docs(Vocab())


def _top(tokens: Sequence[Token]) -> Token:
    """The token of a run whose head lies outside it."""
    return next((each for each in tokens if each.head not in tokens), tokens[0])


def _is_spaced(token: Token) -> bool:
    return bool(token.whitespace_) or token.i + 1 == len(token.doc) or token.nbor().is_space


def _distinct(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    seen = set()
    for sentence in sentences:
        if (key := " ".join(sentence.forms)) not in seen:
            seen.add(key)
            yield sentence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"holds {FOLDERS}")
    parser.add_argument("--output", type=Path, required=True, help="a .conllu.gz file")
    options = parser.parse_args()
    write_silver(options.data, options.output)


if __name__ == "__main__":
    main()
