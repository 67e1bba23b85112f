"""Say why a component decided as it did."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from ..components.base.analysis import analyse
from ..components.base.batch import Batch
from ..components.declarations import our_components
from ..components.pipe import EslPipe
from ..errors import EslError
from ..extensions import get_words
from ..inspection.contest import Answer, Reason
from ..inspection.inspector import Inspector
from ..quotes import Quote
from ..tasks.tagging.tagger import TAG_COLUMNS
from ..tasks.words import Words

N_SHOWN = 10
TITLES = {"pos": "Part of speech", "morph": "Morphology"}
OVERRULED = "The Doc has something else, which was preset or written by another component."

Choice: TypeAlias = str | Token | Span | None


@dataclass(frozen=True)
class Explanation:
    """The weights of the `reasons` add up to the `margin`, which is infinite if nothing vied."""

    question: str
    choice: Choice
    runner_up: Choice
    margin: float
    reasons: Sequence[Reason]
    note: str
    headline: str = field(repr=False)

    def __str__(self) -> str:
        return self.table()

    def table(self, top: int | None = N_SHOWN) -> str:
        """The heaviest reasons a line each, and the sum of the rest."""
        shown = self.reasons[:top]
        rows = [
            (weight, part, "  ".join(f"{name}={value}" for name, value in features.items()))
            for weight, part, features in shown
        ]
        if rest := self.reasons[len(shown) :]:
            rows.append((sum(reason.weight for reason in rest), "", f"{len(rest)} more"))
        width = max((len(part) for _, part, _ in rows), default=0)
        lines = [f"{weight:+8.2f}  {part:{width}}  {text}" for weight, part, text in rows]
        return "\n".join(filter(None, [self.headline, self.note, *lines]))


def explain(
    nlp: Language,
    target: Token | Span | Quote,
    question: str,
    against: Choice | Quote = None,
    *,
    word: int | None = None,
) -> Explanation:
    """See `spacy_esl.explain`."""
    target = _extent(target) if isinstance(target, Quote) else target
    against = _extent(against) if isinstance(against, Quote) else against
    if not isinstance(target, Token | Span) or not target.text.strip():
        raise EslError(
            f"Only a Token, Span or Quote with a word in it is explained, not {target!r}."
        )
    component, inspector, question = _find_inspector(nlp, question)
    doc, is_tag = target.doc, question in TAG_COLUMNS
    if is_tag or question == "head":
        target = _only_token(target)
    ((batch, words),) = analyse(component.state, [doc], (), component.name)
    words = component.read_context(batch, words)
    about = _words_of(batch, target, word)
    rival: str | range | None = None
    if against is not None:
        if is_tag and isinstance(against, str):
            rival = against
        elif not is_tag and isinstance(against, Token | Span) and against.doc is doc:
            rival = about if against == target else _words_of(batch, against, None)
        else:
            kind = "a string" if is_tag else "a Token or Span of the same Doc"
            raise EslError(f"A rival {question} must be {kind}, not {against!r}.")
    contest = inspector.contest(words, question, about, rival)
    choice = _in_doc(contest.choice, batch, question)
    title = TITLES.get(question, question.capitalize())
    subject = contest.subject.name if contest.subject else _text(words, about)
    headline = f"{title} of {subject}: {contest.choice.name}"
    if contest.runner_up:
        headline += f", not {contest.runner_up.name}, by {contest.margin:.2f}"
    notes = [contest.note, OVERRULED * _is_overruled(target, question, choice)]
    return Explanation(
        question,
        choice,
        contest.runner_up and _in_doc(contest.runner_up, batch, question),
        contest.margin,
        tuple(contest.reasons),
        " ".join(filter(None, notes)),
        headline,
    )


def questions(nlp: Language) -> list[str]:
    """What the pipeline's components can explain."""
    return list(dict.fromkeys(each for _, one in _inspectors(nlp) for each in one.questions))


def _inspectors(nlp: Language) -> list[tuple[EslPipe, Inspector]]:
    return [(each, one) for each in our_components(nlp).values() if (one := each.inspector)]


def _find_inspector(nlp: Language, question: str) -> tuple[EslPipe, Inspector, str]:
    """The last component has the last word. With no finer tags, "tag" is the part of speech."""
    for wanted in [question, *["pos"] * (question == "tag")]:
        for component, inspector in reversed(_inspectors(nlp)):
            if wanted in inspector.questions:
                return component, inspector, wanted
    known = ", ".join(questions(nlp)) or "nothing"
    raise EslError(f"This pipeline can explain {known}; not {question!r}.")


def _extent(quote: Quote) -> Span:
    return quote.parts[0].doc[quote.parts[0].start : quote.parts[-1].end]


def _only_token(target: Token | Span) -> Token:
    if isinstance(target, Span) and len(target) > 1:
        raise EslError(f"Tags and heads are explained a token at a time, not for {target.text!r}.")
    return target if isinstance(target, Token) else target[0]


def _words_of(batch: Batch, target: Token | Span, word: int | None) -> range:
    """All those of a span. A contracted token has its first that is headed from outside it."""
    ends = [target.i, target.i + 1] if isinstance(target, Token) else [target.start, target.end]
    whole = range(*batch.first_words(np.array(ends)).tolist())
    if not whole:
        raise EslError("Whitespace takes no part in any decision.")
    if isinstance(target, Span):
        return whole
    if word is None:
        stored = enumerate(get_words(target)[: len(whole)])
        word = next((k for k, each in stored if each.head_offset or each.head_part == k), 0)
    if not 0 <= word < len(whole):
        raise EslError(
            f"{target.text!r} has no word {word}: they count from 0 to {len(whole) - 1}."
        )
    return whole[word : word + 1]


def _in_doc(answer: Answer, batch: Batch, question: str) -> Choice:
    if answer.words is None:
        return answer.name if question in TAG_COLUMNS else None
    doc: Doc = batch.docs[0]
    first, last = batch.token_of[[answer.words[0], answer.words[-1]]].tolist()
    return doc[first] if question == "head" else doc[first : last + 1]


def _text(words: Words, about: range) -> str:
    return " ".join(words["form"].take(slice(about.start, about.stop)).to_list())


def _is_overruled(target: Token | Span, question: str, choice: Choice) -> bool:
    if isinstance(target, Span) or len(get_words(target)) > 1:
        return False
    if question == "head":
        return bool(target.dep) and target.head != choice
    return getattr(get_words(target)[0], question, "") not in ("", choice)
