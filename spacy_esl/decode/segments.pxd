from libcpp.vector cimport vector

# A word's label is OUTSIDE, or 1 + N_PLACES * type + its place in a chunk of that type.
cdef enum:
    OUTSIDE = 0
    FIRST = 0
    INNER = 1
    LAST = 2
    ONLY = 3
    N_PLACES = 4


cdef struct Segment:
    int start
    int end
    int label  # OUTSIDE, for one word, or 1 + the chunk's type.
    float score


cdef inline int word_label(const Segment* segment, int word) noexcept nogil:
    if segment.label == OUTSIDE:
        return OUTSIDE
    cdef int place = INNER
    if word == segment.start:
        place = ONLY if word == segment.end - 1 else FIRST
    elif word == segment.end - 1:
        place = LAST
    return 1 + N_PLACES * (segment.label - 1) + place


# The segments of every segmentation within `reach` of the best, by the sum of its words' scores,
# in order of their ends. At most `beam` share an end. Minus infinity forbids a label.
cdef int shortlist_segments(
    int n, int n_types, const float* scores, float reach, int beam, vector[Segment]& segments
) except -1 nogil

# The numbers of the segments that best cover n words, or none if they cannot. `segments` are in
# order of their ends. `links` has, for each in turn, a score after each segment that ends where
# it starts, or one score if it starts the sentence. It may be NULL.
cdef int best_segments(
    int n, const vector[Segment]& segments, const float* links, vector[int]& path
) except -1 nogil

# The segments that end at word e are those from bounds[e] up to bounds[e + 1].
cdef int group_by_end(int n, const vector[Segment]& segments, vector[int]& bounds) except -1 nogil
