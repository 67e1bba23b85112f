"""Train id_esl_news on data whose licences allow commercial use."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from spacy.language import Language

from spacy_esl.corpus import Sentence
from spacy_esl.tasks.word_clusters.cooccurrence import count_vectors

from ..news.command import TREE_SCORES, argument_parser, finish, scores_on
from ..news.corpora import cached, read_splits, with_types
from ..news.overlap import HeldOut
from ..news.steps import Builder, Corpora
from ..news.teacher import as_words
from ..sources import cite
from ..usage import count_usage, read_paragraphs
from .conventions import with_whole_plurals, with_whole_tokens
from .silver import silver_sentences, split_paragraphs

USES = {
    "ud-id-gsd": "Tokens, sentences, tags, morphology and trees",
    "ud-id-gsd-2.17": "Lemmas, from its dev file",
    "ud-id-pud": "Lemmas, and annotation that helps a model to label text",
    "ner-id-nergrit": "Entities, and text for a model to label",
    "ner-id-news2k": "Entities, and text for a model to label",
    "ner-id-nerp": "People and places, and word clusters",
    "text-id-wikipedia": "Counts of words, word clusters, and text for a model to label",
}
FOLDERS = tuple(USES)
NERGRIT_TYPES = {"PERSON": "PER", "ORGANISATION": "ORG", "PLACE": "LOC"}
NERP_TYPES = {"PPL": "PER", "PLC": "LOC"}  # It has one type for companies and their products.
META = {
    "description": "Indonesian: Universal Dependencies, lemmas, noun chunks and entities.",
    "sources": cite(USES),
    "performance_on": "On the dev sets of GSD r2.1, NERGrit and idner-news-2k, and on lemmas "
    "that were held out, from gold words",
    "limits": [
        "Its words, tags and trees follow GSD r2.1, and not today's treebank. Clitics such as "
        "`-nya` stay on their hosts, auxiliaries are `ADV`, and few words have morphology.",
        "Like that treebank, it often tags a capitalised word `PROPN` at the start of a sentence "
        "or a quotation, and throughout a headline. It splits the stop from an abbreviation.",
        "Lemmas come from 32,000 words of two newer treebanks. They are roots, with derivational "
        "affixes and clitics removed: `kekuasaannya` gives `kuasa`. A name is its own lemma, as in "
        "PUD, and is not put in lower case as in GSD r2.17.",
        "It has no dictionary of roots, so it may restore a rare one wrongly: `injau` for the "
        "`tinjau` of `meninjau`.",
        "The lemmatizer has seen the sentences of GSD's dev set, so score it only on the test set.",
        "It has no fine tags, so `token.tag_` is empty.",
        "Its entities are only people, organisations and places. A place may include a word such "
        "as `kota` or `Kabupaten`.",
        "It learned from Wikipedia and news. Expect less of informal text.",
        "It has no coreference, quotations or word vectors.",
    ],
}


def nergrit(data: Path, *splits: str) -> list[Sentence]:
    return with_types(read_splits(data / "ner-id-nergrit", *splits), NERGRIT_TYPES)


def lemmatized(folder: Path, split: str) -> list[Sentence]:
    return list(map(with_whole_tokens, read_splits(folder, split)))


def build(data: Path, silver_path: Path | None) -> Builder:
    gsd, news = data / "ud-id-gsd", data / "ner-id-news2k"
    wikipedia = data / "text-id-wikipedia/wikipedia.jsonl.gz"
    dev, names_dev = read_splits(gsd, "dev"), nergrit(data, "dev") + read_splits(news, "dev")
    tests = read_splits(gsd, "test") + nergrit(data, "test") + read_splits(news, "test")
    held_out = HeldOut(dev + names_dev + tests)
    train = list(with_whole_plurals(held_out.removed_from(read_splits(gsd, "train"))))
    treebank = Corpora(train, dev)
    pud = held_out.removed_from(read_splits(data / "ud-id-pud", "test"))
    nerp = with_types(read_splits(data / "ner-id-nerp", "train", "dev", "test"), NERP_TYPES)
    names = Corpora(
        held_out.removed_from(nergrit(data, "train") + read_splits(news, "train")),
        names_dev,
        held_out.removed_from(nerp),
    )
    lemmas = lemmatized(data / "ud-id-gsd-2.17", "dev") + list(map(with_whole_tokens, pud))

    builder = Builder("id", count_usage([wikipedia]))
    builder.train_segmentation(treebank)
    text = [*names.train, *split_paragraphs(builder.nlp, read_paragraphs(wikipedia))]
    vectors = count_vectors(as_words(list(chain(train, pud, names.silver, text))))
    builder.make_word_clusters(vectors, treebank, names)

    def label() -> Iterator[Sentence]:
        return silver_sentences(treebank, pud, text, held_out, vectors)

    builder.train_syntax(treebank._replace(silver=cached(silver_path, label)))
    builder.train_lemmas(Corpora(HeldOut(tests).removed_from(lemmas)))
    builder.train_entities(names)
    return builder


def evaluations(nlp: Language, data: Path) -> dict[str, dict[str, float]]:
    gsd, news = (read_splits(data / name, "test") for name in ("ud-id-gsd", "ner-id-news2k"))
    lemmas = lemmatized(data / "ud-id-gsd-2.17", "test")
    return {
        "On GSD r2.1's test set, from raw text": scores_on(nlp, gsd, *TREE_SCORES, raw=True),
        "On GSD r2.17's test set, from gold tokens, with its lemmas in our conventions": scores_on(
            nlp, lemmas, "lemma_acc"
        ),
        "On NERGrit's test set, from gold words": scores_on(nlp, nergrit(data, "test"), "ents_f"),
        "On idner-news-2k's test set, from gold words": scores_on(nlp, news, "ents_f"),
    }


def main() -> None:
    options = argument_parser(__doc__, FOLDERS).parse_args()
    builder = build(options.data, options.silver)
    meta = META | {"evaluations": evaluations(builder.nlp, options.data)}
    finish("id_esl_news", builder, meta, options.output)


if __name__ == "__main__":
    main()
