"""Apply edit rules to words, and look up the evidence for them."""

cimport cython

from spacy_esl.tasks.features.spelling cimport hash_text
from spacy_esl.tasks.lemmatization.keys cimport LONGEST_WORD, read_text, straightened

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.lemmatization.edits import Edit


cdef inline bint has_at(Letters& text, int start, Letters& part) noexcept nogil:
    cdef int k
    for k in range(part.size()):
        if straightened(text[start + k]) != straightened(part[k]):
            return False
    return True


@cython.final
cdef class Rules:
    """The edits, the inner changes that combine freely, and the lexicon."""

    def __init__(self, edits, inner_changes, lexicon):
        self.arguments = edits, inner_changes, lexicon
        if not edits or edits[0] != Edit():
            raise EslError("The first edit must change nothing.")
        self.bounds.push_back(0)
        for edit in edits:
            names = edit.names
            for place, change in enumerate(edit.changes):
                self.add_change(change, names[min(place, 2)])
            self.bounds.push_back(self.changes.size())
        for change in inner_changes:
            self.add_change(change, str(change))
        self.index, self.labels, self.counts = lexicon.index, lexicon.labels, lexicon.counts
        # An unknown key has the empty run at the end.
        self.starts = np.cumsum(np.concatenate([[0], lexicon.sizes, [0]]), dtype=np.int32)
        if (
            len(lexicon.keys) != len(lexicon.sizes)
            or not len(self.labels) == len(self.counts) == lexicon.sizes.sum(dtype=np.int64)
            or np.any(lexicon.sizes < 0)
            or np.any(lexicon.labels < 0)
        ):
            raise EslError("A lexicon needs a label and a count for each of its pairs.")

    def __reduce__(self):
        return Rules, self.arguments

    def with_counts(self, counts):
        """These rules with other counts for the lexicon's pairs, int32[n_pairs]."""
        if len(counts) != len(self.labels):
            raise EslError(f"Expected {len(self.labels)} counts, not {len(counts)}.")
        cdef Rules copy = Rules.__new__(Rules)
        copy.changes, copy.bounds, copy.index = self.changes, self.bounds, self.index
        copy.starts, copy.labels, copy.counts = self.starts, self.labels, counts
        return copy

    cdef int add_change(self, change, str name) except -1:
        cdef Substitution added
        read_text(change.old, added.old)
        read_text(change.new, added.replacement)
        added.gap, added.name = max(0, min(change.gap, LONGEST_WORD)), hash_text(name)
        self.changes.push_back(added)
        return 0

    cdef bint fits(self, Rule* rule, Letters& lower) noexcept nogil:
        """Whether the word has all that the rule replaces, and something would be left."""
        cdef Substitution* prefix = &self.changes[self.bounds[rule.edit]]
        cdef Substitution* change
        cdef int k, start = prefix.old.size(), end = lower.size()
        for k in range(self.n_steps(rule)):
            change = self.step(rule, k)
            end -= change.gap + change.old.size()
            if end < start or not has_at(lower, end, change.old):
                return False
        if end == start and rule.edit:  # Only a form's own edit may replace all of it.
            return rule.count > 0 and change.replacement.size() > 0
        return has_at(lower, 0, prefix.old)

    cdef int apply(self, Rule* rule, Letters& word, Letters& lemma) except -1 nogil:
        """Set `lemma` to the word as a rule that fits rewrites it."""
        cdef Substitution* change
        cdef int k, end = word.size()
        lemma.assign(word)
        for k in range(self.n_steps(rule)):
            change = self.step(rule, k)
            end -= change.gap + change.old.size()
            lemma.replace(end, change.old.size(), change.replacement)
        change = &self.changes[self.bounds[rule.edit]]
        if change.old.size() or change.replacement.size():
            lemma.replace(0, change.old.size(), change.replacement)
        return 0
