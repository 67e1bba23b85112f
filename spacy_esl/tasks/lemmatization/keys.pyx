"""The keys and labels of the lemmatizer's lexicon, on which saved models rely.

One lexicon holds all that training showed. A form and its endings have the edits that they took,
and a lemma and its endings have their letter case, each beside a tag.
"""

from spacy_esl.tasks.features.spelling cimport SEED

TAG_LIMIT = N_TAGS


def lower_case(str form):
    """The lower case, if it has a letter for each of the form's."""
    cdef str lower = form.lower()
    return lower if len(lower) == len(form) else form


cpdef bint is_verbatim(str form):
    """Whether it is an address, a user name or too long for a word, and so its own lemma."""
    return len(form) > LONGEST_WORD or len(form) > 4 and (
        "://" in form or form[:4].lower() == "www." or "@" in form[:len(form) - 2]
    )


def form_entries(str lower, int edit, int span, int tag):
    """The (key, label) pairs of a form with an edit's number: its own, then its endings'."""
    cdef Letters text
    cdef vector[uint32_t] keys
    read_text(lower, text)
    ending_keys(text, FORMS, keys)
    cdef int k, longest = min(text.size(), max(span + 1, <int>LONGEST_ENDING))
    endings = [keys[k] for k in range(span, longest + 1)] if span < text.size() else []
    return [(key, edit * N_TAGS + tag) for key in (keys.back(), *endings)]


def lemma_entries(str lemma, int tag):
    """The (key, label) pairs of a lemma: its own, then its endings'."""
    cdef Letters text
    cdef vector[uint32_t] keys
    read_text(lemma, text)
    cdef int k, case = case_of(text)
    read_text(lower_case(lemma), text)
    ending_keys(text, LEMMAS, keys)
    cdef int longest = min(text.size(), <int>LONGEST_LEMMA_ENDING)
    endings = [(keys[k], tag) for k in range(SHORTEST_LEMMA_ENDING, longest + 1)]
    return [(keys.back(), case * N_TAGS + tag), *endings]


cdef int read_text(str string, Letters& text) except -1:
    cdef Py_UCS4 letter
    text.clear()
    for letter in string:
        text.push_back(<uint32_t>letter)
    return 0


cdef void ending_keys(Letters& text, uint32_t kind, vector[uint32_t]& keys) noexcept nogil:
    """The key of each ending from the empty one up, then the word's. All digits are alike."""
    cdef uint32_t letter, state = extend(SEED, kind)
    cdef int k, n = text.size()
    keys.resize(n + 2)
    keys[0] = spread(state)
    for k in range(n):
        letter = straightened(text[n - 1 - k])
        state = extend(state, c"0" if c"0" <= letter <= c"9" else letter)
        keys[k + 1] = spread(state)
    keys[n + 1] = word_key(keys[n])


cdef int case_of(Letters& text) noexcept nogil:
    cdef int k, n_upper = 0
    cdef bint has_lower = False
    for k in range(text.size()):
        if is_lower(text[k]):
            has_lower = True
        elif is_upper(text[k]):
            n_upper += 1
    if n_upper == 0:
        return LOWER
    if n_upper == 1 and is_upper(text[0]):
        return TITLE
    return MIXED if has_lower else UPPER
