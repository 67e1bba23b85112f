"""The official `udeval` scores from raw text, after `spacy-esl train` with default settings.

EWT is scored with the bundled pipeline. Chinese and Hebrew-HTB have only words to train on.
"""

import io
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, cycle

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
each paragraph disagree, and "Moved by wrapping" those that change when each paragraph is wrapped at
a width of its own, from 40 to 100. "Lines found" is the share of sentence ends that are found when
each sentence has a line, and "Items found" likewise when each has a list number too."""
WIDTHS = (72, 40, 80, 60, 100)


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
    return _ends_of(sentence.text for sentence in sentences)


def _ends_of(texts: Iterable[str]) -> set[int]:
    """Offsets in the joined texts without their whitespace."""
    return set(accumulate(len("".join(text.split())) for text in texts))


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
    return cells | {"Starts moved": Figure(len(moved), "d")} | _layout_cells(nlp, gold, whole)


def _layout_cells(nlp: Language, gold: Sequence[Sentence], whole: Sequence[Sentence]) -> Cells:
    wrapped = [
        textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)
        for text, width in zip(raw_texts(gold), cycle(WIDTHS))
    ]
    moved = _sentence_ends(whole) ^ _sentence_ends(from_doc(nlp("\n\n".join(wrapped))))
    items = (f"{number % 9 + 1}. {each.text}" for number, each in enumerate(gold))
    lines = [each.text for each in gold]
    shares = {"Lines found": _ends_found(nlp, lines), "Items found": _ends_found(nlp, list(items))}
    cells = percentages(shares, {name: name for name in shares})
    return {"Moved by wrapping": Figure(len(moved), "d"), **cells}


def _ends_found(nlp: Language, lines: Sequence[str]) -> float:
    """The share of the lines that end a sentence, in paragraphs of nine."""
    paragraphs = ("\n".join(lines[start : start + 9]) for start in range(0, len(lines), 9))
    found = _sentence_ends(from_doc(nlp("\n\n".join(paragraphs))))
    return len(found & _ends_of(lines)) / len(lines)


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
