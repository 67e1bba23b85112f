# One mention's arcs are numbered from 0, which is the root's.

cdef struct Losses:
    float link  # For an arc between two clusters.
    float root  # For an arc from the root that the target does not have.


cdef int best_arc(const float* scores, int n_arcs) noexcept nogil
cdef int latent_arc(const float* scores, const unsigned char* is_right, int n_arcs) noexcept nogil
cdef int costly_arc(
    const float* scores, const unsigned char* is_right, int n_arcs, int target, Losses losses
) noexcept nogil
