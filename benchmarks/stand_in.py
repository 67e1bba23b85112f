"""en_esl_web beside en_core_web_sm: people's entities, agreement with the teacher, and clients."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import spacy
from spacy.language import Language
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, Span
from spacy.training import Example

import spacy_esl
from bundle.en.entities import TYPES, core
from bundle.package import ROOT
from corpora.quotations import read_polnear
from corpora.table import CORPORA
from spacy_esl.corpus import read_docs
from spacy_esl.pipelines import corpus_vocab

from .harness.options import add_data_options, bundle, given_model
from .harness.report import Cells, Figure, Results, Table
from .speed import PEER, race, race_calls, time_batches

NAME = "en_esl_web"
PEOPLES_LABELS = {
    "dev": ["ner-en-ewt/dev.iob2"],
    "test": ["ner-en-pud/test.iob2", "ner-en-ewt/test.iob2"],
}
COARSE_TYPES = {fine: types[0] for types in TYPES.values() for fine in types} | {
    name: types[0] for name, types in TYPES.items()
}
AGREEMENT = {"tag_acc": "tags", "dep_las": "arcs", "ents_f": "entities"}
N_ARTICLES = 15
# A verb, and the path from it to each other word of a rule.
RULES = {
    "subject and object": [["nsubj"], ["dobj"]],
    "preposition and object": [["prep", "pobj"]],
    "passive and agent": [["nsubjpass"], ["agent", "pobj"]],
    "reported speech": [["nsubj"], ["ccomp"]],
}
NOTES = """\
Entities on people's labels are people, organisations and places, from gold words and sentences,
without a leading "the" or a final "'s". Agreement is with en_core_web_trf, from its words, with
sentences predicted and no punctuation in arcs. It favours a student of that teacher."""


def words_of(doc: Doc, nlp: Language, *, with_sentences: bool) -> Doc:
    words, spaces = [each.text for each in doc], [bool(each.whitespace_) for each in doc]
    starts = [each.is_sent_start for each in doc] if with_sentences else None
    return Doc(nlp.vocab, words, spaces, sent_starts=starts)


def names(spans: Iterable[Span]) -> set[tuple[int, int, str]]:
    return {(*core(s), COARSE_TYPES[s.label_]) for s in spans if s.label_ in COARSE_TYPES}


def entity_f1(nlp: Language, gold: Sequence[Doc]) -> Figure:
    docs = nlp.pipe(words_of(each, nlp, with_sentences=True) for each in gold)
    pairs = [(names(ours.ents), names(own.ents)) for ours, own in zip(docs, gold, strict=True)]
    n_right = sum(len(ours & own) for ours, own in pairs)
    return Figure(200 * n_right / sum(len(ours) + len(own) for ours, own in pairs), ".1f")


def agreement(nlp: Language, docs: Sequence[Doc], title: str) -> Cells:
    scores = nlp.evaluate([Example(words_of(doc, nlp, with_sentences=False), doc) for doc in docs])
    return {f"{title}: {text}": Figure(100 * scores[key], ".2f") for key, text in AGREEMENT.items()}


def dependency_pattern(paths: Sequence[Sequence[str]]) -> list[dict]:
    pattern: list[dict] = [{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}]
    for path in paths:
        for head, label in zip(["verb", *path], path, strict=False):
            pattern.append(
                {"LEFT_ID": head, "REL_OP": ">", "RIGHT_ID": label, "RIGHT_ATTRS": {"DEP": label}}
            )
    return pattern


def findings(docs: Sequence[Doc]) -> Cells:
    """How much textacy and each rule find."""
    from textacy.extract import subject_verb_object_triples

    counts = {"textacy's triples": sum(len([*subject_verb_object_triples(doc)]) for doc in docs)}
    for title, paths in RULES.items():
        matcher = DependencyMatcher(docs[0].vocab)
        matcher.add(title, [dependency_pattern(paths)])
        matches = [[doc[i] for i in tokens] for doc in docs for _, tokens in matcher(doc)]
        counts[f"DependencyMatcher: {title}"] = len(matches)
        counts[f"Of those for {title}, with a mark in a word's place"] = sum(
            any(not token.text[0].isalnum() for token in match) for match in matches
        )
    counts["Noun chunks"] = sum(len([*doc.noun_chunks]) for doc in docs)
    return {title: Figure(count, ",") for title, count in counts.items()}


def same_lemmas(ours: Sequence[Doc], theirs: Sequence[Doc]) -> Figure:
    lemmas = [
        (own.lemma_, other.lemma_)
        for docs in zip(ours, theirs, strict=True)
        for own, other in zip(*docs, strict=True)
        if not own.is_space
    ]
    return Figure(100 * sum(own == other for own, other in lemmas) / len(lemmas), ".2f")


def speed(ours: Callable[[], Language], texts: Sequence[str], options: Namespace) -> Cells:
    peer = partial(spacy.load, PEER)
    times = {
        "articles in batches": race(ours, peer, [partial(time_batches, texts)], options.rounds),
        "one sentence": race_calls(ours, peer, options),
    }
    return {f"Times as fast, {key}": Figure(b / a, ".2f") for key, (a, b) in times.items()}


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--rounds", type=int, default=3, help="of timing; 0 for none")
    parser.add_argument("--sentences", type=int, default=500, help="of EWT, for single calls")
    parser.epilog = f"--model DIR takes the place of pipelines/{NAME}."


def run(options: Namespace) -> Results:
    load = partial(spacy_esl.load, str(given_model(options, NAME) or ROOT / "pipelines" / NAME))
    pipelines = {PEER: spacy.load(PEER), NAME: load(), "en": spacy_esl.load(bundle(options))}
    columns: dict[str, Cells] = {name: {} for name in pipelines}
    vocab = corpus_vocab(pipelines[PEER])
    for file in PEOPLES_LABELS[options.split]:
        gold = list(read_docs(options.data / file, vocab))
        for name, nlp in pipelines.items():
            columns[name][f"Entity F1, {file.partition('/')[0]}"] = entity_f1(nlp, gold)
    articles = read_polnear(CORPORA["polnear"].path(options.data, options.split))
    texts, analysed = [article.text for article in articles][: 2 * N_ARTICLES], {}
    for name in PEER, NAME:
        for genre in "news", "web":
            path = options.data / f"silver-en-web/{options.split}-{genre}.spacy"
            docs = read_docs(path, pipelines[name].vocab)
            columns[name] |= agreement(pipelines[name], list(docs), f"Agreement on {genre}")
        analysed[name] = list(pipelines[name].pipe(texts[:N_ARTICLES]))
        columns[name] |= findings(analysed[name])
    columns[NAME][f"Lemmas equal to {PEER}'s"] = same_lemmas(analysed[NAME], analysed[PEER])
    if options.rounds:
        columns[NAME] |= speed(load, texts, options)
    yield Table(f"A stand-in for {PEER}, on {options.split}", columns)
    yield NOTES
