"""What parsers know of each word: its class, and its place in other trees."""

cimport cython

from spacy_esl._util.buffers cimport (
    all_within, checked_bounds, flags_of, ints_of, keys_of, values_of
)
from spacy_esl.tasks.word_table cimport WordTable

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.features.tree import batch_heads
from spacy_esl.tasks.value_table import row_numbers

cdef enum:
    MARKER, POSTMARKER, OPENER, CLOSER, LEFT_CHILDREN, RIGHT_CHILDREN, GOVERNOR
    N_TREE_ATTRIBUTES

TREE_ATTRIBUTES = (
    "marker", "postmarker", "opener", "closer", "left_children", "right_children", "governor"
)
cdef dict NAME_ROWS = row_numbers(["word"]), TREE_ROWS = row_numbers(TREE_ATTRIBUTES)
CLASS_LIMIT = N_CLASSES
INFLECTION_LIMIT = N_INFLECTIONS


@cython.final
cdef class ParserFeatures:
    """A batch of words with the attributes that parsing adds to them, which are in `derived`.

    "word" is a function word's lower case, or any other word's tag.
    """

    def __init__(self, WordTable words not None, grammar):
        self.words, self.grammar = words, grammar
        cdef int word, k, n = len(words)
        self.n_words, self.n_sentences = n, words.n_sentences
        self.bounds = checked_bounds(words.bounds, n)
        pos = words["pos"]
        self.classes = pos.lookup(grammar.class_numbers, len(grammar.classes))
        closed, inflections = grammar.is_closed(pos), grammar.pack_inflections(words["morph"])
        names = np.empty(n, np.uint32)
        self.derived = ValueTable(NAME_ROWS, names)
        self.arrays = [closed, inflections, names]
        self.class_of, self.is_closed = ints_of(self.classes, n), flags_of(closed, n)
        self.marks, self.tags = words.values("marks", self.arrays), words.values("pos", self.arrays)
        self.inflections = keys_of(inflections, n)
        if not all_within(self.class_of, n, 0, N_CLASSES):
            raise EslError(f"A parser can tell {N_CLASSES} classes of words apart.")
        cdef const uint32_t* lowered = words.values("lower", self.arrays)
        cdef uint32_t* own_names = values_of(names, n)
        self.names = own_names
        self.counts.resize((n + 1) * <size_t>N_CLASSES)
        cdef uint16_t* counts = self.counts.data()
        cdef uint16_t own_class
        with nogil:
            for word in range(n):
                own_names[word] = lowered[word] if self.is_closed[word] else self.tags[word]
                own_class = self.class_of[word]
                for k in range(N_CLASSES):
                    counts[N_CLASSES + k] = counts[k] + (<uint16_t>k == own_class)
                counts += N_CLASSES

    def add_guide(self, heads):
        """Let the arc feature "guide:N" compare arcs with this tree, the Nth added."""
        parents = batch_heads(self.words, heads)
        cdef const int* first = ints_of(parents, self.n_words)
        self.guides.insert(self.guides.end(), first, first + self.n_words)
        self.n_guides += 1

    def add_tree_attributes(self, heads):
        """Describe each word by its dependents in a tree.

        "marker" is its outermost function word on the left, such as a preposition, and
        "postmarker" that on the right. "opener" and "closer" are its outermost dependents of any
        kind. "left_children" and "right_children" are the sets of its dependents' tags, and
        "governor" is its head's tag.
        """
        cdef Py_ssize_t word, head, n = self.n_words
        array = batch_heads(self.words, heads)
        cdef const int* parents = ints_of(array, n)
        result = np.zeros((N_TREE_ATTRIBUTES, n), np.uint32)
        cdef uint32_t* values = values_of(result, N_TREE_ATTRIBUTES * n)
        with nogil:
            # On each side, the outermost dependent comes last.
            for word in range(n):
                head = parents[word]
                if head < n:
                    values[GOVERNOR * n + word] = self.tags[head]
                if head < word:
                    values[RIGHT_CHILDREN * n + head] |= 1u << self.class_of[word]
                    values[CLOSER * n + head] = self.names[word]
                    if self.is_marker(word):
                        values[POSTMARKER * n + head] = self.names[word]
            for word in range(n - 1, -1, -1):
                head = parents[word]
                if word < head < n:
                    values[LEFT_CHILDREN * n + head] |= 1u << self.class_of[word]
                    values[OPENER * n + head] = self.names[word]
                    if self.is_marker(word):
                        values[MARKER * n + head] = self.names[word]
        self.derived = ValueTable(TREE_ROWS, result, self.derived)
