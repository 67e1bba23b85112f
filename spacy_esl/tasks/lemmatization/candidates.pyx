"""A word's candidate lemmas, and the basic features of each.

One lexicon holds all that training showed. A form and its endings have the edits that they took,
and a lemma and its endings have their letter case, each beside a tag. Saved models rely on its
keys and labels, and on the features' values.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.math cimport INFINITY, log2f
from libc.stdint cimport uint32_t
from libcpp.algorithm cimport stable_sort
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport all_within, ints_of, values_of
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.column cimport Column
from spacy_esl.tasks.features.spelling cimport SEED, extend, hash_text
from spacy_esl.tasks.features.summaries cimport KeyIndex
from spacy_esl.tasks.layout cimport Layout

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.lemmatization.edits import Edit

cdef extern from "<string>" nogil:
    ctypedef uint32_t Letter "char32_t"
    cdef cppclass Text "std::u32string":
        int size()
        Letter* data()
        Letter& operator[](size_t place)
        void clear()
        void push_back(Letter letter) except +
        int compare(size_t start, size_t length, const Text& other)
        void replace(size_t start, size_t length, const Text& other) except +

cdef extern from "Python.h" nogil:
    # These only read Unicode's tables.
    bint is_upper "Py_UNICODE_ISUPPER"(Letter letter)
    bint is_lower "Py_UNICODE_ISLOWER"(Letter letter)
    Letter to_upper "Py_UNICODE_TOUPPER"(Letter letter)

cdef enum:
    FIRST, FAMILIARITY
    PREFIX_EDIT, SUFFIX_EDIT, INNER_EDIT, CASING, RANK
    FORM_SHARE, FORM_TAG_SHARE, ENDING_LENGTH, ENDING_ODDS, ENDING_TAG_ODDS
    LEMMA, LEMMA_COUNT, LEMMA_TAG_COUNT, CASE_SHARE, CASE_TAG_SHARE, LEMMA_ENDING, LEMMA_TAG_ENDING
    LEMMA_SUFFIX
    N_SUFFIXES = 4
    N_FEATURES = LEMMA_SUFFIX + N_SUFFIXES

# The first two are the same for all of a word's candidates.
FEATURES = (
    "first", "familiarity",
    "prefix_edit", "suffix_edit", "inner_edit", "casing", "rank",
    "form_share", "form_tag_share", "ending_length", "ending_odds", "ending_tag_odds",
    "lemma", "lemma_count", "lemma_tag_count", "case_share", "case_tag_share",
    "lemma_ending", "lemma_tag_ending",
    *[f"lemma_suffix{k + 1}" for k in range(N_SUFFIXES)],
)
ROLES = ("word",)

cdef enum:
    LOWER, TITLE, UPPER, MIXED, N_CASES

cdef enum:
    N_TAGS = 256  # A label is an edit or a case times this, plus a tag.
    FORMS = 1
    LEMMAS = 2
    LONGEST_WORD = 64
    SHORTEST_LEMMA_ENDING = 3
    LONGEST_ENDING = 6  # Unless an edit reaches further.
    LONGEST_LEMMA_ENDING = 7
    COMMON = 10  # A form that was seen so often keeps to its own edits.
    N_GUESSES = 6  # Edits that are tried though they lead to no known lemma.
    N_COMBINED = 8  # Changes of suffix that are tried with each inner change.

cdef float SMOOTHING = 2  # The count that an ending leaves to the next shorter one.

TAG_LIMIT, COMMON_COUNT = N_TAGS, COMMON


cdef struct Change:
    Text old
    Text replacement
    int gap
    uint32_t name  # An inner change's is that of all those in its edit.


cdef struct Rule:
    # An edit that was seen, or its ends with another inner change, and the evidence for it.
    int edit
    int inner  # A place in `Rules.changes`, or -1.
    int count, tag_count  # With this form.
    int ending_length
    float probability, tag_probability  # Given the form's endings.


cdef struct Candidate:
    int rule
    int case
    uint32_t values[N_FEATURES]


cdef struct Tally:
    int total
    int tagged


def lower_case(str form):
    """The lower case, if it has a letter for each of the form's."""
    cdef str lower = form.lower()
    return lower if len(lower) == len(form) else form


