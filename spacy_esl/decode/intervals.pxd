# Interval i runs from starts[i] up to ends[i], is not empty, and ends no earlier than the one
# before it. Sets chosen[i] to 1 for the heaviest set in which no two overlap, and else to 0.
cdef int schedule(
    int n, const int* starts, const int* ends, const float* weights, unsigned char* chosen
) except -1 nogil
