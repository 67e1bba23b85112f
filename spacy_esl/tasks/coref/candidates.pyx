"""The spans that may be mentions: list them, and keep the best of those that clash."""

from libc.math cimport floorf
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair

cimport cython

from spacy_esl._util.buffers cimport ints_of, items
from spacy_esl.tasks.coref.last_seen cimport LastSeen
from spacy_esl.tasks.coref.records cimport ONLY_PUNCTUATION, Word, note_repeat, rounded, score_bin
from spacy_esl.tasks.coref.spans cimport measure, measure_all, span_array
from spacy_esl.tasks.features.spelling cimport hash_text

import numpy as np

cdef enum:
    LONGEST = 60
    MOST_ENDS = 12  # For one start.
    MOST_ROOTS = 3  # A span with more is too far from being a phrase.
    VERB_BONUS = -30
    CUT_NAME_BONUS = -60  # For a title alone, or the later part of a name.

cdef uint32_t CONJ = hash_text("conj"), APPOS = hash_text("appos")
cdef uint32_t FLAT = hash_text("flat"), TITLE = hash_text("nmod:desc")
cdef uint32_t NOUN = hash_text("NOUN"), PROPN = hash_text("PROPN")
cdef uint32_t VERB = hash_text("VERB"), AUX = hash_text("AUX"), GROUPS = hash_text("group")


cdef struct EdgeScores:
    float neither
    float starts
    float ends
    float both


def edge_bins(scores):
    """int32[2, n_words]: the score bin of each word's starting a mention, and of its ending one.

    `scores` is float32[n_words, 4], for neither, starting, ending and both.
    """
    cdef Py_ssize_t word, n = len(scores)
    cdef const EdgeScores* rows = <EdgeScores*>items(scores, 4 * n, sizeof(float))
    result = np.empty((2, n), np.int32)
    cdef int* bins = ints_of(result, 2 * n)
    cdef EdgeScores row
    with nogil:
        for word in range(n):
            row = rows[word]
            bins[word] = score_bin(max(row.starts, row.both) - max(row.neither, row.ends))
            bins[n + word] = score_bin(max(row.ends, row.both) - max(row.neither, row.starts))
    return result


@cython.final
cdef class CandidateSpans:
    """The spans between likely edges, in text order and outer before inner.

    None crosses a sentence or a blank line. `edges` is what `edge_bins` returns, and `least` has
    the lowest bin that lets a start through, and an end.
    """

    def __init__(self, CorefText text not None, edges, least):
        cdef const int* starts = ints_of(edges, 2 * text.n_words)
        cdef const int* ends = starts + text.n_words
        cdef int least_start, least_end
        least_start, least_end = least
        values = edges.view(np.uint32)
        self.text = text
        self.attributes = text.attributes | {"starts": values[0], "ends": values[1]}
        with nogil:
            self._propose(starts, ends, least_start, least_end)
            self._count_words(starts, ends)
        self._find_repeats()

    def __len__(self):
        return self.records.size()

    @property
    def spans(self):
        """All of them as a `SpanArray`, each valued by its number."""
        cdef vector[int] numbers = range(self.records.size())
        return span_array(self.records, numbers, numbers.data())

    cdef int _propose(self, const int* starts, const int* ends, int least_start, int least_end
                      ) except -1 nogil:
        cdef int found[MOST_ENDS]
        cdef Span span
        cdef int start, k
        for start in range(self.text.n_words):
            if starts[start] >= least_start:
                for k in range(find_ends(self.text, start, ends, least_end, found) - 1, -1, -1):
                    measure(&span, self.text, start, found[k])
                    self.records.push_back(span)
        return 0

    cdef int _count_words(self, const int* starts, const int* ends) except -1 nogil:
        cdef Counts counts = Counts(0, 0, 0)
        cdef int word
        self.counts.resize(self.text.n_words + 1)
        for word in range(self.text.n_words):
            counts.likely_starts += starts[word] >= 0
            counts.likely_ends += ends[word] >= 0
            counts.punctuation += self.text.marks[word] == ONLY_PUNCTUATION
            self.counts[word + 1] = counts
        return 0

    cdef int _find_repeats(self) except -1:
        cdef LastSeen texts = LastSeen(), cores = LastSeen()
        with nogil:
            find_text_repeats(self, texts)
            find_core_repeats(self, cores)
        return 0

    def select(self, scores, int least):
        """The spans that no better one crosses or shares a head with, valued by their margins.

        `scores` is float32[n_spans, 2], against and for each span's being a mention. Spans
        whose margin is below `least` are left out.
        """
        cdef int i, n = self.records.size()
        cdef const float* pairs = <float*>items(scores, 2 * n, sizeof(float))
        cdef vector[pair[float, int]] best_first
        cdef vector[int] margins, kept
        cdef float margin
        with nogil:
            margins.resize(n)
            for i in range(n):
                margin = pairs[2 * i + 1] - pairs[2 * i]
                if margin >= least:
                    margins[i] = <int>floorf(margin)
                    best_first.push_back(pair[float, int](-margin, i))
            sort_by_sentence(self, best_first)
            keep_compatible(self, best_first, kept)
        return span_array(self.records, kept, margins.data())


