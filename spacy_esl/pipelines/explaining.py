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
from ..inspection.comparison import Answer, Reason
from ..inspection.inspector import Inspector
from ..quotes import Quote
from ..tasks.words import Words

N_SHOWN = 10
OVERRULED = "The Doc has something else, which was preset or written by another component."

Choice: TypeAlias = str | Token | Span | None


@dataclass(frozen=True)
class Explanation:
    """The weights of the `reasons` add up to the `margin`, which is infinite with no runner-up."""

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
    component, inspector, question = find_inspector(nlp, question)
    doc, is_label = target.doc, inspector.answer_type == "label"
    if inspector.takes_spans and isinstance(target, Span):
        target = next(token for token in target if not token.is_space)
    if inspector.answer_type != "span":
        target = _only_token(target)
    ((batch, words),) = analyse(component.state, [doc], (), component.name)
    words = component.read_context(batch, words)
    about = _words_of(batch, target, word)
    competitor: str | range | None = None
    if against is not None:
        if is_label and isinstance(against, str):
            competitor = against
        elif not is_label and isinstance(against, Token | Span) and against.doc is doc:
            competitor = about if against == target else _words_of(batch, against, None)
        else:
            kind = "a string" if is_label else "a Token or Span of the same Doc"
            raise EslError(f"A competitor {question} must be {kind}, not {against!r}.")
    comparison = inspector.explain(words, question, about, competitor)
    choice = _in_doc(comparison.choice, batch, inspector)
    title = inspector.titles.get(question, question.capitalize())
    subject = comparison.subject.name if comparison.subject else _text(words, about)
    headline = f"{title} of {subject}: {comparison.choice.name}"
    if comparison.runner_up:
        headline += f", not {comparison.runner_up.name}, by {comparison.margin:.2f}"
    notes = [comparison.note]
    if inspector.answer_type != "span" and _is_overruled(target, question, choice):
        notes.append(OVERRULED)
    return Explanation(
        question,
        choice,
        comparison.runner_up and _in_doc(comparison.runner_up, batch, inspector),
        comparison.margin,
        tuple(comparison.reasons),
        " ".join(filter(None, notes)),
        headline,
    )


def inspectors(nlp: Language) -> list[tuple[EslPipe, Inspector]]:
    """The components that have an explainer, in order, each with its inspector."""
    return [(each, one) for each in our_components(nlp).values() if (one := each.inspector)]


def find_inspector(nlp: Language, question: str) -> tuple[EslPipe, Inspector, str]:
    """The last component that can answer a question, its inspector, and its name for that."""
    candidates = inspectors(nlp)
    for component, inspector in reversed(candidates):
        if question in inspector.questions:
            return component, inspector, question
    for component, inspector in reversed(candidates):
        if other := inspector.question_for(question):
            return component, inspector, other
    known = dict.fromkeys(each for _, inspector in candidates for each in inspector.questions)
    raise EslError(f"This pipeline can explain {', '.join(known) or 'nothing'}; not {question!r}.")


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


def _in_doc(answer: Answer, batch: Batch, inspector: Inspector) -> Choice:
    if answer.words is None:
        return answer.name if inspector.answer_type == "label" else None
    doc: Doc = batch.docs[0]
    first, last = batch.token_of[[answer.words[0], answer.words[-1]]].tolist()
    return doc[first] if inspector.answer_type == "word" else doc[first : last + 1]


def _text(words: Words, about: range) -> str:
    return " ".join(words["form"].take(slice(about.start, about.stop)).to_list())


def _is_overruled(target: Token | Span, question: str, choice: Choice) -> bool:
    if isinstance(target, Span) or len(get_words(target)) > 1:
        return False
    if question == "entity":
        return bool(target.ent_iob) and (target.ent_type_ or "O") != choice
    if question == "head":
        return bool(target.dep) and target.head != choice
    return getattr(get_words(target)[0], question, "") not in ("", choice)
