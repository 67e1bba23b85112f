"""Train the bundled English pipeline on data whose licences allow commercial use."""

import argparse
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

import spacy_esl
from corpora.gum import usable_gum
from spacy_esl.cli.messages import format_scores, say
from spacy_esl.corpus import read_corpus, to_doc
from spacy_esl.pipelines import add_components, continue_training, corpus_vocab
from spacy_esl.pipelines.saving import save_pipeline
from spacy_esl.tokenizing import blank_language

from ..package import ship
from ..pruning import prune
from ..sources import cite
from .conventions import agreeing
from .coreference import add_resolver, coreference_docs
from .entities import ENTITY_USES, add_recogniser, teacher_docs
from .moods import commands_and_questions
from .noun_chunks import with_noun_chunks
from .paragraphs import paragraph_docs
from .quotations import quotation_docs
from .silver import write_silver
from .speech import questions_and_commands
from .unlabelled import word_usage

FOLDERS = (
    "ud-en-ewt, ud-en-gum, ud-en-childes, en-ontogum, en-litbank, silver-en-web, "
    "ner-en-ewt, ner-en-redocred, ner-en-crossner, coref-en-gap, "
    "text-en-wikinews and text-en-wikipedia"
)
# With millions of words, smaller margins than the defaults are better by 0.5 LAS on dev.
SYNTAX_SETTINGS = {
    "tagger.model.budget": 64,
    "tagger.model.margin": 0.3,
    "tagger.model.dropout": 0.3,
    "tagger.model.epochs": 4,
    "parser.algorithm": "second-order",
    "parser.model.margin": 0.3,
    "parser.guides": [
        {"algorithm": "arc-eager", "direction": direction, "margin": 0.2, "epochs": 4}
        for direction in ("left-to-right", "right-to-left")
    ],
}
SETTINGS = {
    # Web text has many sentences that end with no stop, and more templates find more of them.
    "senter.model.budget": 64,
    "senter.model.dropout": 0.3,
    "senter.model.margin": 0.25,
    **SYNTAX_SETTINGS,
    "chunker.noun_chunks": True,
    "chunker.model.budget": 48,  # One type of chunk needs few templates.
}
META = {
    "description": "English: Universal Dependencies, lemmas, entities, coreference and quotations.",
    "sources": cite(
        {
            "ud-en-ewt": "Tokens, sentences, tags, lemmas, trees and reported speech",
            "ud-en-gum": "Tokens, tags, lemmas, trees and reported speech",
            "ud-en-childes": "The tags, lemmas and trees of adults' questions and commands",
            "en-ontogum": "Coreference, and the weights in spacy_esl/naming",
            "en-litbank": "Coreference, quotations, and the weights in spacy_esl/naming",
            "coref-en-gap": "Coreference",
            "assets/quotations": "Quotations",
            **ENTITY_USES,
            "silver-en-web": "Entities, and tags and trees that a model translated into UD's",
            "text-en-wikinews": "Counts of words, text for a model to label, and coreference and "
            "speech that rules labelled",
            "text-en-wikipedia": "Counts of words, and text for a model to label",
            "en_core_web_lg": "Word clusters, and what words refer to",
        }
    ),
    "performance_on": "On the dev sets that training stopped on. All but tokens have gold words, "
    "and the entities are a teacher's",
    "limits": [
        "Its trees follow Universal Dependencies, so its labels differ from `en_core_web_sm`'s.",
        "Its entities are mostly a model's labels, and rarer types such as `FAC` are often missed.",
        "About one replaced pronoun in five is wrong, and most pronouns are left alone.",
        "A pronoun that takes knowledge of the world is a toss-up.",
    ],
}


def tokenizer_docs(data: Path, vocab: Vocab) -> tuple[list[Doc], list[Doc]]:
    ewt = list(read_corpus(data / "ud-en-ewt/train.conllu"))
    train = chain(ewt, agreeing(usable_gum(data / "ud-en-gum/train.conllu.gz"), ewt))
    dev = read_corpus(data / "ud-en-ewt/dev.conllu")
    docs = [[to_doc(each, vocab, "none") for each in split] for split in (train, dev)]
    return docs[0], docs[1]


def senter_docs(data: Path, vocab: Vocab) -> tuple[list[Doc], list[Doc]]:
    """EWT alone, since GUM ends sentences by other conventions."""
    train, dev = (
        list(paragraph_docs(read_corpus(data / "ud-en-ewt" / name), vocab))
        for name in ("train.conllu", "dev.conllu")
    )
    return train, dev