cpdef bint is_verbatim(str form):
    """Whether it is an address, a user name or too long for a word, and so its own lemma."""
    return len(form) > LONGEST_WORD or len(form) > 4 and (
        "://" in form or form[:4].lower() == "www." or "@" in form[:len(form) - 2]
    )


def lexicon_entries(str lower, str lemma, int edit, int span, int tag, bint is_rare):
    """The (key, label) pairs that one word adds. Only rare forms say what an ending means.

    `edit` is its number, or -1 if it is not kept.
    """
    cdef Text text
    cdef vector[uint32_t] keys
    cdef int k
    read_text(lemma, text)
    cdef int case = case_of(text)
    read_text(lower_case(lemma), text)
    ending_keys(text, LEMMAS, keys)
    entries = [(keys.back(), case * N_TAGS + tag)]
    for k in range(SHORTEST_LEMMA_ENDING, min(text.size(), <int>LONGEST_LEMMA_ENDING) + 1):
        entries.append((keys[k], tag))
    if edit >= 0:
        read_text(lower, text)
        ending_keys(text, FORMS, keys)
        entries.append((keys.back(), edit * N_TAGS + tag))
        if is_rare and span < text.size():
            for k in range(span, min(text.size(), max(span + 1, <int>LONGEST_ENDING)) + 1):
                entries.append((keys[k], edit * N_TAGS + tag))
    return entries


cdef int read_text(str string, Text& text) except -1:
    cdef Py_UCS4 letter
    text.clear()
    for letter in string:
        text.push_back(<uint32_t>letter)
    return 0


cdef void ending_keys(Text& text, uint32_t kind, vector[uint32_t]& keys) noexcept nogil:
    """The key of each ending from the empty one up, then the word's. All digits are alike."""
    cdef uint32_t letter, state = extend(SEED, kind)
    cdef int k, n = text.size()
    keys.resize(n + 2)
    for k in range(n + 1):
        keys[k] = state * 0x9E3779B1U
        letter = text[n - 1 - k] if k < n else 0
        state = extend(state, c"0" if c"0" <= letter <= c"9" else letter)
    keys[n + 1] = state * 0x9E3779B1U


cdef uint32_t hash_letters(Text& text) noexcept nogil:
    cdef uint32_t state = SEED
    cdef int k
    for k in range(text.size()):
        state = extend(state, text[k])
    return state


cdef int case_of(Text& text) noexcept nogil:
    cdef int k, n_upper = 0
    cdef bint has_lower = False
    for k in range(text.size()):
        if is_lower(text[k]):
            has_lower = True
        elif is_upper(text[k]):
            n_upper += 1
    if n_upper == 0:
        return LOWER
    if n_upper == 1 and is_upper(text[0]):
        return TITLE
    return MIXED if has_lower else UPPER


cdef inline uint32_t count_class(int count) noexcept nogil:
    """0, 1, 2 to 3, 4 to 15, or more."""
    return count if count < 2 else 2 if count < 4 else 3 if count < 16 else 4


cdef inline uint32_t share_class(int count, int total) noexcept nogil:
    """No total, none of it, under a fifth, up to half, most or all."""
    if count == 0:
        return 1 if total else 0
    return 2 if 5 * count < total else 3 if 2 * count <= total else 4 if count < total else 5


cdef inline uint32_t odds_class(float probability) noexcept nogil:
    """From 0 for the least likely to 9, in steps of about a factor of three in the odds."""
    cdef float log_odds = log2f((probability + 1e-6) / (1.001 - probability))
    return <uint32_t>max(0, min(7 + log_odds / 1.5, 9))


