"""What the numbered values of each task's basic features mean."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..decode.transitions import Move
from ..tasks.features.lexicon import RARE_SHARE, SEEN, UNSEEN, Lexicon
from ..tasks.features.summaries import FINE_OFFSET
from ..tasks.features.token_kinds import TokenKind
from ..tasks.parsing.features import CLASS_LIMIT, INFLECTION_LIMIT
from ..tasks.parsing.graph.parser import GraphParser
from ..tasks.parsing.labeller import Relations
from ..tasks.parsing.transition.parser import TransitionParser
from ..tasks.sequence.labeller import Labeller
from ..tasks.task import Task
from ..tasks.words import NO, YES, Words
from .formatting import (
    NONE,
    NUMBERED,
    FeatureFormatter,
    ValueFormat,
    braces,
    one_of,
    set_of,
    signed,
)

UNKNOWN = "(unseen)"
ROOT = "(root)"
DISTANCES = (*"012345", "6-7", "8-10", "11-15", "16-25", "26+")
GUIDE_RELATIONS = one_of(
    "unrelated",
    "same arc",
    "siblings",
    "reversed arc",
    "dep is its root",
    "grandparent",
    "uncle",
)
CASINGS = ("mixed case", "all lower", "all upper")  # Of a sentence.
USUAL_CASES = ("", ", usually lower", ", lower or capitalised", ", usually capitalised")
COUNTS = one_of(ROOT, "0", "1", "2", "3+")


def formatter_for(task: Task, words: Words) -> FeatureFormatter:
    """A formatter that knows the task's numbered features, if it is a labeller or a parser."""
    formatter = FeatureFormatter(words, signed=["distance", "other_distance", "direction"])
    if isinstance(task, Labeller):
        formatter.formats |= _labeller_formats(task, formatter)
    elif isinstance(task, GraphParser | TransitionParser | Relations):
        formatter.formats |= _arc_formats(task, formatter)
    if isinstance(task, TransitionParser):
        formatter.signed.clear()  # There, -1 is as likely to mark a missing word.
        formatter.formats |= _state_formats(task, formatter)
    elif isinstance(task, Relations):
        formatter.formats |= {"direction": _side, "distance": formatter.text}
    return formatter


def label_names(task: Task, model: str) -> list[str]:
    """What a model chooses among. One that ranks rows has just the one label."""
    n_labels = task.models[model].scorer.n_labels
    if isinstance(task, TransitionParser) and model == "moves":
        return [Move(move).name for move in range(n_labels)]
    facts = task.facts if isinstance(task.facts, dict) else vars(task.facts)
    if len(labels := facts.get("labels") or ()) == n_labels > 1:
        return list(map(readable_label, labels))
    return {1: [YES], 2: [NO, YES]}.get(n_labels, [f"label {k}" for k in range(n_labels)])


def readable_label(label: str) -> str:
    return label.replace("\t", "/")


def _labeller_formats(task: Labeller, formatter: FeatureFormatter) -> dict[str, ValueFormat]:
    labels = list(map(readable_label, task.labels))
    finer = list(map(readable_label, getattr(task.facts, "finer", None) or ()))
    likeliest, lexicons = one_of(UNKNOWN, *labels), task.lexicons.lexicons
    guesses = ("likeliest", "ending", "guess", "tail_label", *(f"stem{k}_label" for k in "123"))
    seen = {
        "seen": (["lower"], labels),
        "form_seen": (["form"], labels),
        "cased_seen": (["form", "lower"], labels),
        "fine_seen": (["fine"], finer),
    }

    def fine(value: int) -> str:
        guess, known = divmod(value, FINE_OFFSET)
        return finer[known - 1] if known else likeliest(guess)

    return {
        "word": lambda value: formatter.text(value) if value else UNKNOWN,
        "label": one_of(*labels),
        "familiarity": one_of(UNKNOWN, "seen once", "seen 2-3", "seen 4-7", "seen 8+"),
        "fine": fine,
        "casing": one_of(*CASINGS),
        "cased_shape": partial(_cased_shape, formatter),
        "cased_use": _cased_use,
        **dict.fromkeys((*guesses, "cased_guess"), likeliest),
        **{
            name: partial(_labels_seen, [lexicons[key] for key in keys], names)
            for name, (keys, names) in seen.items()
            if all(key in lexicons for key in keys)
        },
    }


