cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.tasks.features.summaries cimport KeyIndex
from spacy_esl.tasks.lemmatization.keys cimport N_TAGS, Letters


cdef struct Substitution:
    Letters old
    Letters replacement
    int gap
    uint32_t name  # An inner change's is that of all those in its edit.


cdef struct Rule:
    # An edit that was seen, or its ends with another inner change, and the evidence for it.
    int edit
    int inner  # A place in `Rules.changes`, or -1.
    int count, tag_count  # With this form.
    int shortest_ending, longest_ending  # Of those that it was seen with.
    int n_forms  # With the shortest.
    float probability, tag_probability  # Given the form's endings.


cdef struct Tally:
    int total
    int tagged


@cython.final
cdef class Rules:
    cdef tuple arguments
    cdef vector[Substitution] changes  # Edit by edit, and then the free inner changes.
    cdef vector[int] bounds  # Of each edit's changes.
    cdef KeyIndex index
    cdef const int[::1] starts, labels, counts

    cdef int add_change(self, change, str name) except -1
    cdef bint fits(self, Rule* rule, Letters& lower) noexcept nogil
    cdef int apply(self, Rule* rule, Letters& word, Letters& lemma) except -1 nogil

    cdef inline bint has(self, uint32_t key) noexcept nogil:
        cdef int pair, place = self.index.place(key)
        for pair in range(self.starts[place], self.starts[place + 1]):
            if self.counts[pair] > 0:
                return True
        return False

    cdef inline Tally tally(self, uint32_t key, int tag) noexcept nogil:
        """A key's count, and its count with the tag."""
        return self.tally_of(key, tag, -1)

    cdef inline Tally tally_of(self, uint32_t key, int tag, int only) noexcept nogil:
        """The same for `only` one edit or case, unless that is -1."""
        cdef int pair, place = self.index.place(key)
        cdef Tally tally = Tally(0, 0)
        for pair in range(self.starts[place], self.starts[place + 1]):
            if only < 0 or self.labels[pair] // N_TAGS == only:
                tally.total += self.counts[pair]
                if self.labels[pair] % N_TAGS == tag:
                    tally.tagged += self.counts[pair]
        return tally

    cdef inline int n_steps(self, Rule* rule) noexcept nogil:
        return 2 if rule.inner >= 0 else self.bounds[rule.edit + 1] - self.bounds[rule.edit] - 1

    cdef inline Substitution* step(self, Rule* rule, int number) noexcept nogil:
        """The suffix's change, then the inner ones, counting from 0."""
        if number and rule.inner >= 0:
            return &self.changes[rule.inner]
        return &self.changes[self.bounds[rule.edit] + 1 + number]
