"""Bring the Indonesian treebanks' words and lemmas into line with each other and with real text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy_esl.corpus import Sentence

COLUMNS = ("forms", "lemmas", "upos", "xpos", "feats", "deprels", "deps", "misc")
PRONOUN_PREFIXES = ("ku", "kau")  # Any other clitic follows its host.


def with_whole_plurals(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """The sentences, with `anak - anak` written `anak-anak` in every second one.

    GSD r2.1 nearly always has spaces there, and other text nearly never does.
    """
    for number, sentence in enumerate(sentences):
        while number % 2 and (first := _spaced_plural(sentence)) is not None:
            sentence = _joined(sentence, first)
        yield sentence


def with_whole_tokens(sentence: Sentence) -> Sentence:
    """A newer treebank's tokens and lemmas. A clitic stays on its host, whose lemma it takes."""
    forms, lemmas = [], []
    for token in sentence.tokens():
        host = token.start
        if token.end - token.start > 1 and sentence.forms[host].lower() in PRONOUN_PREFIXES:
            host += 1
        forms.append(token.form)
        lemmas.append(_lemma(sentence.forms[host], sentence.lemmas[host], sentence.upos[host]))
    return Sentence(forms, lemmas, file=sentence.file)


def _lemma(form: str, lemma: str, tag: str) -> str:
    """A word's lemma as PUD would have it, or the empty string if it is plainly wrong."""
    if tag == "PROPN":  # GSD has names in lower case, and sometimes takes off their "affixes".
        return form
    # A root is shorter than its derivatives. GSD's analyser gives "penbalap" for "pembalap".
    is_garbled = tag != "PRON" and len(lemma) >= len(form) and lemma.lower() != form.lower()
    return "" if is_garbled else lemma


def _spaced_plural(sentence: Sentence) -> int | None:
    """The first word of the first reduplication that is written as three words."""
    assert sentence.heads is not None
    for first, label in enumerate(sentence.deprels[2:]):
        is_copy = label == "compound:plur" and sentence.heads[first + 2] == first + 1
        if is_copy and sentence.forms[first + 1] == "-":
            return first
    return None


def _joined(sentence: Sentence, first: int) -> Sentence:
    """The sentence with three words as one, which has the first one's annotation."""
    assert sentence.heads is not None
    end = first + 3
    columns = {name: list(getattr(sentence, name)) for name in COLUMNS}
    columns["heads"] = [max(head - 2, min(head, first + 1)) for head in sentence.heads]
    for column in columns.values():
        del column[first + 1 : end]
    columns["forms"][first] = "".join(sentence.forms[first:end])
    columns["misc"][first] = sentence.misc[end - 1]
    return replace(sentence, **columns)  # type: ignore[arg-type]
