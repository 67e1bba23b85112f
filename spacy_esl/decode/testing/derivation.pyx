"""A checked, step-by-step view of a transition system, for tests and inspection."""

cimport cython
from libcpp.vector cimport vector

from spacy_esl.decode.transitions.state cimport Gold, State, reset
from spacy_esl.decode.transitions.system cimport N_SLOTS, Move, Moves, System

import spacy_esl.decode.transitions.system as names
from spacy_esl.decode.trees import is_tree
from spacy_esl.errors import EslError


@cython.final
cdef class Derivation:
    """One parse of a sentence whose gold tree is `heads`: word 1's head first, 0 for the root."""

    cdef System system
    cdef State state
    cdef Gold gold

    def __cinit__(self, System system not None, heads):
        self.system = system

    def __init__(self, system, heads):
        heads = list(heads)
        if not is_tree(heads):
            raise EslError("The heads must form a tree with exactly one root.")
        cdef vector[int] checked = heads
        self.system.prepare(&self.gold, checked.data(), len(heads))
        reset(&self.state, len(heads))

    def copy(self):
        cdef Derivation copy = Derivation.__new__(Derivation, self.system, None)
        copy.state = self.state
        copy.gold = self.gold
        return copy

    @property
    def is_final(self):
        return self.system.is_final(&self.state)

    @property
    def is_joining(self):
        """Whether the input has ended and leftover fragments are being joined."""
        return self.state.joining

    @property
    def target(self):
        """The gold heads, lifted as far as the system needs."""
        return list(self.gold.heads)[1:]

    @property
    def heads(self):
        return [self.state.words[word].head for word in range(1, self.state.n_words + 1)]

    def children(self, int word):
        """A word's outermost two children and its valency, on the left and then on the right."""
        if not 1 <= word <= self.state.n_words:
            raise EslError(f"There is no word {word} among {self.state.n_words}.")
        links = self.state.words[word]
        return (list(links.leftmost), links.n_left), (list(links.rightmost), links.n_right)

    def valid_moves(self):
        return [] if self.is_final else listed(self.system.valid_moves(&self.state))

    def correct_moves(self):
        return [] if self.is_final else listed(self.system.correct_moves(&self.state, &self.gold))

    def focus(self):
        cdef int[N_SLOTS] slots
        if self.is_final:
            return {}
        self.system.focus(&self.state, slots)
        return {slot: slots[slot] for slot in names.Slot}

    def apply(self, move):
        """Make a move, and return the word that it gave a head, or 0."""
        if move not in self.valid_moves():
            raise EslError(f"{move!r} is not among the valid moves, {self.valid_moves()}.")
        return self.system.apply(&self.state, <Move><int>move)

    def run(self, choose):
        """Finish the parse with the moves that `choose(self)` returns, and list them."""
        moves = []
        while not self.is_final:
            moves.append(choose(self))
            self.apply(moves[len(moves) - 1])
        return moves


cdef tuple ALL_MOVES = tuple(names.Move)


cdef list listed(Moves moves):
    return [move for move in ALL_MOVES if moves >> <int>move & 1]