def _labels_seen(lexicons: Sequence[Lexicon], names: Sequence[str], value: int) -> str:
    """The set of labels that the value stands for, found by a key that has it."""
    if value == UNSEEN:
        return UNKNOWN
    for lexicon in lexicons:
        for key in np.flatnonzero(lexicon.summaries.table[0, :, SEEN] == value):
            usual = (lexicon.key_ids == key) & (lexicon.counts > RARE_SHARE * lexicon.totals[key])
            return braces(names[label] for label in lexicon.labels[usual].tolist())
    return f"#{value:08x}"


def _cased_shape(formatter: FeatureFormatter, value: int) -> str:
    """A word's shape and its sentence's casing, which the value is the sum of."""
    for number, casing in enumerate(CASINGS):
        own = (value - number) % 2**32
        if shape := "emoji" if own == TokenKind.EMOJI else formatter.spelling("shape", own):
            return f"{shape} in {casing}"
    return formatter.text(value)


def _cased_use(value: int) -> str:
    """A word's case, if its sentence's casing lets that tell anything, and its usual case."""
    own, usual = divmod(value, 4)
    if own & 16:
        return ("any case" if own & 4 else "no letters") + USUAL_CASES[usual]
    return NUMBERED["case"](own & 7) + (", first" if own & 8 else "") + USUAL_CASES[usual]


def _classes(task: Task) -> list[str]:
    return [*task.facts.grammar["classes"], *["other"] * CLASS_LIMIT][:CLASS_LIMIT]


def _word_or(absent: str, formatter: FeatureFormatter) -> ValueFormat:
    return lambda value: formatter.text(value) if value else absent


def _arc_formats(task: Task, formatter: FeatureFormatter) -> dict[str, ValueFormat]:
    classes, tags = _classes(task), set_of(_classes(task))
    n_guides = len(task.options.get("guides", ()))
    voters = ["first pass", *(f"guide {k}" for k in reversed(range(n_guides)))]
    agreement = partial(_agreement, list(task.facts.grammar["inflections"]))
    return {
        **dict.fromkeys(("marker", "postmarker", "opener", "closer"), _word_or(NONE, formatter)),
        **dict.fromkeys(("left_children", "right_children"), tags),
        **dict.fromkeys(("between:", "between_like_head", "between_like_dep"), COUNTS),
        **dict.fromkeys(("distance", "other_distance"), _distance),
        **dict.fromkeys(("agreement", "other_agreement"), agreement),
        "governor": _word_or(ROOT, formatter),
        "confirmed:": _word_or(NONE, formatter),
        "direction": one_of(ROOT, "head after", "head before"),
        "between": lambda value: tags(value - 1) if value else ROOT,
        "rank": one_of("1st", "2nd", "3rd", "4th", "5th+"),
        "gap": lambda eighths: f"{eighths}/8",
        "guide:": GUIDE_RELATIONS,
        "guides": set_of(voters),
        "crossings": one_of(ROOT, "0", "1", "2+"),
        "inner_child": one_of(ROOT, NONE, *classes),
        "other_side": one_of(NONE, "after both", "between", "between", "before both"),
    }


def _state_formats(task: TransitionParser, formatter: FeatureFormatter) -> dict[str, ValueFormat]:
    names, ranks = _classes(task), task.facts.class_ranks
    ranked = [names[ranks.index(rank)] for rank in range(len(ranks))]
    words = ("stop", "edge", "function", "function_edge")
    context: dict[str, ValueFormat] = {
        **dict.fromkeys(words, _word_or(NONE, formatter)),
        **dict.fromkeys(("peak", "summit"), one_of(NONE, *ranked)),
        "tags": set_of(ranked),
        "reach": one_of(*DISTANCES),
    }
    return {
        **{f"{name}_{side}": context[name] for name in context for side in ("before", "after")},
        **dict.fromkeys(("left_labels", "right_labels"), set_of([*task.labels[:31], "other"])),
        "label": one_of(NONE, *task.labels),
        "phase": set_of(["joining", "second plane", "just switched"]),
    }


def _distance(value: int) -> str:
    """The distance from the head, or the other word, to the dependent, as text."""
    offset = signed(value)
    return f"{DISTANCES[abs(offset)]} {'right' if offset > 0 else 'left'}" if offset else NONE


def _side(value: int) -> str:
    return (ROOT, "head before", "head after")[signed(value)]


def _agreement(inflections: Sequence[str], value: int) -> str:
    states = (value >> 2 * (INFLECTION_LIMIT - 1 - k) & 3 for k in range(len(inflections)))
    pairs = zip(inflections, states, strict=True)
    return braces(f"{'same' if state == 2 else 'other'} {name}" for name, state in pairs if state)
