"""Spread saved weights over a table. Loading a model is mostly this."""

from libc.stdint cimport int8_t, uint8_t


def scatter(int8_t[::1] table, const uint8_t[::1] gaps, const int8_t[::1] weights):
    """Put each weight its gap after the one before."""
    cdef Py_ssize_t i, slot = 0
    if gaps.shape[0] != weights.shape[0]:
        raise IndexError("every weight needs a gap")
    for i in range(gaps.shape[0]):
        slot += gaps[i]
        if slot >= table.shape[0]:
            raise IndexError("a weight lies past its end")
        table[slot] = weights[i]
