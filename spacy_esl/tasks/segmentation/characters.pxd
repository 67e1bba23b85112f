from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

cdef enum:
    PADDING = 4  # EDGE characters at each end of a paragraph.

cdef enum:  # The codes of what is not one character of the text.
    EDGE = 0x110000
    EMOJI
    SPACE = 32


cdef struct Character:
    uint32_t code  # In lower case, with straight quotation marks, and with 0 for any digit.
    uint32_t kind  # A letter's case or else its script, or any other character's category.
    uint32_t group  # Neighbours of one group make a run: letters, digits, or one repeated mark.
    int offset  # In the text.
    bint is_alphanumeric
    bint is_upper
    bint is_glued  # No token can start here, as at an accent or inside a ligature.


cdef int read_characters(str text, vector[Character]& characters) except -1


cdef inline bint is_blank(const Character& character) noexcept nogil:
    return character.code == SPACE or character.code == EDGE
