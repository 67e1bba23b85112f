# The hash of a string: each character extends the state. Saved models rely on its values.

from libc.stdint cimport uint32_t

cdef extern from *:
    """#define ESL_HASH_SEED 2166136261U"""
    const uint32_t SEED "ESL_HASH_SEED"  # The hash of the empty string.


cdef inline uint32_t extend(uint32_t state, uint32_t character) noexcept nogil:
    state = (state ^ character) * 16777619U
    return state ^ (state >> 15)


cdef inline uint32_t hash_text(str text):
    cdef uint32_t state = SEED
    cdef Py_UCS4 character
    for character in text:
        state = extend(state, character)
    return state


cdef inline uint32_t hash_number(long long number) noexcept nogil:
    """The hash of a number as it is written in decimal."""
    cdef uint32_t state = extend(SEED, c"-") if number < 0 else SEED
    cdef long long rest = -number if number < 0 else number, power = 1
    while 10 * power <= rest:
        power *= 10
    while power:
        state = extend(state, c"0" + rest // power % 10)
        power //= 10
    return state
