"""The official `udeval` scores from raw text, after `spacy-esl train` with default settings.

EWT is scored with the bundled pipeline. Chinese and Hebrew-HTB have only words to train on.
"""

import io
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from spacy.language import Language
from spacy.tokens import Doc
from udtools import udeval

import spacy_esl
from spacy_esl.corpus import Sentence, from_doc, write_conllu
from spacy_esl.evaluation import evaluate, raw_texts

from .harness.experiment import Experiment
from .harness.options import add_data_options, bundle
from .harness.report import Cells, Figure, Results, Table, percentages

TREEBANKS = (
    "ewt",
    "bosque",
    "north-sami",
    "russian",
    "chinese",
    "hebrew-htb",
    "finnish",
    "hebrew-iahlt",
)
NOTES = """\
F1 by udeval, from one call on the whole file, with a blank line where the treebank marks a new
paragraph or document. "Starts moved" counts the sentence starts on which that call and a call for
each paragraph disagree."""


def official_scores(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """udeval's F1 for words, sentences and whatever else was predicted."""
    scores = udeval.evaluate(_as_udeval(gold), _as_udeval(map(_with_tree, predicted)))
    names = ["Words", "Sentences"]
    if any(any(sentence.upos) for sentence in predicted):
        names.append("UPOS")
    if any(any(sentence.lemmas) for sentence in predicted):
        names.append("Lemmas")
    if any(sentence.heads is not None for sentence in predicted):
        names.append("LAS")
    return {name: scores[name].f1 for name in names}


def _as_udeval(sentences: Iterable[Sentence]) -> object:
    stream = io.StringIO()
    write_conllu(sentences, stream)
    stream.seek(0)
    return udeval.load_conllu(stream, "memory", {})


def _with_tree(sentence: Sentence) -> Sentence:
    """udeval refuses a sentence with no tree, so such a one's words hang from its first."""
    if sentence.heads is not None:
        return sentence
    n_others = len(sentence) - 1
    return replace(sentence, heads=[0] + [1] * n_others, deprels=["root"] + ["dep"] * n_others)


def annotate_whole(nlp: Language, gold: Sequence[Sentence]) -> list[Sentence]:
    return from_doc(nlp("\n\n".join(raw_texts(gold))))


def _sentence_ends(sentences: Iterable[Sentence]) -> set[int]:
    """Offsets in the text without its whitespace."""
    return set(accumulate(len("".join(sentence.text.split())) for sentence in sentences))


def _in_lower_case(sentence: Sentence) -> Sentence:
    multiwords = [token._replace(form=token.form.lower()) for token in sentence.multiwords]
    return replace(sentence, forms=[form.lower() for form in sentence.forms], multiwords=multiwords)


def measure(nlp: Language, gold: Sequence[Sentence]) -> Cells:
    whole = annotate_whole(nlp, gold)
    scores = official_scores(gold, whole)
    cells = percentages(scores, {name: name for name in scores})
    if "LAS" in scores:
        cells |= percentages(evaluate(nlp, gold), {"dep_las": "LAS, gold words"})
    docs: Iterable[Doc] = map(nlp, raw_texts(gold))
    by_paragraph = [sentence for doc in docs for sentence in from_doc(doc)]
    moved = _sentence_ends(whole) ^ _sentence_ends(by_paragraph)
    return cells | {"Starts moved": Figure(len(moved), "d")}


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, TREEBANKS)


def run(options: Namespace) -> Results:
    rows = {}
    for treebank in (Experiment(name, options) for name in options.corpora):
        if not treebank.has(options.split):
            yield f"{treebank.name} has no {options.split} split."
        elif treebank.name == "ewt":
            nlp = spacy_esl.load(bundle(options))
            rows["ewt, the bundle"] = measure(nlp, treebank.sentences)
            lowered = list(map(_in_lower_case, treebank.sentences))
            scores = official_scores(lowered, annotate_whole(nlp, lowered))
            rows["ewt in lower case"] = percentages(scores, {name: name for name in scores})
        else:
            nlp = spacy_esl.load(str(treebank.train("default").model))
            rows[treebank.name] = measure(nlp, treebank.sentences)
    yield Table.from_rows(f"Raw text, {options.split}", rows)
    yield NOTES