cdef bint is_likelier(const Rule& first, const Rule& second) noexcept nogil:
    if first.count != second.count:
        return first.count > second.count
    return first.probability + first.tag_probability > second.probability + second.tag_probability


@cython.final
cdef class Rules:
    """The edits, the inner changes that combine freely, and the lexicon."""

    cdef tuple arguments
    cdef vector[Change] changes  # Edit by edit, and then the free inner changes.
    cdef vector[int] bounds  # Of each edit's changes.
    cdef KeyIndex index
    cdef const int[::1] starts, labels, counts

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
        cdef Change added
        read_text(change.old, added.old)
        read_text(change.new, added.replacement)
        added.gap, added.name = max(0, min(change.gap, LONGEST_WORD)), hash_text(name)
        self.changes.push_back(added)
        return 0

    cdef Tally tally(self, uint32_t key, int tag, int only=-1) noexcept nogil:
        """A key's count, and its count with the tag. `only` picks one edit or case."""
        cdef int pair, place = self.index.place(key)
        cdef Tally tally = Tally(0, 0)
        for pair in range(self.starts[place], self.starts[place + 1]):
            if only < 0 or self.labels[pair] // N_TAGS == only:
                tally.total += self.counts[pair]
                if self.labels[pair] % N_TAGS == tag:
                    tally.tagged += self.counts[pair]
        return tally

    cdef bint apply(self, Rule* rule, Text& lower, Text* source, Text& lemma) except -1 nogil:
        """Whether the rule fits the lower case. If so, `lemma` is the source as it rewrites it."""
        cdef Change* prefix = &self.changes[self.bounds[rule.edit]]
        cdef Change* change
        cdef int start = prefix.old.size(), end = lower.size()
        cdef int k, n = self.bounds[rule.edit + 1] - self.bounds[rule.edit]
        if start > end or lower.compare(0, start, prefix.old):
            return False
        (&lemma)[0] = source[0]
        for k in range(1, n if rule.inner < 0 else 3):
            change = &self.changes[rule.inner] if k == 2 and rule.inner >= 0 else prefix + k
            end -= change.gap + change.old.size()
            if end < start or lower.compare(end, change.old.size(), change.old):
                return False
            lemma.replace(end, change.old.size(), change.replacement)
        lemma.replace(0, start, prefix.replacement)
        # Only a form's own edit may leave nothing of its stem.
        return lemma.size() > 0 and (end > start or rule.count > 0 or rule.edit == 0)


