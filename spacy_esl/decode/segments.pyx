"""Semi-Markov decoding: cover a sentence with labelled segments.

See Sarawagi and Cohen, "Semi-Markov Conditional Random Fields for Information Extraction".
Segments have no longest length. Instead the words' own scores rule out all but a few, as in
Weiss and Taskar's "Structured Prediction Cascades".
"""

from libc.math cimport INFINITY

import numpy as np

from spacy_esl.errors import EslError


cdef struct OpenSegment:
    int start
    double score  # Of its words so far.


cdef int shortlist_segments(
    int n, int n_types, const float* scores, float reach, int beam, vector[Segment]& segments
) except -1 nogil:
    cdef int width = 1 + N_PLACES * n_types
    # The best scores of the words before each place and after it, with no chunk open there.
    cdef vector[double] before = vector[double](n + 1), after = vector[double](n + 1)
    sweep(n, n_types, scores, False, before.data())
    sweep(n, n_types, scores, True, after.data())
    segments.clear()
    if before[n] == -INFINITY:
        return 0

    # Which starts are best does not depend on the end, so a beam of them for each type will do.
    cdef int n_open = min(beam, n)
    cdef vector[OpenSegment] opened
    opened.assign(<size_t>n_types * n_open, OpenSegment(0, -INFINITY))
    cdef OpenSegment* starts
    cdef const float* own
    cdef Segment segment
    cdef double floor
    cdef int end, kind, k
    cdef size_t first
    for end in range(1, n + 1):
        first, floor = segments.size(), before[n] - reach - after[end]
        own = scores + <size_t>(end - 1) * width
        offer(segments, first, beam, Segment(end - 1, end, OUTSIDE, own[0]), before, &floor)
        own += 1
        for kind in range(n_types):
            starts = &opened[<size_t>kind * n_open]
            if before[end] > floor:
                segment = Segment(end - 1, end, 1 + kind, own[ONLY])
                offer(segments, first, beam, segment, before, &floor)
                for k in range(n_open):
                    segment.start, segment.score = starts[k].start, starts[k].score + own[LAST]
                    offer(segments, first, beam, segment, before, &floor)
            advance(starts, n_open, end - 1, own, before.data())
            own += N_PLACES
    return 0


cdef inline void advance(
    OpenSegment* starts, int n_open, int word, const float* own, const double* before
) noexcept nogil:
    """Extend the open segments, latest first, by a word. One that it starts may oust the worst."""
    cdef int k, worst = 0
    cdef double merit, least = INFINITY
    for k in range(n_open):
        starts[k].score += own[INNER]
        merit = before[starts[k].start] + starts[k].score
        if merit <= least:
            worst, least = k, merit
    if before[word] + own[FIRST] >= least:
        for k in range(worst, 0, -1):
            starts[k] = starts[k - 1]
        starts[0] = OpenSegment(word, own[FIRST])


cdef int sweep(
    int n, int n_types, const float* scores, bint backwards, double* closed
) except -1 nogil:
    cdef int opening = LAST if backwards else FIRST, closing = FIRST if backwards else LAST
    cdef int _, kind, here = n if backwards else 0, there
    cdef const float* own
    cdef double best
    cdef vector[double] opened = vector[double](n_types, -INFINITY)  # By the type that is open.
    closed[here] = 0
    for _ in range(n):
        there = here - 1 if backwards else here + 1
        own = scores + <size_t>min(here, there) * (1 + N_PLACES * n_types)
        best = closed[here] + own[OUTSIDE]
        own += 1
        for kind in range(n_types):
            best = max(best, closed[here] + own[ONLY], opened[kind] + own[closing])
            opened[kind] = max(closed[here] + own[opening], opened[kind] + own[INNER])
            own += N_PLACES
        closed[there], here = best, there
    return 0


cdef inline int offer(
    vector[Segment]& segments, size_t first, int beam, Segment segment,
    const vector[double]& before, double* floor
) except -1 nogil:
    """Keep the segments from `first` on in order of merit. A full beam raises the floor."""
    cdef double merit = before[segment.start] + segment.score
    if merit <= floor[0]:
        return 0
    if segments.size() - first < <size_t>beam:
        segments.push_back(segment)
    cdef size_t place = segments.size() - 1
    while place > first and merit > before[segments[place - 1].start] + segments[place - 1].score:
        segments[place] = segments[place - 1]
        place -= 1
    segments[place] = segment
    if segments.size() - first == <size_t>beam:
        floor[0] = before[segments.back().start] + segments.back().score
    return 0


cdef int group_by_end(int n, const vector[Segment]& segments, vector[int]& bounds) except -1 nogil:
    cdef size_t k
    cdef int end
    bounds.assign(n + 2, 0)
    for k in range(segments.size()):
        bounds[segments[k].end + 1] += 1
    for end in range(n + 1):
        bounds[end + 1] += bounds[end]
    return 0


cdef int best_segments(
    int n, const vector[Segment]& segments, const float* links, vector[int]& path
) except -1 nogil:
    cdef vector[double] best = vector[double](segments.size(), -INFINITY)
    cdef vector[int] bounds, came_from = vector[int](segments.size(), -1)
    cdef int k, earlier, start, last = -1
    cdef size_t link = 0
    cdef double score
    group_by_end(n, segments, bounds)
    for k in range(<int>segments.size()):
        start = segments[k].start
        if start == 0:
            best[k] = links[link] if links else 0
            link += 1
        for earlier in range(bounds[start], bounds[start + 1]):
            score = best[earlier] + (links[link] if links else 0)
            link += 1
            if score > best[k]:
                best[k], came_from[k] = score, earlier
        best[k] += segments[k].score
        if segments[k].end == n and best[k] > (best[last] if last >= 0 else -INFINITY):
            last = k
    path.clear()
    while last >= 0:
        path.push_back(last)
        last = came_from[last]
    for k in range(<int>path.size() // 2):
        path[k], path[path.size() - 1 - k] = path[path.size() - 1 - k], path[k]
    return 0


def shortlist(const float[:, ::1] scores, float reach, int beam):
    """(start, end, label, score) for the segments of the best segmentations."""
    if not scores.shape[0] or scores.shape[1] % N_PLACES != 1 or beam < 1 or not reach > 0:
        raise EslError("Expected words with 4 scores a type and 1 more, a reach and a beam.")
    cdef vector[Segment] segments
    shortlist_segments(
        scores.shape[0], scores.shape[1] // N_PLACES, &scores[0, 0], reach, beam, segments
    )
    return [(each.start, each.end, each.label, each.score) for each in segments]


def best_cover(int n, candidates, links):
    """The numbers of the best candidates, which are as `shortlist` gives them."""
    ends = [end for _, end, _, _ in candidates]
    if ends != sorted(ends) or not all([0 <= start < end <= n for start, end, _, _ in candidates]):
        raise EslError(f"Segments must lie within {n} words, in order of their ends.")
    if n < 1 or len(links) != sum([ends.count(each[0]) if each[0] else 1 for each in candidates]):
        raise EslError("Expected words, and a score for each pair of neighbouring segments.")
    cdef vector[Segment] segments
    cdef vector[float] link_scores = np.ravel(links)
    cdef vector[int] path
    for start, end, label, score in candidates:
        segments.push_back(Segment(start, end, label, score))
    best_segments(n, segments, link_scores.data(), path)
    return path
