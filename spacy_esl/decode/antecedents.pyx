"""Trees in which each mention hangs from an earlier one or from the root.

No such arcs can form a cycle, so the best tree gives each mention its best arc.
"""

import numpy as np

from spacy_esl.errors import EslError


cdef int best_arc(const float* scores, int n_arcs) noexcept nogil:
    cdef int arc, best = 0
    for arc in range(1, n_arcs):
        if scores[arc] > scores[best]:
            best = arc
    return best


cdef int latent_arc(const float* scores, const unsigned char* is_right, int n_arcs) noexcept nogil:
    """The best arc within the mention's true cluster, or the root's if there is none."""
    cdef int arc, best = 0
    for arc in range(1, n_arcs):
        if is_right[arc] and (best == 0 or scores[arc] > scores[best]):
            best = arc
    return best


cdef int costly_arc(
    const float* scores, const unsigned char* is_right, int n_arcs, int target, Losses losses
) noexcept nogil:
    """The best arc when each has its loss added. Arcs within the true cluster have none."""
    cdef int arc, best = 0
    cdef float score, top = scores[0] + (losses.root if target else 0)
    for arc in range(1, n_arcs):
        score = scores[arc] + (0 if is_right[arc] else losses.link)
        if score > top:
            best, top = arc, score
    return best


def decode_arcs(
    const float[::1] scores, is_right, const int[::1] bounds, float link_loss, float root_loss
):
    """The arcs of the best tree, of the best right tree, and of the best once losses are added.

    Mention i has the arcs from `bounds[i]` up to `bounds[i + 1]`.
    """
    if not bounds.shape[0] or bounds[0] != 0 or np.any(np.diff(bounds) < 1):
        raise EslError("Every mention needs an arc from the root.")
    if not scores.shape[0] == len(is_right) == bounds[bounds.shape[0] - 1]:
        raise EslError("Every arc needs a score, and must be right or wrong.")
    cdef const unsigned char[::1] right = is_right.view(np.uint8)
    result = np.empty((3, bounds.shape[0] - 1), dtype=np.int32)
    cdef int[:, ::1] arcs = result
    cdef int mention, first, n, target
    with nogil:
        for mention in range(arcs.shape[1]):
            first, n = bounds[mention], bounds[mention + 1] - bounds[mention]
            target = latent_arc(&scores[first], &right[first], n)
            arcs[0, mention] = first + best_arc(&scores[first], n)
            arcs[1, mention] = first + target
            arcs[2, mention] = first + costly_arc(
                &scores[first], &right[first], n, target, Losses(link_loss, root_loss)
            )
    return result