cdef int find_ends(
    CorefText text, int start, const int* ends, int least, int* found
) noexcept nogil:
    """List and count the ends of the spans from one start, shortest first."""
    cdef const Word* words = text.records.data()
    cdef int waiting[LONGEST]  # For each word ahead, its children in the span so far.
    cdef int last, parent, n_roots = 0, n_found = 0
    for last in range(LONGEST):
        waiting[last] = 0
    for last in range(start, min(start + LONGEST, text.n_words)):
        if words[last].sentence != words[start].sentence or n_found == MOST_ENDS:
            break
        if last > start and words[last].starts_paragraph:
            break
        parent = words[last].parent
        n_roots -= waiting[last - start]
        if not start <= parent < last:
            n_roots += 1
        if last < parent < start + LONGEST:
            waiting[parent - start] += 1
        if ends[last] >= least and (n_roots <= MOST_ROOTS or not text.is_parsed):
            found[n_found] = last + 1
            n_found += 1
    return n_found


cdef int find_text_repeats(CandidateSpans candidates, LastSeen seen) except -1 nogil:
    cdef const Span* spans = candidates.records.data()
    candidates.text_repeats.resize(candidates.records.size())
    cdef Repeats* repeats = candidates.text_repeats.data()
    cdef int i, earlier
    for i in range(<int>candidates.records.size()):
        earlier = seen.swap(spans[i].text, candidates.text.records[spans[i].start].document, i)
        if earlier >= 0:
            note_repeat(&repeats[earlier], &repeats[i], spans[i].start - spans[earlier].start)
    return 0


cdef int find_core_repeats(CandidateSpans candidates, LastSeen seen) except -1 nogil:
    """Spans with one head and one core are one occurrence, which the last of them stands for."""
    cdef const Span* spans = candidates.records.data()
    cdef int i, k, earlier, n = candidates.records.size()
    candidates.core_repeats.resize(n)
    cdef Repeats* repeats = candidates.core_repeats.data()
    cdef vector[int] order, successors
    order_by_head(candidates, order)
    successors.assign(n, -1)
    for k in range(n):
        i = order[k]
        earlier = seen.swap(spans[i].core, candidates.text.records[spans[i].head].document, i)
        if earlier >= 0 and spans[earlier].head == spans[i].head:
            repeats[i], successors[earlier] = repeats[earlier], i
        elif earlier >= 0:
            note_repeat(&repeats[earlier], &repeats[i], spans[i].head - spans[earlier].head)
    for i in range(n - 1, -1, -1):
        if successors[i] >= 0:
            repeats[i] = repeats[successors[i]]
    return 0


cdef int order_by_head(CandidateSpans candidates, vector[int]& order) except -1 nogil:
    """The spans' numbers, by a stable counting sort."""
    cdef const Span* spans = candidates.records.data()
    cdef int i, word, n = candidates.records.size()
    cdef vector[int] places
    places.resize(candidates.text.n_words + 1)
    for i in range(n):
        places[spans[i].head + 1] += 1
    for word in range(candidates.text.n_words):
        places[word + 1] += places[word]
    order.resize(n)
    for i in range(n):
        order[places[spans[i].head]] = i
        places[spans[i].head] += 1
    return 0


