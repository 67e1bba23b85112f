"""Find the proper names in a text, and take each apart."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .prose import Prose

PERSON_TYPES = ("PERSON", "PER")
OFTEN = 0.3  # The share of a word's uses that must look like a name's.
LONGEST_NAME = 4  # Words, after any title.


class NameForm(NamedTuple):
    """A way to call someone, in lower case: "mrs" and ("ana", "ruiz")."""

    title: str  # An honorific, or "".
    words: tuple[str, ...]


class NameMention(NamedTuple):
    start: int  # With any titles.
    end: int
    form: NameForm
    text: str  # Without titles other than an honorific.
    office: str  # The title that is no honorific, as in "Mayor Ruiz", or "".
    is_common: bool  # Whether an article comes before it.


def find_names(prose: Prose) -> Iterator[NameMention]:
    """Those in each run of capitalized words, in order."""
    proper, lexicon = _proper_forms(prose), prose.lexicon
    end = 0
    for start, form in enumerate(prose.forms):
        if start < end or not form[0].isupper():
            continue
        if form in proper or lexicon.is_title(prose.keys[start]):
            end = _run_end(prose, start, proper)
            if mention := _parsed(prose, start, end, proper):
                yield mention


def _proper_forms(prose: Prose) -> set[str]:
    """The capitalized words that the text uses as names, often enough."""
    n_proper: Counter[str] = Counter()
    uses, vocab, lexicon = Counter(prose.forms), prose.doc.vocab, prose.lexicon
    for word, form in enumerate(prose.forms):
        if not form[0].isupper() or prose.keys[word] in lexicon.narrator:
            continue
        is_tagged = prose.tags[word] == "PROPN" or prose.entities[word] in PERSON_TYPES
        if vocab[form].is_stop:
            is_name = is_tagged and not form.isupper()
        elif prose.key(word - 1).isalpha() or prose.key(word - 1) == ",":
            is_name = is_tagged or prose.tags[word] != "ADJ"
        else:  # Any word may have a capital here.
            is_rare = uses[form.lower()] < uses[form]
            is_name = is_rare and (is_tagged or lexicon.is_person(form) or not prose.has_tags)
        if is_name:
            n_proper[form] += 1
    return {form for form, n in n_proper.items() if n >= OFTEN * uses[form]}


def _run_end(prose: Prose, start: int, proper: set[str]) -> int:
    forms, lexicon, end = prose.forms, prose.lexicon, start + 1

    def is_part(word: int) -> bool:
        if word >= len(forms) or prose.paragraphs[word] != prose.paragraphs[start]:
            return False
        form = forms[word]
        if form in proper or not form[0].isupper():
            return form in proper
        return lexicon.is_title(prose.keys[word]) or prose.tags[word] in ("ADJ", "NOUN")

    while True:
        last, key = prose.keys[end - 1], prose.key(end)
        is_abbreviation = len(last) == 1 or last in lexicon.offices or last in ("mr", "mrs", "dr")
        is_link = key in lexicon.name_links or (key == "." and is_abbreviation)
        is_hyphen = key == "-" and not prose.doc[prose.tokens[end]].whitespace_
        goes_on = is_hyphen and end + 1 < len(forms) and prose.tags[end + 1] == "PROPN"  # "Ki-moon"
        if is_part(end):
            end += 1
        elif goes_on or ((is_link or is_hyphen) and is_part(end + 1)):
            end += 2
        else:
            return end


def _parsed(prose: Prose, start: int, end: int, proper: set[str]) -> NameMention | None:
    """None for a run with only titles. The name is what follows the last of them."""
    lexicon, keys = prose.lexicon, prose.keys
    words = [word for word in range(start, end) if not prose.is_boundary(word)]
    titles = [word for word in words[:-1] if lexicon.is_title(keys[word])]
    has_office = titles and keys[titles[-1]] not in lexicon.honorifics
    if has_office and _is_no_person(prose, start, titles[-1], end):
        titles = []
    words = [word for word in words if not titles or word > titles[-1]]
    typed = [word for word in words if prose.entities[word] in PERSON_TYPES]
    if len(typed) > 1 and typed == words[-len(typed) :]:
        words = typed  # "Texas Republican Ana Ruiz"
    if not words or (not titles and len(words) == 1 and _is_bare_title(prose, start, proper)):
        return None
    parts = tuple(part for word in words for part in keys[word].split())  # A token may be merged.
    title = keys[titles[-1]] if titles else ""
    if len(parts) > 1 and parts[0].rstrip(".") in lexicon.honorifics:
        title, parts = parts[0].rstrip("."), parts[1:]
    title = lexicon.synonyms.get(title, title)
    ends_office = len(titles) > 1 and keys[titles[-2]] not in lexicon.honorifics
    is_honorific = title in lexicon.honorifics and not (ends_office and len(parts) > 1)
    text = prose.text(titles[-1] if titles and is_honorific else words[0], end)
    form = NameForm(title if is_honorific else "", parts)
    is_common = not titles and prose.key(start - 1) in lexicon.articles
    return NameMention(start, end, form, text, "" if is_honorific else title, is_common)


def _is_no_person(prose: Prose, start: int, title: int, end: int) -> bool:
    """Whether a run may be a body or an office, in which "Workers" or "Deputy" is no title."""
    lexicon = prose.lexicon
    if entity := prose.entities[end - 1]:
        return entity not in PERSON_TYPES
    if prose.key(start - 1) in lexicon.articles or prose.keys[end - 1] in lexicon.classes:
        return True
    is_first_name = lexicon.is_person(prose.forms[title + 1])
    return not (is_first_name or prose.keys[title] in lexicon.offices or end - title == 2)


def looks_personal(prose: Prose, name: NameMention) -> bool:
    """Whether a title, a first name or its entity type says that a name is a person's."""
    if name.form.title or name.office or prose.entities[name.end - 1] in PERSON_TYPES:
        return True
    return len(name.form.words) < 3 and bool(prose.lexicon.gender_of(name.form.words[0].title()))


def _is_bare_title(prose: Prose, word: int, proper: set[str]) -> bool:
    return prose.forms[word] not in proper or prose.keys[word] in prose.lexicon.honorifics
