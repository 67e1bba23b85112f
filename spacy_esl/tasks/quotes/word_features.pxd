from libc.stdint cimport uint32_t

from spacy_esl.tasks.quotes.text cimport Text

ctypedef uint32_t (*WordFeature)(Text text, int word) noexcept nogil

# NULL for a name that is left to `Words.attribute`.
cdef WordFeature word_feature(str name) noexcept
