"""What the values of the basic features of quotations and their speakers mean."""

from ..tasks.features.punctuation.tokens import TokenKind
from ..tasks.quotes.dialogue import Gap
from ..tasks.quotes.text import BUCKET_STARTS, COMBINED_RADIX
from ..tasks.words import Words
from .formatting import NONE, FeatureFormatter, ValueFormat, one_of

YES_OR_NO = one_of("no", "yes")
SIDE = one_of("before", "after")
KIND = one_of(*(kind.name.lower().replace("_", " ") for kind in TokenKind))
ORIGIN = one_of("paired", "mismatched", "unclosed", "unopened", "dash", "dash cut", "learned")
DISTANCE = one_of("0", *(f"{start}+" if start > 4 else str(start) for start in BUCKET_STARTS))
GRADE = "grade {}".format
TURNS = one_of(*(f"{n} turns" for n in range(5)), "odd turns", "even turns")
DOUBT = one_of("sure", "one doubt", "doubts", "another scene")
TIE = one_of("apart", "same paragraph", "next sentence", "same sentence", "its tag")


def speaker_formatter(words: Words) -> FeatureFormatter:
    formatter = FeatureFormatter(words)

    def word(value: int) -> str:
        return KIND(value) if value < len(TokenKind) else formatter.text(value)

    def ending(value: int) -> str:
        return formatter.format("suffix2", value)

    def named(value: int) -> str:
        return ("no", "by name")[value] if value < 2 else word(value)

    def counted(what: str) -> ValueFormat:
        return f"{{}} {what}".format

    def either(yes: str) -> ValueFormat:
        return one_of("", yes)

    turns = _digits(TURNS, DOUBT)
    distances = ("length", "to_cue_before", "to_cue_after", "n_tags", "dialogue")
    formatter.formats |= {
        **dict.fromkeys(("kind", "ending", "comma"), KIND),
        **dict.fromkeys((*distances, "since_halt", "until_halt", "to_halt"), DISTANCE),
        **dict.fromkeys(("as_cue", "as_speaker"), GRADE),
        **dict.fromkeys(("cue_before", "cue_after", "speaker_before"), _found(GRADE)),
        **dict.fromkeys(("speaker_after", "its_cue_grade", "parent_as_cue"), _found(GRADE)),
        **dict.fromkeys(("its_cue", "parent", "last_cue", "next_cue"), _found(word)),
        **dict.fromkeys(("cue_word_before", "cue_word_after"), _found(word)),
        **dict.fromkeys(("parent_dep", "opens", "closes"), _found(formatter.text)),
        **dict.fromkeys(("gap_before", "gap_after"), one_of(*map(_in_words, Gap))),
        **dict.fromkeys(("last_spoke", "next_speaks"), _found(turns)),
        **{f"named_{turn}": named for turn in ("here", "before", "after")},
        **{f"called_{turn}": YES_OR_NO for turn in ("here", "before", "after")},
        **dict.fromkeys(("rank", "spotted_rank", "sure_rank"), _digits(SIDE, counted("nearer"))),
        **dict.fromkeys(("before_name", "after_name"), _found(word)),
        **dict.fromkeys(("ending_before_name", "ending_after_name"), _found(ending)),
        "name_since_halt": DISTANCE,
        "word": word,
        "standing": _digits(counted("behind the best"), counted("before it")),
        "origin": ORIGIN,
        "outer": one_of(NONE, "marked", "unmarked"),
        "side": SIDE,
        "distance": _digits(SIDE, DISTANCE),
        "link": _digits(SIDE, KIND),
        "apart": _digits(SIDE, counted("stops"), counted("breaks"), counted("quotes")),
        "halts": _digits(SIDE, str),
        "paragraphs": _digits(SIDE, str),
        "quotes": _digits(SIDE, str),
        "inside": one_of("outside it", "as deep", "deeper"),
        "to_its_cue": _digits(SIDE, DISTANCE),
        "shares_cue": _digits(one_of("no cue", "has a cue"), either("shared"), either("inside")),
        "tie": _digits(lambda k: f"last speech {TIE(k)}", lambda k: f"next {TIE(k)}"),
        "turns": _digits(SIDE, TURNS, DOUBT),
        "left": _digits(KIND, either("new paragraph")),
        "right": _digits(KIND, KIND, either("ends its sentence")),
        "tags": _digits(KIND, either("speaker before"), one_of("", "speaker after", "tag after")),
        "cluster": one_of("no clusters", "in none", "in one"),
        "governs": one_of(
            "unrelated",
            "no verb",
            "its verb heads it",
            "its verb is the top",
            "its verb is higher",
            "its verb hangs from it",
        ),
    }
    return formatter


def _digits(*formats: ValueFormat) -> ValueFormat:
    """A format for values made by `combined`."""

    def read(value: int) -> str:
        powers = reversed(range(len(formats)))
        digits = [value // COMBINED_RADIX**power % COMBINED_RADIX for power in powers]
        texts = (reader(digit) for reader, digit in zip(formats, digits, strict=True))
        return f"({', '.join(filter(None, texts))})"

    return read


def _found(reader: ValueFormat) -> ValueFormat:
    """A format for values that are 0 where there is no such word."""
    return lambda value: reader(value - 1) if value else NONE


def _in_words(member: Gap) -> str:
    return member.name.lower().replace("_", " ")
