"""`doc.noun_chunks` from a chunker's spans or from a Universal Dependencies tree, in any language.

A noun chunk is a nominal with the determiners, adjectives, numbers, possessors and parts of its
name on either side. It leaves out adpositions, clauses and conjuncts, and holds no other chunk.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.attrs import DEP, HEAD, IS_SPACE, POS
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import ModelError
from ..extensions import anchor_own_spans
from ..spans import stored_spans

NOUN_PHRASE = "NP"
MOST_FOREIGN = 0.1  # The share of a parser's labels that may be slips in its treebank.

NOMINALS = {IDS[tag] for tag in ("NOUN", "PROPN", "PRON")}
NAME_PARTS = {"compound", "flat", "goeswith", "fixed"}
MODIFIERS = NAME_PARTS | {"det", "amod", "nummod", "clf"}
# Subtypes that count as modifiers, though their relations do not.
POSSESSORS = {"nmod:poss", "nmod:desc"}
# These link a nominal to a clause or a phrase, and so end its chunk.
LINKS = {"case", "cc", "mark", "cop", "aux", "nsubj", "csubj", "expl"}
# All that an adjective after its noun may govern: "um carro muito velho e barato".
WITHIN_ADJECTIVE = MODIFIERS | {"advmod", "conj", "cc", "punct", "dep"}
# What shows a nominal where there are no tags.
ARGUMENTS = {"nsubj", "obj", "iobj", "obl", "nmod", "appos", "vocative", "dislocated"}
RELATIONS = (WITHIN_ADJECTIVE | LINKS | ARGUMENTS).union(
    ["acl", "advcl", "ccomp", "xcomp", "discourse", "list", "orphan", "parataxis", "reparandum"],
    ["root", "ROOT", ""],
)
NEVER_HEADS = MODIFIERS | {"case", "cc", "mark", "expl"}


@dataclass(frozen=True)
class NounChunks:
    """spaCy's hook for `doc.noun_chunks`. Trees of another scheme go to the `fallback`."""

    spans_key: str | None
    fallback: Callable[[Doc | Span], Iterable[Any]] | None

    def __call__(self, doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
        doc = doclike.doc
        anchor_own_spans(doc)  # Noun chunks are often read in order to merge them.
        label = doc.vocab.strings.add(NOUN_PHRASE)
        if self.spans_key is not None and self.spans_key in doc.spans:
            spans = stored_spans(doc.spans[self.spans_key])
            yield from ((span.start, span.end, label) for span in spans if span.label == label)
        elif (tree := _Tree.of(doc)) is not None:
            yield from ((start, end, label) for start, end in tree.noun_chunks())
        elif self.fallback is not None:
            yield from self.fallback(doclike)
        else:
            raise ModelError(
                "This Doc has no noun chunks: run esl_chunker on it, "
                "or a parser of Universal Dependencies."
            )


def use_noun_chunks(vocab: Vocab, spans_key: str | None = None) -> NounChunks:
    """The vocab's hook, which is set if need be. New, copied and loaded Docs get theirs from it."""
    hook: Any = vocab.get_noun_chunks
    if not isinstance(hook, NounChunks):
        hook = NounChunks(spans_key, hook)
    elif spans_key not in (None, hook.spans_key):
        hook = replace(hook, spans_key=spans_key)
    vocab.get_noun_chunks = hook
    return hook


def restore_noun_chunks(vocab: Vocab, labels: Sequence[str]) -> None:
    """Give back the language's own hook, if a parser's labels are plainly of another scheme.

    A short sentence may have only labels that both schemes share.
    """
    hook: Any = vocab.get_noun_chunks
    n_foreign = sum(map(_is_foreign, labels))
    is_replaced = isinstance(hook, NounChunks) and hook.spans_key is None and hook.fallback
    if is_replaced and n_foreign > MOST_FOREIGN * len(labels):
        vocab.get_noun_chunks = hook.fallback


def _is_foreign(label: str) -> bool:
    return label.partition(":")[0] not in RELATIONS


def tree_noun_chunks(
    heads: Sequence[int], labels: Sequence[str], is_nominal: Sequence[bool]
) -> list[tuple[int, int]]:
    """The start and end of each noun chunk. `heads` count from 0, and a root heads itself."""
    return list(_Tree(heads, labels, is_nominal).noun_chunks())


class _Tree:
    """Each word's subtree and phrase, found from the leaves up in linear time."""

    def __init__(
        self,
        heads: Sequence[int],
        labels: Sequence[str],
        is_nominal: Sequence[bool | None],  # None where there is no tag.
        spaces: frozenset[int] = frozenset(),
    ) -> None:
        self.heads, self.labels, self.is_nominal, self.spaces = heads, labels, is_nominal, spaces
        self.relations = [label.partition(":")[0] for label in labels]
        self.children: list[list[int]] = [[] for _ in heads]
        for word, head in enumerate(heads):
            if head != word:
                self.children[head].append(word)
        self.top_down = [word for word, head in enumerate(heads) if head == word]
        for word in self.top_down:
            self.top_down += self.children[word]

        self.firsts, self.lasts = list(range(len(heads))), list(range(len(heads)))
        self.sizes = [1] * len(heads)
        self.is_simple = [True] * len(heads)  # Whether all below it is `WITHIN_ADJECTIVE`.
        self.ends = [0] * len(heads)  # Of its phrase.
        for word in reversed(self.top_down):
            for child in self.children[word]:
                self.firsts[word] = min(self.firsts[word], self.firsts[child])
                self.lasts[word] = max(self.lasts[word], self.lasts[child])
                self.sizes[word] += self.sizes[child]
                if not self.is_simple[child] or self.relations[child] not in WITHIN_ADJECTIVE:
                    self.is_simple[word] = False
            self.ends[word] = self._end(word)

    @classmethod
    def of(cls, doc: Doc) -> "_Tree | None":
        """The Doc's tree, or None if it has none in Universal Dependencies."""
        if not doc.has_annotation("DEP"):
            return None
        columns = doc.to_array([HEAD, DEP, POS, IS_SPACE]).reshape(-1, 4).T
        ids = columns[1].tolist()
        names = {id_: doc.vocab.strings[id_] for id_ in set(ids)}
        if any(map(_is_foreign, names.values())):
            return None
        return cls(
            heads=[i + offset for i, offset in enumerate(columns[0].view("int64").tolist())],
            labels=[names[id_] for id_ in ids],
            is_nominal=[pos in NOMINALS if pos else None for pos in columns[2].tolist()],
            spaces=frozenset(columns[3].nonzero()[0].tolist()),
        )

    def noun_chunks(self) -> Iterator[tuple[int, int]]:
        chunk_heads: set[int] = set()
        for word in self.top_down:
            if self._heads_chunk(word, chunk_heads):
                chunk_heads.add(word)
        phrases = [(self._start(word), self.ends[word]) for word in chunk_heads]
        reach = 0
        # A phrase inside a modifier gives way to the phrase around it.
        for start, end in sorted(phrases, key=lambda phrase: (phrase[0], -phrase[1])):
            if start >= reach:
                reach = end
                yield start, end

    def _heads_chunk(self, word: int, above: set[int]) -> bool:
        relation = self.relations[word]
        if relation in NEVER_HEADS or word in self.spaces:
            return False
        if (is_nominal := self.is_nominal[word]) is not None:
            return is_nominal
        if relation in ARGUMENTS or (relation == "conj" and self.heads[word] in above):
            return True
        return any(self.relations[child] in ("det", "amod") for child in self.children[word])

    def _is_modifier(self, word: int) -> bool:
        return self.relations[word] in MODIFIERS or self.labels[word] in POSSESSORS

    def _is_unbroken(self, word: int) -> bool:
        return self.sizes[word] == self.lasts[word] - self.firsts[word] + 1

    def _start(self, word: int) -> int:
        """The first word of the farthest modifier before it, with no link or gap between."""
        start = edge = word
        for child in reversed([child for child in self.children[word] if child < word]):
            is_adjacent = self.lasts[child] + 1 == edge and self._is_unbroken(child)
            if self.relations[child] in LINKS or not is_adjacent:
                break
            edge = self.firsts[child]
            if self._is_modifier(child):
                start = edge
        while start < word and (start in self.spaces or self._is_stray(start, word)):
            start += 1
        return start

    def _is_stray(self, first: int, word: int) -> bool:
        """Whether it only introduces a modifier, as "between" does in "between 5 and 10 days"."""
        is_link = self.relations[first] in ("case", "cc", "mark")
        return is_link and self.heads[self.heads[first]] == word

    def _end(self, word: int) -> int:
        """The end of the last in the unbroken run of modifiers after it."""
        end = edge = word + 1
        is_joined = True
        for child in self.children[word]:
            if child < word:
                continue
            relation, first = self.relations[child], self.firsts[child]
            if first != edge or self.relations[first] in ("case", "mark"):
                break
            if child in self.spaces or relation == "punct":
                edge, is_joined = child + 1, is_joined and child in self.spaces
                continue
            is_joined = is_joined and self.relations[first] != "punct"
            if not self._is_modifier(child) or not (is_joined or relation in NAME_PARTS):
                break
            if relation == "amod" and not self.is_simple[child]:
                break
            end = edge = self.lasts[child] + 1 if relation == "amod" else self.ends[child]
            while edge <= self.lasts[child] and edge in self.spaces:
                edge += 1
            while end - 1 in self.spaces or self.relations[end - 1] == "punct":
                end -= 1
            is_joined = True
        return end