def treebank_docs(data: Path, vocab: Vocab) -> tuple[list[Doc], list[Doc]]:
    ewt = list(read_corpus(data / "ud-en-ewt/train.conllu"))
    speech = questions_and_commands(read_corpus(data / "ud-en-childes/train.conllu.gz"), ewt)
    train = chain(ewt, usable_gum(data / "ud-en-gum/train.conllu.gz"), speech)
    dev = read_corpus(data / "ud-en-ewt/dev.conllu")
    docs = [[to_doc(with_noun_chunks(each), vocab) for each in split] for split in (train, dev)]
    return docs[0], docs[1]


def silver_docs(data: Path, written: Path | None, vocab: Vocab) -> list[Doc]:
    """The silver corpus, made now unless it was `written`, and sentences rearranged from it."""
    with TemporaryDirectory() as folder:
        if written is None:
            write_silver(data, written := Path(folder, "silver.conllu.gz"))
        silver = list(read_corpus(written))
    rearranged = commands_and_questions(chain(read_corpus(data / "ud-en-ewt/train.conllu"), silver))
    return [to_doc(each, vocab) for each in chain(silver, rearranged)]


# In order, since each stands behind those before it.
STEPS = {
    "tokenizer": (["tokenizer"], tokenizer_docs),
    "senter": (["senter"], senter_docs),
    "syntax": (["tagger", "parser"], treebank_docs),
    "words": (["lemmatizer", "chunker"], treebank_docs),
    "entities": (["ner"], teacher_docs),
    "coref": (["coref"], coreference_docs),
    "quotes": (["quotes"], quotation_docs),
}


def build(options: argparse.Namespace, folder: Path) -> None:
    """Train the chosen steps anew, behind the bundle's own components for the earlier ones."""
    steps = list(STEPS)
    first, last = steps.index(options.first), steps.index(options.last)
    kept = [f"esl_{name}" for step in steps[:first] for name in STEPS[step][0]]
    nlp = spacy_esl.load(options.base) if kept else blank_language("en")
    forms = set()
    for name in set(nlp.pipe_names) - set(kept):
        nlp.remove_pipe(name)
    performance = dict(nlp.meta.get("performance", {}))
    for step in steps[first : last + 1]:
        components, read = STEPS[step]
        if step == "entities":
            performance |= add_recogniser(
                nlp, *read(options.data, corpus_vocab(nlp)), options.data, report
            )
            continue
        if step == "coref":
            performance |= add_resolver(nlp, options.data, options.vectors, report)
            continue
        settings = {
            key: value for key, value in SETTINGS.items() if key.split(".")[0] in components
        }
        add_components(nlp, components, settings=settings)
        vocab = corpus_vocab(nlp)
        train, dev = read(options.data, vocab)
        knowledge: dict[str, Any] = {}
        if step in ("senter", "syntax"):
            usage = {"usage": word_usage(options.data).to_facts()}
            knowledge["labels"] = {"esl_senter": usage, "esl_tagger": usage}
        if step == "syntax":
            silver = silver_docs(options.data, options.silver, vocab)
            knowledge |= {"silver": silver, "vectors": options.vectors}
            forms = {token.text for doc in chain(train, silver) for token in doc}
        names = [name if name == "tokenizer" else f"esl_{name}" for name in components]
        continue_training(nlp, train, dev, report, names=names, **knowledge)
        performance |= nlp.meta["performance"]
        for name in names if step in ("syntax", "quotes") else ():
            performance |= prune(nlp, name, dev)
    if nlp.has_pipe("esl_tagger"):  # Which splits contractions, as a splitter does only when alone.
        nlp.get_pipe("esl_senter").state.contractions = None
    for name in {"esl_coref", "esl_quotes"}.intersection(nlp.pipe_names):
        nlp.get_pipe(name).state.senter = None  # They run only behind the parser, which has one.
    nlp.meta["performance"] = performance
    save_pipeline(nlp, folder, forms, source=options.base if kept else None)


def report(name: str, epoch: int, scores: dict[str, float]) -> None:
    say(f"{name} {epoch} {format_scores(scores)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"holds {FOLDERS}")
    parser.add_argument("--vectors", default="en_core_web_lg", help="that pipeline, or its folder")
    parser.add_argument("--silver", type=Path, help="what bundle.en.silver wrote, to save time")
    parser.add_argument("--first", choices=STEPS, default="tokenizer", help="keep the steps before")
    parser.add_argument("--last", choices=STEPS, default="quotes", help="leave out those after")
    parser.add_argument("--base", default="en", help="the pipeline whose earlier steps are kept")
    parser.add_argument("--output", type=Path, help="by default, spacy_esl/pretrained/en")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        build(options, Path(folder))
        ship("en", Path(folder), META, options.output)


if __name__ == "__main__":
    main()
