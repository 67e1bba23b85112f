"""Where a mention stands in its sentence: how prominent it is, and which subjects command it."""

from libc.stdint cimport uint32_t

from spacy_esl._util.buffers cimport ints_of
from spacy_esl.tasks.coref.records cimport N_BINDERS, Word, spread
from spacy_esl.tasks.features.spelling cimport SEED

from spacy_esl.tasks.words import Lookup

cdef enum:
    HIGHEST = 5
    LONGEST_CLIMB = 10
    LONGEST_PATH = 3  # Of the relations on the way to a binder, those that count.
    REFLEXIVE = 1  # In place of the path.
    # Bits of a frame, by their places in `ARGUMENTS`.
    SUBJECT = 1
    OBJECT = 2
    CASE = 256
    # Prominence, by role.
    OF_MAIN_SUBJECT = 96
    OF_SUBJECT = 72
    OF_OBJECT = 48
    OF_OTHER = 32
    OF_NESTED = 24

ARGUMENTS = ("nsubj", "obj", "iobj", "cop", "csubj", "ccomp", "xcomp", "advcl", "case")


def _bit_of(dep):
    relation = dep.partition(":")[0]
    return 1 << ARGUMENTS.index(relation) if relation in ARGUMENTS else 0


_argument_bits = Lookup(_bit_of)


# What a word governs, and the mention that it heads. Words and mentions are -1 if there are none.
cdef struct Node:
    int frame
    int subject
    int preposition
    int mention


cdef int add_roles(vector[Mention]& mentions, CorefText text) except -1:
    """Fill in what the records of a text's mentions say of their places in the trees."""
    argument_bits = _argument_bits(text.words["dep"])
    cdef const int* bits = ints_of(argument_bits, text.n_words)
    cdef const uint32_t* stems = text.attribute("prefix4")
    cdef const uint32_t* reflexives = text.attribute("morph:Reflex")
    cdef vector[Node] nodes
    cdef Mention* mention
    cdef int i
    with nogil:
        list_nodes(nodes, text, bits)
        for i in range(<int>mentions.size() - 1, -1, -1):  # The outermost stands for its head.
            nodes[mentions[i].head].mention = i
        for i in range(<int>mentions.size()):
            mention = &mentions[i]
            add_paths(mention, text)
            add_binders(mention, text, nodes.data())
            if reflexives[mention.head] != SEED:
                mention.binder_path = REFLEXIVE
            mention.prominence = prominence(mention, bits[mention.head])
            mention.own_frame = nodes[mention.head].frame & ~CASE
            if nodes[mention.head].preposition >= 0:
                mention.preposition = text.lower[nodes[mention.head].preposition]
            if mention.ancestors[0] >= 0:
                mention.frame = nodes[mention.ancestors[0]].frame & ~CASE
                mention.governor_stem = stems[mention.ancestors[0]]
    return 0


cdef int list_nodes(vector[Node]& nodes, CorefText text, const int* bits) except -1 nogil:
    cdef int word, parent
    nodes.assign(text.n_words, Node(0, -1, -1, -1))
    for word in range(text.n_words):
        parent = text.records[word].parent
        if parent >= 0:
            nodes[parent].frame |= bits[word]
            if bits[word] == SUBJECT:
                nodes[parent].subject = word
            elif bits[word] == CASE:
                nodes[parent].preposition = word
    return 0


cdef void add_paths(Mention* mention, CorefText text) noexcept nogil:
    cdef const Word* words = text.records.data()
    cdef uint32_t path = 0
    cdef int word = mention.head
    while words[word].parent >= 0 and mention.height < HIGHEST:
        path = spread(path) ^ text.dep[word]
        if mention.height < 3:
            mention.paths[mention.height] = path
        mention.height += 1
        word = words[word].parent


cdef void add_binders(Mention* mention, CorefText text, const Node* nodes) noexcept nogil:
    """Climb to each predicate whose subject does not hold the mention. That covers control."""
    cdef int step, parent, subject, word = mention.head, n_found = 0
    cdef uint32_t path = 0
    mention.binders[0] = mention.binders[1] = -1
    for step in range(LONGEST_CLIMB):
        parent = text.records[word].parent
        if parent < 0 or n_found == N_BINDERS:
            break
        if step < LONGEST_PATH:
            path = spread(path) ^ text.dep[word]
        subject = nodes[parent].subject
        if subject >= 0 and subject != word:
            mention.binders[n_found] = nodes[subject].mention
            if n_found == 0:
                mention.binder_path = path
            n_found += 1
        word = parent


cdef int prominence(const Mention* mention, int argument) noexcept nogil:
    if argument == SUBJECT:
        return OF_MAIN_SUBJECT if mention.height == 1 else OF_SUBJECT
    if argument == OBJECT or mention.is_possessive:
        return OF_OBJECT
    return OF_NESTED if mention.depth else OF_OTHER
