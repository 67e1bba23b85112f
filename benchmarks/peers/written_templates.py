"""Templates written by hand, as the baselines that induction should match."""


def _mstparser_style() -> list[str]:
    """After McDonald, Crammer and Pereira, "Online Large-Margin Training of Dependency Parsers"."""
    pair = "head.pos+dep.pos"
    plain = [
        *("head.lower+head.pos", "head.lower", "head.pos"),
        *("dep.lower+dep.pos", "dep.lower", "dep.pos"),
        *(pair, f"head.lower+{pair}", f"dep.lower+{pair}", f"head.lower+dep.lower+{pair}"),
        *("head.lower+dep.lower", "head.lower+dep.pos", "head.pos+dep.lower"),
        *("head.prefix5+dep.prefix5", f"head.prefix5+{pair}", f"dep.prefix5+{pair}"),
        *(f"{pair}+{end}.pos[{step}]" for end in ("head", "dep") for step in (-1, 1)),
        *(f"{pair}+head.pos[{a}]+dep.pos[{b}]" for a in (-1, 1) for b in (-1, 1)),
        *(f"{pair}+between:{tag}" for tag in ("NOUN", "VERB", "PUNCT", "ADP", "CCONJ", "PROPN")),
        *(f"{pair}+between:{tag}" for tag in ("DET", "ADJ", "PRON", "SCONJ", "ADV")),
    ]
    return [f"{template}+{place}" for template in plain for place in ("direction", "distance")]


PARSING = _mstparser_style()

# After Collins, "Discriminative Training Methods for Hidden Markov Models", with word pairs and
# the tags that the lexicon gives.
TAGGING = [
    *("word", "word[-1]", "word[-2]", "word[1]", "word[2]", "word[-1]+word", "word+word[1]"),
    *(f"prefix{k}" for k in range(1, 5)),
    *(f"suffix{k}" for k in range(1, 6)),
    *("shape", "shape[-1]", "shape[1]", "case", "marks", "suffix3[-1]", "suffix3[1]"),
    *("seen", "seen[1]", "seen[2]", "guess[1]", "guess[1]+guess[2]"),
    *("label[-1]", "label[-2]+label[-1]", "label[-1]+word", "label[-1]+guess[1]"),
]

# After Sha and Pereira, "Shallow Parsing with Conditional Random Fields", then for whole segments.
CHUNKING = [
    *("word", "word[-1]", "word[-2]", "word[1]", "word[2]", "word[-1]+word", "word+word[1]"),
    *("tag", "tag[-1]", "tag[-2]", "tag[1]", "tag[2]"),
    *("tag[-2]+tag[-1]", "tag[-1]+tag", "tag+tag[1]", "tag[1]+tag[2]"),
    *("tag[-2]+tag[-1]+tag", "tag[-1]+tag+tag[1]", "tag+tag[1]+tag[2]"),
    *("length", "tags", "words", "first.word+last.word", "first.tag+last.tag"),
    *("first.tag[-1]+tags", "tags+last.tag[1]", "previous_label"),
    *(f"previous_label+first.{name}" for name in ("word", "tag", "word[-1]", "tag[-1]")),
]

# For a quotation and its speaker: direction and distance, what lies between, and speech verbs.
QUOTING = [
    *("distance", "rank", "quotes", "halts", "paragraphs", "cues_between", "to_its_cue"),
    *("speaker.word", "speaker.kind", "speaker.word[-1]", "speaker.word[1]", "speaker.as_speaker"),
    *("its_cue", "inside", "length", "distance+to_its_cue", "rank+speaker.as_speaker"),
    *("link+speaker.as_speaker", "halts+quotes", "its_cue+side", "last_spoke+tags"),
]

# For a pair of mentions, after Durrett and Klein, "Easy Victories and Uphill Battles in Coreference
# Resolution": surface features, each alone and with the mentions' kinds.
_MENTION = ("head.lower", "first.lower", "last.lower", "first.lower[-1]", "last.lower[1]", "length")
_PAIR = [
    *(f"anaphor.{name}+link" for name in (*_MENTION, "score")),
    *(f"antecedent.{name}" for name in (*_MENTION, "score", "head.dep")),
    *("sentences_apart", "mentions_apart", "same_text", "same_head", "nesting", "agreement"),
    "same_speaker",
]
LINKING = [
    f"{name}{kinds}"
    for name in _PAIR
    for kinds in ("", "+anaphor.word", "+anaphor.word+antecedent.word")
]
