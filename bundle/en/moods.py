"""Commands and questions, rearranged from the trees of statements.

Written text has few, and so a verb that could be a noun is taken for one where they put it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy_esl.corpus import Sentence

LONGEST = 12  # Words. In a long sentence, the other words give the verb away.
MODALS = {"can", "could", "will", "would", "should"}
BASE_FORM, IMPERATIVE = "VerbForm=Inf", "Mood=Imp|VerbForm=Fin"
# The form of "do" that takes the place of each tense.
DO_SUPPORT = {"VBZ": "does", "VBP": "do", "VBD": "did"}
CORE = {"obj", "iobj", "obl", "advmod", "compound", "xcomp", "ccomp"}


class Node(NamedTuple):
    """A word. Its `name` and `head` are its number and its head's in the original sentence."""

    name: int
    form: str
    upos: str
    xpos: str
    feats: str
    head: int
    deprel: str


def commands_and_questions(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """One for each short clause that is plain enough to rearrange."""
    for sentence in sentences:
        columns = sentence.forms, sentence.upos, sentence.xpos, sentence.feats
        rows = zip(*columns, sentence.heads or (), sentence.deprels, strict=True)
        nodes = [Node(name, *row) for name, row in enumerate(rows, 1)]
        for verb in (node for node in nodes if node.upos == "VERB"):
            base = sentence.lemmas[verb.name - 1] or (verb.form if verb.xpos == "VBP" else "")
            words = _command(verb, nodes) or _question(verb, base, nodes)
            if 0 < len(words) <= LONGEST:
                yield _as_sentence(words, verb.name)


def _command(verb: Node, nodes: Sequence[Node]) -> list[Node]:
    """From "to open the door", "open the door."."""
    is_infinitive = any(node.head == verb.name and node.xpos == "TO" for node in nodes)
    rest = _predicate(verb, nodes)
    has_object = any(node.head == verb.name and node.deprel == "obj" for node in rest)
    if not (is_infinitive and verb.xpos == "VB" and has_object):
        return []
    return [verb._replace(feats=IMPERATIVE), *rest, _mark(".", verb)]


def _question(verb: Node, base: str, nodes: Sequence[Node]) -> list[Node]:
    """From "it will open" or "it opens", "will it open?" or "does it open?"."""
    children = [node for node in nodes if node.head == verb.name]
    subjects = [node for node in children if node.deprel == "nsubj" and node.name < verb.name]
    auxiliaries = [node for node in children if node.deprel.startswith("aux")]
    if len(subjects) != 1 or subjects[0].upos not in ("NOUN", "PROPN"):
        return []
    if verb.xpos == "VB" and len(auxiliaries) == 1 and auxiliaries[0].form in MODALS:
        first = auxiliaries[0]
    elif verb.xpos in DO_SUPPORT and base and not auxiliaries:
        first = Node(-1, DO_SUPPORT[verb.xpos], "AUX", verb.xpos, verb.feats, verb.name, "aux")
        verb = verb._replace(form=base, xpos="VB", feats=BASE_FORM)
    else:
        return []
    subject = _subtrees(subjects, nodes)
    if subject[0].name == 1 and subject[0].upos != "PROPN":
        subject[0] = subject[0]._replace(form=subject[0].form.lower())
    return [first, *subject, verb, *_predicate(verb, nodes), _mark("?", verb)]


def _predicate(verb: Node, nodes: Sequence[Node]) -> list[Node]:
    """The verb's objects, complements and modifiers that follow it."""
    later = (node for node in nodes[verb.name :] if node.head == verb.name)
    return _subtrees([node for node in later if node.deprel.partition(":")[0] in CORE], nodes)


def _subtrees(tops: Sequence[Node], nodes: Sequence[Node]) -> list[Node]:
    names = {node.name for node in tops}
    while more := {node.name for node in nodes if node.head in names} - names:
        names |= more
    return [node for node in nodes if node.name in names]


def _mark(form: str, verb: Node) -> Node:
    return Node(-2, form, "PUNCT", ".", "", verb.name, "punct")


def _as_sentence(words: Sequence[Node], root: int) -> Sentence:
    places = {word.name: place for place, word in enumerate(words, 1)}
    forms = [word.form for word in words]
    return Sentence(
        [forms[0][:1].upper() + forms[0][1:], *forms[1:]],
        upos=[word.upos for word in words],
        xpos=[word.xpos for word in words],
        feats=[word.feats for word in words],
        heads=[0 if word.name == root else places[word.head] for word in words],
        deprels=["root" if word.name == root else word.deprel for word in words],
    )
