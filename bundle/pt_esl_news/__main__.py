"""Train pt_esl_news on data whose licences allow commercial use."""

from functools import partial
from pathlib import Path

from spacy.language import Language

from spacy_esl.corpus.vectors import read_vectors

from ..news.command import TREE_SCORES, argument_parser, finish, scores_on
from ..news.corpora import cached, read_splits, with_types
from ..news.overlap import HeldOut
from ..news.steps import Builder, Corpora
from ..sources import cite
from ..usage import count_usage
from .entities import silver_entities, with_trees
from .silver import SMALL_TREEBANKS, SPLITS, silver_sentences

RELABELLED = "Text, and annotation that helps a model to label it in Bosque's conventions"
USES = {
    "ud-pt-bosque": "Tokens, sentences, tags, morphology, lemmas and trees",
    "ud-pt-gsd": RELABELLED,
    **dict.fromkeys(SMALL_TREEBANKS, f"Lemmas. {RELABELLED}"),
    "pt-mac-morpho": RELABELLED,
    "ner-pt-bosque": "Entities",
    "ner-pt-lener": "People, organisations and places",
    "ner-pt-pud": "Testing only",
    "text-pt-wikipedia": "Counts of words",
}
FOLDERS = tuple(USES)
LENER_TYPES = {"PESSOA": "PER", "ORGANIZACAO": "ORG", "LOCAL": "LOC"}
# Bosque has many headlines with no stop, and a small margin finds more of them.
SETTINGS = {"senter.model.budget": 96, "senter.model.margin": 0.1, "senter.model.epochs": 10}
# The lightest weights that are kept, so that the pipeline stays under 18 MB.
SMALLEST_WEIGHTS = {"esl_tagger": 0.5, "esl_parser": 0.9, "esl_ner": 0.65}
META = {
    "description": "Portuguese: Universal Dependencies, lemmas, noun chunks and entities.",
    "sources": cite(USES | {"pt_core_news_md": "Word clusters"}),
    "performance_on": "On the dev sets of Bosque and its Universal NER, from gold words",
    "limits": [
        "Its conventions are those of Bosque, which is Brazilian and European news of the 1990s. "
        "Expect less of speech, social media and technical text.",
        "A contraction such as `do` is one token, whose words are in `token._.words`. "
        "A pronoun inside a verb, as in `dá-lo-ei`, is not split off.",
        "It has no fine tags, so `token.tag_` is empty.",
        "Its entities are only people, organisations and places.",
        "It has no coreference, quotations or word vectors.",
    ],
}


def build(data: Path, vectors_name: str, silver_path: Path | None) -> Builder:
    bosque, uner = data / "ud-pt-bosque", data / "ner-pt-bosque"
    dev = read_splits(bosque, "dev")
    tests = read_splits(bosque, "test") + read_splits(data / "ner-pt-pud", "test")
    held_out = HeldOut(dev + tests)
    train = held_out.removed_from(read_splits(bosque, "train"))
    vectors = read_vectors(vectors_name)
    silver = cached(silver_path, partial(silver_sentences, data, train, dev, held_out, vectors))
    treebank = Corpora(train, dev, silver)
    names = Corpora(
        held_out.removed_from(read_splits(uner, "train")),
        read_splits(uner, "dev"),
        held_out.removed_from(with_types(read_splits(data / "ner-pt-lener", *SPLITS), LENER_TYPES)),
    )

    usage = count_usage([data / "text-pt-wikipedia/wikipedia.jsonl.gz"])
    builder = Builder("pt", usage, SETTINGS)
    builder.train_segmentation(Corpora(train, dev))
    table = builder.make_word_clusters(vectors, treebank, names)
    builder.train_syntax(treebank)
    builder.train_lemmas(Corpora(train, dev, [each for each in silver if any(each.lemmas)]))
    labelled = silver_entities(names, treebank, table)
    builder.train_entities(names._replace(silver=[*names.silver, *labelled]))
    annotated_dev = with_trees(names.dev or (), dev)
    for name, weight in SMALLEST_WEIGHTS.items():
        builder.prune(name, annotated_dev, weight)
    return builder


def evaluations(nlp: Language, data: Path) -> dict[str, dict[str, float]]:
    bosque, uner, pud = (
        read_splits(data / name, "test") for name in ("ud-pt-bosque", "ner-pt-bosque", "ner-pt-pud")
    )
    return {
        "On Bosque's test set, from raw text": scores_on(
            nlp, bosque, *TREE_SCORES, "lemma_acc", raw=True
        ),
        "On Universal NER's Bosque test set, from gold words": scores_on(nlp, uner, "ents_f"),
        "On Universal NER's PUD, from gold words": scores_on(nlp, pud, "ents_f"),
    }


def main() -> None:
    parser = argument_parser(__doc__, FOLDERS)
    parser.add_argument("--vectors", default="pt_core_news_md", help="that pipeline, or its folder")
    options = parser.parse_args()
    builder = build(options.data, options.vectors, options.silver)
    meta = META | {"evaluations": evaluations(builder.nlp, options.data)}
    finish("pt_esl_news", builder, meta, options.output)


if __name__ == "__main__":
    main()
