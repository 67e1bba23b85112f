"""`spacy-esl explain`"""

import json
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import Annotated, Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from typer import Argument, Option

from .._util.files import open_output
from ..errors import EslError
from ..extensions import get_words
from ..inspection.ranking import NothingToExplainError
from ..pipelines import explaining
from ..pipelines.explaining import Choice, Explanation, find_inspector, inspectors
from ..pipelines.saving import load_pipeline
from . import options


def explain(
    text: Annotated[str, Argument(metavar="TEXT", help="A sentence or a few, or - for stdin.")],
    model: options.Model = "en",
    word: Annotated[
        str | None,
        Option(metavar="WORD|N", help="A token's text, or its number from 1. By default, each."),
    ] = None,
    why: Annotated[
        str | None,
        Option(
            metavar="NAMES", help="Of pos, tag, morph, lemma, entity, head, antecedent, speaker."
        ),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="TAG|WORD|N", help="A competitor in place of the runner-up.")
    ] = None,
    top: options.Top = 10,
    as_json: Annotated[bool, Option("--json", help="Print every reason, as JSON Lines.")] = False,
) -> None:
    """Say why a tag, entity, head, antecedent or speaker beat the runner-up."""
    if text != "-" and _names_a_file(text):
        warnings.warn(
            f"{text} is a file, but this explains its name. For its text, use: explain - < {text}",
            stacklevel=1,
        )
    nlp = load_pipeline(model)
    doc = nlp(nlp.tokenizer(_checked(text)))
    tokens = [token for token in doc if not token.is_space] if word is None else _find(doc, word)
    usual = dict.fromkeys(each for _, one in inspectors(nlp) for each in one.usual_questions)
    asked = options.parse_components(why) if why else list(usual)
    types = {question: find_inspector(nlp, question)[1].answer_type for question in asked}
    if against is not None and len(asked) != 1:
        raise EslError("--against needs --why, to say what it is a competitor for.")
    shown: set[str] = set()  # Each word of a mention or a quotation has the same explanation.
    with open_output(None) as stream:
        for token in tokens:
            for question in asked:
                competitor: Choice = against
                if against is not None and types[question] != "label":
                    competitor = _find(doc, against)[0]
                for each in _explanations(nlp, token, question, competitor):
                    if types[question] != "span" or each.headline not in shown:
                        entry = _json(token, each) if as_json else each.table(top or None)
                        print(f"\n{entry}" if shown and not as_json else entry, file=stream)
                        shown.add(each.headline)
    if not shown:
        raise EslError(f"There is no {' or '.join(asked) or 'decision'} to explain there.")


def _names_a_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:  # It is too long for a name.
        return False


def _checked(text: str) -> str:
    data = sys.stdin.buffer.read() if text == "-" else text.encode(errors="surrogateescape")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise EslError(f"The text is not UTF-8, at byte {error.start}.") from error


def _find(doc: Doc, word: str) -> list[Token]:
    """The tokens with this text or, failing that, the one with this number."""
    tokens = [token for token in doc if not token.is_space]
    found = [token for token in tokens if token.text == word]
    found = found or [token for k, token in enumerate(tokens, 1) if word == str(k)]
    if not found:
        raise EslError(f"The text has no token {word!r}. Give one's text, or 1 to {len(tokens)}.")
    return found


def _explanations(
    nlp: Language, token: Token, question: str, against: Choice
) -> Iterator[Explanation]:
    for word in range(len(get_words(token))):
        with suppress(NothingToExplainError):
            yield explaining.explain(nlp, token, question, against, word=word)


def _json(token: Token, explanation: Explanation) -> str:
    record = {
        "token": _plain(token),
        "question": explanation.question,
        "choice": _plain(explanation.choice),
        "runner_up": _plain(explanation.runner_up),
        "margin": explanation.margin if isfinite(explanation.margin) else None,
        "note": explanation.note,
        "reasons": [reason._asdict() for reason in explanation.reasons],
    }
    return json.dumps(record)


def _plain(choice: Choice) -> Any:
    if isinstance(choice, Token):
        choice = choice.doc[choice.i : choice.i + 1]
    if isinstance(choice, Span):
        return {"start": choice.start_char, "end": choice.end_char, "text": choice.text}
    return choice
