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
from libcpp.algorithm cimport sort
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
        void assign(const Text& other) except +
        void replace(size_t start, size_t length, const Text& other) except +

cdef extern from "Python.h" nogil:
    # These only read Unicode's tables.
    bint is_upper "Py_UNICODE_ISUPPER"(Letter letter)
    bint is_lower "Py_UNICODE_ISLOWER"(Letter letter)
    Letter to_upper "Py_UNICODE_TOUPPER"(Letter letter)

cdef enum:
    FIRST, FAMILIARITY
    PREFIX_EDIT, SUFFIX_EDIT, INNER_EDIT, CASING, RANK, EDIT_COUNT, INNER_EVIDENCE
    FORM_SHARE, FORM_TAG_SHARE, ENDING_LENGTH, ENDING_ODDS, ENDING_TAG_ODDS
    LEMMA, LEMMA_COUNT, LEMMA_TAG_COUNT, CASE_SHARE, CASE_TAG_SHARE, LEMMA_ENDING, LEMMA_TAG_ENDING
    LEMMA_SUFFIX
    N_SUFFIXES = 4
    N_FEATURES = LEMMA_SUFFIX + N_SUFFIXES

# The first two are the same for all of a word's candidates.
FEATURES = (
    "first", "familiarity",
    "prefix_edit", "suffix_edit", "inner_edit", "casing", "rank", "edit_count", "inner_evidence",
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
    SHORTEST_EVIDENCE = 4  # Letters that must be a known lemma, or end one, for an inner change.
    COMMON = 3  # A form that was seen so often with its tag keeps to its own edits.
    FEWEST_FORMS = 2  # For an edit to be tried though it leads to no known lemma.
    N_GUESSES = 8  # The most such edits.

cdef float SMOOTHING = 2  # The count that an ending leaves to the next shorter one.
# The least likelihood of an edit that is tried at all, that needs no known lemma, and that is
# combined with inner changes.
cdef float POSSIBLE = 0.001, LIKELY = 0.008, COMBINED = 0.05
cdef uint32_t SPREAD = 0x9E3779B1U  # A lexicon finds keys by their top bits.

TAG_LIMIT = N_TAGS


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
    int shortest_ending, longest_ending  # Of those that it was seen with.
    int n_forms  # With the shortest.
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


def form_entries(str lower, int edit, int span, int tag):
    """The (key, label) pairs of a form with an edit's number: its own, then its endings'."""
    cdef Text text
    cdef vector[uint32_t] keys
    read_text(lower, text)
    ending_keys(text, FORMS, keys)
    cdef int k, longest = min(text.size(), max(span + 1, <int>LONGEST_ENDING))
    endings = [keys[k] for k in range(span, longest + 1)] if span < text.size() else []
    return [(key, edit * N_TAGS + tag) for key in (keys.back(), *endings)]


def lemma_entries(str lemma, int tag):
    """The (key, label) pairs of a lemma: its own, then its endings'."""
    cdef Text text
    cdef vector[uint32_t] keys
    read_text(lemma, text)
    cdef int k, case = case_of(text)
    read_text(lower_case(lemma), text)
    ending_keys(text, LEMMAS, keys)
    cdef int longest = min(text.size(), <int>LONGEST_LEMMA_ENDING)
    endings = [(keys[k], tag) for k in range(SHORTEST_LEMMA_ENDING, longest + 1)]
    return [(keys.back(), case * N_TAGS + tag), *endings]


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
    keys[0] = state * SPREAD
    for k in range(n):
        letter = straightened(text[n - 1 - k])
        state = extend(state, c"0" if c"0" <= letter <= c"9" else letter)
        keys[k + 1] = state * SPREAD
    keys[n + 1] = word_key(keys[n])


cdef inline uint32_t word_key(uint32_t ending_key) noexcept nogil:
    """The key of the word that is just that ending."""
    return extend(ending_key, c" ") * SPREAD


cdef inline uint32_t straightened(Letter letter) noexcept nogil:
    """A curly apostrophe counts as a straight one."""
    return c"'" if letter == 0x2019 else letter


cdef inline bint has_at(Text& text, int start, Text& part) noexcept nogil:
    cdef int k
    for k in range(part.size()):
        if straightened(text[start + k]) != straightened(part[k]):
            return False
    return True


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


cdef inline Rule unseen_rule(int edit) noexcept nogil:
    return Rule(edit, -1, 0, 0, 0, 0, 0, 0, 0)


cdef inline float likelihood(const Rule* rule) noexcept nogil:
    """The sum of its probabilities with and without the tag."""
    return rule.probability + rule.tag_probability


cdef bint is_likelier(const Rule& first, const Rule& second) noexcept nogil:
    if first.count != second.count:
        return first.count > second.count
    if likelihood(&first) != likelihood(&second):
        return likelihood(&first) > likelihood(&second)
    return first.edit < second.edit


cdef inline bint is_possible(Rule* rule) noexcept nogil:
    """Whether to see if its lemma is known."""
    return rule.count > 0 or rule.edit == 0 or likelihood(rule) >= POSSIBLE


cdef inline bint is_likely(Rule* rule, int rank) noexcept nogil:
    """Whether to try it though its lemma is unknown. What one form did is no rule for others."""
    if rank >= N_GUESSES or rule.n_forms < FEWEST_FORMS:
        return False
    return likelihood(rule) >= LIKELY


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

    cdef inline bint has(self, uint32_t key) noexcept nogil:
        cdef int pair, place = self.index.place(key)
        for pair in range(self.starts[place], self.starts[place + 1]):
            if self.counts[pair] > 0:
                return True
        return False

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

    cdef inline int n_steps(self, Rule* rule) noexcept nogil:
        return 2 if rule.inner >= 0 else self.bounds[rule.edit + 1] - self.bounds[rule.edit] - 1

    cdef inline Change* step(self, Rule* rule, int number) noexcept nogil:
        """The suffix's change, then the inner ones, counting from 0."""
        if number and rule.inner >= 0:
            return &self.changes[rule.inner]
        return &self.changes[self.bounds[rule.edit] + 1 + number]

    cdef bint fits(self, Rule* rule, Text& lower) noexcept nogil:
        """Whether the word has all that the rule replaces, and something would be left."""
        cdef Change* prefix = &self.changes[self.bounds[rule.edit]]
        cdef Change* change
        cdef int k, start = prefix.old.size(), end = lower.size()
        for k in range(self.n_steps(rule)):
            change = self.step(rule, k)
            end -= change.gap + change.old.size()
            if end < start or not has_at(lower, end, change.old):
                return False
        if end == start and rule.edit:  # Only a form's own edit may replace all of it.
            return rule.count > 0 and change.replacement.size() > 0
        return has_at(lower, 0, prefix.old)

    cdef int apply(self, Rule* rule, Text& word, Text& lemma) except -1 nogil:
        """Set `lemma` to the word as a rule that fits rewrites it."""
        cdef Change* change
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
        self.write(&self.offered[self.found[candidate].rule], self.found[candidate].case)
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
        cdef int k
        cdef Rule* rule
        self.offered.clear()
        self.found.clear()
        self.offer_edits()
        for k in range(self.offered.size()):
            rule = &self.offered[k]
            self.rewrite(rule)
            if rule.count or rule.edit == 0:
                self.add_cases(k)
            elif self.lemma.size() > 1 and (is_likely(rule, k) or self.is_attested(rule)):
                self.add_cases(k)
        if self.seen.total == 0:
            self.combine_changes()
        if self.found.empty():
            self.offered.assign(1, unseen_rule(0))
            self.found.resize(1)
            self.found[0].case = MIXED
        return 0

    cdef inline int rewrite(self, Rule* rule) except -1 nogil:
        """Set `lemma` and its `keys`."""
        self.rules.apply(rule, self.lower, self.lemma)
        ending_keys(self.lemma, LEMMAS, self.keys)
        return 0

    cdef int offer_edits(self) except -1 nogil:
        """Offer those edits of the form and of its endings that fit, the likeliest first."""
        cdef int k, n_fitting = 0
        cdef Rule* rule
        self.seen = Tally(0, 0)
        if self.is_verbatim:
            return 0
        ending_keys(self.lower, FORMS, self.keys)
        self.offer_own_edits()
        if self.seen.tagged < COMMON:
            self.offer_edits_of_endings()
        for k in range(self.offered.size()):
            self.place_of[self.offered[k].edit] = -1
            rule = &self.offered[k]
            if is_possible(rule) and self.rules.fits(rule, self.lower):
                self.offered[n_fitting] = rule[0]
                n_fitting += 1
        self.offered.resize(n_fitting)
        sort(self.offered.begin(), self.offered.end(), is_likelier)
        return 0

    cdef void offer_own_edits(self) noexcept nogil:
        cdef int pair, place = self.rules.index.place(self.keys.back())
        cdef Rule* rule
        self.seen = self.rules.tally(self.keys.back(), self.tag)
        for pair in range(self.rules.starts[place], self.rules.starts[place + 1]):
            rule = self.rule_of(pair)
            if rule:
                rule.count += self.rules.counts[pair]
                if self.rules.labels[pair] % N_TAGS == self.tag:
                    rule.tag_count += self.rules.counts[pair]

    cdef void offer_edits_of_endings(self) noexcept nogil:
        """Each ending's estimate is interpolated with the next shorter one's."""
        cdef int pair, place, length, count
        cdef float rest = 1, tag_rest = 1
        cdef Rule* rule
        cdef Tally ending
        for length in range(self.lower.size(), -1, -1):
            ending = self.rules.tally(self.keys[length], self.tag)
            if ending.total == 0:
                continue
            rest /= ending.total + SMOOTHING
            tag_rest /= ending.tagged + SMOOTHING
            place = self.rules.index.place(self.keys[length])
            for pair in range(self.rules.starts[place], self.rules.starts[place + 1]):
                rule, count = self.rule_of(pair), self.rules.counts[pair]
                if not rule:
                    continue
                if length != rule.shortest_ending:
                    rule.shortest_ending, rule.n_forms = length, 0
                rule.longest_ending = max(rule.longest_ending, length)
                rule.n_forms += count
                rule.probability += rest * count
                if self.rules.labels[pair] % N_TAGS == self.tag:
                    rule.tag_probability += tag_rest * count
            rest *= SMOOTHING
            tag_rest *= SMOOTHING
            if rest + tag_rest < POSSIBLE:
                break
        if self.place_of[0] < 0:
            self.offered.push_back(unseen_rule(0))

    cdef Rule* rule_of(self, int pair) noexcept nogil:
        """The rule for a pair of the lexicon, which is offered if it is new. NULL if none."""
        cdef size_t edit = self.rules.labels[pair] // N_TAGS
        if self.rules.counts[pair] <= 0 or edit >= self.place_of.size():
            return NULL
        if self.place_of[edit] < 0:
            self.place_of[edit] = self.offered.size()
            self.offered.push_back(unseen_rule(edit))
        return &self.offered[self.place_of[edit]]

    cdef int combine_changes(self) except -1 nogil:
        """Add the attested lemmas that a likely edit gives with an inner change."""
        cdef int k, inner
        cdef Rule rule
        for k in range(self.offered.size()):
            rule = self.offered[k]
            if self.rules.n_steps(&rule) > 1 or likelihood(&rule) < COMBINED:
                continue
            for inner in range(self.rules.bounds.back(), self.rules.changes.size()):
                rule.inner = inner
                if self.rules.fits(&rule, self.lower):
                    self.rewrite(&rule)
                    if self.is_attested(&rule):
                        self.offered.push_back(rule)
                        self.add_cases(self.offered.size() - 1)
        return 0

    cdef bint is_attested(self, Rule* rule) noexcept nogil:
        """Whether the lemma is known, or ends like a known one as far back as the changes go."""
        if self.rules.has(self.keys.back()):
            return True
        if self.rules.n_steps(rule) > 1:
            return self.inner_evidence(rule) > 0
        return (
            rule.n_forms >= FEWEST_FORMS
            and self.lemma.size() > LONGEST_ENDING
            and self.rules.has(self.keys[<int>LONGEST_ENDING])
        )

    cdef uint32_t inner_evidence(self, Rule* rule) noexcept nogil:
        """1 if a known lemma has the ending with the changes, plus 2 if one follows them.

        Either holds of many compounds.
        """
        cdef int k, after = 0, length = 0
        cdef uint32_t evidence = 0
        cdef Change* change
        for k in range(self.rules.n_steps(rule)):
            change = self.rules.step(rule, k)
            after = length + change.gap
            length = after + change.replacement.size()
        length = max(length + 1, SHORTEST_EVIDENCE + 1)
        if length <= self.lemma.size() and self.rules.has(self.keys[length]):
            evidence += 1
        if after >= SHORTEST_EVIDENCE and self.rules.has(word_key(self.keys[after])):
            evidence += 2
        return evidence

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
        values[EDIT_COUNT] = count_class(rule.n_forms)
        values[INNER_EVIDENCE] = 1 + self.inner_evidence(rule) if inner >= 0 else 0
        values[FORM_SHARE] = share_class(rule.count, self.seen.total)
        values[FORM_TAG_SHARE] = share_class(rule.tag_count, self.seen.tagged)
        values[ENDING_LENGTH] = min(rule.longest_ending, LONGEST_ENDING + 1)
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

    cdef int write(self, Rule* rule, int case) except -1 nogil:
        """Set `lemma` to the rule's in this case. In the word's own, letters stay as written."""
        if case == MIXED or case == self.case:
            self.rules.apply(rule, self.form, self.lemma)
        else:
            self.rules.apply(rule, self.lower, self.lemma)
        cdef int k
        for k in range(self.lemma.size() if case == UPPER else 1 if case == TITLE else 0):
            self.lemma[k] = to_upper(self.lemma[k])
        return 0
