"""Derive reported speech from English trees: a verb of saying, its subject and its clause."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

from corpora.quotations import Article
from spacy_esl.corpus import Sentence
from spacy_esl.quotation import Key, Quotation, Range, type_by_marks

VERBS = frozenset({
    "acknowledge", "add", "admit", "allege", "announce", "argue", "assert", "claim", "complain",
    "concede", "conclude", "confirm", "contend", "declare", "deny", "explain", "insist", "maintain",
    "note", "predict", "promise", "recall", "reply", "report", "say", "state", "stress", "suggest",
    "tell", "testify", "warn", "write",
})  # fmt: skip
LEFT_OUT_OF_SPEAKERS = ("acl", "appos", "parataxis", "punct")
SENTENCES_PER_TEXT = 8
_MARK = re.compile(r"[\"“”‘]|(?<!\w)'|--|[—–]|^-")


def reported_speech(sentences: Iterable[Sentence]) -> Iterator[Article]:
    """Texts of those sentences whose every report is plain, each after the one before it."""
    text, quotations, count = "", [], 0
    for previous, sentence in pairwise(sentences):
        own, extents = _laid_out(sentence)
        reports = [_report(sentence, verb) for verb in _verbs(sentence)]
        if not reports or None in reports or not own.rstrip('"”').endswith("."):
            continue
        context = _laid_out(previous)[0]
        lead = context + " " if context.endswith(".") and not _verbs(previous) else ""
        found = [_in_characters(each, extents, own, len(text + lead)) for each in reports if each]
        narration = lead + "".join(
            character
            for place, character in enumerate(own, len(text + lead))
            if not any(each.start <= place < each.end for each in found)
        )
        if not _MARK.search(narration):
            text, quotations, count = f"{text}{lead}{own}\n\n", quotations + found, count + 1
            if count % SENTENCES_PER_TEXT == 0:
                yield Article(f"reports {count}", text.rstrip(), Key(quotations))
                text, quotations = "", []


def _verbs(sentence: Sentence) -> list[int]:
    pairs = zip(sentence.lemmas, sentence.upos, strict=True)
    return [word for word, (lemma, tag) in enumerate(pairs) if lemma in VERBS and tag == "VERB"]


def _report(sentence: Sentence, verb: int) -> Quotation | None:
    """In words. None unless the verb has a subject in the third person, and one unbroken clause."""
    assert sentence.heads is not None
    clauses = _children(sentence, verb, "ccomp")
    subjects = _children(sentence, verb, "nsubj")
    if not subjects and sentence.deprels[verb] in ("conj", "advcl"):
        subjects = _children(sentence, sentence.heads[verb] - 1, "nsubj")
    if len(clauses) != 1 or not subjects or re.search("Person=[12]", sentence.feats[subjects[0]]):
        return None
    start, end = _extent(_phrase(sentence, clauses[0], ("punct",)))
    marks = [word for word, form in enumerate(sentence.forms) if form in '"“”']
    n_inside = sum(start <= mark < end for mark in marks)
    if start - 1 in marks:
        start, n_inside = start - 1, n_inside + 1
    if n_inside % 2:
        end = next((mark + 1 for mark in marks if end <= mark <= end + 1), end)
    speaker = _extent(_phrase(sentence, subjects[0], LEFT_OUT_OF_SPEAKERS))
    if start <= verb < end or start <= speaker[0] < end:
        return None
    return Quotation(((start, end),), "", (verb, verb + 1), speaker)


def _children(sentence: Sentence, word: int, relation: str) -> list[int]:
    arcs = enumerate(zip(sentence.heads or (), sentence.deprels, strict=True))
    return [child for child, arc in arcs if arc == (word + 1, relation)]


def _phrase(sentence: Sentence, word: int, left_out: tuple[str, ...]) -> list[int]:
    words = [word]
    for above in words:
        words += [
            child
            for child, head in enumerate(sentence.heads or ())
            if head == above + 1 and not sentence.deprels[child].startswith(left_out)
        ]
    return words


def _extent(words: Sequence[int]) -> Range:
    return min(words), max(words) + 1


def _laid_out(sentence: Sentence) -> tuple[str, list[Range]]:
    """The text, and where each word is in it."""
    pieces, extents = [], []
    tokens = list(sentence.tokens())
    starts = accumulate((len(token.form) + token.space_after for token in tokens), initial=0)
    for token, start in zip(tokens, starts, strict=False):
        pieces.append(token.form + " " * token.space_after)
        extents += [(start, start + len(token.form))] * (token.end - token.start)
    return "".join(pieces).rstrip(), extents


def _in_characters(report: Quotation, extents: Sequence[Range], text: str, shift: int) -> Quotation:
    placed = report.mapped(lambda start, end: (extents[start][0], extents[end - 1][1]))
    typed = placed._replace(type=type_by_marks([text[placed.start : placed.end]]))
    return typed.mapped(lambda start, end: (start + shift, end + shift))