@cython.final
cdef class Candidates:
    """Finds the candidates of some words, one word at a time and on one thread.

    `tags` numbers each word's main tag as the lexicon does, int32[n_words].
    """

    cdef Rules rules
    cdef Layout layout
    cdef Column forms
    cdef object arrays
    cdef const int* tags
    cdef vector[bint] is_first
    cdef vector[int] extras  # Which of FEATURES fill the rest of a row.
    # Of the word at hand:
    cdef int word, tag, case
    cdef bint is_verbatim
    cdef Text form, lower, lemma
    cdef Tally seen
    cdef vector[uint32_t] keys
    cdef vector[Rule] offered
    cdef vector[int] place_of  # By edit: its place in `offered`, or -1.
    cdef vector[Candidate] found

    def __init__(self, Rules rules not None, words, features, tags):
        self.rules, self.forms, self.arrays = rules, words["form"], tags
        self.layout = Layout(words, features, ROLES)
        self.forms.checked_ids()
        self.tags = ints_of(tags, self.layout.n_words)
        self.extras = [FEATURES.index(name) for name in self.layout.extras]
        self.place_of.assign(rules.bounds.size() - 1, -1)
        self.is_first.resize(self.layout.n_words)
        cdef Py_ssize_t sentence, n_sentences = words.n_sentences
        cdef const int* bounds = ints_of(words.bounds, n_sentences + 1)
        for sentence in range(n_sentences):
            self.is_first[bounds[sentence]] = True

    def table(self, places):
        """These words' candidates: their lemmas, their rows, and the bounds of each word's.

        Rows are uint32[n_candidates, n_features], and bounds are int32[n_places + 1].
        """
        cdef const int* words = self.checked(places)
        cdef vector[uint32_t] values
        cdef size_t k, width = self.layout.width
        lemmas, bounds = [], [0]
        for i in range(len(places)):
            self.read(words[i])
            self.search()
            for k in range(self.found.size()):
                values.resize(values.size() + width)
                self.fill(values.data() + values.size() - width, k)
                lemmas.append(self.spell(k))
            bounds.append(len(lemmas))
        rows = np.empty((len(lemmas), width), np.uint32)
        cdef uint32_t* cells = values_of(rows, values.size())
        for k in range(values.size()):
            cells[k] = values[k]
        return lemmas, rows, np.array(bounds, np.int32)

    def best(self, Scorer scorer not None, places):
        """The lemma of each of these words."""
        if scorer.features != self.layout.features:
            raise EslError("The scorer has other features than these candidates.")
        cdef const int* words = self.checked(places)
        cdef vector[uint32_t] row = vector[uint32_t](self.layout.width)
        cdef Py_ssize_t i
        lemmas = []
        for i in range(len(places)):
            self.read(words[i])
            self.search()
            lemmas.append(self.spell(self.choose(scorer, row.data())))
        return lemmas

    cdef const int* checked(self, places) except NULL:
        cdef const int* words = ints_of(places, len(places))
        if not all_within(words, len(places), 0, self.layout.n_words):
            raise EslError(f"There are only {self.layout.n_words} words.")
        return words

    cdef int read(self, int word) except -1:
        cdef str form = self.forms.strings[self.forms.first_id[word]]
        PyErr_CheckSignals()
        read_text(form, self.form)
        read_text(lower_case(form), self.lower)
        self.word, self.tag, self.case = word, self.tags[word], case_of(self.form)
        self.is_verbatim = is_verbatim(form)
        return 0

    cdef str spell(self, int candidate):
        if not self.write(&self.offered[self.found[candidate].rule], self.found[candidate].case):
            return ""
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, self.lemma.data(), self.lemma.size())

    cdef int choose(self, Scorer scorer, uint32_t* row) noexcept nogil:
        cdef float score, best_score = -INFINITY
        cdef int k, best = 0
        for k in range(self.found.size() if self.found.size() > 1 else 0):
            self.fill(row, k)
            score = scorer.score_one(row)
            if score > best_score:
                best, best_score = k, score
        return best

    cdef void fill(self, uint32_t* row, int candidate) noexcept nogil:
        cdef size_t k
        self.layout.fill(row, 0, self.word)
        for k in range(self.extras.size()):
            row[self.layout.first_extra + k] = self.found[candidate].values[self.extras[k]]

    cdef int search(self) except -1 nogil:
        """Find the word's candidates. There is always one."""
        cdef int k, n_guesses = 0
        cdef Rule* rule
        self.offered.clear()
        self.found.clear()
        self.offer_edits()
        for k in range(self.offered.size()):
            rule = &self.offered[k]
            if self.rules.apply(rule, self.lower, &self.lower, self.lemma):
                ending_keys(self.lemma, LEMMAS, self.keys)
                n_guesses += 1
                if rule.count or rule.edit == 0 or n_guesses <= N_GUESSES or self.is_attested(rule):
                    self.add_cases(k)
        if self.seen.total == 0 and not self.is_verbatim:
            self.combine_changes()
        if self.found.empty():
            self.found.resize(1)
            self.offered.assign(1, Rule(0, -1, 0, 0, 0, 0, 0))
            self.found[0].case = MIXED
        return 0

    cdef int offer_edits(self) except -1 nogil:
        """The edits of the form and of its endings, the likeliest first."""
        cdef int pair, place, length, count
        cdef float rest = 1, tag_rest = 1
        cdef Rule* rule
        cdef Tally ending
        self.seen = Tally(0, 0)
        if self.is_verbatim:
            return 0
        ending_keys(self.lower, FORMS, self.keys)
        self.seen = self.rules.tally(self.keys.back(), self.tag)
        place = self.rules.index.place(self.keys.back())
        for pair in range(self.rules.starts[place], self.rules.starts[place + 1]):
            rule, count = self.rule_of(pair), self.rules.counts[pair]
            if rule:
                rule.count += count
                if self.rules.labels[pair] % N_TAGS == self.tag:
                    rule.tag_count += count
        if self.seen.total < COMMON or self.seen.tagged == 0:
            for length in range(self.lower.size(), -1, -1):
                ending = self.rules.tally(self.keys[length], self.tag)
                if ending.total == 0:
                    continue
                rest /= ending.total + SMOOTHING
                tag_rest /= ending.tagged + SMOOTHING
                place = self.rules.index.place(self.keys[length])
                for pair in range(self.rules.starts[place], self.rules.starts[place + 1]):
                    rule, count = self.rule_of(pair), self.rules.counts[pair]
                    if rule:
                        rule.ending_length = max(rule.ending_length, length)
                        rule.probability += rest * count
                        if self.rules.labels[pair] % N_TAGS == self.tag:
                            rule.tag_probability += tag_rest * count
                rest *= SMOOTHING
                tag_rest *= SMOOTHING
            if self.place_of[0] < 0:
                self.offered.push_back(Rule(0, -1, 0, 0, 0, 0, 0))
        for place in range(self.offered.size()):
            self.place_of[self.offered[place].edit] = -1
        stable_sort(self.offered.begin(), self.offered.end(), is_likelier)
        return 0

    cdef Rule* rule_of(self, int pair) noexcept nogil:
        """The rule for a pair of the lexicon, which is offered if it is new. NULL if none."""
        cdef size_t edit = self.rules.labels[pair] // N_TAGS
        if self.rules.counts[pair] <= 0 or edit >= self.place_of.size():
            return NULL
        if self.place_of[edit] < 0:
            self.place_of[edit] = self.offered.size()
            self.offered.push_back(Rule(edit, -1, 0, 0, 0, 0, 0))
        return &self.offered[self.place_of[edit]]

    cdef int combine_changes(self) except -1 nogil:
        """Add the attested lemmas that a likely edit gives with an inner change."""
        cdef int k, inner, n_tried = 0
        cdef Rule rule
        for k in range(self.offered.size()):
            rule = self.offered[k]
            if self.rules.bounds[rule.edit + 1] - self.rules.bounds[rule.edit] > 2:
                continue
            for inner in range(self.rules.bounds.back(), self.rules.changes.size()):
                rule.inner = inner
                if self.rules.apply(&rule, self.lower, &self.lower, self.lemma):
                    ending_keys(self.lemma, LEMMAS, self.keys)
                    if self.is_attested(&rule):
                        self.offered.push_back(rule)
                        self.add_cases(self.offered.size() - 1)
            n_tried += 1
            if n_tried == N_COMBINED:
                break
        return 0

    cdef bint is_attested(self, Rule* rule) noexcept nogil:
        """Whether the lemma is known, or ends as one does, as a compound would."""
        cdef int length = LONGEST_ENDING
        if self.rules.tally(self.keys.back(), self.tag).total:
            return True
        if rule.inner >= 0 and self.rules.changes[rule.inner].gap > length // 2:
            return False
        return self.lemma.size() > length and self.rules.tally(self.keys[length], self.tag).total

    cdef int add_cases(self, int place) except -1 nogil:
        """Add the lemma whose keys are at hand, in the word's case, in lower case and as seen."""
        cdef Candidate candidate
        cdef Rule* rule = &self.offered[place]
        cdef uint32_t key = self.keys.back()
        cdef Tally cased, known = self.rules.tally(key, self.tag)
        cdef int case
        self.describe(rule, known, candidate.values)
        for case in range(N_CASES):
            cased = self.rules.tally(key, self.tag, case) if known.total else known
            if not (
                case == LOWER
                or case == self.case
                or (case == TITLE and self.case == UPPER)
                or (case != MIXED and cased.total)
            ):
                continue
            self.write(rule, case)
            candidate.rule, candidate.case = place, case
            candidate.values[LEMMA] = hash_letters(self.lemma)
            candidate.values[CASING] = N_CASES * self.case + case
            candidate.values[CASE_SHARE] = share_class(cased.total, known.total)
            candidate.values[CASE_TAG_SHARE] = share_class(cased.tagged, known.tagged)
            if self.is_new(candidate.values[LEMMA]):
                self.found.push_back(candidate)
        return 0

    cdef bint is_new(self, uint32_t lemma) noexcept nogil:
        cdef size_t k
        for k in range(self.found.size()):
            if self.found[k].values[LEMMA] == lemma:
                return False
        return True

    cdef void describe(self, Rule* rule, Tally known, uint32_t* values) noexcept nogil:
        """Fill in the features that do not depend on the lemma's case."""
        cdef int k, n = self.lemma.size(), first = self.rules.bounds[rule.edit]
        cdef int inner = first + 2 if first + 2 < self.rules.bounds[rule.edit + 1] else rule.inner
        cdef uint32_t suffix = SEED
        cdef Tally ending
        values[FIRST] = self.is_first[self.word]
        values[FAMILIARITY] = count_class(self.seen.total)
        values[PREFIX_EDIT] = self.rules.changes[first].name
        values[SUFFIX_EDIT] = self.rules.changes[first + 1].name
        values[INNER_EDIT] = self.rules.changes[inner].name if inner >= 0 else SEED
        values[RANK] = 5 if rule.inner >= 0 else min(rule - self.offered.data(), 4)
        values[FORM_SHARE] = share_class(rule.count, self.seen.total)
        values[FORM_TAG_SHARE] = share_class(rule.tag_count, self.seen.tagged)
        values[ENDING_LENGTH] = min(rule.ending_length, LONGEST_ENDING + 1)
        values[ENDING_ODDS] = odds_class(rule.probability)
        values[ENDING_TAG_ODDS] = odds_class(rule.tag_probability)
        if rule.inner >= 0:  # The evidence is only for its suffix.
            values[ENDING_LENGTH] = values[ENDING_ODDS] = 0
            values[ENDING_TAG_ODDS] += 10
        values[LEMMA_COUNT] = count_class(known.total)
        values[LEMMA_TAG_COUNT] = count_class(known.tagged)
        values[LEMMA_ENDING] = values[LEMMA_TAG_ENDING] = 0
        for k in range(SHORTEST_LEMMA_ENDING, min(n, <int>LONGEST_LEMMA_ENDING) + 1):
            ending = self.rules.tally(self.keys[k], self.tag)
            if ending.total == 0:
                break
            values[LEMMA_ENDING] = k
            if ending.tagged:
                values[LEMMA_TAG_ENDING] = k
        for k in range(N_SUFFIXES):
            if k < n:
                suffix = extend(suffix, self.lemma[n - 1 - k])
            values[LEMMA_SUFFIX + k] = suffix

    cdef bint write(self, Rule* rule, int case) except -1 nogil:
        """Set `lemma` to the rule's in this case. In the word's own, its letters stay as written."""
        cdef bint is_own = case == MIXED or case == self.case
        if not self.rules.apply(rule, self.lower, &self.form if is_own else &self.lower, self.lemma):
            return False
        cdef int k
        for k in range(self.lemma.size() if case == UPPER else 1 if case == TITLE else 0):
            self.lemma[k] = to_upper(self.lemma[k])
        return True