cdef void sort_by_sentence(
    CandidateSpans candidates, vector[pair[float, int]]& ranked
) noexcept nogil:
    """Sort each sentence's run of keys and span numbers. Spans in different ones never clash."""
    cdef const Word* words = candidates.text.records.data()
    cdef const Span* spans = candidates.records.data()
    cdef size_t first = 0, end
    cdef int sentence
    while first < ranked.size():
        sentence, end = words[spans[ranked[first].second].start].sentence, first + 1
        while end < ranked.size() and words[spans[ranked[end].second].start].sentence == sentence:
            end += 1
        sort(ranked.begin() + first, ranked.begin() + end)
        first = end


# What the kept spans occupy at a word, and at the gap before it.
cdef struct Claims:
    int reach_on  # The furthest end of one that starts here,
    int reach_back  # and the earliest start of one that ends here.
    bint heads[2]  # Whether it heads a plain one, and a list.


cdef int keep_compatible(
    CandidateSpans candidates, const vector[pair[float, int]]& best_first, vector[int]& kept
) except -1 nogil:
    """List, in text order, the spans that clash with none kept before them."""
    cdef vector[Claims] claims
    cdef vector[char] is_kept
    cdef const Span* span
    cdef int i, k, gap
    cdef bint clashes, is_list
    claims.resize(candidates.text.n_words + 1)
    is_kept.resize(candidates.records.size())
    for gap in range(<int>claims.size()):
        claims[gap].reach_on = claims[gap].reach_back = gap
    for k in range(<int>best_first.size()):
        i = best_first[k].second
        span = &candidates.records[i]
        is_list = heads_list(candidates.text, span)
        clashes = candidates.text.is_parsed and claims[span.head].heads[is_list]
        for gap in range(span.start + 1, span.end):
            if clashes:
                break
            clashes = claims[gap].reach_on > span.end or claims[gap].reach_back < span.start
        if not clashes:
            is_kept[i] = claims[span.head].heads[is_list] = True
            claims[span.start].reach_on = max(claims[span.start].reach_on, span.end)
            claims[span.end].reach_back = min(claims[span.end].reach_back, span.start)
    for i in range(<int>is_kept.size()):
        if is_kept[i]:
            kept.push_back(i)
    return 0


cdef inline bint heads_list(CorefText text, const Span* span) noexcept nogil:
    """In Universal Dependencies, "A and B" and "A, the B" have the head of "A"."""
    if span.last_child < 0:
        return False
    return text.dep[span.last_child] == CONJ or text.dep[span.last_child] == APPOS


# As `Facts.bonuses` gives them.
cdef struct Bonuses:
    int name_bonus
    int noun_bonus
    int pronoun_reach


cdef inline int bonus(CorefText text, const Span* span, Bonuses bonuses) noexcept nogil:
    """What to add to a span's score, if the corpus did not mark singletons.

    Most noun phrases are then no mentions, so one that only a pronoun takes up scores like a verb.
    """
    cdef uint32_t pos = text.pos[span.head]
    cdef int last = span.end - 1, pronoun = text.records[last].next_pronoun
    cdef bint may_be_named = pos == PROPN or text.records[span.head].entry.word_class == GROUPS
    cdef int least = bonuses.name_bonus if may_be_named else 0
    if bonuses.name_bonus and (text.dep[span.head] == FLAT or text.dep[span.head] == TITLE):
        return CUT_NAME_BONUS
    if pos == VERB or pos == AUX:
        return VERB_BONUS
    if pos != NOUN and pos != PROPN or pronoun < 0:
        return least
    if <int>rounded(pronoun - last) > bonuses.pronoun_reach:
        return least
    return max(least, bonuses.noun_bonus)


def likely_mentions(CorefText text not None, found):
    """The spans of the `SpanArray` `found` that score enough to be offered for linking."""
    facts = text.facts
    cdef Bonuses bonuses
    bonuses.name_bonus, bonuses.noun_bonus, bonuses.pronoun_reach = facts.bonuses
    cdef bint has_singletons = facts.has_singletons
    cdef vector[Span] spans
    cdef vector[int] kept
    cdef int i, least = facts.least_score
    measure_all(spans, text, found)
    cdef const int* scores = ints_of(found.values, spans.size())
    with nogil:
        for i in range(<int>spans.size()):
            if scores[i] + (0 if has_singletons else bonus(text, &spans[i], bonuses)) >= least:
                kept.push_back(i)
    return span_array(spans, kept, scores)
