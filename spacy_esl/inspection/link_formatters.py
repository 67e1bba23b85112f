"""What the values of coreference's basic features mean."""

from functools import cache, partial

import numpy as np

from ..tasks.coref.mentions import LABELS, Mentions
from ..tasks.coref.relations import MEANINGS
from ..tasks.coref.roles import ARGUMENTS
from ..tasks.features.spelling import hash_strings
from ..tasks.words import Words
from .formatting import NONE, SMALL, FeatureFormatter, ValueFormat, braces, one_of, set_of

KINDS = [label.lower() for label in LABELS[:3]]
PRONOUN = LABELS.index("PRONOUN")
YES_OR_NO = one_of("no", "yes")
NAME_PARTS = "surname", "forename", "word as forename and surname"
SPREAD = 2654435761  # As in records.pxd.
HASHED = (
    "number",
    "gender",
    "class",
    "last_child",
    "cluster_number",
    "cluster_gender",
    "cluster_class",
    "category",
    "cluster_category",
    "sex",
    "cluster_sex",
    "guess",
    "preposition",
    "cluster_pronoun",
    "cluster_own_word",
    "cluster_others_word",
)


def link_formatter(mentions: Mentions) -> FeatureFormatter:
    words, listed = mentions.text.words, mentions.text.facts.word_classes
    classes = words["form"].map(lambda form: listed.get(form) or listed.get(form.lower(), ""))
    parts = {f"class {k}": classes.map(lambda name, k=k: name.partition(":")[k]) for k in (0, 2)}  # type: ignore[misc]
    formatter = FeatureFormatter(
        words.with_columns({"classes": classes, **parts}), signed=["score"]
    )
    guessed = ["thing", "person", "group", "region", *(mentions.text.facts.guessed_classes or ())]
    known = dict(zip(hash_strings(guessed).tolist(), guessed, strict=True))
    formatter.known = known | _openings(mentions, words)
    paths = cache(partial(_paths, mentions))
    formatter.absent = dict.fromkeys(formatter.absent, NONE)

    def word(value: int) -> str:
        return KINDS[value] if value < len(KINDS) else formatter.text(value)

    formatter.formats |= {
        **{name: one_of(*meanings) for name, meanings in MEANINGS.items()},
        **dict.fromkeys(HASHED, lambda value: formatter.text(value) if value else NONE),
        **dict.fromkeys(("word", "cluster_first_word", "cluster_last_word"), word),
        **dict.fromkeys(("quoted", "speaks"), YES_OR_NO),
        **dict.fromkeys(("syntax", "cluster_syntax"), _syntax),
        **dict.fromkeys(("seen_before", "seen_after", "core_before", "core_after"), _repeat),
        "kind": one_of(*KINDS),
        "link": YES_OR_NO,
        "dialogue": partial(_dialogue, mentions, word),
        "echoes": _sentences_back,
        "length": formatter.text,
        "person": one_of(NONE, "1", "2", "3"),
        "frequency": one_of("rare", "uncommon", "common", "very common"),
        "between": lambda value: (
            ("(more)", "(nothing)")[value] if value < 2 else formatter.text(value)
        ),
        "agreement": _agreement("number", "gender", "person"),
        "cluster_agreement": _agreement("number", "gender", "class"),
        **dict.fromkeys(("fit", "cluster_fit"), _agreement("number", "sex", "animacy")),
        **dict.fromkeys(("same_name", "cluster_same_name"), _agreement(*NAME_PARTS)),
        **dict.fromkeys(("frame", "own_frame"), set_of(ARGUMENTS)),
        **{f"cluster_{name}_apart": _sentences_back for name in ("subject", "pronoun", "phrase")},
        **dict.fromkeys(("cluster_subject_rank", "cluster_pronoun_rank"), _rank),
        **dict.fromkeys(("cluster_fitting_rank", "cluster_salience_rank"), _rank),
        "path": lambda value: _syntax(value) if value < 2 else _path(paths(), value),
        "binder_path": lambda value: (
            {0: NONE, 1: "reflexive"}.get(value) or paths().get(value, NONE)
        ),
        "animacy": one_of(NONE, "person", "group", "thing"),
        "cluster_kinds": set_of(KINDS),
        "cluster_persons": set_of(["unknown", "1", "2", "3"]),
        "quotations_apart": _quotations_apart,
    }
    return formatter


def _openings(mentions: Mentions, words: Words) -> dict[int, str]:
    """The feature "word" is a pronoun's text, or any other mention's kind and function word."""
    records, known = mentions.to_array(), {}
    _, examples = np.unique(records["word"], return_index=True)
    for value, kind, start, end in records[["word", "kind", "start", "end"]][examples].tolist():
        forms = words.lower.take(slice(start, end)).to_list()
        if value >= SMALL:
            known[value] = " ".join(forms) if kind == PRONOUN else f"{forms[0]} + {KINDS[kind]}"
    return known


def _dialogue(mentions: Mentions, word: ValueFormat, value: int) -> str:
    """Two pronouns, and whether one speaker said both."""
    records = mentions.to_array()
    pronouns = np.unique(records["word"][records["kind"] == PRONOUN])
    pairs = (pronouns[:, None] * np.uint32(31) + pronouns) * np.uint32(31)
    for is_same, speakers in enumerate(("two speakers", "one speaker")):
        for anaphor, antecedent in pronouns[
            np.argwhere(pairs + np.uint32(is_same) == value)
        ].tolist():
            return f"({word(anaphor)} after {word(antecedent)}, {speakers})"
    return NONE


def _paths(mentions: Mentions) -> dict[int, str]:
    """By hash, the relations on the way up from the mentions' heads, such as "nmod:poss > obj"."""
    relations, records = mentions.text.words["dep"].to_list(), mentions.to_array()
    known: dict[int, str] = {}
    rows = records["head"].tolist(), records["ancestors"].tolist(), records["paths"].tolist()
    for head, ancestors, hashes in zip(*rows, strict=True):
        names = [relations[word] for word in (head, *ancestors)]
        known |= {key: " > ".join(names[:k]) for k, key in enumerate(hashes, 1) if key}
    return known


def _path(paths: dict[int, str], value: int) -> str:
    """The way up from the anaphor, and from the antecedent, to where the two meet."""
    sides = paths | {0: "itself"}
    for key, up in sides.items():
        if down := sides.get((value - key * SPREAD) % (1 << 32)):
            return f"({up}; {down})"
    return NONE


def _syntax(value: int) -> str:
    """The steps from each head to where their paths meet."""
    if value < 10:
        return one_of("other sentence", "far apart", "nested")(value)
    return f"{value // 10 - 1} up, {value % 10 - 1} down"


def _quotations_apart(value: int) -> str:
    n_marks, is_quoted = divmod(value, 10)
    return f"{n_marks} marks, quoted" if is_quoted else f"{n_marks} marks"


def _sentences_back(value: int) -> str:
    return f"{value - 1}+ sentences back" if value else "no"


def _rank(value: int) -> str:
    """Among the clusters that fit. The two greatest values stand for having no rank."""
    return {33: "has none", 50: "does not fit"}.get(value, f"{value}+ ahead of it")


def _repeat(distance: int) -> str:
    return f"{distance}+ words away" if distance else "no"


def _agreement(*names: str) -> ValueFormat:
    def read(value: int) -> str:
        digits = zip(names, f"{value:0{len(names)}}", strict=False)
        return braces(f"{'same' if d == '2' else 'other'} {name}" for name, d in digits if d != "0")

    return read
