"""A word's candidate lemmas, and the basic features of each. Saved models rely on their values."""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.math cimport INFINITY, log2f
from libc.stdint cimport uint32_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport all_within, ints_of, values_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.column cimport Column
from spacy_esl.tasks.features.spelling cimport SEED, extend
from spacy_esl.tasks.layout cimport Layout
from spacy_esl.tasks.lemmatization.keys cimport (
    FORMS,
    LEMMAS,
    LONGEST_ENDING,
    LONGEST_LEMMA_ENDING,
    LOWER,
    MIXED,
    N_CASES,
    N_TAGS,
    SHORTEST_LEMMA_ENDING,
    TITLE,
    UPPER,
    Letters,
    case_of,
    ending_keys,
    is_verbatim,
    read_text,
    to_upper,
    word_key,
)
from spacy_esl.tasks.lemmatization.rules cimport Rule, Rules, Substitution, Tally

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.lemmatization.keys import lower_case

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
    SHORTEST_EVIDENCE = 4  # Letters that must be a known lemma, or end one, for an inner change.
    COMMON = 3  # A form that was seen so often with its tag keeps to its own edits.
    FEWEST_FORMS = 2  # For an edit to be tried though it leads to no known lemma.
    N_GUESSES = 8  # The most such edits.

cdef float SMOOTHING = 2  # The count that an ending leaves to the next shorter one.
# The least likelihood of an edit that is tried at all, that needs no known lemma, and that is
# combined with inner changes.
cdef float POSSIBLE = 0.001, LIKELY = 0.008, COMBINED = 0.05


cdef struct Candidate:
    int rule
    int case
    uint32_t values[N_FEATURES]


cdef uint32_t hash_letters(Letters& text) noexcept nogil:
    cdef uint32_t state = SEED
    cdef int k
    for k in range(text.size()):
        state = extend(state, text[k])
    return state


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
cdef class LemmaCandidates:
    """Finds the candidates of some words, one word at a time and on one thread.

    `tags` numbers each word's main tag as the lexicon does, int32[n_words].
    """

    cdef Rules rules
    cdef Layout layout
    cdef Column forms
    cdef object tag_array  # Keeps `tags` alive.
    cdef const int* tags
    cdef vector[bint] is_first
    cdef vector[int] extras  # Which of FEATURES fill the rest of a row.
    # Of the word at hand:
    cdef int word, tag, case
    cdef bint is_verbatim
    cdef Letters form, lower, lemma
    cdef Tally seen
    cdef vector[uint32_t] keys
    cdef vector[Rule] offered
    cdef vector[int] place_of  # By edit: its place in `offered`, or -1.
    cdef vector[Candidate] found

    def __init__(self, Rules rules not None, words, features, tags):
        self.rules, self.forms, self.tag_array = rules, words["form"], tags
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
        allow_interrupt(0)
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
        if self.found.size() == 1:
            return 0
        for k in range(self.found.size()):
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
        cdef Substitution* change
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
            cased = self.rules.tally_of(key, self.tag, case) if known.total else known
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
        if case == TITLE:
            self.lemma[0] = to_upper(self.lemma[0])
        elif case == UPPER:
            for k in range(self.lemma.size()):
                self.lemma[k] = to_upper(self.lemma[k])
        return 0
