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
