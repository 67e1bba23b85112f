# What sort of token a form is, in any script. Saved models rely on these values.

cdef enum Kind:
    SMALL  # A word that begins with a small letter.
    CAPITALISED
    CAPITALS
    UNCASED  # A word in a script that has no capitals.
    NUMBER
    DOTTED  # A word or a number that ends in a full stop.
    FULL_STOP
    EXCLAMATION  # Or a question mark.
    ELLIPSIS
    COMMA
    COLON  # Or a semicolon.
    OPENING  # A bracket.
    CLOSING
    QUOTE  # A quotation mark. Which way it faces differs between languages.
    DASH
    EMOJI  # Or an emoticon.
    SYMBOL
    N_KINDS


cdef inline bint is_word(int kind) noexcept nogil:
    return kind <= DOTTED


cdef inline bint is_stop(int kind) noexcept nogil:
    return DOTTED <= kind <= ELLIPSIS
