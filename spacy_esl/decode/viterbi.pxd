# Position i offers sizes[i] options. For each position in turn, `scores` holds a block indexed
# by [option two back][option one back][option], where a position before the start has one option.
# Minus infinity forbids a step. Returns 0 if no path is allowed.
cdef int viterbi(int n, const int* sizes, const float* scores, int* path) except -1 nogil

# For each option of each position in turn, the score of the best path that takes it.
cdef int best_through(int n, const int* sizes, const float* scores, double* totals) except -1 nogil
